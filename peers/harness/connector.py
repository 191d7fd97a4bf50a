"""The official Python client as an OAuth connector, and a host for its documents."""

import ssl
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.oauth import BrowserAuth, InMemoryOAuthStore, ServerSettings
from mcp.client.streamable_http import streamable_http_client

from .certificates import Authority, Pair
from .mcp_client import McpClient
from .remote import Owner
from .waiting import PATIENCE_SECONDS


@contextmanager
def blocking(client: AbstractAsyncContextManager[Client]) -> Iterator[McpClient]:
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client) as sdk,
    ):
        yield McpClient(portal, sdk)


class Connector:
    """Keeps its tokens from one connection to the next."""

    def __init__(
        self,
        owner: Owner,
        authority: Authority,
        document_url: str | None = None,
        redirect_uri: str | None = None,
    ) -> None:
        self._owner = owner
        self._authority = authority
        self._document_url = document_url
        self._redirect_uri = redirect_uri
        self._store = InMemoryOAuthStore()
        self.consent_pages: list[str] = []

    @contextmanager
    def connect(self, mode: str = "auto") -> Iterator[McpClient]:
        with blocking(self._sdk(mode)) as client:
            yield client

    @asynccontextmanager
    async def _sdk(self, mode: str) -> AsyncIterator[Client]:
        url = f"{self._owner.url}/mcp"
        settings = ServerSettings(
            redirect_uri=self._redirect_uri,
            allow_fixed_redirect_uri=bool(self._redirect_uri),
        )
        auth = BrowserAuth(
            "Python client",
            store=self._store,
            client_metadata_url=self._document_url,
            server_settings={url: settings},
            http_client_factory=self._http,
            open_url=self._consent,
        ).for_server(url)
        async with (
            self._http(auth) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as sdk,
        ):
            yield sdk

    def _http(self, auth: httpx2.Auth | None = None) -> httpx2.AsyncClient:
        trust = self._authority.trust()
        return httpx2.AsyncClient(
            auth=auth, verify=trust, trust_env=False, timeout=PATIENCE_SECONDS
        )

    async def _consent(self, url: str) -> None:
        """The owner reads the page and allows it, and the browser takes the code back."""
        page = await anyio.to_thread.run_sync(
            lambda: self._owner.http.get(url, follow_redirects=True).raise_for_status()
        )
        self.consent_pages.append(page.text)
        name = f"Connector {len(self.consent_pages)}"
        consent = {"request": page.url.query.decode(), "name": name}
        redirect = self._owner.api("POST", "/api/consent", consent)["redirect"]
        async with self._http() as browser:
            await browser.get(redirect)


class Answer(NamedTuple):
    body: str = ""
    status: int = 200
    location: str = ""


class Site(NamedTuple):
    url: str
    answers: dict[str, Answer]
    asked: list[str]


@contextmanager
def https_site(address: str, pair: Pair) -> Iterator[Site]:
    answers: dict[str, Answer] = {}
    asked: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked.append(self.path)
            answer = answers[self.path]
            self.send_response_only(answer.status)
            self.send_header("Content-Length", str(len(answer.body)))
            self.send_header("Location", answer.location)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(answer.body.encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*pair)
    with ThreadingHTTPServer((address, 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Site(f"https://{address}:{server.server_port}", answers, asked)
        finally:
            server.shutdown()
