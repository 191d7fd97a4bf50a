#!/usr/bin/env python3
"""Time `nightwarden analyze --preview` beside sep and seiza, and from 2 to 260 megapixels.

Every time is a whole process on a warm cache. The programs take turns, so that a change in the
machine's load falls on all of them. Needs Linux, GNU time, numpy, astropy and sep, and the command
line of seiza (`cargo install seiza-cli`). Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from astropy.io import fits

ROOT = Path(__file__).resolve().parent.parent
SPEEDUP_TARGETS = {"sep": 15.0, "seiza": 2.0}
MEMORY_ALLOWANCE_MB = 40
MEGAPIXELS = (2, 8, 26, 61, 130, 260)
# The time for a pixel may rise this much over its best, as frames outgrow the caches.
SCALING_TOLERANCE = 1.25

# The steps of sep's own tutorial. It reports the time of the work alone as well, since
# starting Python is no fault of sep's.
SEP = """
import sys, time, numpy as np, sep
from astropy.io import fits
start = time.perf_counter()
data = fits.getdata(sys.argv[1]).astype(np.float32)
background = sep.Background(data)
background.subfrom(data)
sep.set_extract_pixstack(2_000_000)
found = sep.extract(data, 3.0, err=background.globalrms)
radii, _ = sep.flux_radius(data, found["x"], found["y"], 6 * found["a"], 0.5, subpix=5)
print(time.perf_counter() - start, len(found), np.median(radii))
"""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    milliseconds: float
    cpu_milliseconds: float
    output: str


def run(command: Command) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return Run(1000 * seconds, 1000 * (usage.ru_utime + usage.ru_stime), output)


def peak_megabytes(command: Command) -> float:
    """A child of this process would count the memory that it was forked with."""
    timed: Command = ["time", "--format=%M", *command]
    report = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    return int(report.split()[-1]) * 1024 / 1e6


def take_turns(commands: dict[str, Command], rounds: int) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            run(command)  # Warms the caches that the program before has emptied.
            runs[name].append(run(command))
    return runs


def median_time(runs: list[Run]) -> float:
    return statistics.median(each.milliseconds for each in runs)


def verdict(claim: str, holds: bool) -> bool:
    print(f"{'met   ' if holds else 'MISSED'} {claim}")
    return holds


def analyze(nightwarden: Path, frame: Path, folder: Path) -> Command:
    return [nightwarden, "analyze", frame, "--preview", folder / "out.jpg", "--json"]


def compare(args: argparse.Namespace, frame: Path, folder: Path) -> bool:
    commands: dict[str, Command] = {
        "nightwarden": analyze(args.nightwarden, frame, folder),
        "sep": [sys.executable, "-c", SEP, frame],
        "seiza": [args.seiza, "detect", frame],
    }
    runs = take_turns(commands, args.rounds)
    print("| Program | Median ms | Fastest ms | CPU ms | Peak MB |")
    print("|---|---|---|---|---|")
    for name, each in runs.items():
        fastest = min(one.milliseconds for one in each)
        cpu = statistics.median(one.cpu_milliseconds for one in each)
        peak = peak_megabytes(commands[name])
        cells = (median_time(each), fastest, cpu, peak)
        print(f"| {name} | " + " | ".join(f"{cell:.1f}" for cell in cells) + " |")

    ours = json.loads(runs["nightwarden"][0].output)
    _, sep_count, sep_hfr = runs["sep"][0].output.split()
    sep_work = statistics.median(float(one.output.split()[0]) for one in runs["sep"])
    print(f"\nnightwarden: {ours['star_count']} stars, HFR {ours['hfr']:.2f}")
    print(f"sep: {sep_count} objects, HFR {float(sep_hfr):.2f}")
    print(f"sep without starting Python: {1000 * sep_work:.0f} ms\n")

    times = {"sep": 1000 * sep_work, "seiza": median_time(runs["seiza"])}
    met = True
    for peer, target in SPEEDUP_TARGETS.items():
        speedup = times[peer] / median_time(runs["nightwarden"])
        claim = f"{speedup:.1f} times as fast as {peer} (target {target:g})"
        met &= verdict(claim, speedup >= target)
    return met


def write_tiled(source: Path, megapixels: int, path: Path) -> None:
    """Mirror or crop a frame to a new size, which keeps its stars as dense and its sky smooth."""
    pixels = fits.getdata(source)
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    width = round(1.5 * height)
    pixels = pixels[:height, :width]
    missing = ((0, height - pixels.shape[0]), (0, width - pixels.shape[1]))
    fits.writeto(path, np.pad(pixels, missing, mode="symmetric"), overwrite=True)


def scale(args: argparse.Namespace, source: Path, folder: Path) -> bool:
    frame = folder / "tiled.fits"
    command = analyze(args.nightwarden, frame, folder)
    print(
        "\n| Megapixels | Stars | Fastest ms | ms per megapixel | Peak MB | Limit MB |"
    )
    print("|---|---|---|---|---|---|")
    best_rate, linear, lean = float("inf"), True, True
    for megapixels in MEGAPIXELS:
        write_tiled(source, megapixels, frame)
        os.sync()  # Writing the file out would compete for the cores.
        runs = take_turns({"ours": command}, args.rounds)["ours"]
        # Load only ever adds time, and the sizes do not take turns, so compare their best.
        fastest = min(one.milliseconds for one in runs)
        rate, peak = fastest / megapixels, peak_megabytes(command)
        limit = 2 * frame.stat().st_size / 1e6 + MEMORY_ALLOWANCE_MB
        stars = json.loads(runs[0].output)["star_count"]
        print(
            f"| {megapixels} | {stars} | {fastest:.1f} | {rate:.2f} "
            f"| {peak:.0f} | {limit:.0f} |"
        )
        best_rate = min(best_rate, rate)
        linear &= rate <= SCALING_TOLERANCE * best_rate
        lean &= peak <= limit
    print()
    linear = verdict("time grows no faster than the pixels", linear)
    return verdict("memory is within its limit", lean) and linear


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--nightwarden", type=Path, default=ROOT / "target/release/nightwarden"
    )
    parser.add_argument("--seiza", type=Path, default="seiza")
    parser.add_argument(
        "--frame",
        type=Path,
        help="a 16-bit frame with stars (default: draw one of 26 megapixels)",
    )
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame = args.frame or folder / "frame.fits"
        if args.frame is None:
            run([sys.executable, ROOT.parent / "shared/tools/make_frame.py", frame])
        met = [compare(args, frame, folder), scale(args, frame, folder)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
