"""What every server that is started here needs."""

import itertools
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from .waiting import PATIENCE_SECONDS

LOOPBACK = "127.0.0.1"
# A range for each worker, under those that the kernel hands out, so that tests side by side never clash.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_OWN_PORTS = itertools.count(20_000 + 500 * _WORKER)


class Server(Protocol):
    def start(self) -> None: ...
    def kill(self) -> None: ...


@contextmanager
def running(server: Server) -> Iterator[None]:
    """Kills it afterwards, even if it never came up."""
    try:
        server.start()
        yield
    finally:
        server.kill()


def free_port() -> int:
    return next(port for port in _OWN_PORTS if not is_listening(port))


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def stop(process: "subprocess.Popen[Any]") -> None:
    """Asks a process to end. One that does not is killed, and that is an error."""
    process.terminate()
    try:
        process.communicate(timeout=PATIENCE_SECONDS)
    finally:
        process.kill()
