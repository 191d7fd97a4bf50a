"""What every server that is started here needs."""

import socket
import subprocess
from typing import Any

from .waiting import PATIENCE_SECONDS

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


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
