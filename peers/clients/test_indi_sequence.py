"""An agent runs a sequence on INDI's simulators, which outlive a crash of the daemon."""

import time

import pytest

from peers.harness.indi_server import CAMERA, FOCUSER, HARMLESS, MOUNT, WHEEL
from peers.harness.mcp_client import connect
from peers.harness.saved_frames import SavedFrames, center, tally
from peers.harness.waiting import until

FILTERS, PER_FILTER, SECONDS, CELSIUS = ("Red", "Green"), 2, 2, -3
# Long enough for several patrols of the mount.
STILL_SECONDS = 5
DITHER_ARCSECONDS = 20 * 3.575
SETTINGS = """
optics.focal_length_mm = 300
centering.exposure_seconds = 1
autofocus.exposure_seconds = 1
autofocus.step_size = 2000
run.ramp_degrees_c_per_minute = 100
run.filter_offsets = { Red = 0, Green = 0 }
"""


@pytest.fixture
def simulators():
    return [MOUNT, CAMERA, FOCUSER, WHEEL]


@pytest.fixture
def configuration(configuration):
    return configuration + SETTINGS


def sequence(target):
    row = {"seconds": SECONDS, "count": PER_FILTER, "dither_every": 1}
    rows = [{"filter": name, **row} for name in FILTERS]
    return {
        "name": "Short night",
        "before": [{"cool_to_celsius": CELSIUS}, "unpark"],
        "after": ["park", "warm"],
        "targets": [{"name": "Field", **target._asdict(), "frames": rows}],
    }


def written_since(witness, mark):
    return {command.name for command in witness.commands()[mark:]}


def ask_and_be_approved(daemon, client, witness, tool, **arguments):
    mark = len(witness.commands())
    request = client.call(tool, reason="The sky is clear.", **arguments)
    assert request["status"] == "waiting", request
    time.sleep(1)
    assert written_since(witness, mark) <= HARMLESS
    answer = daemon.api("POST", f"/api/requests/{request['request_id']}/approve")
    assert answer["status"] == "approved", answer


def test_an_approved_sequence_finishes_across_a_crash_whose_restart_moves_nothing(
    daemon, start_daemon, agent, client, witness, mount, target
):
    frames = SavedFrames(daemon.data)
    # The simulator's own park position is a long slew from everywhere.
    witness.write(MOUNT, "Switch", "TELESCOPE_PARK_OPTION", PARK_CURRENT="On")
    daemon.act("park")
    daemon.wait_until_idle()
    until(mount.is_parked)
    daemon.save_sequence(sequence(target))
    daemon.set_trust(agent, "ask")

    (listed,) = client.call("list_saved_sequences")["sequences"]
    assert (listed["name"], listed["frames_total"]) == ("Short night", 4)
    ask_and_be_approved(
        daemon, client, witness, "start_sequence", sequence=listed["id"]
    )
    daemon.wait_for_run(lambda run: run["frames_done"] and run["exposure_seconds"], 300)
    daemon.kill()
    # The witness does see motion being sent, so its silence below means something.
    moves = {"TELESCOPE_PARK", "EQUATORIAL_EOD_COORD", "ABS_FOCUS_POSITION"}
    assert moves <= written_since(witness, 0)
    assert mount.is_tracking()

    crashed = len(witness.commands())
    with start_daemon() as again, connect(again.url, agent.key) as reconnected:
        again.token = daemon.token
        until(
            lambda: reconnected.call("get_mount_state"),
            lambda state: not state["fault"],
        )
        time.sleep(STILL_SECONDS)
        assert written_since(witness, crashed) <= HARMLESS
        assert target.arcminutes_from(mount.position()) < 5
        waiting = reconnected.call("get_sequence_progress")
        assert waiting["state"] == "checkpoint"
        assert waiting["frames_done"] == len(frames.paths()) == 1

        ask_and_be_approved(again, reconnected, witness, "resume_sequence")
        again.wait_for_run(lambda run: run["state"] == "finished", 300)
        assert reconnected.call("get_sequence_progress")["frames_done"] == 4
    assert "intact" in again.verify_journal()

    assert mount.is_parked() and not mount.is_moving()
    assert witness.latest(CAMERA, "CCD_COOLER").is_on("COOLER_OFF")
    assert (
        witness.latest(CAMERA, "CCD_TEMPERATURE").number("CCD_TEMPERATURE_VALUE")
        > CELSIUS + 1
    )
    assert not frames.strays()
    headers = frames.verified_headers()
    planned = {("Field", name, SECONDS): PER_FILTER for name in FILTERS}
    assert tally(headers, "OBJECT", "FILTER", "EXPTIME") == planned
    assert all(abs(header["CCD-TEMP"] - CELSIUS) <= 1 for header in headers)
    centers = [center(header) for header in headers]
    assert all(one.arcseconds_from(target) < 30 + DITHER_ARCSECONDS for one in centers)
    # The two greens, which only a dither came between.
    assert centers[0].arcseconds_from(centers[1]) > DITHER_ARCSECONDS / 4
