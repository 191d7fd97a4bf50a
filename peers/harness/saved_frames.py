"""A daemon's folder of frames, as other programs see it."""

import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS

from .night import Target
from .waiting import PATIENCE_SECONDS


class SavedFrames:
    def __init__(self, data: Path) -> None:
        self._folder = data / "frames"

    def paths(self) -> list[Path]:
        return sorted(self._folder.glob("*/*/*/*.fits"))

    def staged(self) -> list[Path]:
        return list((self._folder / ".staging").iterdir())

    def strays(self) -> set[Path]:
        """Every file that is not a frame in its place."""
        files = {path for path in self._folder.rglob("*") if path.is_file()}
        return files - set(self.paths())

    def verified_headers(self) -> list[Any]:
        """Raises unless `fitsverify` has not even a warning, and astropy finds a picture."""
        command: list[str | Path] = ["fitsverify", "-q", *self.paths()]
        subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)
        return [_header_of_whole(path) for path in self.paths()]


def tally(headers: list[Any], *keys: str) -> Counter[tuple[object, ...]]:
    return Counter(tuple(header.get(key) for key in keys) for header in headers)


def center(header: Any) -> Target:
    """Where the header's WCS puts the middle of the frame."""
    middle = ((header[axis] - 1) / 2 for axis in ("NAXIS1", "NAXIS2"))
    place = WCS(header, fix=False).pixel_to_world(*middle)
    return Target(float(place.ra.hour), float(place.dec.deg))


def _header_of_whole(path: Path) -> Any:
    with fits.open(path) as file:
        file.verify("exception")
        if np.ptp(file[0].data) == 0:
            raise ValueError(f"{path} is blank")
        return file[0].header
