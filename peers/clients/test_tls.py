"""The recipes of docs/remote.md: certificate files, and a real nginx."""

import re
import socket
from contextlib import ExitStack, closing
from http.client import HTTPSConnection
from pathlib import Path

import pytest

from peers.harness.certificates import Authority
from peers.harness.connector import Connector
from peers.harness.processes import LOOPBACK, free_port
from peers.harness.remote import (
    OTHER_PUBLIC,
    PUBLIC,
    Owner,
    running,
    serve_for,
    served_certificate,
    take_public_addresses,
    tls_settings,
)
from peers.harness.waiting import until

MANUAL = Path(__file__).parents[2] / "docs/remote.md"


@pytest.fixture
def authority(tmp_path):
    take_public_addresses()
    return Authority(tmp_path)


@pytest.fixture
def owner(authority):
    return Owner(f"https://{PUBLIC}:{free_port()}", authority)


def test_a_public_address_is_served_and_a_renewal_taken_up(owner, authority, tmp_path):
    with serve_for(owner, tmp_path, tls_settings(owner.url, authority)):
        cookies = owner.claim(tmp_path / "data").headers.get_list("set-cookie")
        assert len(cookies) == 2 and all("Secure" in cookie for cookie in cookies)
        first = served_certificate(owner.url, authority)
        authority.issue(PUBLIC)
        until(lambda: served_certificate(owner.url, authority) != first)
        assert owner.api("GET", "/api/agents") == {"agents": []}


def test_a_flood_of_silent_connections_pushes_out_only_itself(
    owner, authority, tmp_path
):
    place = (PUBLIC, int(owner.url.rpartition(":")[2]))
    with (
        serve_for(owner, tmp_path, tls_settings(owner.url, authority)),
        closing(HTTPSConnection(*place, context=authority.trust())) as owners,
        ExitStack() as held,
    ):
        owners.connect()
        flood = [
            held.enter_context(socket.create_connection(place, 5, (OTHER_PUBLIC, 0)))
            for _ in range(400)
        ]
        assert flood[0].recv(1) == b""
        owners.request("GET", "/api/health")
        assert owners.getresponse().status == 200
        assert served_certificate(owner.url, authority)


def nginx_configuration(folder, place, pair, port):
    """The manual's own block, with this test's addresses and files."""
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    block = block.replace("listen 443", f"listen {place}").replace(":4242", f":{port}")
    block = re.sub(r"\S+/fullchain.pem", str(pair.certificate), block)
    block = re.sub(r"\S+/privkey.pem", str(pair.key), block)
    path = folder / "nginx.conf"
    path.write_text(
        f"daemon off; pid {folder}/nginx.pid; events {{}} http {{ access_log off; {block} }}"
    )
    return path


def test_the_app_its_events_and_oauth_work_behind_nginx(owner, authority, tmp_path):
    port, place = free_port(), owner.url.removeprefix("https://")
    proxy = nginx_configuration(tmp_path, place, authority.issue(PUBLIC), port)
    settings = f'listen = "{LOOPBACK}:{port}"\npublic_url = "{owner.url}"\n'
    with (
        running("/usr/sbin/nginx", "-c", proxy, "-e", tmp_path / "nginx.log"),
        serve_for(owner, tmp_path, settings),
    ):
        assert "Secure" in owner.claim(tmp_path / "data").headers["set-cookie"]
        assert f"{owner.url}/mcp" in owner.http.get("/settings/agents").text
        with owner.http.stream("GET", "/api/events", timeout=10) as events:
            assert next(events.iter_lines()) == "event: change"
        with Connector(owner, authority).connect() as client:
            assert client.call("explain_rig")["trust"] == "watch"
