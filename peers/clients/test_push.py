"""Pushes reach a real ntfy server, and a Web Push service that shares no code with the rig."""

import time
from contextlib import contextmanager

from peers.harness.daemon import serve
from peers.harness.mcp_client import connect
from peers.harness.push_services import Browser, ntfy
from peers.harness.waiting import until

NIGHT = ["--sim", "--sim-start", "2027-03-01T03:00:00Z"]


@contextmanager
def agent_at(daemon, trust):
    daemon.act("unpark")
    agent = daemon.add_agent("Claude")
    daemon.set_trust(agent, trust)
    with connect(daemon.url, agent.key) as client:
        yield client


def use_topic(daemon, server):
    settings = {"topic_url": f"{server.url}/rig", "app_url": daemon.url}
    daemon.api("PUT", "/api/push/ntfy", settings)


def test_a_request_and_an_alert_reach_ntfy_and_a_browser_after_a_restart(tmp_path):
    with ntfy(tmp_path) as server, Browser() as browser:
        with serve(tmp_path / "data", *NIGHT) as daemon:
            daemon.claim()
            use_topic(daemon, server)
            key = daemon.api("GET", "/api/push/key")["public_key"]
            daemon.api("POST", "/api/push/subscriptions", browser.subscription())
            first_url = daemon.url

        with serve(tmp_path / "data", *NIGHT) as daemon:
            daemon.sign_in()
            with agent_at(daemon, "ask") as client:
                request = client.call("slew_to_target", target="M81")["request_id"]
            headers, claims, message = browser.next_push(key)
            assert (message["title"], message["request"]) == (
                "Claude needs your answer",
                request,
            )
            assert headers["urgency"] == "high" and 540 < int(headers["ttl"]) <= 600
            assert (
                claims["exp"] < time.time() + 86400 and "localhost" not in claims["sub"]
            )
            [asked] = until(lambda: server.messages("rig"))
            assert asked["message"] == message["body"] and "M81" in asked["message"]
            assert [(each["action"], each["url"]) for each in asked["actions"]] == [
                ("view", f"{first_url}/?request={request}")
            ]

            daemon.api("POST", "/api/sim/faults", {"fault": "rain", "on": True})
            assert "Guardian" in browser.next_push(key)[2]["body"]
            until(lambda: server.messages("rig"), lambda all: "rain" in str(all))


def test_an_autopilot_agents_repeats_give_one_push_in_half_an_hour(tmp_path):
    with (
        ntfy(tmp_path) as server,
        serve(tmp_path / "data", *NIGHT, "--sim-speed", "30") as daemon,
    ):
        daemon.claim()
        use_topic(daemon, server)
        with agent_at(daemon, "autopilot") as client:
            for target in ["M81", "M82", "M81"]:
                client.call("slew_to_target", target=target, skip_centering=True)
                daemon.wait_until_idle()
            assert client.call("park")["status"] == "started"
        pushes = until(lambda: server.messages("rig"), lambda all: "park" in str(all))
        assert [push["message"].split()[3] for push in pushes] == ["slew", "park"]
        assert len(daemon.api("GET", "/api/notices")["notices"]) == 4


def test_a_run_that_waits_after_a_power_cut_is_pushed(tmp_path):
    darks = {"name": "Darks", "frames": [{"kind": "dark", "seconds": 600, "count": 9}]}
    with ntfy(tmp_path) as server:
        with serve(tmp_path / "data", *NIGHT) as daemon:
            daemon.claim()
            use_topic(daemon, server)
            sequence = daemon.save_sequence({"name": "Night", "targets": [darks]})
            daemon.act("start_sequence", sequence=sequence)
            until(daemon.status, lambda status: status["cover"]["state"] != "open")
            daemon.kill()
        with serve(tmp_path / "data", *NIGHT):
            until(lambda: server.messages("rig"), lambda all: "checkpoint" in str(all))
