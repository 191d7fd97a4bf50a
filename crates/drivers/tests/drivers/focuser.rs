//! The focuser.

use std::sync::Arc;
use std::time::Duration;

use devices::{Focuser, FocuserState};

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};

const POSITION: &str = "ABS_FOCUS_POSITION";

async fn focuser_at_5000() -> (Server, Arc<dyn Focuser>) {
    let server = Server::connected();
    server.define("Number", POSITION, "Ok", "FOCUS_ABSOLUTE_POSITION|100..9000=5000");
    server.define("Switch", "FOCUS_ABORT_MOTION", "Idle", "ABORT=Off");
    let focuser = server.client().focuser(DEVICE);
    pass(0.5).await;
    (server, focuser)
}

fn place_and_motion(focuser: &Arc<dyn Focuser>) -> (i32, bool) {
    let focuser = focuser.read().unwrap().value;
    (focuser.position, focuser.moving)
}

#[tokio::test(start_paused = true)]
async fn the_travel_follows_the_drivers_bounds_and_nothing_beyond_it_is_sent() {
    let (server, focuser) = focuser_at_5000().await;
    let at_rest = FocuserState { position: 5000, travel: 100..=9000, moving: false, temperature_c: None };
    assert_eq!(focuser.read().unwrap().value, at_rest);
    let member = "<oneNumber name='FOCUS_ABSOLUTE_POSITION' max='6000'>5000</oneNumber>";
    server
        .send(format!("<setNumberVector device='{DEVICE}' name='{POSITION}'>{member}</setNumberVector>"))
        .await;
    for position in [99, 6001] {
        assert_fault(focuser.move_to(position).await, "outside the travel of 100 to 6000");
    }
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_move_outlasts_an_older_ok_though_the_driver_never_says_busy() {
    let (server, focuser) = focuser_at_5000().await;
    focuser.move_to(7000).await.unwrap();
    assert_eq!(server.writes().await, ["ABS_FOCUS_POSITION FOCUS_ABSOLUTE_POSITION=7000"]);
    server.set(POSITION, "Ok", "").await;
    // The simulator answers nothing while it moves.
    server.freeze(true);
    pass(8.0).await;
    assert_eq!(place_and_motion(&focuser), (5000, true));
    server.freeze(false);
    server.set(POSITION, "Ok", "FOCUS_ABSOLUTE_POSITION=7000").await;
    assert_eq!(place_and_motion(&focuser), (7000, false));
}

#[tokio::test(start_paused = true)]
async fn a_move_that_is_halted_fails_or_is_ignored_ends_where_the_focuser_stands() {
    let (server, focuser) = focuser_at_5000().await;
    for ending in ["Idle", "Alert"] {
        focuser.move_to(7000).await.unwrap();
        server.set(POSITION, "Busy", "FOCUS_ABSOLUTE_POSITION=5500").await;
        focuser.halt().await.unwrap();
        assert_eq!(server.writes().await.last().unwrap(), "FOCUS_ABORT_MOTION ABORT=On");
        assert_eq!(place_and_motion(&focuser), (5500, true));
        server.set(POSITION, ending, "").await;
        assert_eq!(place_and_motion(&focuser), (5500, false));
    }
    focuser.move_to(7000).await.unwrap();
    pass(4.5).await;
    assert_eq!(place_and_motion(&focuser), (5500, false));
}

#[tokio::test(start_paused = true)]
async fn a_move_to_the_present_position_finishes_with_a_newer_reading() {
    let (server, focuser) = focuser_at_5000().await;
    let sent = server.clock.now();
    focuser.move_to(5000).await.unwrap();
    pass(1.2).await;
    assert!(focuser.read().unwrap().at.elapsed >= sent.elapsed);
    assert_eq!(place_and_motion(&focuser), (5000, false));
    pass(60.0).await;
    assert!(focuser.read().unwrap().age(server.clock.now()) < Duration::from_secs(2));
}

#[tokio::test(start_paused = true)]
async fn a_focuser_with_no_abort_switch_can_be_halted_only_at_rest() {
    let (server, focuser) = focuser_at_5000().await;
    server.delete("FOCUS_ABORT_MOTION").await;
    focuser.halt().await.unwrap();
    focuser.move_to(7000).await.unwrap();
    assert_fault(focuser.halt().await, "cannot be stopped");
}

#[tokio::test(start_paused = true)]
async fn a_temperature_is_given_unless_its_sensor_fails() {
    let (server, focuser) = focuser_at_5000().await;
    server.define("Number ro", "FOCUS_TEMPERATURE", "Idle", "TEMPERATURE=-3.5");
    for (state, temperature) in [("Ok", Some(-3.5)), ("Alert", None)] {
        server.set("FOCUS_TEMPERATURE", state, "").await;
        assert_eq!(focuser.read().unwrap().value.temperature_c, temperature);
    }
}

#[tokio::test(start_paused = true)]
async fn a_focuser_with_only_relative_moves_is_a_fault_that_says_so() {
    let (server, focuser) = focuser_at_5000().await;
    server.define("Number", "REL_FOCUS_POSITION", "Idle", "FOCUS_RELATIVE_POSITION=0");
    server.delete(POSITION).await;
    assert_fault(focuser.read(), "only relative moves");
    assert_fault(focuser.move_to(7000).await, "only relative moves");
}
