"""The official Python MCP client, behind blocking calls."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ContentBlock, TextContent, Tool

from .waiting import PATIENCE_SECONDS


class McpClient:
    def __init__(self, portal: BlockingPortal, sdk: Client) -> None:
        self._portal = portal
        self.sdk = sdk

    def tools(self) -> list[Tool]:
        return self._portal.call(self.sdk.list_tools).tools

    def content(self, tool: str) -> list[ContentBlock]:
        """The blocks of a result with a picture, which has no structured content."""
        result = self._portal.call(self.sdk.call_tool, tool, {})
        assert result.structured_content is None and not result.is_error, result
        return list(result.content)

    def call(self, tool: str, **arguments: object) -> Any:
        """The result's object, once its text and its error flag are seen to agree."""
        result = self._portal.call(self.sdk.call_tool, tool, arguments)
        answer, text = result.structured_content, result.content[0]
        assert isinstance(text, TextContent) and json.loads(text.text) == answer, result
        assert result.is_error == (answer.get("status") == "refused"), result
        return answer


@contextmanager
def connect(daemon_url: str, key: str) -> Iterator[McpClient]:
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_sdk(daemon_url, key)) as sdk,
    ):
        yield McpClient(portal, sdk)


@asynccontextmanager
async def _sdk(daemon_url: str, key: str) -> AsyncIterator[Client]:
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(
            headers=headers, timeout=PATIENCE_SECONDS, trust_env=False
        ) as http,
        Client(streamable_http_client(f"{daemon_url}/mcp", http_client=http)) as sdk,
    ):
        yield sdk
