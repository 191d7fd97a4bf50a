"""Adds an agent's key to each request, for a client that has no option for one."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .processes import LOOPBACK
from .waiting import PATIENCE_SECONDS

# They describe one connection, and the proxy has two.
HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding"}


@contextmanager
def key_proxy(port: int, key: str) -> Iterator[str]:
    """Gives its URL. Every other header passes as it came, `Host` and `Origin` too."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(LOOPBACK, port, PATIENCE_SECONDS)) as link:
                link.putrequest(self.command, self.path, True, True)
                for name, value in self.headers.items():
                    link.putheader(name, value)
                link.putheader("Authorization", f"Bearer {key}")
                link.endheaders(body)
                answer = link.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name.lower() not in HOP_HEADERS:
                        self.send_header(name, value)
                self.end_headers()
                # A client that wants only the status hangs up first.
                with suppress(ConnectionError):
                    while chunk := answer.read1():
                        self.wfile.write(chunk)

        do_GET = do_DELETE = do_POST

    with ThreadingHTTPServer((LOOPBACK, 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()
