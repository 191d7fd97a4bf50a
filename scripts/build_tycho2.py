#!/usr/bin/env python3
"""Rebuild crates/catalog/data/tycho2.bin from Debian's source package. Needs numpy.

    apt-get source --download-only tycho2
    scripts/build_tycho2.py tycho2_2.orig.tar.xz

crates/catalog/data/README.md describes the layout.
"""

import argparse
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OUTPUT = Path(__file__).resolve().parent.parent / "crates/catalog/data/tycho2.bin"
EPOCH = 2026.0
BANDS = 180
STEPS = 2**16
MAS_PER_DEGREE = 3_600_000

Floats = NDArray[np.float64]


class Entry(NamedTuple):
    ra: float
    dec: float
    epoch: float
    mas_east_a_year: float
    mas_north_a_year: float
    magnitude: float


def visual_magnitude(bt: bytes, vt: bytes) -> float:
    if bt.strip() and vt.strip():
        return float(vt) - 0.09 * (float(bt) - float(vt))
    return float(bt.strip() or vt)


def proper_motion(line: bytes) -> tuple[float, float]:
    return float(line[41:48].strip() or 0), float(line[49:56].strip() or 0)


def main_entry(line: bytes) -> Entry:
    # A flagged star has no mean position, or shares one with its companion.
    if line[13:14] == b" ":
        place = float(line[15:27]), float(line[28:40]), 2000.0
    else:
        place = float(line[152:164]), float(line[165:177]), 1990 + float(line[178:182])
    magnitude = visual_magnitude(line[110:116], line[123:129])
    return Entry(*place, *proper_motion(line), magnitude)


def supplement_entry(line: bytes) -> Entry:
    place = float(line[15:27]), float(line[28:40]), 1991.25
    magnitude = visual_magnitude(line[83:89], line[96:102])
    return Entry(*place, *proper_motion(line), magnitude)


def read_entries(archive: Path) -> Iterator[Entry]:
    with tarfile.open(archive) as tar:
        for member in tar:
            lines: Iterable[bytes] = tar.extractfile(member) or []
            if member.name.startswith("tyc2.dat."):
                yield from map(main_entry, lines)
            # The second supplement holds stars that are probably false.
            elif member.name == "suppl_1.dat":
                yield from map(supplement_entry, lines)


def places_at_epoch(entries: Floats) -> tuple[Floats, Floats]:
    ra, dec, epoch, east, north, _ = entries.T
    degrees_per_mas_a_year = (EPOCH - epoch) / MAS_PER_DEGREE
    moved_ra = ra + east * degrees_per_mas_a_year / np.cos(np.radians(dec))
    return moved_ra % 360, dec + north * degrees_per_mas_a_year


def pack(ra: Floats, dec: Floats, magnitude: Floats) -> bytes:
    middles = np.radians(np.arange(BANDS) - 89.5)
    cells_in_band = np.round(360 * np.cos(middles)).astype(int)
    band_starts = np.r_[0, np.cumsum(cells_in_band)]

    north, band = np.modf(dec + 90)
    east, column = np.modf(ra / 360 * cells_in_band[band.astype(int)])
    cell = band_starts[band.astype(int)] + column.astype(int)

    records = np.empty(len(ra), [("east", "<u2"), ("north", "<u2"), ("mag", "u1")])
    records["east"] = east * STEPS
    records["north"] = north * STEPS
    records["mag"] = np.round((magnitude + 2) * 14).clip(0, 255)

    order = np.lexsort((magnitude, cell))
    cell_starts = np.searchsorted(cell[order], np.arange(band_starts[-1] + 1))
    tables = np.r_[band_starts, cell_starts].astype("<u4")
    return bytes(tables.tobytes() + records[order].tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled star catalogue.")
    parser.add_argument("archive", type=Path, help="tycho2_2.orig.tar.xz")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    args = parser.parse_args()

    entries = np.array(list(read_entries(args.archive)))
    args.output.write_bytes(pack(*places_at_epoch(entries), entries[:, -1]))
    print(f"{len(entries):,} stars in {args.output}")


if __name__ == "__main__":
    main()
