"""The main job on alpaca-simulators, alone and beside INDI: ask, center, image, park."""

import time

import pytest

from peers.harness.alpaca_server import FOCAL_LENGTH_MM, AlpacaServer
from peers.harness.daemon import serve
from peers.harness.indi_server import WEATHER, WHEEL
from peers.harness.night import Target
from peers.harness.processes import running
from peers.harness.saved_frames import SavedFrames, center, tally
from peers.harness.waiting import until

FILTERS, SECONDS, POINTING_ERROR_ARCMINUTES = ("Red", "Green"), 1, 6
DITHER_ARCSECONDS = 20 * 4.125
# All that connecting may write.
HARMLESS = {"connected", "sitelatitude", "sitelongitude", "siteelevation"}
SETTINGS = f"""
optics.focal_length_mm = {FOCAL_LENGTH_MM}
centering.exposure_seconds = 1
"""
ALPACA_ONLY = ["filter_wheel", "weather", "safety_monitor", "cover"]


@pytest.fixture
def simulators():
    return [WHEEL, WEATHER]


@pytest.fixture
def alpaca(tmp_path, target):
    settings = {"pointing_error_dec": POINTING_ERROR_ARCMINUTES}
    server = AlpacaServer(tmp_path / "alpaca", settings, [target])
    with running(server):
        yield server


@pytest.fixture
def others(request, alpaca):
    """The configuration of all but the mount and the camera."""
    if request.param == "mixed":
        return request.getfixturevalue("indiserver").configuration()
    return alpaca.configuration(*ALPACA_ONLY)


@pytest.fixture
def daemon(tmp_path, site, alpaca, others):
    config = tmp_path / "config.toml"
    gear = alpaca.configuration("mount", "camera") + others
    config.write_text(site.configuration() + gear + SETTINGS)
    with serve(tmp_path / "data", "--config", str(config)) as daemon:
        daemon.claim()
        until(daemon.status, lambda status: not status["attention"], seconds=30)
        yield daemon


def acts(alpaca):
    return [write for write in alpaca.writes() if write.split("/")[1] not in HARMLESS]


def ask_and_be_approved(daemon, client, alpaca, tool, **arguments):
    before = acts(alpaca)
    request = client.call(tool, reason="The sky is clear.", **arguments)
    assert request["status"] == "waiting", request
    time.sleep(0.5)
    assert acts(alpaca) == before
    answer = daemon.api("POST", f"/api/requests/{request['request_id']}/approve")
    assert answer["status"] == "approved", answer


@pytest.mark.parametrize("others", ["alpaca", "mixed"], indirect=True)
def test_an_approved_slew_is_centered_and_a_short_sequence_ends_parked(
    daemon, agent, client, alpaca, others, target
):
    assert acts(alpaca) == []
    assert alpaca.get("telescope", "atpark")
    daemon.set_trust(agent, "ask")
    for action in ["unpark", *(["open_cover"] if "cover" in others else [])]:
        daemon.act(action)
        daemon.wait_until_idle()

    ask_and_be_approved(daemon, client, alpaca, "slew_to_target", **target._asdict())
    daemon.wait_until_idle()
    assert (
        "It is centered to" in client.call("get_rig_status")["last_action"]["message"]
    )
    # Only a solved frame could have told the rig of the mount's error.
    aim = Target(
        *(alpaca.get("telescope", it) for it in ("rightascension", "declination"))
    )
    assert aim.arcseconds_from(target) == pytest.approx(
        60 * POINTING_ERROR_ARCMINUTES, abs=30
    )

    rows = [{"filter": name, "seconds": SECONDS, "count": 2} for name in FILTERS]
    field = {"name": "Field", **target._asdict(), "frames": rows}
    plan = {"name": "Short night", "after": ["park"], "targets": [field]}
    sequence = daemon.save_sequence(plan)
    ask_and_be_approved(daemon, client, alpaca, "start_sequence", sequence=sequence)
    daemon.wait_for_run(lambda run: run["state"] == "finished")

    assert alpaca.get("telescope", "atpark") and not alpaca.get("telescope", "tracking")
    assert acts(alpaca).count("telescope/park") == 1
    frames = SavedFrames(daemon.data)
    headers = frames.verified_headers()
    assert not frames.strays()
    planned = {(name, SECONDS): 2 for name in FILTERS}
    assert tally(headers, "FILTER", "EXPTIME") == planned
    camera = ("NAXIS1", "NAXIS2", "XPIXSZ", "CCD-TEMP", "GAIN", "INSTRUME")
    assert tally(headers, *camera) == {(1024, 768, 10, -20, 2, "Simulator Camera"): 4}
    assert len(tally(headers, "DATE-OBS")) == 4
    misses = [center(header).arcseconds_from(target) for header in headers]
    assert min(misses) < 30 and max(misses) < 30 + DITHER_ARCSECONDS
    assert "intact" in daemon.verify_journal()
