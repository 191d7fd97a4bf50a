"""indiserver is killed in the middle of a job and started again."""

from contextlib import closing

import pytest

from peers.harness.indi_mount import WatchedMount
from peers.harness.indi_server import CAMERA, HARMLESS, MOUNT
from peers.harness.indi_tap import Tap
from peers.harness.indi_witness import Witness
from peers.harness.saved_frames import SavedFrames
from peers.harness.waiting import until

GOTO, EXPOSURE = "EQUATORIAL_EOD_COORD", "CCD_EXPOSURE"
# The rig stops a mount that it lost while moving, and a stop starts nothing.
STOPS = {"TELESCOPE_ABORT_MOTION", "TELESCOPE_TRACK_STATE", "CCD_ABORT_EXPOSURE"}
SETTINGS = """
optics.focal_length_mm = 300
centering.exposure_seconds = 1
centering.tolerance_arcseconds = 3600
"""


@pytest.fixture
def simulators():
    return [MOUNT, CAMERA]


@pytest.fixture
def tap(indiserver):
    with closing(Tap(indiserver.port)) as tap:
        yield tap


@pytest.fixture
def configuration(site, indiserver, tap):
    return site.configuration() + SETTINGS + indiserver.configuration(tap.port)


@pytest.fixture
def restart(autopilot, indiserver, tap):
    """Kills the server and brings it back. Fails if anything is then set going."""

    def mount_state():
        return autopilot.call("get_mount_state")

    def restart():
        indiserver.kill()
        until(mount_state, lambda state: state["fault"])
        mark = tap.mark()
        indiserver.start()
        with closing(Witness(indiserver.port)) as witness:
            until(mount_state, lambda state: not state["fault"] and not state["busy"])
            witness.latest(CAMERA, EXPOSURE)
            mount = WatchedMount(witness)
            assert not mount.has_ever_moved() and not mount.is_moving()
            assert {one.state for one in witness.history(CAMERA, EXPOSURE)} == {"Idle"}
            assert not mount.is_tracking()
        written = set(tap.written(mark))
        assert "CONNECTION" in written and written <= HARMLESS | STOPS
        # A restarted simulator claims the pole, as a real mount does after a power cut.
        assert mount_state()["position_unknown"]

    return restart


def test_a_slew_that_loses_its_server_fails_and_is_not_resent(
    daemon, autopilot, mount, site, tap, restart
):
    target = site.target(hour_angle_hours=-2, dec_degrees=0)._asdict()
    assert autopilot.call("slew_to_target", **target)["status"] == "started"
    until(mount.position, lambda position: position[1] < 80)
    assert mount.position()[1] > 10

    restart()
    assert daemon.status()["last_action"]["state"] == "failed"
    assert autopilot.call("slew_to_target", **target)["code"] == "needs_homing"
    assert tap.written().count(GOTO) == 1


def test_an_exposure_that_loses_its_server_pauses_the_run_and_is_not_resent(
    daemon, autopilot, witness, target, tap, restart
):
    frames = [{"seconds": 300, "count": 2}]
    targets = [{"name": "Field", **target._asdict(), "frames": frames}]
    saved = daemon.save_sequence({"name": "Long frames", "targets": targets})
    assert autopilot.call("start_sequence", sequence=saved)["status"] == "started"
    until(
        lambda: witness.latest(CAMERA, EXPOSURE),
        lambda exposure: exposure.number("CCD_EXPOSURE_VALUE") > 200,
    )
    exposures = tap.written().count(EXPOSURE)
    assert exposures

    restart()
    run = daemon.run()
    assert (run["state"], run["frames_done"]) == ("paused", 0), run
    assert not SavedFrames(daemon.data).paths()
    assert tap.written().count(EXPOSURE) == exposures
