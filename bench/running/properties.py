"""The least that an INDI mount and camera must show."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from .star_frame import HEIGHT, PIXEL_UM, WIDTH

MOUNT, CAMERA = "Mount", "Camera"
POSITION, TRACKING = "EQUATORIAL_EOD_COORD", "TELESCOPE_TRACK_STATE"
MOUNT_ABORT, CAMERA_ABORT = "TELESCOPE_ABORT_MOTION", "CCD_ABORT_EXPOSURE"
EXPOSURE, IMAGE = "CCD_EXPOSURE", "CCD1"


@dataclass
class Property:
    device: str
    name: str
    kind: str
    members: dict[str, object]
    state: str = "Ok"

    def take(self, command: Element) -> None:
        if self.kind == "Switch":
            self.members = dict.fromkeys(self.members, "Off")
        self.members |= {
            one.attrib["name"]: (one.text or "").strip() for one in command
        }

    def definition(self) -> bytes:
        return self._message("def", "def", perm="rw", rule="AtMostOne")

    def update(self) -> bytes:
        return self._message("set", "one")

    def _message(self, verb: str, member_verb: str, **more: str) -> bytes:
        about = {"device": self.device, "name": self.name, "state": self.state}
        vector = Element(f"{verb}{self.kind}Vector", about | more)
        for name, value in self.members.items():
            SubElement(vector, member_verb + self.kind, name=name).text = str(value)
        return tostring(vector) + b"\n"


def of_a_new_rig() -> dict[tuple[str, str], Property]:
    def switch(device: str, name: str, on: str, *off: str) -> Property:
        return Property(device, name, "Switch", {on: "On", **dict.fromkeys(off, "Off")})

    def numbers(device: str, name: str, **members: object) -> Property:
        return Property(device, name, "Number", members)

    properties = [
        switch(MOUNT, "CONNECTION", "CONNECT", "DISCONNECT"),
        switch(MOUNT, "ON_COORD_SET", "TRACK", "SLEW", "SYNC"),
        switch(MOUNT, TRACKING, "TRACK_OFF", "TRACK_ON"),
        switch(MOUNT, MOUNT_ABORT, "ABORT"),
        numbers(MOUNT, POSITION, RA=0, DEC=90),
        numbers(MOUNT, "GEOGRAPHIC_COORD", LAT=0, LONG=0, ELEV=0),
        switch(CAMERA, "CONNECTION", "CONNECT", "DISCONNECT"),
        switch(CAMERA, CAMERA_ABORT, "ABORT"),
        numbers(CAMERA, EXPOSURE, CCD_EXPOSURE_VALUE=0),
        numbers(
            CAMERA,
            "CCD_INFO",
            CCD_MAX_X=WIDTH,
            CCD_MAX_Y=HEIGHT,
            CCD_PIXEL_SIZE=PIXEL_UM,
        ),
        Property(CAMERA, IMAGE, "BLOB", {IMAGE: ""}),
    ]
    return {(one.device, one.name): one for one in properties}
