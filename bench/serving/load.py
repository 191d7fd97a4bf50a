"""Loads one tool of an MCP server on loopback with `wrk`, for a fixed time."""

import json
import subprocess
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from peers.harness.processes import LOOPBACK

from .usage import cpu_seconds
from .wire import Link, McpCaller

CONNECTIONS = 16
SCRIPT = Path(__file__).with_name("load.lua")


class Subject(NamedTuple):
    """A tool on a running server."""

    name: str
    pid: int
    port: int
    key: str
    tool: str
    proof: str
    """A text that each real answer holds."""


class Throughput(NamedTuple):
    calls_per_second: float
    p50_ms: float
    p99_ms: float
    cpu_micros_per_call: float
    """The server's own, which other load on the machine changes least."""


def measure(subject: Subject, revision: str, seconds: int) -> Throughput:
    caller = McpCaller(revision, subject.key)
    with closing(Link(subject.port)) as link:
        caller.shake_hands(link)
    request = caller.call(subject.tool)
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", f"-s{SCRIPT}"]
    command += [f"-H{name}: {value}" for name, value in request.headers.items()]
    command += [f"http://{LOOPBACK}:{subject.port}{request.path}"]
    command += ["--", request.body or "", subject.proof]

    cpu_before = cpu_seconds(subject.pid)
    output = subprocess.check_output(command, text=True, timeout=seconds + 60)
    cpu = cpu_seconds(subject.pid) - cpu_before
    run = json.loads(output.splitlines()[-1])
    if run["failures"] or not run["calls"]:
        raise RuntimeError(f"{subject.name} did not answer every call well: {run}")
    return Throughput(
        calls_per_second=run["calls"] / run["micros"] * 1e6,
        p50_ms=run["p50"] / 1e3,
        p99_ms=run["p99"] / 1e3,
        cpu_micros_per_call=cpu / run["calls"] * 1e6,
    )
