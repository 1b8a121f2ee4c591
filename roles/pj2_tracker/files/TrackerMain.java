// Managed by gpufleet: changes made here are undone by its next run.
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Runs PJ2's Tracker, and keeps a node's departure from stopping it for good.
 *
 * <p>The Tracker hands out tasks round-robin, and keeps its index when its list of nodes gets shorter. With the index
 * past the end, every later attempt to place a task throws. It logs a departure just before it shortens the list, in
 * the same thread and under the same lock, so that line is the moment to set the index back.
 *
 * <p>Arguments: the Tracker's class, then its own.
 */
public class TrackerMain {
    public static void main(String[] arguments) throws Exception {
        Class<?> tracker = Class.forName(arguments[0]);
        try {
            Field index = tracker.getDeclaredField("launcherIndex");
            index.setAccessible(true);
            System.setOut(new PrintStream(new Log(index), true));
        } catch (NoSuchFieldException error) {
            System.err.println("This release's Tracker has no launcherIndex, so it runs as it is.");
        }
        Object own = Arrays.copyOfRange(arguments, 1, arguments.length);
        tracker.getMethod("main", String[].class).invoke(null, own);
    }

    private static class Log extends FilterOutputStream {
        private final Field index;

        Log(Field index) {
            super(System.out);
            this.index = index;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (new String(bytes, offset, length, StandardCharsets.ISO_8859_1).contains("Launcher stopped, ")) {
                try {
                    index.setInt(null, 0);
                } catch (IllegalAccessException error) {
                    throw new IOException(error);
                }
            }
            out.write(bytes, offset, length);
        }
    }
}
