"""An INDI connection that shares no code with the daemon, to see what really happens."""

import socket
import threading
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from .indi_server import Simulator
from .indi_stream import messages
from .processes import LOOPBACK
from .waiting import until


class Report(NamedTuple):
    """One definition or update of a property, or one command to change it."""

    device: str
    name: str
    state: str
    members: dict[str, str]

    def number(self, member: str) -> float:
        return float(self.members[member])

    def is_on(self, member: str) -> bool:
        return self.members[member] == "On"


class Witness:
    """Keeps every report, so that a test can show that something never happened."""

    def __init__(self, port: int) -> None:
        self._reports: list[Report] = []
        self._commands: list[Report] = []
        self._socket = socket.create_connection((LOOPBACK, port))
        self._send(Element("getProperties", version="1.7"))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._listener.join()
        self._socket.close()

    def history(self, simulator: Simulator, name: str | None = None) -> list[Report]:
        """The reports of one property, or of the whole device, oldest first."""
        return [
            report
            for report in self._reports
            if report.device == simulator.device and name in (None, report.name)
        ]

    def commands(self) -> list[Report]:
        """What other clients have written, which the server passes on. Oldest first."""
        return list(self._commands)

    def latest(self, simulator: Simulator, name: str) -> Report:
        return until(lambda: self.history(simulator, name))[-1]

    def write(
        self, simulator: Simulator, kind: str, name: str, **members: object
    ) -> None:
        """Sets members of a property whose kind is Number, Switch or Text."""
        self.latest(simulator, name)
        vector = Element(f"new{kind}Vector", device=simulator.device, name=name)
        for member, value in members.items():
            SubElement(vector, f"one{kind}", name=member).text = str(value)
        self._send(vector)

    def _send(self, message: Element) -> None:
        self._socket.sendall(tostring(message) + b"\n")

    def _listen(self) -> None:
        for message in messages(self._socket):
            if message.tag.endswith("Vector"):
                self._keep(message)

    def _keep(self, vector: Element) -> None:
        members = {one.attrib["name"]: (one.text or "").strip() for one in vector}
        device, name = vector.attrib["device"], vector.attrib["name"]
        kept = self._commands if vector.tag.startswith("new") else self._reports
        kept.append(Report(device, name, vector.get("state", ""), members))
