"""A real `indiserver` with INDI's simulators."""

import os
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from .processes import LOOPBACK, free_port, is_listening
from .waiting import until


class Simulator(NamedTuple):
    config_key: str
    program: str
    device: str


MOUNT = Simulator("mount", "indi_simulator_telescope", "Telescope Simulator")
CAMERA = Simulator("camera", "indi_simulator_ccd", "CCD Simulator")
FOCUSER = Simulator("focuser", "indi_simulator_focus", "Focuser Simulator")
WHEEL = Simulator("filter_wheel", "indi_simulator_wheel", "Filter Simulator")
WEATHER = Simulator("weather", "indi_simulator_weather", "Weather Simulator")
DOME = Simulator("roof", "indi_simulator_dome", "Dome Simulator")

# All that connecting may write.
HARMLESS = {"CONNECTION", "GEOGRAPHIC_COORD", "TIME_UTC"}


class IndiServer:
    """Keeps its port across restarts, so that a client can find it again."""

    def __init__(self, home: Path, simulators: list[Simulator]) -> None:
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
        if routes:
            raise RuntimeError("indiserver binds every interface: run in `unshare -n`")
        (home / ".indi").mkdir(parents=True)
        self.port = free_port()
        # The camera draws stars only if it finds a `gsc` program.
        path = f"{Path(__file__).parents[1] / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.environment = {**os.environ, "HOME": str(home), "PATH": path}
        self._home = home
        self._simulators = simulators
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        programs = [simulator.program for simulator in self._simulators]
        # Relative, since the name of a socket is limited to about a hundred bytes.
        command = ["indiserver", "-p", str(self.port), "-u", f"indi-{self.port}"]
        self._process = subprocess.Popen(
            command + programs, cwd=self._home, env=self.environment, process_group=0
        )
        until(lambda: is_listening(self.port))

    def kill(self) -> None:
        """Ends the server and its drivers without warning, as a power cut would."""
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def configuration(self, port: int | None = None) -> str:
        """The lines that fit these devices to a rig, directly or by way of a tap's port."""
        link = f'driver = "indi", address = "{LOOPBACK}:{port or self.port}"'
        return "".join(
            f'{simulator.config_key} = {{ {link}, device = "{simulator.device}" }}\n'
            for simulator in self._simulators
        )
