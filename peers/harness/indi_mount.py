"""What INDI's simulated mount really does, as its witness sees it."""

import math
from itertools import dropwhile

from .indi_server import MOUNT
from .indi_witness import Witness
from .waiting import until

# About three seconds' worth, in which tracking turns the polar axis by 0.012°.
REPORTS_WATCHED = 12
STILL_DEGREES = 0.001


class WatchedMount:
    def __init__(self, witness: Witness) -> None:
        self._witness = witness

    def position(self) -> tuple[float, float]:
        """Right ascension in hours and declination in degrees, both of date."""
        report = self._witness.latest(MOUNT, "EQUATORIAL_EOD_COORD")
        return report.number("RA"), report.number("DEC")

    def is_parked(self) -> bool:
        return self._witness.latest(MOUNT, "TELESCOPE_PARK").is_on("PARK")

    def is_tracking(self) -> bool:
        return self._witness.latest(MOUNT, "TELESCOPE_TRACK_STATE").is_on("TRACK_ON")

    def mark(self) -> int:
        """This moment, for `moved_since`."""
        return len(until(self._axes)) - 1

    def moved_since(self, mark: int) -> bool:
        """Whether an axis has turned since the mark, or does in the next few reports.

        It goes by the axes, because a mount's flags can say that it is still when it is not.
        """
        enough = self._report_count() + REPORTS_WATCHED
        until(self._report_count, lambda count: count >= enough)
        first, *later = self._axes()[mark:]
        return any(math.dist(first, axes) > STILL_DEGREES for axes in later)

    def has_ever_moved(self) -> bool:
        return self.moved_since(0)

    def is_moving(self) -> bool:
        return self.moved_since(self.mark())

    def _report_count(self) -> int:
        return len(self._witness.history(MOUNT))

    def _axes(self) -> list[tuple[float, float]]:
        reports = self._witness.history(MOUNT, "MOUNT_AXES")
        axes = ((one.number("PRIMARY"), one.number("SECONDARY")) for one in reports)
        # The driver shows zeros until its first poll.
        return list(dropwhile(lambda pair: pair == (0, 0), axes))
