"""A daemon on a real indiserver, new for each test. Run these as root:

NIGHTWARDEN=target/debug/nightwarden unshare -n sh -c 'ip link set lo up; pytest'

To fit another device, add its simulator to `simulators`, here or in one test file.
"""

from contextlib import closing

import pytest

from peers.harness.daemon import serve
from peers.harness.indi_mount import WatchedMount
from peers.harness.indi_server import MOUNT, WEATHER, WHEEL, IndiServer
from peers.harness.indi_witness import Witness
from peers.harness.mcp_client import connect
from peers.harness.night import MidnightSite
from peers.harness.waiting import until


@pytest.fixture
def simulators():
    return [MOUNT, WHEEL, WEATHER]


@pytest.fixture
def site():
    return MidnightSite()


@pytest.fixture
def indiserver(tmp_path, simulators):
    server = IndiServer(tmp_path / "indi", simulators)
    try:
        server.start()
        yield server
    finally:
        server.kill()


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
def daemon(tmp_path, configuration, witness):
    """Claimed, with every device answering. The witness sees all that it does."""
    config = tmp_path / "config.toml"
    config.write_text(configuration)
    with serve(tmp_path / "data", "--config", str(config)) as daemon:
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
