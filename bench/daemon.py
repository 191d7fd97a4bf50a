"""Measures the daemon beside the Python SDK's own server, and prints Markdown.

    cargo build --release
    NIGHTWARDEN=target/release/nightwarden python -m bench.daemon

It needs Linux, `wrk` and the packages in .ci/requirements.txt, and exits with 1 if a target is
missed. Data goes in the temporary folder, whose disk sets the time of every write.
"""

import argparse
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.report import Verdict, conclude, print_table
from bench.serving import load, python_sdk
from bench.serving.load import Subject, Throughput
from bench.serving.survey import SIM_OPTIONS, Survey
from bench.serving.usage import megabytes
from bench.serving.wire import REVISIONS
from peers.harness.daemon import Daemon, serve

# Over the SDK as its tutorial sets it up, and over the fastest that it can be made to go.
LEAST_SPEEDUP = 10
LEAST_SPEEDUP_OVER_TUNED = 2
LONGEST_START_MS = 100
LARGEST_IDLE_MB = 30

STARTS = 11
IDLE_SECONDS = 2
FRAMES = 5
CLAIM = "POST /api/claim"


def time_starts(scratch: Path) -> dict[str, list[float]]:
    """Seconds from exec to a healthy answer, and for the claim that only a new rig takes."""
    seconds: dict[str, list[float]] = defaultdict(list)
    for number in range(STARTS):
        for kind in ("First start", "Restart"):
            began = time.perf_counter()
            with serve(scratch / f"start-{number}", "--sim") as daemon:
                ready = time.perf_counter()
                seconds[kind].append(ready - began)
                if kind == "First start":
                    daemon.claim()
                    seconds[CLAIM].append(time.perf_counter() - ready)
    return seconds


def report_starts(seconds: dict[str, list[float]]) -> list[Verdict]:
    millis = {kind: [1e3 * one for one in runs] for kind, runs in seconds.items()}
    print_table(
        f"From exec to a healthy answer, in {STARTS} runs",
        ["", "Least ms", "Median ms", "Most ms"],
        (
            [kind, *(f"{pick(runs):.1f}" for pick in (min, median, max))]
            for kind, runs in millis.items()
        ),
    )
    return [
        Verdict(
            f"{kind} within {LONGEST_START_MS} ms",
            f"{median(runs):.0f} ms",
            median(runs) <= LONGEST_START_MS,
        )
        for kind, runs in millis.items()
    ]


def compare_calls(
    subjects: list[Subject], revision: str, rounds: int, seconds: int
) -> list[Verdict]:
    """The first subject is the daemon. All take turns, so that drift falls on each alike."""
    for subject in subjects:
        load.measure(subject, revision, seconds=1)
    turns = [
        [load.measure(subject, revision, seconds) for subject in subjects]
        for _ in range(rounds)
    ]
    results = [
        Throughput(*map(median, zip(*runs, strict=True)))
        for runs in zip(*turns, strict=True)
    ]
    ours = results[0].calls_per_second
    print_table(
        f"Calls in revision {revision}, on {load.CONNECTIONS} connections",
        ["Server", "Calls/s", "Our lead", "p50 ms", "p99 ms", "CPU µs a call"],
        (
            [
                subject.name,
                f"{rate:,.0f}",
                f"{ours / rate:.1f}×",
                f"{p50:.2f}",
                f"{p99:.2f}",
                f"{cpu:.0f}",
            ]
            for subject, (rate, p50, p99, cpu) in zip(subjects, results, strict=True)
        ),
    )
    usual, *tuned = (theirs.calls_per_second for theirs in results[1:])
    return [
        Verdict(f"{least}× the {peer} in {revision}", f"{lead:.1f}×", lead >= least)
        for least, peer, lead in [
            (LEAST_SPEEDUP, "Python SDK", ours / usual),
            (LEAST_SPEEDUP_OVER_TUNED, "tuned Python SDK", ours / max(tuned)),
        ]
    ]


def report_memory(subjects: list[Subject]) -> Verdict:
    time.sleep(IDLE_SECONDS)
    idle = [megabytes(subject.pid) for subject in subjects]
    print_table(
        "Resident memory after the claim, a sign-in, some frames and the load",
        ["Server", "Idle MB", "Peak MB"],
        (
            [subject.name, f"{now:.1f}", f"{megabytes(subject.pid, 'VmHWM'):.1f}"]
            for subject, now in zip(subjects, idle, strict=True)
        ),
    )
    target = f"Idle under {LARGEST_IDLE_MB} MB"
    return Verdict(target, f"{idle[0]:.1f} MB", idle[0] < LARGEST_IDLE_MB)


def take_frames(daemon: Daemon) -> None:
    """So that the idle memory is that of a rig which has done some work."""
    for _ in range(FRAMES):
        daemon.api("POST", "/api/actions/take_frame", {"seconds": 0.1})
        daemon.wait_until_idle()


def run_side_by_side(scratch: Path, rounds: int, seconds: int) -> list[Verdict]:
    with ExitStack() as servers:
        daemon = servers.enter_context(serve(scratch / "load", "--sim"))
        daemon.claim()
        daemon.sign_in()
        ours = Subject(
            name="Nightwarden",
            pid=daemon.process.pid,
            port=daemon.port,
            key=daemon.add_agent("Benchmark").key,
            tool="get_rig_status",
            proof='"parked":true',
        )
        theirs = map(servers.enter_context, map(python_sdk.serve, python_sdk.SETUPS))
        subjects = [ours, *theirs]
        take_frames(daemon)
        calls = [compare_calls(subjects, one, rounds, seconds) for one in REVISIONS]
        return [*chain(*calls), report_memory(subjects)]


def run_survey(scratch: Path, claim_seconds: list[float]) -> Verdict:
    with serve(scratch / "survey", *SIM_OPTIONS) as daemon:
        daemon.claim()
        survey = Survey(daemon)
        survey.seconds[CLAIM] = claim_seconds
        survey.run()
    medians = [(median(runs), name) for name, runs in survey.seconds.items()]
    print_table(
        "One call at a time, slowest first (/api/health shows the client's own share)",
        ["Call", "Median ms"],
        ([name, f"{1e3 * took:.2f}"] for took, name in sorted(medians, reverse=True)),
    )
    untimed = survey.untimed()
    return Verdict(
        "No tool or route untimed", ", ".join(untimed) or "none", not untimed
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=3)
    parser.add_argument("--seconds", type=int, choices=range(1, 11), default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        starts = time_starts(scratch)
        claims = starts.pop(CLAIM)
        verdicts = report_starts(starts)
        verdicts += run_side_by_side(scratch, options.rounds, options.seconds)
        verdicts.append(run_survey(scratch, claims))
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
