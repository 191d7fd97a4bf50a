"""The official Python client starts `nightwarden bridge`, as a desktop client does."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from peers.harness.certificates import Authority
from peers.harness.connector import blocking
from peers.harness.daemon import binary, serve
from peers.harness.processes import LOOPBACK, free_port
from peers.harness.remote import Owner, serve_for, tls_settings


def bridge(*options, key="", mode="auto"):
    command = StdioServerParameters(
        command=binary(),
        args=["bridge", *map(str, options)],
        env={"NIGHTWARDEN_KEY": key} if key else {},
    )
    return blocking(Client(stdio_client(command), mode=mode))


def failure(client):
    result = client._portal.call(client.sdk.call_tool, "get_rig_status", {})
    assert result.is_error
    return result.content[0].text


@pytest.fixture
def daemon(tmp_path):
    with serve(tmp_path / "data", "--sim") as daemon:
        daemon.claim()
        yield daemon


@pytest.mark.parametrize(
    ("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")]
)
def test_calls_pass_while_another_waits_for_approval(daemon, agent, mode, revision):
    daemon.set_trust(agent, "ask")
    with (
        bridge("--url", f"{daemon.url}/mcp", key=agent.key, mode=mode) as client,
        ThreadPoolExecutor() as pool,
    ):
        assert client.sdk.protocol_version == revision
        assert "slew_to_target" in [tool.name for tool in client.tools()]
        request = client.call("unpark", reason="Grüße")["request_id"]
        outcome = pool.submit(client.call, "get_approval_status", wait_seconds=25)
        time.sleep(0.2)
        assert client.call("get_mount_state")["parked"] and not outcome.done()
        daemon.api("POST", f"/api/requests/{request}/approve")
        assert outcome.result()["status"] == "approved"


def test_a_revoked_key_and_a_dead_rig_are_each_explained(daemon, agent):
    with bridge("--url", daemon.url, key=agent.key) as client:
        daemon.api("DELETE", f"/api/agents/{agent.id}")
        assert "does not know the bridge's key" in failure(client)
        daemon.kill()
        assert f"{daemon.url} cannot be reached" in failure(client)


def test_the_bridge_uses_tls_and_a_key_file_and_checks_the_certificate(tmp_path):
    authority = Authority(tmp_path)
    owner = Owner(f"https://{LOOPBACK}:{free_port()}", authority)
    with serve_for(owner, tmp_path, tls_settings(owner.url, authority)):
        owner.claim(tmp_path / "data")
        key = tmp_path / "key"
        key.write_text(owner.api("POST", "/api/agents", {"name": "Desk"})["key"] + "\n")
        options = ["--url", owner.url, "--key-file", key]
        with bridge(*options, "--ca-file", authority.file) as client:
            assert client.call("explain_rig")["trust"] == "watch"
        with bridge(*options, mode="2026-07-28") as client:
            assert "invalid peer certificate" in failure(client)
