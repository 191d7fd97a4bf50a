"""The official Python client plans a night, runs it and reports on it."""

import json

import pytest

from peers.harness.daemon import serve
from peers.harness.mcp_client import connect
from peers.harness.waiting import until

# Fifty minutes before dawn, so that frames of 55 minutes do not fit.
BEFORE_DAWN = ["--sim", "--sim-start", "2027-03-01T11:32:00Z", "--sim-speed", "25"]


def test_an_agent_picks_a_target_and_the_night_goes_as_it_was_rehearsed(tmp_path):
    with serve(tmp_path, *BEFORE_DAWN) as daemon:
        daemon.claim()
        agent = daemon.add_agent("Planner")
        with connect(daemon.url, agent.key) as client:
            best = client.call("suggest_targets", limit=3)["targets"][0]
            seen = client.call("check_target_visibility", target=best["name"])
            assert seen["within_limits_now"], seen

            target = {key: best[key] for key in ("name", "ra_hours", "dec_degrees")}
            frames = [
                {"filter": "L", "seconds": 10, "count": 3},
                {"filter": "Ha", "seconds": 3300, "count": 2},
            ]
            targets = [{**target, "frames": frames}]
            sequence = {"name": "Dawn", "before": ["unpark"], "targets": targets}
            daemon.save_sequence(sequence)
            rehearsal = client.call("rehearse_sequence", sequence="Dawn")
            assert (rehearsal["frames_done"], rehearsal["frames_total"]) == (3, 5)
            assert rehearsal["targets"][0]["limit"] == "dawn"
            assert daemon.api("GET", "/api/sim/truth")["slews"] == 0

            daemon.set_trust(agent, "ask")
            request = client.call("start_sequence", sequence="Dawn")
            until(
                lambda: daemon.api("GET", "/api/requests")["requests"][0]["facts"],
                lambda facts: "ended by dawn" in str(facts),
            )
            daemon.api("POST", f"/api/requests/{request['request_id']}/approve")
            daemon.wait_for_run(lambda run: run["state"] == "finished")
            report = client.call("get_night_report")

    [row] = report["integration"]
    assert (row["target"], row["filter"]) == (best["name"], "L")
    assert row["frames"] == rehearsal["frames_done"]
    assert report["agents"][0]["approved"] == 1

    with serve(tmp_path, "--sim") as daemon, connect(daemon.url, agent.key) as client:
        later = client.call("get_night_report", night=report["night"])
    assert later["integration"] == report["integration"]
    assert "focusing" in [loss["cause"] for loss in later["time_lost"]]


def test_an_agent_drafts_a_night_which_the_owner_saves_and_approves(tmp_path):
    with serve(tmp_path, *BEFORE_DAWN) as daemon:
        daemon.claim()
        agent = daemon.add_agent("Planner")
        daemon.set_trust(agent, "ask")
        with connect(daemon.url, agent.key) as client:
            first, second = client.call("suggest_targets", limit=2)["targets"]
            too_long = {"filter": "L", "seconds": 3300, "count": 2}
            rows = [{"filter": "L", "seconds": 20, "count": count} for count in (3, 2)]
            targets = [
                {"name": first["name"], "frames": [rows[0]]},
                {"name": second["name"], "frames": [rows[1], too_long]},
            ]
            sequence = {"name": "Dawn", "before": ["unpark"], "targets": targets}
            draft = client.call("propose_sequence", sequence=json.dumps(sequence))
            assert draft["problems"] == [], draft
            rehearsal = client.call("rehearse_sequence", sequence=draft["draft_id"])
            assert (rehearsal["frames_done"], rehearsal["frames_total"]) == (5, 7)
            early = client.call("start_sequence", sequence=draft["draft_id"])
            assert early["status"] == "refused"

            daemon.api("POST", f"/api/drafts/{draft['draft_id']}/save")
            [saved] = client.call("list_saved_sequences")["drafts"]
            request = client.call("start_sequence", sequence=saved["sequence_id"])
            assert daemon.api("GET", "/api/sim/truth")["slews"] == 0
            daemon.api("POST", f"/api/requests/{request['request_id']}/approve")
            daemon.wait_for_run(lambda run: run["state"] == "finished")
            report = client.call("get_night_report")

    taken = {
        row["target"]: row["frames"] + row["poor_frames"]
        for row in report["integration"]
    }
    rehearsed = {each["name"]: each["frames_done"] for each in rehearsal["targets"]}
    assert taken == pytest.approx(rehearsed, rel=0.05)
