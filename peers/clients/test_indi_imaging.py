"""An agent centers and focuses with INDI's simulated camera and focuser."""

import base64
import json

import pytest

from peers.harness.indi_server import CAMERA, FOCUSER, MOUNT
from peers.harness.night import Target
from peers.harness.waiting import until

BEST_FOCUS = 36700


@pytest.fixture
def simulators():
    return [MOUNT, CAMERA, FOCUSER]


@pytest.fixture
def configuration(site, indiserver):
    optics = "optics = { focal_length_mm = 300 }\n"
    return site.configuration() + optics + indiserver.configuration()


def finish(daemon, client):
    daemon.wait_until_idle()
    ending = client.call("get_rig_status")["last_action"]
    assert ending["state"] == "done", ending
    return ending["message"]


def test_an_agents_slew_ends_centered(daemon, autopilot, target, mount):
    assert autopilot.call("slew_to_target", **target._asdict())["status"] == "started"
    assert "It is centered to" in finish(daemon, autopilot)

    text, picture = autopilot.content("get_last_image")
    frame = json.loads(text.text)
    solved = Target(frame["ra_hours"], frame["dec_degrees"])
    assert solved.arcseconds_from(target) < 30
    assert frame["arcseconds_per_pixel"] == pytest.approx(3.575, abs=0.01)
    jpeg = base64.b64decode(picture.data)
    assert jpeg.startswith(b"\xff\xd8") and len(jpeg) < 200_000
    assert mount.is_tracking()


@pytest.mark.parametrize(
    ("seeing", "spread"),
    [(3.5, 100_000), (9, 40_000)],
    ids=["as shipped, with stars one pixel wide", "with well sampled stars"],
)
def test_autofocus_ends_within_two_percent_of_the_best_star_size(
    daemon, autopilot, target, witness, seeing, spread
):
    witness.write(
        CAMERA,
        "Number",
        "SIM_FOCUSING",
        SIM_FOCUS_POSITION=BEST_FOCUS,
        SIM_FOCUS_MAX=spread,
        SIM_SEEING=seeing,
    )
    autopilot.call("slew_to_target", **target._asdict(), skip_centering=True)
    daemon.api("POST", "/api/actions/move_focuser", {"position": 42000})
    daemon.wait_until_idle()

    assert autopilot.call("run_autofocus")["status"] == "started"
    status = until(
        lambda: autopilot.call("get_autofocus_status"),
        lambda status: status["state"] != "running",
        seconds=300,
    )
    print(json.dumps(status))
    assert status["state"] == "succeeded", status
    assert status["start"]["position"] == 42000

    # The camera simulator's own law for a star's width, at the focuser's own position.
    reported = witness.latest(FOCUSER, "ABS_FOCUS_POSITION")
    ticks = 20 * (reported.number("FOCUS_ABSOLUTE_POSITION") - BEST_FOCUS) / spread
    assert seeing + 0.5625 * ticks**2 <= 1.02 * seeing, status
