package edu.rit.pj2.tracker;

import edu.rit.pj2.*;
import java.io.*;
import java.net.*;
import java.util.*;

/** Hands out cores round-robin. As in PJ2, the index of the next node outlives a node that stops. */
public class Tracker {
    static class Node {
        String name;
        int cores, gpus, used, tasks;
        boolean failed;
        Wire launcher;
    }

    static class Job {
        int id, cores;  // 0 cores stands for all of a node's.
        String user, pinned;
        List<Node> nodes = new ArrayList<>();

        int needs(Node node) {
            return cores > 0 ? cores : node.cores;
        }
    }

    static final Map<String, Node> nodes = new TreeMap<>();
    static final List<Job> jobs = new ArrayList<>();
    static int served;
    private static int launcherIndex;

    interface Handler {
        void handle(Socket socket) throws Exception;
    }

    public static void main(String[] line) throws Exception {
        Map<String, String> options = Wire.options(new ArrayList<>(Arrays.asList(line)));
        ServerSocket work = Wire.listen(options.get("tracker")), web = Wire.listen(options.get("web"));
        System.out.println("Tracker started");
        new Thread(() -> serve(work, socket -> talk(new Wire(socket)))).start();
        serve(web, socket -> {
            BufferedReader request = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            while (!request.readLine().isEmpty()) continue;
            socket.getOutputStream().write(("HTTP/1.0 200 OK\r\n\r\n" + page()).getBytes());
        });
    }

    static void serve(ServerSocket server, Handler handler) {
        while (true) {
            try {
                Socket accepted = server.accept();
                new Thread(() -> {
                    try (Socket socket = accepted) {
                        handler.handle(socket);
                    } catch (Exception error) {
                        error.printStackTrace();
                    }
                }).start();
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    @SuppressWarnings("unchecked")
    static void talk(Wire wire) throws Exception {
        Object[] hello = wire.receive();
        if (hello[0].equals("node")) {
            Node node = new Node();
            node.name = (String) hello[1];
            node.cores = (int) hello[2];
            node.gpus = (int) hello[3];
            node.launcher = wire;
            change(() -> {
                System.out.println("Node " + node.name + " launcher started");
                nodes.put(node.name, node);
            });
            boolean stopped = wire.receive() != null;
            change(() -> {
                if (stopped) System.out.println("Launcher stopped, " + node.name);
                node.failed = !(stopped && nodes.remove(node.name, node));
            });
            return;
        }
        Job job = new Job();
        job.user = (String) hello[1];
        try {
            wire.send(place(job, (Map<String, String>) hello[2], (int) hello[3]) ? new Object[0] : new Object[] {"Insufficient resources"});
            wire.receive();
        } catch (ArrayIndexOutOfBoundsException error) {
            error.printStackTrace();
            wire.receive();  // The job hears nothing, and waits.
        } finally {
            change(() -> {
                jobs.remove(job);
                job.nodes.forEach(node -> release(job, node));
            });
        }
    }

    static synchronized void change(Runnable change) {
        change.run();
        Tracker.class.notifyAll();
    }

    static void release(Job job, Node node) {
        node.used -= job.needs(node);
        node.tasks--;
    }

    static Node reserveResources(Job job, List<Node> able) {
        Node[] all = nodes.values().toArray(new Node[0]);
        for (int tried = 0; tried < all.length; tried++) {
            Node node = all[launcherIndex];
            launcherIndex = (launcherIndex + 1) % all.length;
            if (able.contains(node) && node.used + job.needs(node) <= node.cores) {
                node.used += job.needs(node);
                node.tasks++;
                return node;
            }
        }
        return null;
    }

    static synchronized boolean place(Job job, Map<String, String> options, int workers) throws InterruptedException {
        job.id = ++served;
        job.pinned = options.get("nodeName");
        job.cores = Integer.parseInt(options.getOrDefault("cores", "0"));
        jobs.add(job);
        int gpus = Integer.parseInt(options.getOrDefault("gpus", "0"));
        while (true) {
            List<Node> able = new ArrayList<>(nodes.values()), taken = new ArrayList<>();
            able.removeIf(node -> node.failed || node.gpus < gpus || job.pinned != null && !job.pinned.equals(node.name));
            if (able.stream().mapToInt(node -> node.cores / job.needs(node)).sum() < workers) return false;
            for (Node node; taken.size() < workers && (node = reserveResources(job, able)) != null; ) taken.add(node);
            if (taken.size() == workers) {
                job.nodes.addAll(taken);
                for (Node node : taken) {
                    System.out.println("Job " + job.id + " task started on node " + node.name);
                    node.launcher.send(options.get("listen"));
                }
                return true;
            }
            taken.forEach(node -> release(job, node));
            Tracker.class.wait();
        }
    }

    static String row(Object... cells) {
        StringBuilder row = new StringBuilder("<TR BGCOLOR=\"white\">\n");
        for (Object cell : cells) row.append("<TD ALIGN=\"left\">&nbsp;" + cell + "&nbsp;</TD>\n");
        return row + "</TR>\n";
    }

    static synchronized String page() {
        String page = "<HTML>\n" + Version.PJ2_VERSION + "\n<H3>Nodes</H3>\n" + row("<I>Node</I>");
        for (Node node : nodes.values()) {
            long pending = jobs.stream().filter(job -> job.nodes.isEmpty() && node.name.equals(job.pinned)).count();
            String cores = node.used + " of " + node.cores, gpus = node.gpus > 0 ? "0 of " + node.gpus : "n/a";
            String tasks = node.tasks + " running, " + pending + " pending";
            page += node.failed ? row(node.name, "<B>FAILED</B>", "", "", "", "") : row(node.name, "OK", cores, gpus, tasks, "");
        }
        page += "<H3>Jobs</H3>\n" + row("<I>Job</I>");
        for (Job job : jobs) {
            boolean waits = job.nodes.isEmpty();
            String tasks = job.nodes.size() + " running, " + (waits ? 1 : 0) + " pending, 0 finished";
            page += row(job.id, job.user, "", waits ? "Waiting" : "Running", tasks, "");
        }
        return page + "</HTML>\n";
    }
}
