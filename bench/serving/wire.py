"""HTTP and MCP written out by hand, so that no client library's time is measured."""

import json
import time
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPMessage
from typing import Any, NamedTuple

from peers.harness.processes import LOOPBACK
from peers.harness.waiting import PATIENCE_SECONDS

STATELESS_REVISION = "2026-07-28"
HANDSHAKE_REVISION = "2025-11-25"
REVISIONS = (STATELESS_REVISION, HANDSHAKE_REVISION)

CLIENT_INFO = {"name": "benchmark", "version": "1"}


class Request(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]
    body: str | None = None


class Response(NamedTuple):
    headers: HTTPMessage
    body: bytes
    seconds: float

    def json(self) -> Any:
        return json.loads(self.body)


class Link:
    """One connection, kept open."""

    def __init__(self, port: int) -> None:
        self._http = HTTPConnection(LOOPBACK, port, PATIENCE_SECONDS)
        self._http.connect()

    def close(self) -> None:
        self._http.close()

    def send(self, request: Request, first_line_only: bool = False) -> Response:
        """Raises unless the answer is a success."""
        body = request.body.encode() if request.body else None
        began = time.perf_counter()
        self._http.request(request.method, request.path, body, request.headers)
        answer = self._http.getresponse()
        content = answer.readline() if first_line_only else answer.read()
        seconds = time.perf_counter() - began
        if answer.status >= 300:
            raise RuntimeError(f"{request.path} answered {answer.status}: {content!r}")
        return Response(answer.headers, content, seconds)


class McpCaller:
    """Writes the requests of one client, in one revision of the protocol."""

    def __init__(self, revision: str, key: str) -> None:
        self._revision = revision
        self._headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": revision,
        }

    def shake_hands(self, link: Link) -> None:
        if self._revision == STATELESS_REVISION:
            return
        hello = {
            "protocolVersion": self._revision,
            "capabilities": {},
            "clientInfo": CLIENT_INFO,
        }
        welcome = link.send(self.request("initialize", hello))
        if session := welcome.headers["Mcp-Session-Id"]:
            self._headers["Mcp-Session-Id"] = session
        link.send(self._post({"method": "notifications/initialized"}, {}))

    def call(self, tool: str, **arguments: object) -> Request:
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def request(self, method: str, params: Mapping[str, Any]) -> Request:
        headers = {}
        if self._revision == STATELESS_REVISION:
            headers["Mcp-Method"] = method
            if "name" in params:
                headers["Mcp-Name"] = params["name"]
            meta = {
                "io.modelcontextprotocol/protocolVersion": self._revision,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
            }
            params = {**params, "_meta": meta}
        return self._post({"id": 0, "method": method, "params": params}, headers)

    def _post(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> Request:
        body = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"))
        return Request("POST", "/mcp", {**self._headers, **headers}, body)
