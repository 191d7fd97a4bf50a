"""Measures a run of 26-megapixel lights over INDI, and prints Markdown.

    cargo build --release
    python -m bench.run --nightwarden target/release/nightwarden

It needs Linux and the packages in .ci/requirements.txt, and exits with 1 if a target is missed.
Frames go in the temporary folder (set TMPDIR to try another disk), and are deleted as they come.
"""

import argparse
import math
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.report import Verdict, conclude, print_table
from bench.running import star_frame
from bench.running.stand_in import StandIn
from bench.running.trials import CENTERING_SECONDS, Series, Trials
from bench.serving.wire import STATELESS_REVISION, McpCaller, Request
from peers.harness.daemon import Daemon, serve
from peers.harness.night import MidnightSite

LONGEST_GAP_MS = 20
LONGEST_ABORT_MS = 20
# A tenth of one frame.
MOST_GROWTH_MB = 5

SHORTER_SECONDS = (0.5, 0.25, 0.1, 0.05, 0.01)
SHORTER_FRAMES = 30
PARTS = 5
SPREAD = ["Median ms", "p99 ms", "Worst ms"]
SETTINGS = f"""
optics.focal_length_mm = {star_frame.FOCAL_LENGTH_MM}
centering.exposure_seconds = {CENTERING_SECONDS}
run.dither_every = 0
"""


def spread(millis: list[float]) -> list[str]:
    p99 = sorted(millis)[math.ceil(0.99 * len(millis)) - 1]
    return [f"{figure:.1f}" for figure in (median(millis), p99, max(millis))]


def report_gaps(runs: dict[float, Series], seconds: float) -> list[Verdict]:
    print_table(
        "From a frame's last byte to the next exposure",
        ["Exposure s", "Frames", "Solved", *SPREAD, "Seconds a frame"],
        (
            [
                f"{length:g}",
                str(len(run.gaps_ms) + 1),
                str(run.solved),
                *spread(run.gaps_ms),
                f"{run.seconds_a_frame:.3f}",
            ]
            for length, run in runs.items()
        ),
    )
    sustained = "none"
    for length, run in runs.items():
        if max(run.gaps_ms) >= LONGEST_GAP_MS:
            break
        sustained = f"{length:g} s"
    print(f"\nShortest exposure with every gap under {LONGEST_GAP_MS} ms: {sustained}")
    main = runs[seconds]
    worst, frames = max(main.gaps_ms), len(main.gaps_ms) + 1
    return [
        Verdict(
            f"Every gap under {LONGEST_GAP_MS} ms",
            f"{worst:.1f} ms",
            worst < LONGEST_GAP_MS,
        ),
        Verdict(
            "Every light solved", f"{main.solved} of {frames}", main.solved == frames
        ),
    ]


def report_memory(resident: list[float]) -> Verdict:
    """Frames come and go, so it is the least in each part that would show a leak."""
    size = len(resident) // PARTS
    parts = [resident[part * size :][:size] for part in range(PARTS)]
    print_table(
        "Resident memory through the run",
        ["Fifth", "Least MB", "Most MB"],
        (
            [str(number), f"{min(part):.1f}", f"{max(part):.1f}"]
            for number, part in enumerate(parts, 1)
        ),
    )
    growth = min(parts[-1]) - min(parts[0])
    target = f"Memory grows by under {MOST_GROWTH_MB} MB"
    return Verdict(target, f"{growth:+.1f} MB", growth < MOST_GROWTH_MB)


def ways_to_stop(daemon: Daemon) -> dict[str, Request]:
    agent = daemon.add_agent("Benchmark")
    daemon.set_trust(agent, "ask")
    owners = {
        f"The owner's {name}": Request(
            "POST", f"/api/actions/{name}", daemon.headers(), "{}"
        )
        for name in ("stop_sequence", "halt")
    }
    over_mcp = McpCaller(STATELESS_REVISION, agent.key).call("stop_sequence")
    return {"An agent's stop_sequence": over_mcp, **owners}


def report_stops(trials: Trials, ways: dict[str, Request], stops: int) -> list[Verdict]:
    """With the shortest exposure, so that the frame before is still being measured or saved."""
    millis: dict[str, list[float]] = {way: [] for way in ways}
    for way, request in list(ways.items()) * stops:
        if (took := trials.abort_ms(request, SHORTER_SECONDS[-1])) is not None:
            millis[way].append(took)
    print_table(
        "From a request in mid-download to the mount's abort",
        ["Request", "Trials", *SPREAD],
        ([way, str(len(runs)), *spread(runs)] for way, runs in millis.items()),
    )
    return [
        Verdict(
            f"{way} within {LONGEST_ABORT_MS} ms",
            f"{max(runs):.1f} ms",
            max(runs) <= LONGEST_ABORT_MS,
        )
        for way, runs in millis.items()
    ]


def measure(scratch: Path, options: argparse.Namespace) -> list[Verdict]:
    frames, seconds = options.frames, options.seconds
    site = MidnightSite()
    # Past the meridian, so that no flip falls within the run.
    target = site.target(hour_angle_hours=1, dec_degrees=50)
    server = StandIn(star_frame.draw(target), options.megabits)
    config = scratch / "config.toml"
    config.write_text(site.configuration() + server.configuration() + SETTINGS)
    with serve(scratch / "data", "--config", str(config)) as daemon:
        daemon.claim()
        trials = Trials(daemon, server, target)
        runs = {seconds: trials.series(frames, seconds)}
        for shorter in SHORTER_SECONDS:
            if shorter < seconds:
                runs[shorter] = trials.series(min(frames, SHORTER_FRAMES), shorter)
        return [
            *report_gaps(runs, seconds),
            report_memory(runs[seconds].resident_mb),
            *report_stops(trials, ways_to_stop(daemon), options.stops),
        ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--nightwarden", help="the binary (default: $NIGHTWARDEN)")
    add("--frames", type=int, default=500, help="in the long run; at least 10")
    add("--seconds", type=float, default=1.0, help="each exposure of the long run")
    add("--stops", type=int, default=10, help="trials of each way to stop")
    add("--megabits", type=float, default=math.inf, help="the link's speed, a second")
    options = parser.parse_args()
    if options.frames < 10 or options.stops < 1 or options.megabits <= 0:
        parser.error("it takes at least 10 frames, 1 stop and a speed above 0")
    if options.nightwarden:
        os.environ["NIGHTWARDEN"] = options.nightwarden
    with TemporaryDirectory() as folder:
        return conclude(measure(Path(folder), options))


if __name__ == "__main__":
    sys.exit(main())
