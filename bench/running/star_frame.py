"""A 26-megapixel frame of the true sky, as a camera's driver would send it."""

import io
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS

from peers.harness.night import Target

WIDTH, HEIGHT = 6248, 4176
PIXEL_UM, FOCAL_LENGTH_MM = 3.76, 530
DEGREES_PER_PIXEL = math.degrees(PIXEL_UM / 1000 / FOCAL_LENGTH_MM)
# The catalogue has a few hundred. Fainter ones make up the number, as they do in the sky.
STARS = 3000
FAINT_MAGNITUDES = (12.5, 14.5)
PEAK_AT_MAGNITUDE_10 = 20_000
SKY, NOISE = 1000, 15
SIGMA_PIXELS, REACH_PIXELS = 1.6, 10
CATALOGUE = Path(__file__).parents[2] / "peers/bin/gsc"

Star = tuple[float, float, float]  # x, y and magnitude


def draw(center: Target) -> bytes:
    chance = np.random.default_rng(0)
    stars = _catalogued(center)
    stars += [
        (
            chance.uniform(0, WIDTH),
            chance.uniform(0, HEIGHT),
            chance.uniform(*FAINT_MAGNITUDES),
        )
        for _ in range(STARS - len(stars))
    ]
    pixels = SKY + NOISE * chance.standard_normal((HEIGHT, WIDTH), np.float32)
    for x, y, magnitude in stars:
        rows, columns = _around(y, HEIGHT), _around(x, WIDTH)
        down, across = np.ogrid[rows, columns]
        peak = PEAK_AT_MAGNITUDE_10 * 10 ** (0.4 * (10 - magnitude))
        squared = (across - x) ** 2 + (down - y) ** 2
        pixels[rows, columns] += peak * np.exp(-squared / (2 * SIGMA_PIXELS**2))
    file = io.BytesIO()
    fits.PrimaryHDU(pixels.clip(0, 65535).astype(np.uint16)).writeto(file)
    return file.getvalue()


def _around(place: float, size: int) -> slice:
    return slice(
        max(int(place) - REACH_PIXELS, 0), min(int(place) + REACH_PIXELS, size)
    )


def _catalogued(center: Target) -> list[Star]:
    sky = WCS(naxis=2)
    sky.wcs.ctype = ["RA---TAN", "DEC--TAN"]
    sky.wcs.crval = [15 * center.ra_hours, center.dec_degrees]
    sky.wcs.crpix = [(WIDTH + 1) / 2, (HEIGHT + 1) / 2]
    sky.wcs.cdelt = [-DEGREES_PER_PIXEL, DEGREES_PER_PIXEL]
    arcminutes = 60 * DEGREES_PER_PIXEL * math.hypot(WIDTH, HEIGHT) / 2
    query = [CATALOGUE, "-c", *sky.wcs.crval, "-r", arcminutes]
    listing = subprocess.check_output([sys.executable, *map(str, query)], text=True)
    ra, dec, magnitudes = np.loadtxt(
        listing.splitlines(), usecols=(1, 2, 4), unpack=True
    )
    stars = zip(*sky.world_to_pixel_values(ra, dec), magnitudes, strict=True)
    return [star for star in stars if 0 <= star[0] < WIDTH and 0 <= star[1] < HEIGHT]
