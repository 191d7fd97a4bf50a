"""The official Python client connects by OAuth, over TLS at a public address."""

import json
from urllib.parse import urlencode

import pytest

from peers.harness.certificates import Authority
from peers.harness.connector import Answer, Connector, https_site
from peers.harness.processes import LOOPBACK, free_port
from peers.harness.remote import (
    OTHER_PUBLIC,
    PUBLIC,
    Owner,
    serve_for,
    take_public_addresses,
    tls_settings,
)

CALLBACK = "http://127.0.0.1:4343/callback"


@pytest.fixture
def authority(tmp_path, monkeypatch):
    take_public_addresses()
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    return authority


@pytest.fixture
def owner(authority):
    return Owner(f"https://{PUBLIC}:{free_port()}", authority)


@pytest.fixture
def rig(owner, authority, tmp_path):
    with serve_for(owner, tmp_path, tls_settings(owner.url, authority)):
        owner.claim(tmp_path / "data")
        yield


@pytest.fixture
def publisher(authority):
    with https_site(OTHER_PUBLIC, authority.issue(OTHER_PUBLIC)) as site:
        yield site


def document(url, **changes):
    fields = {"client_id": url, "client_name": "Published", "redirect_uris": [CALLBACK]}
    return Answer(json.dumps(fields | changes))


def consent_page(owner, client_id):
    query = {"client_id": client_id, "response_type": "code"}
    query |= {"code_challenge": "c" * 43, "code_challenge_method": "S256"}
    return owner.http.get(f"/oauth/authorize?{urlencode(query)}").text


@pytest.mark.parametrize("mode", ["2026-07-28", "legacy"])
def test_a_client_registers_and_is_an_agent_at_watch_only(rig, owner, authority, mode):
    connector = Connector(owner, authority)
    with connector.connect(mode) as client:
        assert client.call("unpark")["code"] == "watch_only"
        [agent] = owner.api("GET", "/api/agents")["agents"]
        owner.api("PATCH", f"/api/agents/{agent['id']}", {"trust": "ask"})
        assert client.call("unpark")["status"] == "waiting"
    [page] = connector.consent_pages
    assert "Python client" in page


def test_a_connection_outlasts_a_restart_and_not_a_revocation(
    owner, authority, tmp_path
):
    connector, settings = (
        Connector(owner, authority),
        tls_settings(owner.url, authority),
    )
    with serve_for(owner, tmp_path, settings):
        owner.claim(tmp_path / "data")
        with connector.connect() as client:
            client.call("explain_rig")
    with serve_for(owner, tmp_path, settings), connector.connect() as client:
        client.call("explain_rig")
        assert len(connector.consent_pages) == 1
        [agent] = owner.api("GET", "/api/agents")["agents"]
        owner.api("DELETE", f"/api/agents/{agent['id']}")
        client.call("explain_rig")
        assert len(connector.consent_pages) == 2


def test_a_client_is_known_by_its_metadata_document(rig, owner, authority, publisher):
    url = f"{publisher.url}/client.json"
    publisher.answers["/client.json"] = document(url)
    connector = Connector(owner, authority, url, CALLBACK)
    with connector.connect() as client:
        assert client.call("explain_rig")["trust"] == "watch"
    [page] = connector.consent_pages
    assert "Published" in page and f"<dd>{OTHER_PUBLIC}</dd>" in page


def test_a_document_is_checked_and_is_fetched_only_for_the_owner(
    rig, owner, authority, publisher
):
    url = f"{publisher.url}/client.json"
    consent_page(Owner(owner.url, authority), url)
    assert publisher.asked == []
    signs = {"token_endpoint_auth_method": "private_key_jwt"}
    or_not = {"token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]}
    for answer, shown in [
        (document(url, **signs, **or_not), "Allow"),
        (document(url, **signs), "insists on a secret"),
        (document(f"{url}?other"), "not its own URL"),
        (document(url, logo_uri="x" * 20_000), "larger than 16384 bytes"),
        (Answer("<html>"), "not a JSON object"),
        (Answer(status=404), "answered 404"),
    ]:
        publisher.answers["/client.json"] = answer
        assert shown in consent_page(owner, url)


def test_a_document_is_not_fetched_from_the_rigs_own_computer(
    rig, owner, authority, publisher
):
    with https_site(LOOPBACK, authority.issue(LOOPBACK)) as private:
        url = f"{private.url}/client.json"
        private.answers["/client.json"] = document(url)
        publisher.answers["/moved"] = Answer(status=302, location=url)
        assert "not at a public address" in consent_page(owner, url)
        by_name = url.replace(LOOPBACK, "localhost")
        assert "not at a public address" in consent_page(owner, by_name)
        assert "answered 302" in consent_page(owner, f"{publisher.url}/moved")
        assert private.asked == []
