//! Servers and drivers that stall or send too much, and what the other devices keep meanwhile.

use devices::MountCommand;

use crate::mock::{COORDINATES, DEVICE, Server, pass, state};
use crate::mock_camera::{image_of_width, outcome};
use crate::{assert_fault, of_date, site};

const ABORT: &str = "TELESCOPE_ABORT_MOTION ABORT=On";

#[tokio::test(start_paused = true)]
async fn a_message_that_stalls_or_trickles_is_cut_off_after_five_seconds() {
    let starts = ["<setNumb", "<message message='", "<setBLOBVector device='Scope' name='CCD1'><oneBLOB>"];
    for (start, drop) in starts.into_iter().flat_map(|start| [(start, ""), (start, "A")]) {
        let server = Server::tracking();
        let mount = server.mount().await;
        server.send(start).await;
        server.freeze(true);
        for _ in 0..5 {
            assert!(mount.read().is_ok());
            server.trickle(drop);
            pass(1.01).await;
        }
        assert_fault(mount.read(), "stalled in the middle of a message");
        server.freeze(false);
        pass(1.0).await;
        assert!(mount.read().is_ok(), "{start}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_halt_reaches_a_server_that_sends_only_garbage_and_no_other_command_does() {
    let server = Server::tracking();
    let mount = server.mount().await;
    for halts in 1..=6 {
        server.send("garbage <a/>").await;
        let dials = server.dials();
        assert_fault(mount.send(MountCommand::Park).await, "sent garbage");
        assert_fault(mount.send(MountCommand::Abort).await, "sent garbage");
        assert_eq!(server.writes().await, vec![ABORT; halts]);
        while server.dials() == dials {
            pass(0.1).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_driver_whose_message_breaks_a_limit_is_cut_off_alone_until_it_restarts() {
    for (content, cause) in [
        ("<defText/>".repeat(2000), "the driver sent a property of over 1024 members"),
        (format!("<defText>{}</defText>", "x".repeat(3 << 20)), "the driver sent a message of over 1024 KiB"),
        ("<a>".repeat(9) + &"</a>".repeat(9), "the driver sent elements nested over 4 deep"),
    ] {
        let server = Server::tracking();
        let client = server.client();
        let (mount, wheel) = (client.mount(DEVICE, site(), None), client.filter_wheel("Wheel"));
        pass(0.5).await;
        let link = state(&mount).link;
        server.send(format!("<defTextVector device='Wheel' name='N'>{content}</defTextVector>")).await;
        server.set(COORDINATES, "Ok", "DEC=21").await;
        assert_fault(wheel.read(), cause);
        assert_eq!((state(&mount).link, state(&mount).position), (link, of_date(5.5, 21.0)));
        assert_eq!(mount.send(MountCommand::Abort).await, Ok(()));

        server.send("<delProperty device='Wheel'/><defTextVector device='Wheel' name='N'/>").await;
        assert_fault(wheel.read(), "not connected to the device yet");
    }
}

#[tokio::test(start_paused = true)]
async fn an_image_that_is_announced_as_10_gb_stalls_or_trickles_fails_and_the_mount_still_halts() {
    let start =
        |size| format!("<setBLOBVector device='{DEVICE}' name='CCD1'><oneBLOB {size} format='.fits'>AAAA");
    let blanks = " ".repeat(100_000);
    for (size, drop, seconds, cause) in [
        ("size='10000000000'", "", 0, "announced an image of 9536 MiB, and the most is 1024"),
        ("size='1' len='1e30'", "", 0, "announced an image of"),
        ("size='52000000'", "", 10, "stalled in the middle"),
        ("size='52000000'", "AAAA", 10, "stalled in the middle"),
        ("size='52000000'", &blanks, 10, "stalled in the middle"),
    ] {
        let server = Server::with_camera();
        server.define_mount();
        let client = server.client();
        let (camera, mount) = (client.camera(DEVICE, None), client.mount(DEVICE, site(), None));
        pass(0.5).await;
        let exposing = server.exposing(&camera).await;
        server.finish_exposure(start(size)).await;
        assert_eq!(mount.send(MountCommand::Abort).await, Ok(()));
        assert_eq!(server.writes().await.last().unwrap(), ABORT);
        for _ in 0..seconds {
            assert!(!exposing.is_finished());
            server.send_to_images(drop).await;
            pass(1.01).await;
        }
        assert_fault(outcome(exposing).await, cause);

        let exposing = server.exposing(&camera).await;
        server.finish_exposure(image_of_width(16)).await;
        assert_eq!(outcome(exposing).await, Ok(16));
    }
}
