"""Times suggestions and rehearsals over MCP, and a halt during each. Prints Markdown.

    cargo build --release
    NIGHTWARDEN=target/release/nightwarden python -m bench.planning

It exits with 1 if a target is missed.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bench.report import Verdict, conclude, print_table
from bench.serving.wire import STATELESS_REVISION, Link, McpCaller, Request
from peers.harness.daemon import Daemon, serve

# Ten hours before the end of a January night.
START = "2027-01-02T03:07:00Z"
# Twice this many stay within an agent's rehearsals for ten minutes.
RUNS = 15
LONGEST_HALT_MS = 10


class Job(NamedTuple):
    name: str
    tool: str
    arguments: dict[str, object]
    longest_ms: int


JOBS = [
    Job("Ten suggestions", "suggest_targets", {}, 100),
    Job("Fifty suggestions", "suggest_targets", {"limit": 50}, 100),
    Job("A ten-hour rehearsal", "rehearse_sequence", {"sequence": "Night"}, 500),
]


def night() -> dict[str, object]:
    def target(name: str, ra: float, dec: float, count: object) -> dict[str, object]:
        rows = [{"filter": each, "seconds": 120, "count": count} for each in "RGB"]
        place = {"name": name, "ra_hours": ra, "dec_degrees": dec}
        return {**place, "order": "interleaved", "frames": rows}

    return {
        "name": "Night",
        "before": ["unpark", {"cool_to_celsius": -10}],
        "after": ["park", "warm"],
        "targets": [
            target("M45", 3.79, 24.1, 30),
            target("Rosette", 6.53, 4.9, 25),
            target("M51", 13.5, 47.2, "until_end"),
        ],
    }


def describe(answer: Any) -> str:
    """Raises unless the answer is the whole job."""
    if "objects_considered" in answer:
        return f"{len(answer['targets'])} of {answer['objects_considered']} objects"
    began, ended = (
        datetime.fromisoformat(answer[key]) for key in ("started_utc", "ended_utc")
    )
    hours = (ended - began).total_seconds() / 3600
    if answer["ending"] != "finished" or hours < 10:
        raise RuntimeError(f"that was no ten-hour night: {answer['message']}")
    return f"{answer['frames_done']} frames in {hours:.1f} h"


class Timer:
    def __init__(self, daemon: Daemon, link: Link, owner: Link) -> None:
        self._daemon, self._link, self._owner = daemon, link, owner

    def call_ms(self, request: Request) -> tuple[float, str]:
        response = self._link.send(request)
        answer = response.json()["result"]["structuredContent"]
        return 1e3 * response.seconds, describe(answer)

    def halt_ms(self) -> float:
        halt = Request("POST", "/api/actions/halt", self._daemon.headers(), "{}")
        seconds = self._owner.send(halt).seconds
        self._daemon.act("release_halt")
        return 1e3 * seconds

    def halts_during(self, request: Request, usual_ms: float) -> list[float]:
        """Only those that were sent while the call was still going."""
        halts = []
        with ThreadPoolExecutor(1) as pool:
            for _ in range(RUNS):
                call = pool.submit(self.call_ms, request)
                time.sleep(usual_ms / 3e3)
                if not call.done():
                    halts.append(self.halt_ms())
                call.result()
        return halts


def spread(millis: list[float]) -> list[str]:
    return [f"{pick(millis):.1f}" for pick in (median, max)]


def main() -> int:
    rows, verdicts = [], []
    with (
        TemporaryDirectory() as folder,
        serve(Path(folder), "--sim", "--sim-start", START) as daemon,
        closing(Link(daemon.port)) as link,
        closing(Link(daemon.port)) as owner,
    ):
        daemon.claim()
        daemon.save_sequence(night())
        timer = Timer(daemon, link, owner)
        rows.append(
            ["Nothing", "", "", "", *spread([timer.halt_ms() for _ in range(RUNS)])]
        )
        for job in JOBS:
            caller = McpCaller(STATELESS_REVISION, daemon.add_agent(job.name).key)
            request = caller.call(job.tool, **job.arguments)
            calls = [timer.call_ms(request) for _ in range(RUNS)]
            millis = [ms for ms, _ in calls]
            halts = timer.halts_during(request, median(millis))
            rows.append([job.name, calls[0][1], *spread(millis), *spread(halts)])
            for what, measured, most in (
                (job.name, median(millis), job.longest_ms),
                (f"A halt during {job.name.lower()}", median(halts), LONGEST_HALT_MS),
            ):
                verdicts.append(
                    Verdict(
                        f"{what} within {most} ms",
                        f"{measured:.1f} ms",
                        measured <= most,
                    )
                )
    heads = ["", "Result", "Median ms", "Most ms", "Halt, median ms", "Halt, most ms"]
    print_table(f"Planning, in {RUNS} runs", heads, rows)
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
