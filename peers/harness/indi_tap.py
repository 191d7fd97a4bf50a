"""Stands between a client and its INDI server, and keeps every command from the first byte."""

import socket
import threading
from contextlib import suppress
from xml.etree.ElementTree import fromstring

from .processes import LOOPBACK


class Tap:
    """A witness joins a restarted server too late to see what was sent in its first moments."""

    def __init__(self, server_port: int) -> None:
        self._server_port = server_port
        self._sent: list[bytearray] = []
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port = int(self._listener.getsockname()[1])
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def mark(self) -> int:
        """This moment, for `written`."""
        return len(self._sent)

    def written(self, mark: int = 0) -> list[str]:
        """The properties written on the connections that were made since the mark."""
        lines = [line for sent in self._sent[mark:] for line in sent.split(b"\n")[:-1]]
        requests = (fromstring(bytes(line)) for line in lines)
        return [one.attrib["name"] for one in requests if one.tag.startswith("new")]

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        address = (LOOPBACK, self._server_port)
        with suppress(OSError), client, socket.create_connection(address) as server:
            self._sent.append(sent := bytearray())
            threading.Thread(target=_copy, args=[server, client], daemon=True).start()
            _copy(client, server, sent)


def _copy(
    source: socket.socket, sink: socket.socket, kept: bytearray | None = None
) -> None:
    with suppress(OSError):
        while received := source.recv(1 << 16):
            if kept is not None:
                kept += received
            sink.sendall(received)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
