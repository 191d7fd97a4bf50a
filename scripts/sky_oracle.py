#!/usr/bin/env python3
"""Write astropy's answers for random sites, dates and targets, one JSON object to a line.

The sky crate's tests compare their own answers with these. Nothing here calls the crate, and the
method differs: the crate solves for each event, and this counts the seconds of the night one by one.
"""

import argparse
import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from astropy import units as u
from astropy.coordinates import TETE, AltAz, EarthLocation, HADec, SkyCoord, get_body
from astropy.time import Time
from astropy.utils import iers
from numpy.polynomial import Chebyshev
from numpy.typing import NDArray

Floats = NDArray[np.float64]

HOUR = 3600.0
FIRST_DATE = datetime(2015, 1, 1, tzinfo=UTC).timestamp()
LAST_DATE = datetime(2045, 1, 1, tzinfo=UTC).timestamp()
SUNSET_ALTITUDE = -0.833
DARKNESS_ALTITUDE = -18.0
GOOD_ALTITUDE = 30.0

# The sine of an altitude is nearly one period of a sinusoid, which this many points fit to 0.001".
FITTED_POINTS = 21


@dataclass
class Cases:
    """One element for each case. Times are Unix seconds."""

    latitude: Floats
    longitude: Floats
    elevation: Floats
    utc: Floats
    ra_hours: Floats
    dec_degrees: Floats

    @classmethod
    def random(cls, seed: int, count: int) -> "Cases":
        rng = np.random.default_rng(seed)
        polar = np.arange(count) % 5 == 0
        distance = np.where(
            polar, rng.uniform(66, 89, count), rng.uniform(0, 66, count)
        )
        return cls(
            latitude=(distance * rng.choice([-1, 1], count)).round(4),
            longitude=rng.uniform(-180, 180, count).round(4),
            elevation=rng.uniform(0, 4000, count).round(),
            utc=rng.uniform(FIRST_DATE, LAST_DATE, count).round(),
            ra_hours=rng.uniform(0, 24, count).round(5),
            dec_degrees=np.degrees(np.arcsin(rng.uniform(-1, 1, count))).round(4),
        )

    def sites(self) -> Any:
        return EarthLocation.from_geodetic(
            self.longitude, self.latitude, self.elevation
        )

    def target(self, _when: Floats) -> Any:
        return SkyCoord(self.ra_hours * u.hourangle, self.dec_degrees * u.deg)

    def sun(self, when: Floats) -> Any:
        return get_body("sun", instants(when), self.sites())

    def moon(self, when: Floats) -> Any:
        return get_body("moon", instants(when), self.sites())

    def seen(
        self, body: Callable[[Floats], Any], when: Floats, frame: Any = AltAz
    ) -> Any:
        """No pressure is given, so there is no refraction."""
        return body(when).transform_to(
            frame(obstime=instants(when), location=self.sites())
        )

    def passage(
        self, body: Callable[[Floats], Any], hour_angle: float, near: Floats
    ) -> Floats:
        """When the body stands at that hour angle, within 12 hours of `near`."""
        for _ in range(3):
            past = self.seen(body, near, HADec).ha.hour - hour_angle
            near = near - ((past + 12) % 24 - 12) * HOUR
        return near

    def altitude_curves(
        self, body: Callable[[Floats], Any], start: Floats, end: Floats
    ) -> Iterator[Floats]:
        """For each case, the altitude at every second from start to end."""
        fractions = (1 - np.cos(np.linspace(0, np.pi, FITTED_POINTS))) / 2
        offsets = np.outer(fractions, end - start)
        sines = np.sin(self.seen(body, start + offsets).alt.rad)
        for times, values in zip(offsets.T, sines.T, strict=True):
            curve = Chebyshev.fit(times, values, FITTED_POINTS - 1)
            yield np.degrees(np.arcsin(np.clip(curve(np.arange(times[-1])), -1, 1)))


def instants(unix_seconds: Floats) -> Any:
    return Time(unix_seconds, format="unix")


def iso(unix_seconds: float) -> str:
    return datetime.fromtimestamp(round(unix_seconds), UTC).strftime(
        "%Y-%m-%dT%H:%M:%SZ"
    )


def crossings(below: NDArray[np.bool_], start: float) -> tuple[str | None, str | None]:
    """When the Sun first sinks below a limit, and when it last climbs above it."""
    steps = np.diff(below.astype(int))
    sinks, climbs = (start + np.flatnonzero(steps == step) + 0.5 for step in (1, -1))
    return iso(sinks[0]) if sinks.size else None, iso(
        climbs[-1]
    ) if climbs.size else None


def solar_midnights(cases: Cases) -> Floats:
    """Of the night in progress or, once the Sun is up, of the next."""
    nearest = cases.passage(cases.sun, 12, cases.utc)
    sun_is_up = cases.seen(cases.sun, cases.utc).alt.deg > SUNSET_ALTITUDE
    is_over = (nearest < cases.utc) & sun_is_up
    return cases.passage(cases.sun, 12, np.where(is_over, nearest + 24 * HOUR, nearest))


def moon_illumination(when: Floats) -> Any:
    sun, moon = (get_body(body, instants(when)) for body in ("sun", "moon"))
    elongation = sun.separation(moon)
    opposite = sun.distance * np.sin(elongation)
    phase_angle = np.arctan2(
        opposite, moon.distance - sun.distance * np.cos(elongation)
    )
    return (1 + np.cos(phase_angle).value) / 2


def answers(cases: Cases) -> Iterator[dict[str, object]]:
    midnight = solar_midnights(cases)
    start, end = (cases.passage(cases.sun, 0, midnight + h * HOUR) for h in (-12, 12))
    transit = cases.passage(cases.target, 0, midnight)
    now = cases.seen(cases.target, cases.utc)
    of_date = cases.target(cases.utc).transform_to(TETE(obstime=instants(cases.utc)))
    moon = cases.seen(cases.moon, midnight)
    numbers = {
        "ra_hours": cases.ra_hours,
        "dec_degrees": cases.dec_degrees,
        "apparent_ra_hours": of_date.ra.hour,
        "apparent_dec_degrees": of_date.dec.deg,
        "altitude": now.alt.deg,
        "azimuth": now.az.deg,
        "sun_altitude": cases.seen(cases.sun, cases.utc).alt.deg,
        "transit_altitude": cases.seen(cases.target, transit).alt.deg,
        "moon_distance": moon.separation(cases.seen(cases.target, midnight)).deg,
        "moon_illumination": moon_illumination(midnight),
    }
    suns, targets = (
        cases.altitude_curves(body, start, end) for body in (cases.sun, cases.target)
    )
    for i, (sun, target) in enumerate(zip(suns, targets, strict=True)):
        dark = sun < DARKNESS_ALTITUDE
        sunset, sunrise = crossings(sun < SUNSET_ALTITUDE, start[i])
        dusk, dawn = crossings(dark, start[i])
        yield {
            "site": {
                "latitude": cases.latitude[i],
                "longitude": cases.longitude[i],
                "elevation_m": cases.elevation[i],
            },
            "utc": iso(cases.utc[i]),
            **{name: round(values[i], 7) for name, values in numbers.items()},
            "night": iso(start[i] + cases.longitude[i] / 15 * HOUR)[:10],
            "midnight": iso(midnight[i]),
            "transit": iso(transit[i]),
            "sunset": sunset,
            "sunrise": sunrise,
            "dusk": dusk,
            "dawn": dawn,
            "dark_hours": round(dark.sum() / HOUR, 4),
            "hours_above_30": round((dark & (target > GOOD_ALTITUDE)).sum() / HOUR, 4),
        }


def work_offline() -> None:
    """Use the Earth-rotation table that astropy ships, and its last values for later dates."""
    iers.conf.auto_download = False
    iers.conf.auto_max_age = None
    iers.conf.iers_degraded_accuracy = "ignore"
    warnings.filterwarnings("ignore", message=".*dubious year")
    warnings.filterwarnings("ignore", message="Tried to get polar motions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    work_offline()
    cases = Cases.random(arguments.seed, arguments.count)
    lines = [
        json.dumps(answer, separators=(",", ":")) + "\n" for answer in answers(cases)
    ]
    arguments.out.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
