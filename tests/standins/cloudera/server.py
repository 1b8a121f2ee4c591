"""Puts a `Manager`, and the ResourceManager that goes with it, on a socket."""

import base64
import json
import re
import ssl
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.tools import run

USER, PASSWORD = "admin", "s3cret {{ päss\\word"
LOGIN = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def _amounts(mib, cores, gpus):
    amounts = {"memory-mb": mib, "vcores": cores, "yarn.io/gpu": gpus}
    return {"resourceInformations": {"resourceInformation": [{"name": k, "value": v} for k, v in amounts.items()]}}


def yarn_nodes(manager, resized):
    """The parts of /ws/v1/cluster/nodes that are read. tests/integration/yarn reads a real one."""
    nodes = [
        {
            "id": f"{name}:8041",
            "nodeHostName": name,
            "state": "RUNNING",
            "totalResource": _amounts(resized.get(name, 49152), 12, gpus),
        }
        for name, gpus in manager.offered().items()
    ]
    return {"nodes": {"node": nodes}}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        server = self.server
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        server.seen.append((self.path, dict(self.headers)))
        time.sleep(server.latency)
        if server.redirect:
            self._reply(302, Location=server.redirect + self.path)
        elif resize := re.fullmatch(r"/rmadmin/(.+):8041/.*memory-mb=(\d+)Mi.*", self.path):
            server.resized[resize[1]] = int(resize[2])
            self._reply(200)
        elif self.path.startswith("/ws/v1/cluster/"):
            # A NodeManager registers with its full size again when it starts.
            server.resized = {name: mib for name, mib in server.resized.items() if name in server.manager.offered()}
            page = yarn_nodes(server.manager, server.resized) if "/nodes" in self.path else {"apps": None}
            self._reply(200, json.dumps(page).encode())
        elif not self.path.startswith(server.base + "/"):
            self._reply(200, b"<html>Welcome</html>")
        elif self.headers["Authorization"] != LOGIN:
            self._reply(401, b"<html>Full authentication is required</html>")
        else:
            server.sessions += "SESSION=1" not in self.headers.get("Cookie", "")
            reply = server.manager.handle(self.command, self.path.removeprefix(server.base), data)
            self._reply(*reply, Set_Cookie="SESSION=1; Path=/")

    do_PUT = do_POST = do_DELETE = do_GET


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *arguments):
        """Clients that distrust the certificate hang up."""


def certificate(folder, address="127.0.0.1"):
    """A self-signed certificate, which is its own CA bundle. Its key lies beside it."""
    pem = folder / "cm.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", pem.with_suffix(".key")]
    names = ["-subj", "/CN=stand-in", "-addext", f"subjectAltName=IP:{address}"]
    run("openssl", "req", "-x509", "-days", "2", *key, *names, "-out", pem)
    return pem


@contextmanager
def serve(manager, address="127.0.0.1", pem=None, base="/api", redirect=None, latency=0):
    """With `redirect`, every request is sent on to that address."""
    with Server((address, 0), Handler) as server:
        server.manager, server.base, server.redirect, server.latency = manager, base, redirect, latency
        server.seen, server.sessions, server.resized = [], 0, {}
        if pem:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem, pem.with_suffix(".key"))
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.url = f"{'https' if pem else 'http'}://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
