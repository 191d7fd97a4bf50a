"""An INDI server whose mount arrives at once and whose camera replays one frame.

It timestamps the wire so that an error can only count against the daemon: a command once it has been
read, and a frame's last byte before it is written.
"""

import base64
import math
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from peers.harness.indi_stream import messages
from peers.harness.processes import LOOPBACK

from . import properties
from .properties import (
    CAMERA,
    CAMERA_ABORT,
    EXPOSURE,
    IMAGE,
    MOUNT,
    MOUNT_ABORT,
    POSITION,
    TRACKING,
)

POLL_SECONDS = 0.25
PIECE_BYTES = 1 << 18
SIDEREAL_HOURS_PER_SECOND = 1.002738 / 3600


@dataclass
class Exposure:
    seconds: float
    asked_at: float
    first_byte_utc: float = math.nan
    last_byte_at: float | None = None
    downloading: threading.Event = field(default_factory=threading.Event)
    aborted: threading.Event = field(default_factory=threading.Event)


class StandIn:
    def __init__(self, frame: bytes, megabits: float, line_length: int = 0) -> None:
        self._bytes_a_second = megabits * 1e6 / 8
        self.exposures: list[Exposure] = []
        self.mount_aborts_at: list[float] = []
        blob = _blob(frame, line_length)
        self._blob_bytes = len(blob)
        # Sent from a file, which spares this side a copy that would set the pace.
        self._blob = os.memfd_create("blob")
        os.write(self._blob, blob)
        self._properties = properties.of_a_new_rig()
        self._lock = threading.Lock()
        self._watchers: set[socket.socket] = set()
        self._image_taker: socket.socket | None = None
        self._listener = socket.create_server((LOOPBACK, 0))
        self.address = f"{LOOPBACK}:{self._listener.getsockname()[1]}"
        _in_background(self._accept)
        _in_background(self._poll_mount)

    def configuration(self) -> str:
        link = f'driver = "indi", address = "{self.address}"'
        return "".join(
            f'{device.lower()} = {{ {link}, device = "{device}" }}\n'
            for device in (MOUNT, CAMERA)
        )

    def _accept(self) -> None:
        while True:
            link, _ = self._listener.accept()
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            _in_background(self._converse, link)

    def _converse(self, link: socket.socket) -> None:
        with link:
            for message in messages(link):
                heard_at = time.perf_counter()
                with self._lock, suppress(OSError):
                    self._answer(link, message, heard_at)
            with self._lock:
                self._watchers.discard(link)

    def _answer(self, link: socket.socket, message: Element, heard_at: float) -> None:
        device, name = message.get("device"), message.get("name")
        if message.tag == "enableBLOB" and (message.text or "").strip() == "Only":
            self._image_taker = link
        elif message.tag == "getProperties":
            if link is not self._image_taker:
                self._watchers.add(link)
            for one in self._properties.values():
                if device in (None, one.device) and name in (None, one.name):
                    # As indiserver does, it tells every client.
                    self._tell(one.definition(), also=link)
        elif message.tag.startswith("new") and device and name:
            changed = self._properties[device, name]
            changed.take(message)
            self._obey(changed, heard_at)
            self._tell(changed.update())

    def _obey(self, changed: properties.Property, heard_at: float) -> None:
        if changed.name == EXPOSURE:
            changed.state = "Busy"
            seconds = float(str(changed.members["CCD_EXPOSURE_VALUE"]))
            self.exposures.append(Exposure(seconds, heard_at))
            _in_background(self._expose, self.exposures[-1])
        elif changed.name == CAMERA_ABORT and self.exposures:
            self.exposures[-1].aborted.set()
            self._end_exposure("Idle")
        elif changed.name == MOUNT_ABORT:
            self.mount_aborts_at.append(heard_at)
        elif changed.name == POSITION:
            changed.state = "Busy"
            tracking = self._properties[MOUNT, TRACKING]
            tracking.members = {"TRACK_ON": "On", "TRACK_OFF": "Off"}
            self._tell(tracking.update())

    def _expose(self, exposure: Exposure) -> None:
        if exposure.aborted.wait(exposure.seconds) or not (link := self._image_taker):
            return
        quarter, ending = self._blob_bytes // 4, self._blob_bytes - 100
        # The daemon hangs up on a download that it no longer wants.
        with suppress(OSError):
            exposure.first_byte_utc = time.time()
            self._send_paced(link, 0, quarter)
            exposure.downloading.set()
            self._send_paced(link, quarter, ending)
            exposure.last_byte_at = time.perf_counter()
            self._send_paced(link, ending, self._blob_bytes)
        with self._lock:
            if exposure is self.exposures[-1] and not exposure.aborted.is_set():
                self._end_exposure("Ok")

    def _send_paced(self, link: socket.socket, start: int, end: int) -> None:
        began, place = time.perf_counter(), start
        while place < end:
            early = began + (place - start) / self._bytes_a_second - time.perf_counter()
            if early > 0:
                time.sleep(early)
            count = min(PIECE_BYTES, end - place)
            place += os.sendfile(link.fileno(), self._blob, place, count)

    def _end_exposure(self, state: str) -> None:
        exposure = self._properties[CAMERA, EXPOSURE]
        exposure.state = state
        self._tell(exposure.update())

    def _poll_mount(self) -> None:
        position = self._properties[MOUNT, POSITION]
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                tracks = self._properties[MOUNT, TRACKING].members["TRACK_ON"] == "On"
                drift = 0 if tracks else POLL_SECONDS * SIDEREAL_HOURS_PER_SECOND
                position.members["RA"] = (
                    float(str(position.members["RA"])) + drift
                ) % 24
                position.state = "Ok" if tracks else "Idle"
                self._tell(position.update())

    def _tell(self, message: bytes, also: socket.socket | None = None) -> None:
        for link in self._watchers | ({also} if also else set()):
            with suppress(OSError):
                link.sendall(message)


def _blob(frame: bytes, line_length: int) -> bytes:
    text = base64.b64encode(frame)
    opening = (
        f'<setBLOBVector device="{CAMERA}" name="{IMAGE}" state="Ok">\n'
        f'<oneBLOB name="{IMAGE}" size="{len(frame)}" enclen="{len(text)}" format=".fits">\n'
    )
    if line_length:
        starts = range(0, len(text), line_length)
        text = b"\n".join(text[start : start + line_length] for start in starts)
    return opening.encode() + text + b"\n</oneBLOB>\n</setBLOBVector>\n"


def _in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
