//! Finding out what an INDI server has.

use devices::MountKind;
use drivers::survey::{Found, Hints, Role};

use crate::assert_fault;
use crate::indiserver::IndiServer;
use crate::mock::{DEVICE, Server};

fn roles(found: &[Found]) -> Vec<(Role, &str)> {
    found.iter().map(|found| (found.role, found.name.as_str())).collect()
}

#[tokio::test(start_paused = true)]
async fn a_mount_gives_its_site_optics_and_kind_but_never_its_drivers_factory_values() {
    let known = Hints {
        site: Some(sky::Site::new(-33.5, -70.5, 520.0).unwrap()),
        focal_length_mm: Some(900.0),
        mount_kind: Some(MountKind::AltAz),
        ..Hints::default()
    };
    for (site, focal_length, kind, hints) in [
        ("LAT=-33.5,LONG=289.5,ELEV=520", 900, "ALTAZ=On,EQ_GEM=Off", known),
        ("LAT=0,LONG=0,ELEV=0", 0, "ALTAZ=Off,EQ_GEM=On", Hints::default()),
    ] {
        let server = Server::tracking();
        // It claims a focuser, as LX200 drivers do, and shows none.
        server.define("Text ro", "DRIVER_INFO", "Idle", "DRIVER_INTERFACE=13");
        server.define("Number", "GEOGRAPHIC_COORD", "Ok", site);
        server.define("Number", "TELESCOPE_INFO", "Ok", &format!("TELESCOPE_FOCAL_LENGTH={focal_length}"));
        server.define("Switch ro", "TELESCOPE_MOUNT_TYPE", "Idle", kind);
        let found = server.client().survey().await.unwrap();
        assert_eq!((roles(&found), &found[0].hints), (vec![(Role::Mount, DEVICE)], &hints));
        assert!(server.writes().await.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_device_that_never_connects_is_listed_by_its_claims_and_a_rotator_is_left_alone() {
    for (interface, expected) in
        [(22, vec![Role::Camera]), (1536, vec![Role::Cover, Role::FlatPanel]), (4096, vec![])]
    {
        let server = Server::named(DEVICE);
        server.define("Switch", "CONNECTION", "Idle", "CONNECT=Off,DISCONNECT=On");
        server.define("Text ro", "DRIVER_INFO", "Idle", &format!("DRIVER_INTERFACE={interface}"));
        let found = server.client().survey().await.unwrap();
        assert!(server.clock.now().elapsed.as_secs() < 8);
        assert_eq!(found.iter().map(|found| found.role).collect::<Vec<_>>(), expected);
        assert!(found.iter().all(|found| found.fault.is_some() && found.address == "rig:7624"));
        assert_eq!(server.writes().await, vec!["CONNECTION CONNECT=On"; expected.len().min(1)]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_is_down_or_empty_is_a_fault() {
    let server = Server::named(DEVICE);
    assert_fault(server.client().survey().await, "runs no drivers");
    server.refuse(true);
    assert_fault(server.client().survey().await, "nothing listens at rig:7624");
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn each_simulator_is_found_in_its_own_role_with_the_site_from_the_gps() {
    let server = IndiServer::start(
        "indi_simulator_telescope indi_simulator_ccd indi_simulator_focus indi_simulator_wheel \
         indi_simulator_weather indi_simulator_lightpanel indi_simulator_dome indi_simulator_gps",
    );
    // Its drivers start in this order.
    assert!(server.confirms(r#""GPS Simulator.CONNECTION.CONNECT"==0"#));
    let found = server.client().survey().await.unwrap();
    let expected = [
        (Role::Mount, "Telescope Simulator"),
        (Role::Camera, "CCD Simulator"),
        (Role::Focuser, "Focuser Simulator"),
        (Role::FilterWheel, "Filter Simulator"),
        (Role::FlatPanel, "Light Panel Simulator"),
        (Role::Roof, "Dome Simulator"),
        (Role::Weather, "Weather Simulator"),
    ];
    assert_eq!(roles(&found), expected);
    assert!(found.iter().all(|found| found.fault.is_none()), "{found:?}");
    let Hints { site, focal_length_mm, mount_kind, .. } = found[0].hints;
    assert_eq!((focal_length_mm, mount_kind), (Some(900.0), Some(MountKind::German)));
    assert!(site.is_some_and(|site| site.latitude() == 51.0 && (site.longitude() + 2.3).abs() < 1e-9));
}
