"""A file server that can misbehave in the ways that real ones do."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BLOCK = 1 << 18


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, dict(self.headers)))
        data = server.files.get(self.path.rpartition("/")[2])
        fault = server.faults.pop(0) if server.faults else None
        if data is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        if fault == "stall" or (server.stalls_on and self.path.endswith(server.stalls_on)):
            server.closing.wait()
            return
        start = int(self.headers["Range"][6:-1]) if server.ranges is True and self.headers["Range"] else 0
        if start >= len(data):
            self.send_error(416)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(data) - start)
        if server.ranges:
            self.send_header("Accept-Ranges", "bytes")
        self.end_headers()
        body = memoryview(data)[start : (start + len(data)) // 2 if fault in ("cut", "freeze") else None]
        for offset in range(0, len(body), BLOCK):
            self.wfile.write(body[offset : offset + BLOCK])
            server.closing.wait(server.seconds_per_mib * BLOCK / (1 << 20))
        if fault == "freeze":
            server.closing.wait()


@contextmanager
def serve(files, address="127.0.0.1", tls=None):
    """Serve `files` (name -> bytes). Each request takes the next of `.faults`.

    That is None, a status, "stall" (silence), "cut" (half, then the end) or "freeze" (half, then silence).
    `.ranges` says whether it can resume; with "claimed", it only says so. `.stalls_on` is a suffix of paths.
    """
    with ThreadingHTTPServer((address, 0), Handler) as server:
        server.files, server.faults, server.requests, server.ranges = files, [], [], True
        server.closing, server.seconds_per_mib, server.stalls_on = threading.Event(), 0, None
        server.handle_error = lambda *arguments: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
