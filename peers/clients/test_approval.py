"""The official Python client moves a real INDI mount, behind the dial."""

from peers.harness.waiting import until

UNPARK_REASON = "The sky has cleared."
SLEW_REASON = "This field is well placed."


def approve_and_finish(daemon, client, request):
    request_id = request["request_id"]
    answer = daemon.api("POST", f"/api/requests/{request_id}/approve")
    assert answer["status"] == "approved", answer
    ended = until(
        lambda: client.call(
            "get_approval_status", request_id=request_id, wait_seconds=20
        ),
        lambda status: status["action"]["state"] != "running",
    )
    assert (ended["status"], ended["action"]["state"]) == ("approved", "done"), ended


def test_the_client_is_given_the_guide_and_the_tools_in_the_newest_revision(client):
    assert client.sdk.protocol_version == "2026-07-28"
    assert "explain_rig" in client.sdk.instructions
    tools = {tool.name: tool for tool in client.tools()}
    assert {"explain_rig", "unpark", "get_approval_status"} <= tools.keys()
    assert "ra_hours" in tools["slew_to_target"].input_schema["properties"]
    assert client.call("explain_rig")["trust"] == "watch"


def test_the_mount_moves_only_once_the_owner_approves(
    daemon, agent, client, mount, site
):
    daemon.act("park")
    daemon.wait_until_idle()
    until(mount.is_parked)
    parked = mount.mark()

    refusal = client.call("unpark", reason=UNPARK_REASON)
    assert refusal["code"] == "watch_only"
    assert "Settings → Agents → Python client" in refusal["message"]

    daemon.set_trust(agent, "ask")
    unpark = client.call("unpark", reason=UNPARK_REASON)
    assert unpark["status"] == "waiting"
    assert not mount.moved_since(parked)
    assert mount.is_parked()
    approve_and_finish(daemon, client, unpark)
    until(lambda: not mount.is_parked())

    target = site.target(hour_angle_hours=-2, dec_degrees=20)
    slew = client.call("slew_to_target", **target._asdict(), reason=SLEW_REASON)
    assert slew["status"] == "waiting"
    assert not mount.moved_since(parked)
    assert client.call("get_approval_status")["status"] == "waiting"
    approve_and_finish(daemon, client, slew)

    assert mount.is_moving() and mount.is_tracking()
    assert target.arcminutes_from(mount.position()) < 5
    # A mount that was sent the J2000 numbers unchanged would have missed.
    assert target.arcminutes_from(target) > 10

    entries = reversed(daemon.api("GET", "/api/journal")["entries"])
    receipts = [
        (entry["kind"], entry["actor"], entry["reason"])
        for entry in entries
        if entry["agent"] == "Python client"
    ]
    approved_moves = [
        receipt
        for reason in (UNPARK_REASON, SLEW_REASON)
        for receipt in [
            ("request", "Python client", reason),
            ("approved", "owner", reason),
            ("action", "Python client", reason),
            ("outcome", "rig", None),
        ]
    ]
    assert receipts == [
        ("trust", "owner", None),
        ("refused", "Python client", UNPARK_REASON),
        ("trust", "owner", None),
        *approved_moves,
    ]
    assert "intact" in daemon.verify_journal()
