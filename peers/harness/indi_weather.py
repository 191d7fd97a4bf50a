"""The weather that INDI's simulated station reports."""

from .indi_server import WEATHER
from .indi_witness import Witness


def set_rain(witness: Witness, mm_per_hour: float) -> None:
    witness.write(WEATHER, "Number", "WEATHER_CONTROL", Precip=mm_per_hour)
    witness.write(WEATHER, "Switch", "WEATHER_REFRESH", REFRESH="On")
