"""A simulated rig behind TLS or a proxy, and its owner's browser."""

import json
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2

from .certificates import Authority
from .daemon import PASSWORD, binary
from .processes import stop
from .waiting import PATIENCE_SECONDS, until

# Set aside for documentation, so the rig takes them for public and nobody has them.
PUBLIC = "203.0.113.7"
OTHER_PUBLIC = "203.0.113.8"
SITE = "site = { latitude = 45.0, longitude = -110.0 }\n"


def take_public_addresses() -> None:
    """Puts them on loopback. Raises unless that is the only interface there is."""
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links] != ["lo"]:
        raise RuntimeError("run this inside `unshare --net`")
    for address in (PUBLIC, OTHER_PUBLIC):
        subprocess.check_call(["ip", "address", "replace", address, "dev", "lo"])


class Owner:
    """Keeps cookies, and names its origin, as a browser does."""

    def __init__(self, url: str, authority: Authority) -> None:
        self.url = url
        self.http = httpx2.Client(
            base_url=url,
            headers={"Origin": url},
            verify=authority.trust(),
            trust_env=False,
            timeout=PATIENCE_SECONDS,
        )

    def api(self, method: str, path: str, body: object = None) -> Any:
        return self.http.request(method, path, json=body).raise_for_status().json()

    def claim(self, data: Path) -> httpx2.Response:
        code = (data / "claim-code").read_text().strip()
        claim = {"code": code, "password": PASSWORD}
        return self.http.post("/api/claim", json=claim).raise_for_status()

    def is_answered(self) -> bool:
        with suppress(httpx2.TransportError):
            return self.http.get("/api/health").is_success
        return False


@contextmanager
def running(*command: str | Path) -> Iterator[None]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        yield
    finally:
        stop(process)


@contextmanager
def serve_for(owner: Owner, folder: Path, settings: str) -> Iterator[None]:
    """Runs a rig with these settings, from the moment that the owner reaches it."""
    config = folder / "config.toml"
    config.write_text(SITE + settings)
    options: list[str | Path] = ["--sim", "--config", config, "--data", folder / "data"]
    with running(binary(), "serve", *options):
        until(owner.is_answered)
        yield


def tls_settings(url: str, authority: Authority) -> str:
    place = urlsplit(url)
    certificate, key = authority.issue(place.hostname or "")
    files = f'certificate = "{certificate.name}", key = "{key.name}"'
    return f'listen = "{place.netloc}"\ntls = {{ {files} }}\n'


def served_certificate(url: str, authority: Authority) -> bytes | None:
    place = urlsplit(url)
    link = socket.create_connection((place.hostname, place.port or 443))
    with authority.trust().wrap_socket(link, server_hostname=place.hostname) as secured:
        return secured.getpeercert(binary_form=True)
