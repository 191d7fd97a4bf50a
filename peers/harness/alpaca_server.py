"""A real Alpaca server, `alpaca-simulators`, whose camera draws the bundled Tycho-2.

Run as a module, it only writes that server's files into a folder:

    python -m peers.harness.alpaca_server FOLDER [DEVICE.SETTING=VALUE ...]
"""

import json
import re
import runpy
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from http.client import HTTPConnection
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml

from .processes import LOOPBACK, free_port, is_listening
from .waiting import PATIENCE_SECONDS, until

FOCAL_LENGTH_MM = 500
FIELD_RADIUS_DEGREES = 2.0
SETTINGS: dict[str, object] = {
    "camera.cameraysize": 768,
    "camera.numy": 768,
    "telescope.focallength": FOCAL_LENGTH_MM / 1000,
    "telescope.aperturediameter": 0.08,
    # Left alone, it parks at a right ascension of 180 hours.
    "telescope.parkrightascension": 0.0,
    "telescope.parkdeclination": 89.0,
    # It never changes sides.
    "telescope.sideofpier": -1,
    "covercalibrator.calibratorstate": 1,
    "switch.maxswitch": 2,
}

Field = tuple[float, float]


def write_files(
    home: Path, settings: Mapping[str, object], fields: Iterable[Field] = ()
) -> Path:
    """Only the fields, in hours and degrees, have stars. Gives the configuration."""
    home.mkdir(parents=True, exist_ok=True)
    template = files("alpaca_simulators") / "config/template.yaml"
    config = yaml.safe_load(template.read_text())
    config["tap_source"] = str(_write_stars(home / "stars.sqlite", fields))
    for name, value in {**SETTINGS, **settings}.items():
        device, _, key = name.rpartition(".")
        (config["devices"][device][0] if device else config)[key] = value
    path = home / "alpaca.yaml"
    path.write_text(yaml.safe_dump(config))
    return path


def _write_stars(path: Path, fields: Iterable[Field]) -> Path:
    gsc = runpy.run_path(str(Path(__file__).parents[1] / "bin/gsc"))
    stars = {
        (star.ra, star.dec, star.magnitude)
        for hours, degrees in fields
        for star in gsc["stars_near"](15 * hours, degrees, FIELD_RADIUS_DEGREES)
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE TABLE gaia_sources"
            "(ra REAL, dec REAL, phot_g_mean_mag REAL, pmra REAL, pmdec REAL)"
        )
        database.executemany("INSERT INTO gaia_sources VALUES (?, ?, ?, 0, 0)", stars)
    return path


class AlpacaServer:
    """Keeps its port across restarts, so that a client can find it again."""

    def __init__(
        self, home: Path, settings: Mapping[str, object], fields: Iterable[Field]
    ) -> None:
        if Path("/proc/net/route").read_text().splitlines()[1:]:
            raise RuntimeError("the simulators may go online: run in `unshare -n`")
        self.port = free_port()
        self._config = write_files(home, settings, fields)
        self._log = home / "log"
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        program = Path(sys.executable).with_name("alpaca-simulators")
        place = ["--host", LOOPBACK, "--port", str(self.port)]
        with self._log.open("ab") as log:
            command: list[str | Path] = [program, *place, "--config", self._config]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        until(lambda: is_listening(self.port))

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def configuration(self, *devices: str) -> str:
        """The lines that fit these devices, by their keys, to a rig."""
        link = f'driver = "alpaca", address = "{LOOPBACK}:{self.port}", device = 0'
        # Its camera takes the mount's numbers for J2000, and its mount does not say.
        extras = {"mount": ', epoch = "j2000"'}
        return "".join(
            f"{key} = {{ {link}{extras.get(key, '')} }}\n" for key in devices
        )

    def writes(self) -> list[str]:
        """Every PUT so far, by the server's own log, such as `telescope/park`."""
        found = re.findall(r'"PUT /api/v1/(\w+)/0/(\w+)', self._log.read_text())
        return [f"{device}/{member}" for device, member in found]

    def get(self, device: str, member: str) -> Any:
        return self._call("GET", device, member, "")["Value"]

    def put(self, device: str, member: str, **parameters: object) -> None:
        self._call("PUT", device, member, urlencode(parameters))

    def _call(self, method: str, device: str, member: str, form: str) -> Any:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        with closing(HTTPConnection(LOOPBACK, self.port, PATIENCE_SECONDS)) as link:
            link.request(method, f"/api/v1/{device}/0/{member}", form, headers)
            answer = json.load(link.getresponse())
        if answer["ErrorNumber"]:
            raise RuntimeError(f"{device}/{member} failed: {answer}")
        return answer


if __name__ == "__main__":
    pairs = (argument.split("=", 1) for argument in sys.argv[2:])
    write_files(Path(sys.argv[1]), {key: yaml.safe_load(text) for key, text in pairs})
