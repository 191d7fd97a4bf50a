"""A site where it is midnight now, and its sky according to astropy.

INDI's simulators run on the real clock, so the site has to move to suit the hour.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from astropy import units as u
from astropy.coordinates import TETE, SkyCoord
from astropy.time import Time
from astropy.utils import iers

# The bundled tables do at any date: their age costs under an arcsecond.
iers.conf.auto_download = False
iers.conf.auto_max_age = None
iers.conf.iers_degraded_accuracy = "ignore"

# Low enough for a dark midnight in June.
LATITUDE = 40.0


class Target(NamedTuple):
    """J2000, with the names of the tools' arguments."""

    ra_hours: float
    dec_degrees: float

    def arcminutes_from(self, of_date: tuple[float, float]) -> float:
        """The distance from a position of date, in hours and degrees."""
        frame = TETE(obstime=Time.now())
        target = SkyCoord(self.ra_hours * u.hourangle, self.dec_degrees * u.deg)
        position = SkyCoord(of_date[0] * u.hourangle, of_date[1] * u.deg, frame=frame)
        return float(target.transform_to(frame).separation(position).arcmin)

    def arcseconds_from(self, other: "Target") -> float:
        one, two = (
            SkyCoord(ra * u.hourangle, dec * u.deg) for ra, dec in (self, other)
        )
        return float(one.separation(two).arcsec)


class MidnightSite:
    def __init__(self) -> None:
        now = datetime.now(UTC)
        hours = now.hour + now.minute / 60
        self.longitude = round((180 - 15 * hours) % 360 - 180, 2)

    def configuration(self) -> str:
        return f"site = {{ latitude = {LATITUDE}, longitude = {self.longitude} }}\n"

    def target(self, hour_angle_hours: float, dec_degrees: float) -> Target:
        sidereal = Time.now().sidereal_time("mean", self.longitude * u.deg).hour
        return Target(round(float(sidereal - hour_angle_hours), 4) % 24, dec_degrees)
