"""Reads INDI's XML from a socket."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, XMLPullParser


def messages(link: socket.socket) -> Iterator[Element]:
    """Each whole message, until the other end hangs up."""
    parser: XMLPullParser[Element] = XMLPullParser()
    # INDI is a stream of elements, and XML wants a single root.
    parser.feed("<stream>")
    with suppress(ConnectionError):
        while received := link.recv(1 << 16):
            parser.feed(received)
            for *_, element in parser.read_events():
                if isinstance(element, Element) and not _is_member(element):
                    yield element


def _is_member(element: Element) -> bool:
    return element.tag.startswith(("one", "def")) and not element.tag.endswith("Vector")
