"""The server to beat: one empty tool on the official Python SDK, with no key check."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from mcp.server import MCPServer, Server
from mcp.types import CallToolResult
from starlette.applications import Starlette

from peers.harness.processes import LOOPBACK, free_port, is_listening, stop
from peers.harness.waiting import until

from .load import Subject

TOOL = "empty"

# The usual one is what a tutorial gives. The others have all that the SDK offers for speed, and
# differ only for 2025 clients. Each is one process, as a server that owns a mount has to be.
USUAL, TUNED, TUNED_STATELESS = SETUPS = ("usual", "tuned", "tuned, stateless")


@contextmanager
def serve(setup: str) -> Iterator[Subject]:
    port = free_port()
    process = subprocess.Popen([sys.executable, "-m", __name__, setup, str(port)])
    try:
        until(lambda: is_listening(port))
        name = f"Python SDK, {setup}"
        yield Subject(name, process.pid, port, "unchecked", TOOL, '"content":[]')
    finally:
        stop(process)


def _usual_app() -> Starlette:
    server: MCPServer[Any] = MCPServer("usual", log_level="ERROR")

    @server.tool(TOOL, structured_output=False)
    async def empty() -> None:
        pass

    return server.streamable_http_app()


def _tuned_app(stateless: bool) -> Starlette:
    async def empty(*_: object) -> CallToolResult:
        return CallToolResult(content=[])

    server: Server[Any] = Server(
        "tuned", on_call_tool=empty, get_tool_input_schema=lambda _: None
    )
    # Tracing is on unless it is taken out.
    server.middleware.clear()
    return server.streamable_http_app(json_response=True, stateless_http=stateless)


def _run(setup: str, port: int) -> None:
    usual = setup == USUAL
    uvicorn.run(
        _usual_app() if usual else _tuned_app(setup == TUNED_STATELESS),
        host=LOOPBACK,
        port=port,
        loop="asyncio" if usual else "uvloop",
        http="h11" if usual else "httptools",
        log_level="critical",
        access_log=False,
        proxy_headers=usual,
    )


if __name__ == "__main__":
    _run(sys.argv[1], int(sys.argv[2]))
