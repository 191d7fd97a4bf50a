"""Rain falls on a run on INDI's simulators."""

import pytest

from peers.harness.indi_server import CAMERA, DOME, MOUNT, WEATHER
from peers.harness.indi_weather import set_rain
from peers.harness.waiting import until

PARK, ABORT = "TELESCOPE_PARK", "TELESCOPE_ABORT_MOTION"
SHUTTER = "DOME_SHUTTER"
SETTINGS = """
optics.focal_length_mm = 300
centering.exposure_seconds = 1
centering.tolerance_arcseconds = 3600
"""


@pytest.fixture
def simulators():
    return [MOUNT, CAMERA, WEATHER, DOME]


@pytest.fixture
def configuration(configuration):
    return configuration + SETTINGS


def sequence(target):
    frames = [{"seconds": 60, "count": 5}]
    return {
        "name": "Wet night",
        "after": ["park"],
        "targets": [{"name": "Field", **target._asdict(), "frames": frames}],
    }


def test_rain_parks_once_and_then_closes_the_dome_and_an_agent_can_stop_only_the_run(
    daemon, autopilot, witness, mount, target
):
    def sent_to_mount():
        return [one.name for one in witness.commands() if one.device == MOUNT.device]

    def park_state():
        return witness.latest(MOUNT, PARK).state

    def shutter():
        report = witness.latest(DOME, SHUTTER)
        return report.state, "open" if report.is_on("SHUTTER_OPEN") else "closed"

    def sent_to_dome():
        sent = (one for one in witness.commands() if one.device == DOME.device)
        return [(one.name, one.members) for one in sent if one.name != "CONNECTION"]

    witness.write(DOME, "Switch", SHUTTER, SHUTTER_OPEN="On")
    until(shutter, lambda now: now == ("Ok", "open"))
    until(daemon.status, lambda status: not status["attention"])
    saved = daemon.save_sequence(sequence(target))
    assert autopilot.call("start_sequence", sequence=saved)["status"] == "started"
    daemon.wait_for_run(lambda run: run["exposure_seconds"] == 60)
    assert mount.is_tracking() and PARK not in sent_to_mount()

    set_rain(witness, 10)
    until(park_state, lambda state: state == "Busy")
    stop = autopilot.call("stop_sequence")
    assert stop["status"] in ("started", "done"), stop
    assert park_state() == "Busy", "the stop has to be answered in mid-park"

    # A park takes many seconds, so a close that came in it would be seen with it Busy.
    _, park = until(lambda: (sent_to_dome(), park_state()), lambda both: both[0])
    assert park == "Ok"
    until(shutter, lambda now: now == ("Ok", "closed"))
    assert sent_to_dome() == [(SHUTTER, {"SHUTTER_CLOSE": "On"})]
    until(daemon.status, lambda status: not status["running"])
    assert autopilot.call("get_sequence_progress")["state"] == "stopped"
    assert autopilot.call("unpark")["code"] == "guardian_hold"
    incidents = autopilot.call("get_rig_status")["incidents"]
    assert [incident["kind"] for incident in incidents] == ["unsafe_weather"]

    assert not mount.is_moving()
    assert mount.is_parked() and park_state() == "Ok"
    sent = sent_to_mount()
    assert sent.count(PARK) == 1, sent
    assert ABORT not in sent[sent.index(PARK) :], sent
