"""Starts a daemon, claims it and acts as its owner."""

import json
import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple

from .processes import LOOPBACK, stop
from .waiting import PATIENCE_SECONDS, until

PASSWORD = "a long test password"


class Agent(NamedTuple):
    id: str
    key: str


def binary() -> str:
    if path := os.environ.get("NIGHTWARDEN"):
        return path
    raise RuntimeError("set NIGHTWARDEN to the path of a built daemon")


class Daemon:
    """A running `nightwarden serve`."""

    def __init__(self, process: "subprocess.Popen[str]", data: Path) -> None:
        self.process = process
        self.data = data
        self.port = _printed_port(process)
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.token = ""

    def headers(self) -> dict[str, str]:
        credential = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return {"Content-Type": "application/json", **credential}

    def api(self, method: str, path: str, body: object = None) -> Any:
        """Calls the owner API, and raises unless it answers with a success."""
        content = None if body is None else json.dumps(body)
        with closing(HTTPConnection(LOOPBACK, self.port, PATIENCE_SECONDS)) as link:
            link.request(method, path, content, self.headers())
            response = link.getresponse()
            text = response.read().decode()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} answered {response.status}: {text}")
        return json.loads(text) if text else None

    def claim(self) -> None:
        code = (self.data / "claim-code").read_text().strip()
        claim = {"code": code, "password": PASSWORD}
        self.token = self.api("POST", "/api/claim", claim)["token"]

    def sign_in(self) -> None:
        self.token = self.api("POST", "/api/login", {"password": PASSWORD})["token"]

    def add_agent(self, name: str) -> Agent:
        added = self.api("POST", "/api/agents", {"name": name})
        return Agent(added["id"], added["key"])

    def set_trust(self, agent: Agent, trust: str) -> None:
        self.api("PATCH", f"/api/agents/{agent.id}", {"trust": trust})

    def act(self, name: str, **arguments: object) -> Any:
        """The owner's own tap."""
        return self.api("POST", f"/api/actions/{name}", arguments)

    def status(self) -> Any:
        return self.api("GET", "/api/status")

    def save_sequence(self, sequence: object) -> str:
        """Its id in the Library. Raises unless it suits the rig."""
        saved = self.api("POST", "/api/sequences", sequence)
        if saved["problems"]:
            raise RuntimeError(f"the sequence cannot run: {saved['problems']}")
        return str(saved["id"])

    def save_setup(self, **answers: object) -> Any:
        """The set-up as it stands once the rig has started from it."""
        self.api("PUT", "/api/setup", answers)

        def restarted() -> Any:
            # The old rig's last connections are cut with it.
            with suppress(OSError, HTTPException):
                setup = self.api("GET", "/api/setup")
                return None if setup["restarting"] else setup

        return until(restarted)

    def run(self) -> Any:
        return self.api("GET", "/api/run")

    def wait_for_run(
        self, accept: Callable[[Any], object], seconds: float = PATIENCE_SECONDS
    ) -> Any:
        """Raises as soon as the run pauses or ends without having been accepted."""

        def has_come(run: Any) -> object:
            accepted = accept(run)
            if not accepted and run["state"] != "running":
                raise RuntimeError(f"the run is no longer going: {run['message']}")
            return accepted

        return until(self.run, has_come, seconds)

    def kill(self) -> None:
        """Ends it without warning."""
        self.process.kill()
        self.process.wait()

    def wait_until_idle(self) -> None:
        """Waits for every action to end, and raises unless the last one succeeded."""
        ended = until(self.status, lambda status: not status["running"])["last_action"]
        if ended and ended["state"] != "done":
            raise RuntimeError(f"the last action did not succeed: {ended}")

    def verify_journal(self) -> str:
        """What `journal verify` prints. Raises unless it passes."""
        command = [binary(), "journal", "verify", "--data", str(self.data)]
        return subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS)


@contextmanager
def serve(data: Path, *options: str, any_port: bool = True) -> Iterator[Daemon]:
    """Runs a daemon, from the moment that it is healthy.

    It is on a free loopback port, or else where its configuration says.
    """
    listen = ["--listen", f"{LOOPBACK}:0"] if any_port else []
    command = [binary(), "serve", "--data", str(data), *listen, *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        daemon = Daemon(process, data)
        daemon.api("GET", "/api/health")
        yield daemon
    finally:
        stop(process)


def _printed_port(process: "subprocess.Popen[str]") -> int:
    watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
    watchdog.start()
    try:
        for line in process.stdout or ():
            if address := re.search(r"http://[\d.]+:(\d+)", line):
                return int(address[1])
    finally:
        watchdog.cancel()
    raise RuntimeError("the daemon ended without printing its address")
