#!/usr/bin/env python3
"""Time a 26-megapixel Alpaca image on loopback, from its first byte to pixels, beside alpyca.

The clients take turns, each in a process that stays up, and a stand-in server notes when it
sends the first byte. Needs numpy and alpyca. Exits with 1 if a target is missed.

    cargo build --release --example alpaca_frames
    python -m bench.alpaca target/release/examples/alpaca_frames
"""

import argparse
import json
import statistics
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.report import Verdict, conclude, print_table

WIDTH, HEIGHT = 6248, 4176
SPEEDUP_TARGET = 2.0
PROPERTIES: dict[str, object] = {
    "connected": True,
    "interfaceversion": 3,
    "camerastate": 0,
    "cameraxsize": WIDTH,
    "cameraysize": HEIGHT,
}

# For ImageBytes this is alpyca's quickest way: a flat array, still in the order it was sent.
ALPYCA = """
import sys, time
from alpaca.camera import Camera
camera = Camera(sys.argv[1], 0)
for line in sys.stdin:
    pixels = camera.ImageArray if "JSON" in line else camera.ImageArrayRaw
    ready = time.time_ns()
    total = sum(map(sum, pixels)) if "JSON" in line else sum(pixels)
    del pixels
    print(ready, total, flush=True)
"""

# Takes the bytes off the socket, and keeps none.
FLOOR = """
import socket, sys, time
host, port = sys.argv[1].split(":")
buffer = bytearray(1 << 18)
for line in sys.stdin:
    with socket.create_connection((host, int(port))) as link:
        link.sendall(b"GET /imagearray HTTP/1.0\\r\\n\\r\\n")
        while link.recv_into(buffer):
            pass
    print(time.time_ns(), 0, flush=True)
"""


class Body(NamedTuple):
    name: str
    content_type: str
    content: bytes


class Server(ThreadingHTTPServer):
    body = Body("", "", b"")
    first_byte_ns = 0
    has_image = False

    def handle_error(self, *_: object) -> None:
        """Nightwarden closes its connections with a reset."""


class Camera(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        member = self.path.split("?")[0].rsplit("/", 1)[1]
        known = {**PROPERTIES, "imageready": self.server.has_image}
        if member == "imagearray":
            self.server.has_image, self.server.first_byte_ns = False, time.time_ns()
            self.answer(self.server.body.content_type, self.server.body.content)
        else:
            error = 0 if member in known else 0x400
            envelope = {"Value": known.get(member), "ErrorNumber": error}
            self.answer("application/json", json.dumps(envelope).encode())

    def do_PUT(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.has_image = self.path.endswith("startexposure")
        self.answer("application/json", b'{"ErrorNumber": 0}')

    def answer(self, content_type: str, content: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


def bodies(columns: NDArray[np.uint16]) -> Iterator[Body]:
    for name, number, layout in [("u16", 8, "<u2"), ("i32", 2, "<i4")]:
        header = struct.pack("<11I", 1, 0, 0, 0, 44, 2, number, 2, WIDTH, HEIGHT, 0)
        content = header + columns.astype(layout).tobytes()
        yield Body(f"ImageBytes, {name}", "application/imagebytes", content)
    lists = (json.dumps(one.tolist(), separators=(",", ":")) for one in columns)
    rest = '"Type":2,"Rank":2,"ErrorNumber":0,"ErrorMessage":""'
    text = f'{{{rest},"Value":[{",".join(lists)}]}}'
    yield Body("JSON", "application/json", text.encode())


def fetch(server: Server, client: "subprocess.Popen[str]") -> tuple[float, int]:
    """Milliseconds, and the sum of the pixels."""
    assert client.stdin and client.stdout
    print(server.body.name, file=client.stdin, flush=True)
    ready_ns, total = map(int, client.stdout.readline().split())
    return (ready_ns - server.first_byte_ns) / 1e6, total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built alpaca_frames example")
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()

    # A sky around 1,000, so that JSON's numbers are of mixed lengths.
    sky = np.random.default_rng(26).normal(1000, 30, (WIDTH, HEIGHT))
    columns = sky.astype(np.uint16)
    server = Server(("127.0.0.1", 0), Camera)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, pipe = f"127.0.0.1:{server.server_port}", subprocess.PIPE
    programs = [[args.program], *([sys.executable, "-c", it] for it in (ALPYCA, FLOOR))]
    clients = [
        subprocess.Popen([*program, address], stdin=pipe, stdout=pipe, text=True)
        for program in programs
    ]
    rows, verdicts = [], []
    for server.body in bodies(columns):
        runs = [[fetch(server, client) for client in clients] for _ in range(args.runs)]
        if {total for run in runs for _, total in run[:2]} != {int(columns.sum())}:
            raise RuntimeError("a client did not get the pixels that were sent")
        times = [
            statistics.median(ms for ms, _ in one) for one in zip(*runs, strict=True)
        ]
        name, speedup = server.body.name, times[1] / times[0]
        size = f"{len(server.body.content) / 1e6:.0f} MB"
        rows.append([name, size, *(f"{ms:,.0f} ms" for ms in times)])
        target = f"{name}: {SPEEDUP_TARGET:.0f}× as fast as alpyca"
        verdicts.append(Verdict(target, f"{speedup:.1f}×", speedup >= SPEEDUP_TARGET))
    for client in clients:
        client.communicate()
    heads = ["Sent as", "Size", "Nightwarden", "alpyca", "Floor"]
    print_table(f"First byte to pixels, median of {args.runs}", heads, rows)
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
