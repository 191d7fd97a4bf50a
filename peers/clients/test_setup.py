"""From no configuration to a running rig: setup, then doctor, then serve."""

import json
import socket
import subprocess
import threading
import tomllib
from pathlib import Path
from typing import Any

import pytest

from peers.harness.alpaca_server import FOCAL_LENGTH_MM, AlpacaServer
from peers.harness.daemon import binary, serve
from peers.harness.indi_server import CAMERA, FOCUSER, MOUNT, WEATHER, WHEEL
from peers.harness.processes import LOOPBACK, free_port, running
from peers.harness.waiting import PATIENCE_SECONDS, until


@pytest.fixture
def simulators():
    return [MOUNT, CAMERA, FOCUSER, WHEEL, WEATHER]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TZ", "America/Denver")


def run(*arguments: str) -> "subprocess.CompletedProcess[str]":
    command = [binary(), *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
    )


def written(home: Path) -> dict[str, Any]:
    return tomllib.loads((home / "nightwarden/config.toml").read_text())


def doctor(data: Path) -> dict[str, str]:
    """Each check's status. Raises if one fails."""
    examined = run("doctor", "--data", str(data), "--json")
    assert examined.returncode == 0, examined.stdout
    return {it["name"]: it["status"] for it in json.loads(examined.stdout)["checks"]}


def test_indi_gear_is_set_up_and_checked_with_nothing_written_to_it_but_its_connection(
    tmp_path, indiserver, witness, simulators
):
    address = f"{LOOPBACK}:{indiserver.port}"
    answers = ["--site", "45.5 N, 110.2 W", "--focal-length-mm", "300"]
    done = run("setup", "--yes", "--address", address, *answers)
    assert done.returncode == 0, done.stderr
    config = written(tmp_path)
    roles = [simulator.config_key for simulator in simulators]
    assert [config[role]["device"] for role in roles] == [
        simulator.device for simulator in simulators
    ]

    checks = doctor(tmp_path / "data")
    assert {checks[name] for name in [*roles, "site", "solver"]} == {"ok"}
    writes = {command.name for command in witness.commands()}
    assert writes - {"WEATHER_REFRESH"} == {"CONNECTION"}
    assert witness.latest(MOUNT, "GEOGRAPHIC_COORD").number("LAT") == 0

    with serve(tmp_path / "data") as daemon:
        daemon.claim()
        until(daemon.status, lambda status: not status["attention"])
        assert witness.latest(MOUNT, "GEOGRAPHIC_COORD").number("LAT") == 45.5
        in_app = daemon.api("GET", "/api/doctor")["checks"]
        assert doctor(daemon.data) == {it["name"]: it["status"] for it in in_app}


@pytest.fixture
def alpaca(tmp_path):
    """The simulators answer no broadcast, so a stand-in answers the first for them."""
    server = AlpacaServer(tmp_path / "alpaca", {}, ())
    with socket.socket(type=socket.SOCK_DGRAM) as discovery:
        discovery.bind((LOOPBACK, 32227))

        def answer() -> None:
            _, asker = discovery.recvfrom(64)
            discovery.sendto(json.dumps({"AlpacaPort": server.port}).encode(), asker)

        threading.Thread(target=answer, daemon=True).start()
        with running(server):
            yield server


def test_alpaca_gear_is_discovered_set_up_and_checked_with_nothing_written_but_its_connection(
    tmp_path, alpaca
):
    site = ["--site", "45.5 N, 110.2 W"]
    unanswered = run("setup", "--yes", *site)
    assert unanswered.returncode == 2 and "--epoch" in unanswered.stderr, unanswered
    address = f"{LOOPBACK}:{alpaca.port}"
    answers = ["--epoch", "j2000", "--mount-kind", "german"]
    done = run("setup", "--yes", *site, "--address", address, *answers)
    assert done.returncode == 0, done.stderr
    config = written(tmp_path)
    roles = ["mount", "camera", "focuser", "filter_wheel", "cover", "flat_panel"]
    roles += ["roof", "weather", "safety_monitor", "switch"]
    assert {config[role]["address"] for role in roles} == {address}
    assert config["optics"]["focal_length_mm"] == FOCAL_LENGTH_MM

    checks = doctor(tmp_path / "data")
    assert {checks[name] for name in roles} == {"ok"}
    writes = {write.split("/")[1] for write in alpaca.writes()}
    assert writes <= {"connect", "connected"}

    with serve(tmp_path / "data") as daemon:
        daemon.claim()
        until(lambda: daemon.api("GET", "/api/doctor")["ok"])
        assert alpaca.get("telescope", "sitelatitude") == 45.5
        assert "telescope/sitelatitude" in alpaca.writes()


def test_the_app_opens_itself_to_the_home_network_and_closes_again(tmp_path):
    assert not Path("/proc/net/route").read_text().splitlines()[1:], "use unshare -n"
    port = free_port()
    config = tmp_path / "rig.toml"
    site = "site = { latitude = 45, longitude = -110 }"
    config.write_text(f'listen = "{LOOPBACK}:{port}"\n{site}\n')

    def is_open() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.2", port)) == 0

    with serve(tmp_path / "data", "--config", str(config), any_port=False) as daemon:
        daemon.claim()
        assert not is_open()
        assert daemon.save_setup(home_network=True)["phone_address"].endswith(
            f":{port}"
        )
        assert is_open()
        assert daemon.save_setup(home_network=False)["phone_address"] is None
        assert not is_open()

        with socket.create_server(("127.0.0.3", port)):
            daemon.save_setup(home_network=True)
        newest = daemon.api("GET", "/api/journal?limit=1")["entries"][0]
        assert f"cannot listen on 0.0.0.0:{port}" in newest["text"]
