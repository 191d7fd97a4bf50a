#!/usr/bin/env python3
"""Time `nightwarden solve` against seiza (hinted) and solve-field (blind).

Whole processes run in turn on the same 26-megapixel frames, with the same hints. Each peer is
tried with several settings and is credited, frame by frame, with the fastest that finds the right
place. docs/solving.md says how to set the peers up. Exits 1 if a lead is under the target.
"""

import argparse
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_LEAD = 2.0
SCALE = 1.463
FIELD_HEIGHT_DEGREES = 4176 * SCALE / 3600
SCALE_TOLERANCE = 0.06
RADIUS_DEGREES = 2.0
ALLOWED_ARCSEC = 5.0
TIMEOUT_SECONDS = 20

Position = tuple[float, float]  # RA and Dec, in degrees


@dataclass(frozen=True)
class Frame:
    path: Path
    center: Position
    hint: Position


@dataclass(frozen=True)
class Solver:
    command: list[str]
    center_pattern: str


def draw_frame(tool: Path, folder: Path, rng: random.Random) -> Frame:
    ra, dec = rng.uniform(0, 360), math.degrees(math.asin(rng.uniform(-0.999, 0.999)))
    path = folder / "frame.fits"
    settings = {"ra": ra, "dec": dec, "rotation": rng.uniform(0, 360), "scale": SCALE}
    options = [f"--{name}={value}" for name, value in settings.items()]
    seed = f"--seed={rng.randrange(10**6)}"
    subprocess.run([sys.executable, tool, path, seed, *options], check=True)
    return Frame(
        path, (ra, dec), (ra, dec + rng.choice([-1, 1]) * FIELD_HEIGHT_DEGREES / 4)
    )


def hint_options(frame: Frame, suffix: str = "") -> list[str]:
    hints = {"ra": frame.hint[0], "dec": frame.hint[1], "radius": RADIUS_DEGREES}
    return [f"--{name}{suffix}={value}" for name, value in hints.items()]


def nightwarden(binary: Path, frame: Frame, options: list[str]) -> Solver:
    command = [str(binary), "solve", str(frame.path), f"--scale={SCALE}", *options]
    return Solver(command, r"\(([\d.]+)°, ([-+\d.]+)°\)")


def seiza(binary: Path, data: Path, frame: Frame) -> Iterator[Solver]:
    command = [str(binary), "solve", str(frame.path), f"--data={data}"]
    command += [f"--scale={SCALE}", f"--scale-tolerance={SCALE_TOLERANCE}"]
    for sigma in (4, 12, 40):
        options = [*hint_options(frame), f"--sigma={sigma}"]
        yield Solver(command + options, r"center .*\(([\d.]+)°, ([-\d.]+)°\)")


def solve_field(indexes: Path, frame: Frame) -> Iterator[Solver]:
    # Only the indexes whose patterns suit the field, all searched at once.
    suitable = sorted(indexes.glob("index-*1[012]*.fits"))
    config = frame.path.with_name("astrometry.cfg")
    config.write_text("inparallel\n" + "".join(f"index {path}\n" for path in suitable))
    command = ["solve-field", str(frame.path), f"--config={config}", "--overwrite"]
    command += ["--fits-image", "--no-plots", "--no-verify", "--cpulimit=10"]
    command += ["--no-remove-lines", "--uniformize=0", "--crpix-center", "--objs=100"]
    command += [f"--{name}=none" for name in ("new-fits", "rdls", "corr", "match")]
    command += ["--index-xyls=none", "--scale-units=arcsecperpix"]
    command += [f"--scale-low={SCALE * (1 - SCALE_TOLERANCE)}"]
    command += [f"--scale-high={SCALE * (1 + SCALE_TOLERANCE)}"]
    for binning, sigma in ((4, 8), (4, 30), (4, 100), (8, 30)):
        options = [f"--downsample={binning}", f"--nsigma={sigma}"]
        yield Solver(command + options, r"\(RA,Dec\) = \(([\d.]+), ([-\d.]+)\)")


def arcsec_between(a: Position, b: Position) -> float:
    east = ((a[0] - b[0] + 180) % 360 - 180) * math.cos(math.radians(a[1]))
    return math.hypot(east, a[1] - b[1]) * 3600


def seconds_to_solve(solver: Solver, frame: Frame) -> float:
    """Infinite unless the solver prints the right place."""
    start = time.perf_counter()
    try:
        done = subprocess.run(
            solver.command, capture_output=True, check=False, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return math.inf
    seconds = time.perf_counter() - start
    found = re.search(solver.center_pattern, done.stdout.decode())
    if not found:
        return math.inf
    miss = arcsec_between((float(found[1]), float(found[2])), frame.center)
    return seconds if miss <= ALLOWED_ARCSEC else math.inf


def race(ours: Solver, peers: list[Solver], frame: Frame, runs: int) -> list[float]:
    """Median seconds for ours and for the peer's best setting."""
    # The first run warms the cache, and weeds out the settings that fail.
    seconds_to_solve(ours, frame)
    working = [peer for peer in peers if seconds_to_solve(peer, frame) < math.inf]
    rounds = [
        [seconds_to_solve(solver, frame) for solver in (ours, *working)]
        for _ in range(runs)
    ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    return [medians[0], min(medians[1:], default=math.inf)]


def summarize(job: str, results: list[list[float]]) -> bool:
    """A frame that the peer cannot solve is left out; one that ours cannot is a loss."""
    leads = [peer / ours for ours, peer in results if peer < math.inf]
    if not leads:
        print(f"{job}: the peer solved nothing, so there is no comparison")
        return False
    print(
        f"{job}: {statistics.median(leads):.1f}× as fast at the median and "
        f"{min(leads):.1f}× at worst, on {len(leads)} of {len(results)} frames"
    )
    solved_all = all(ours < math.inf for ours, _ in results)
    return solved_all and statistics.median(leads) >= TARGET_LEAD


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--nightwarden", type=Path, default=ROOT / "target/release/nightwarden")
    add("--seiza", type=Path, default=Path("seiza"))
    add("--seiza-data", type=Path, required=True, help="its Tycho-2 tile file")
    add("--indexes", type=Path, default=Path("/usr/share/astrometry"))
    add("--make-frame", type=Path, default=ROOT.parent / "shared/tools/make_frame.py")
    add("--pointings", type=int, default=6)
    add("--runs", type=int, default=5)
    add("--seed", type=int, default=random.randrange(10**6), help="default: a new one")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    jobs: dict[str, Callable[[Frame], tuple[list[str], Iterator[Solver]]]] = {
        "hinted, against seiza": lambda frame: (
            hint_options(frame, "-degrees"),
            seiza(args.seiza, args.seiza_data, frame),
        ),
        "blind, against solve-field": lambda frame: (
            ["--blind"],
            solve_field(args.indexes, frame),
        ),
    }
    results: dict[str, list[list[float]]] = {job: [] for job in jobs}
    rng = random.Random(args.seed)
    print(f"Seed {args.seed}\n{'RA':>6} {'Dec':>6} {'ours, ms':>9} {'peer, ms':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(args.pointings):
            frame = draw_frame(args.make_frame, Path(folder), rng)
            for job, entrants in jobs.items():
                options, peers = entrants(frame)
                ours = nightwarden(args.nightwarden, frame, options)
                times = race(ours, list(peers), frame, args.runs)
                results[job].append(times)
                place = " ".join(f"{degrees:6.1f}" for degrees in frame.center)
                timings = " ".join(f"{seconds * 1000:9.1f}" for seconds in times)
                print(f"{place} {timings}  {job}", flush=True)
    verdicts = [summarize(job, times) for job, times in results.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
