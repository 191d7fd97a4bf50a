"""The daemon is killed over and over in one run on the simulated rig."""

import random
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from peers.harness.night import Target
from peers.harness.saved_frames import SavedFrames, center, tally
from peers.harness.waiting import until

SEED = 2027
SPEED = 100
DUSK = datetime(2027, 3, 1, 3, tzinfo=UTC)
# Fixed, so that a slow machine does not run into dawn.
BETWEEN_STARTS = timedelta(minutes=6)
# Both stay high and west of the meridian throughout.
TARGETS = {"3I/ATLAS": Target(3.0, 70.0), "Heart Nebula": Target(2.55, 61.45)}
SECONDS = {"L": 10, "R": 15, "G": 20}
PER_FILTER, DARKS, DARK_SECONDS = 6, 14, 12
LIGHTS = len(TARGETS) * len(SECONDS) * PER_FILTER
# Centering allows 30″, and a dither adds its own.
OFF_CENTER_ARCSECONDS = 60
# Half a minute on the rig's clock, in which a run would have unparked and begun to slew.
STILL_SECONDS = 30 / SPEED
# The longest that a kill waits once its phase is seen, in real seconds.
PHASES = {
    "slewing": 0.03,
    "focusing": 0.2,
    "exposing": 0.08,
    "saving": 0.002,
    "landing": 0,
}


@pytest.fixture
def configuration():
    """With offsets, each restart costs one autofocus and not one for each filter."""
    return "run.filter_offsets = { L = 0, R = 0, G = 0 }\n"


def sequence():
    rows = [
        {"filter": name, "seconds": seconds, "count": PER_FILTER}
        for name, seconds in SECONDS.items()
    ]
    lights = [
        {"name": name, **place._asdict(), "order": "interleaved", "frames": rows}
        for name, place in TARGETS.items()
    ]
    dark = {"kind": "dark", "filter": "L", "seconds": DARK_SECONDS, "count": DARKS}
    return {
        "name": "Unlucky night",
        "before": ["unpark"],
        "after": ["park"],
        "targets": [*lights, {"name": "Darks", "frames": [dark]}],
    }


def moments(chance):
    """Each kill's phase, and the frames to let by first. Only lights slew and focus."""
    of_frames = ["exposing", "saving", "landing"]
    among_lights = ["slewing", "focusing"] * 6 + of_frames * 5
    chance.shuffle(among_lights)
    among_darks = [(phase, LIGHTS + 3 * turn) for turn, phase in enumerate(of_frames)]
    return [
        (phase, turn if phase in of_frames else 0)
        for turn, phase in enumerate(among_lights)
    ] + among_darks


def kill_in(phase, frames_first, delay, daemon, frames):
    """Whether the phase still held at the kill, as nearly as can be seen from outside."""
    daemon.wait_for_run(lambda run: run["frames_done"] >= frames_first)
    on_disk = len(frames.paths())
    holds = {
        "slewing": lambda: daemon.api("GET", "/api/sim/truth")["slewing"],
        "focusing": lambda: daemon.api("GET", "/api/autofocus")["state"] == "running",
        "exposing": lambda: daemon.run()["exposure_seconds"],
        "saving": frames.staged,
        # The file has just got its name, and the database may not know yet.
        "landing": lambda: len(frames.paths()) > on_disk,
    }[phase]
    until(holds, pause=0)
    time.sleep(delay)
    held = bool(holds())
    daemon.kill()
    return held


def assert_waits_at_its_checkpoint(daemon, frames):
    assert (
        daemon.act("start_sequence", sequence="Unlucky night")["code"]
        == "checkpoint_waiting"
    )
    time.sleep(STILL_SECONDS)
    run, truth = daemon.run(), daemon.api("GET", "/api/sim/truth")
    assert run["state"] == "checkpoint", run
    assert (truth["slews"], truth["parked"], truth["tracking"]) == (0, True, False)
    assert run["frames_done"] == len(frames.paths()) < LIGHTS + DARKS
    assert not frames.strays()


def test_thirty_kills_lose_no_frame_repeat_none_and_move_nothing(
    start_daemon, tmp_path
):
    chance, frames = random.Random(SEED), SavedFrames(tmp_path / "data")
    starts, token, hits, seen = count(), "", Counter(), {}

    def start():
        now = DUSK + next(starts) * BETWEEN_STARTS
        return start_daemon(
            "--sim", f"--sim-speed={SPEED}", f"--sim-start={now.isoformat()}"
        )

    def resume(daemon):
        daemon.token = token
        assert_waits_at_its_checkpoint(daemon, frames)
        for path in frames.paths():
            seen.setdefault(path, path.stat().st_mtime_ns)
        assert daemon.act("resume_sequence")["status"] == "started"

    kills = moments(chance)
    assert len(kills) == 30
    for phase, frames_first in kills:
        with start() as daemon:
            if token:
                resume(daemon)
            else:
                daemon.claim()
                token, saved = daemon.token, daemon.save_sequence(sequence())
                assert (
                    daemon.act("start_sequence", sequence=saved)["status"] == "started"
                )
            delay = chance.uniform(0, PHASES[phase])
            hits[phase] += kill_in(phase, frames_first, delay, daemon, frames)
    assert all(hits[phase] >= 2 for phase in PHASES), hits

    with start() as daemon:
        resume(daemon)
        run = daemon.wait_for_run(lambda run: run["state"] == "finished")
        assert run["frames_done"] == run["frames_total"] == LIGHTS + DARKS
        assert daemon.api("GET", "/api/sim/truth")["parked"]
        listed = [frame["path"] for frame in daemon.api("GET", "/api/run/frames")]
    assert "intact" in daemon.verify_journal()
    assert sorted(daemon.data / "frames" / path for path in listed) == frames.paths()
    assert {path: path.stat().st_mtime_ns for path in seen} == seen
    assert_holds_the_plan(frames)


def assert_holds_the_plan(frames):
    assert not frames.strays()
    headers = frames.verified_headers()
    lights = {
        (target, name, seconds): PER_FILTER
        for target in TARGETS
        for name, seconds in SECONDS.items()
    }
    darks = {("Darks", "L", DARK_SECONDS): DARKS}
    assert tally(headers, "OBJECT", "FILTER", "EXPTIME") == lights | darks
    for header in headers:
        if target := TARGETS.get(header["OBJECT"]):
            assert center(header).arcseconds_from(target) < OFF_CENTER_ARCSECONDS
        else:
            assert "dark" in header["IMAGETYP"].lower() and "CRVAL1" not in header
