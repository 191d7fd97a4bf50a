"""A daemon on a real indiserver, new for each test. Run these as root:

NIGHTWARDEN=target/debug/nightwarden unshare -n sh -c 'ip link set lo up; pytest'

To fit another device, add its simulator to `simulators`, here or in one test file.
"""

from contextlib import closing
from functools import partial

import pytest

from peers.harness.daemon import serve
from peers.harness.indi_mount import WatchedMount
from peers.harness.indi_server import MOUNT, WEATHER, WHEEL, IndiServer
from peers.harness.indi_witness import Witness
from peers.harness.mcp_client import connect
from peers.harness.night import MidnightSite, Target
from peers.harness.processes import running
from peers.harness.waiting import until


@pytest.fixture
def simulators():
    return [MOUNT, WHEEL, WEATHER]


@pytest.fixture
def site():
    return MidnightSite()


@pytest.fixture
def target(site):
    """One of two fields that never set: whichever is further from a meridian crossing."""
    overhead = site.target(hour_angle_hours=0, dec_degrees=0).ra_hours
    fields = [Target(21.0, 70.0), Target(3.0, 70.0)]
    return min(fields, key=lambda field: abs((field.ra_hours - overhead) % 12 - 6))


@pytest.fixture
def indiserver(tmp_path, simulators):
    server = IndiServer(tmp_path / "indi", simulators)
    with running(server):
        yield server


@pytest.fixture
def witness(indiserver, simulators):
    with closing(Witness(indiserver.port)) as witness:
        for simulator in simulators:
            witness.latest(simulator, "CONNECTION")
        yield witness


@pytest.fixture
def mount(witness):
    return WatchedMount(witness)


@pytest.fixture
def configuration(site, indiserver):
    return site.configuration() + indiserver.configuration()


@pytest.fixture
def start_daemon(tmp_path, configuration):
    """Each start is on the same data folder."""
    config = tmp_path / "config.toml"
    config.write_text(configuration)
    return partial(serve, tmp_path / "data", "--config", str(config))


@pytest.fixture
def daemon(start_daemon, witness):
    """Claimed, with every device answering. The witness sees all that it does."""
    with start_daemon() as daemon:
        daemon.claim()
        until(daemon.status, lambda status: not status["attention"])
        yield daemon


@pytest.fixture
def agent(daemon):
    return daemon.add_agent("Python client")


@pytest.fixture
def client(daemon, agent):
    with connect(daemon.url, agent.key) as client:
        yield client


@pytest.fixture
def autopilot(daemon, agent, client):
    """The client, with its dial at Full autopilot."""
    daemon.set_trust(agent, "autopilot")
    return client
