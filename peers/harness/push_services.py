"""A real ntfy server, and a Web Push service that is also the browser behind it."""

import base64
import json
import os
import queue
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import http_ece
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from .processes import LOOPBACK, free_port, is_listening, stop
from .waiting import PATIENCE_SECONDS, until


class Ntfy:
    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"

    def messages(self, topic: str) -> list[Any]:
        with closing(HTTPConnection(LOOPBACK, self.port, PATIENCE_SECONDS)) as link:
            link.request("GET", f"/{topic}/json?poll=1")
            return [json.loads(line) for line in link.getresponse()]


@contextmanager
def ntfy(folder: Path) -> Iterator[Ntfy]:
    """NTFY names the program, unless it is on the path."""
    server, settings = Ntfy(free_port()), folder / "ntfy.yml"
    settings.write_text(
        f"listen-http: {LOOPBACK}:{server.port}\nbase-url: {server.url}\n"
        f"visitor-request-limit-exempt-hosts: {LOOPBACK}\n"
    )
    command = [os.environ.get("NTFY", "ntfy"), "serve", "--config", str(settings)]
    process = subprocess.Popen(command)
    try:
        until(lambda: is_listening(server.port))
        yield server
    finally:
        process.kill()
        stop(process)


class Browser(HTTPServer):
    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.origin = f"http://{LOOPBACK}:{self.server_port}"
        self.posts: queue.Queue[tuple[dict[str, str], bytes]] = queue.Queue()
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._auth = os.urandom(16)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def subscription(self) -> object:
        point = self._key.public_key().public_bytes(
            Encoding.X962, PublicFormat.UncompressedPoint
        )
        keys = {"p256dh": _encoded(point), "auth": _encoded(self._auth)}
        return {"endpoint": f"{self.origin}/push", "keys": keys, "label": "Phone"}

    def next_push(self, rig_key: str) -> tuple[dict[str, str], Any, Any]:
        """Its headers, claims and message. Raises unless `rig_key` signed it for this service."""
        headers, body = self.posts.get(timeout=PATIENCE_SECONDS)
        scheme, fields = headers["authorization"].split(" ", 1)
        vapid = dict(field.strip().split("=", 1) for field in fields.split(","))
        if (scheme, vapid["k"]) != ("vapid", rig_key):
            raise ValueError(f"another key signed it: {headers}")
        signer = ec.EllipticCurvePublicKey.from_encoded_point(
            ec.SECP256R1(), base64.urlsafe_b64decode(rig_key + "==")
        )
        claims = jwt.decode(vapid["t"], signer, ["ES256"], audience=self.origin)
        plain = http_ece.decrypt(
            body,
            private_key=self._key,
            auth_secret=self._auth,
            version=headers["content-encoding"],
        )
        return headers, claims, json.loads(plain)


class _Handler(BaseHTTPRequestHandler):
    server: Browser

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.posts.put((headers, body))
        self.send_response(201)
        self.end_headers()


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
