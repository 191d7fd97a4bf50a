"""Runs of lights on the stand-in, and what its timestamps say about them."""

import time
from itertools import pairwise
from typing import NamedTuple

from bench.serving.usage import megabytes
from bench.serving.wire import Link, Request
from peers.harness.daemon import Daemon
from peers.harness.night import Target
from peers.harness.saved_frames import SavedFrames
from peers.harness.waiting import PATIENCE_SECONDS, until

from .stand_in import Exposure, StandIn

# No light is as long, which tells the two apart on the wire.
CENTERING_SECONDS = 0.123
HEADER_BYTES = 4 * 2880
# By then there is a frame before it to be measured and saved.
STOPPED_LIGHT = 3


class Series(NamedTuple):
    gaps_ms: list[float]
    seconds_a_frame: float
    # Several samples for each frame.
    resident_mb: list[float]
    solved: int


class Trials:
    def __init__(self, daemon: Daemon, server: StandIn, target: Target) -> None:
        self._daemon, self._server, self._target = daemon, server, target
        self._frames = SavedFrames(daemon.data)
        self._first_exposure = 0

    def series(self, frames: int, seconds: float) -> Series:
        self._start(frames, seconds)
        resident, solved = [], []

        def has_finished(run: dict[str, object]) -> bool:
            solved.extend(self._clear_disk())
            if 0 < len(solved) < frames - 1:
                resident.append(megabytes(self._daemon.process.pid))
            return run["state"] == "finished"

        self._daemon.wait_for_run(
            has_finished, PATIENCE_SECONDS + frames * (seconds + 5)
        )
        lights = self._lights()
        if not len(lights) == len(solved) == frames:
            raise RuntimeError(
                f"of {frames} frames, {len(lights)} were taken and {len(solved)} saved"
            )
        gaps = [
            1e3 * (following.asked_at - light.last_byte_at)
            for light, following in pairwise(lights)
            if light.last_byte_at
        ]
        cycle = (lights[-1].asked_at - lights[0].asked_at) / (frames - 1)
        return Series(gaps, cycle, resident, sum(solved))

    def abort_ms(self, request: Request, seconds: float) -> float | None:
        """None if the download ended before the request could be sent."""
        self._start(1000, seconds)
        link = Link(self._daemon.port)
        light = until(
            self._lights, lambda lights: len(lights) >= STOPPED_LIGHT, pause=0.002
        )[-1]
        light.downloading.wait(PATIENCE_SECONDS)
        earlier = len(self._server.mount_aborts_at)
        sent_at = time.perf_counter()
        link.send(request)
        link.close()
        aborted_at = until(lambda: self._server.mount_aborts_at[earlier:])[0]
        self._daemon.act("stop_sequence")
        self._daemon.act("release_halt")
        was_downloading = light.last_byte_at is None or sent_at < light.last_byte_at
        return 1e3 * (aborted_at - sent_at) if was_downloading else None

    def _start(self, frames: int, seconds: float) -> None:
        until(
            self._daemon.status,
            lambda status: not status["running"] and not status["attention"],
        )
        until(self._daemon.status, lambda status: not status["mount"]["busy"])
        self._clear_disk()
        row = {"seconds": seconds, "count": frames}
        field = {"name": "Field", **self._target._asdict(), "frames": [row]}
        saved = self._daemon.save_sequence({"name": "Benchmark", "targets": [field]})
        self._first_exposure = len(self._server.exposures)
        answer = self._daemon.act("start_sequence", sequence=saved)
        if answer["status"] != "started":
            raise RuntimeError(f"the run did not start: {answer}")

    def _lights(self) -> list[Exposure]:
        exposures = self._server.exposures[self._first_exposure :]
        return [one for one in exposures if one.seconds != CENTERING_SECONDS]

    def _clear_disk(self) -> list[bool]:
        """Whether each frame that it deleted had been solved."""
        solved = []
        for path in self._frames.paths():
            with path.open("rb") as file:
                solved.append(b"CRVAL1" in file.read(HEADER_BYTES))
            path.unlink()
        return solved
