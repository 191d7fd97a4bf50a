"""The rig on a real indiserver: connecting, the wheel, rain, Halt and a dead server."""

from contextlib import closing

from peers.harness.indi_mount import WatchedMount
from peers.harness.indi_server import MOUNT, WHEEL
from peers.harness.indi_weather import set_rain
from peers.harness.indi_witness import Witness
from peers.harness.waiting import until


def short_slew(site):
    """Arguments for a target near the pole, where the simulator starts."""
    return site.target(hour_angle_hours=-5, dec_degrees=75)._asdict()


def test_starting_and_connecting_move_nothing(daemon, witness, mount, simulators):
    for simulator in simulators:
        connection = witness.history(simulator, "CONNECTION")
        assert not connection[0].is_on("CONNECT")
        assert connection[-1].is_on("CONNECT")
    assert not mount.has_ever_moved()
    assert not mount.is_tracking() and not mount.is_parked()
    slots = witness.history(WHEEL, "FILTER_SLOT")
    assert {(slot.state, slot.number("FILTER_SLOT_VALUE")) for slot in slots} == {
        ("Idle", 1)
    }


def test_the_mount_is_given_the_site(daemon, witness, site):
    held = witness.latest(MOUNT, "GEOGRAPHIC_COORD")
    assert held.number("LAT") == 40
    assert abs(held.number("LONG") - site.longitude % 360) < 1e-6


def test_a_filter_is_set_by_name_without_asking(daemon, agent, client, witness):
    daemon.set_trust(agent, "ask")
    assert client.call("set_filter", filter="OIII")["status"] in ("started", "done")
    daemon.wait_until_idle()
    until(
        lambda: witness.latest(WHEEL, "FILTER_SLOT"),
        lambda slot: slot.number("FILTER_SLOT_VALUE") == 6,
    )
    assert witness.latest(WHEEL, "FILTER_NAME").members["FILTER_SLOT_NAME_6"] == "OIII"
    assert client.call("get_rig_status")["filter"]["state"] == "OIII"


def test_rain_parks_an_idle_mount_which_is_held_even_once_the_rain_stops(
    autopilot, witness, mount, site
):
    def weather():
        return autopilot.call("get_weather_allsky")

    set_rain(witness, 10)
    assert "rain" in until(weather, lambda now: not now["safe"])["message"]
    until(mount.is_parked)
    until(lambda: autopilot.call("get_mount_state"), lambda state: not state["busy"])
    parked = mount.mark()
    refusal = autopilot.call("slew_to_target", **short_slew(site))
    assert refusal["code"] == "guardian_hold"

    set_rain(witness, 0)
    until(weather, lambda now: now["safe"])
    assert autopilot.call("unpark")["code"] == "guardian_hold"
    assert not mount.moved_since(parked)


def test_halt_in_mid_slew_leaves_the_mount_still_and_agents_asking(
    daemon, autopilot, mount, site
):
    target = site.target(hour_angle_hours=-2, dec_degrees=0)
    assert autopilot.call("slew_to_target", **target._asdict())["status"] == "started"
    until(mount.position, lambda position: position[1] < 85)

    assert daemon.act("halt")["status"] == "done"
    until(lambda: not mount.is_moving())
    stopped = mount.mark()
    assert mount.position()[1] > 30

    until(lambda: autopilot.call("get_mount_state"), lambda state: not state["busy"])
    assert autopilot.call("slew_to_target", **target._asdict())["status"] == "waiting"
    assert not mount.moved_since(stopped)
    assert not mount.is_tracking()
    assert daemon.status()["last_action"]["state"] == "halted"


def test_a_dead_server_is_named_and_its_mount_is_doubted_when_it_returns(
    daemon, autopilot, indiserver, site
):
    def mount_state():
        return autopilot.call("get_mount_state")

    def slew():
        return autopilot.call("slew_to_target", **short_slew(site))

    assert slew()["status"] == "started"
    daemon.wait_until_idle()

    indiserver.kill()
    cause = f"nothing listens at 127.0.0.1:{indiserver.port}"
    dead = until(mount_state, lambda state: cause in (state["fault"] or ""))
    assert (dead["ra_hours"], dead["parked"], dead["tracking"]) == (None, None, None)
    for refusal in (slew(), autopilot.call("set_filter", filter="Blue")):
        assert refusal["code"] == "unavailable"
        assert cause in refusal["message"]
    weather = autopilot.call("get_weather_allsky")
    assert weather["safe"] is False and cause in weather["message"]
    assert daemon.api("GET", "/api/health") == {"status": "ok"}

    # A restarted simulator claims the pole, as a real mount does after a power cut.
    indiserver.start()
    with closing(Witness(indiserver.port)) as witness:
        mount = WatchedMount(witness)
        back = until(mount_state, lambda state: not state["fault"])
        assert back["position_unknown"] and back["dec_degrees"] is None
        assert slew()["code"] == "needs_homing"
        assert not mount.has_ever_moved()

        assert daemon.act("confirm_position")["status"] == "done"
        until(daemon.status, lambda status: not status["attention"])
        assert mount_state()["dec_degrees"] > 89
        assert slew()["status"] == "started"
        until(mount.is_moving)
