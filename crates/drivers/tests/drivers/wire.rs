//! The wire format, and streams that break it.

use devices::{Fault, MountCommand, MountState, WheelState};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::mock::{COORDINATES, DEVICE, Server, pass, state};
use crate::mock_camera::{blob, fits};
use crate::{assert_fault, of_date, site};

/// Has both kinds of quote, entities, wide characters, a byte that is not UTF-8, and elements to skip.
const STREAM: &[u8] = b"\xef\xbb\xbf<?xml version='1.0'?>
<defSwitchVector device='Scope' name='CONNECTION' state='Ok' perm='rw'>
  <defSwitch name='CONNECT'> On </defSwitch></defSwitchVector>
<defNumberVector device=\"Scope\" name=\"EQUATORIAL_EOD_COORD\" label='a > b' state='Ok' perm='rw'>
  <defNumber name='RA'>1</defNumber><defNumber name='DEC'>2</defNumber></defNumberVector>
<message device='Scope' message='[ERROR] reply +45\xdf30 &nonsense; & more'/><!-- <aside> --><pingRequest uid='1'/>
<defNumberVector device='Scope' name='FILTER_SLOT' state='Ok' perm='rw'>
  <defNumber name='FILTER_SLOT_VALUE'>2</defNumber></defNumberVector>
<defTextVector device='Scope' name='FILTER_NAME' state='Ok' perm='rw'>
  <defText name='1'>H\xce\xb1 &lt;3&#110;m \xf0\x9f\x94\xad</defText><defText name='2'>45\xdf</defText>
  <defText name='3'><![CDATA[R&G]]></defText><defText name='4'/></defTextVector>
<setBLOBVector device='Scope' name='CCD1'><oneBLOB name='CCD1' format='.fits'>
U0lN\xdfUExF
</oneBLOB>
  <oneBLOB name='CCD2' size='0'/></setBLOBVector>
<setNumberVector device='Scope' name='EQUATORIAL_EOD_COORD' state='Busy'>
  <oneNumber name='RA'>\n 13:30:00\n</oneNumber><oneNumber name='DEC'>-00:30</oneNumber></setNumberVector>
";

fn on_paused_time<T>(test: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(test)
}

fn cut_at(stream: &[u8], mut cuts: Vec<usize>) -> Vec<&[u8]> {
    cuts.extend([0, stream.len()]);
    cuts.sort_unstable();
    cuts.windows(2).map(|cut| &stream[cut[0]..cut[1]]).collect()
}

/// A video frame to skip, and then an image whose base64 has stray blanks and ends in padding.
fn image_stream() -> Vec<u8> {
    let mut file = fits(16, 12_345);
    file.truncate(2880 + 512);
    (blob(".stream", b"video") + &blob(".fits", &file).replace("gICAg", "gI C\tAg")).into_bytes()
}

fn background_after(pieces: Vec<&[u8]>) -> f64 {
    on_paused_time(async {
        let server = Server::with_camera();
        let exposing = server.exposing(&server.camera().await).await;
        pass(5.0).await;
        for piece in pieces {
            server.send_to_images(piece).await;
        }
        vision::measure(&exposing.await.unwrap().unwrap()).background.round()
    })
}

fn readings_after(pieces: Vec<&[u8]>) -> (Result<MountState, Fault>, Result<WheelState, Fault>) {
    on_paused_time(async {
        let server = Server::named(DEVICE);
        let client = server.client();
        let (mount, wheel) = (client.mount(DEVICE, site(), None), client.filter_wheel(DEVICE));
        pass(0.1).await;
        for piece in pieces {
            server.send(piece).await;
        }
        (mount.read().map(|it| MountState { link: 0, ..it.value }), wheel.read().map(|it| it.value))
    })
}

#[test]
fn a_stream_reads_the_same_whole_and_a_byte_at_a_time() {
    let whole = readings_after(vec![STREAM]);
    assert_eq!(whole.0.as_ref().unwrap().position, of_date(13.5, -0.5));
    assert_eq!(whole.1.as_ref().unwrap().filters, ["Hα <3nm 🔭", "45\u{fffd}", "R&G", ""]);
    assert_eq!(readings_after(STREAM.chunks(1).collect()), whole);
    assert_eq!(background_after(image_stream().chunks(1).collect()), 12_345.0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7624),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_of_a_stream_gives_the_same_readings(cuts in vec(0..STREAM.len(), 0..40)) {
        prop_assert_eq!(readings_after(cut_at(STREAM, cuts)), readings_after(vec![STREAM]));
    }

    #[test]
    fn any_split_of_a_stream_gives_the_same_image(cuts in vec(0..image_stream().len(), 0..40)) {
        prop_assert_eq!(background_after(cut_at(&image_stream(), cuts)), 12_345.0);
    }

    #[test]
    fn the_client_recovers_from_any_damage_to_a_stream(damage in vec((0..STREAM.len(), any::<u8>()), 1..6)) {
        let mut stream = STREAM.to_vec();
        for (place, byte) in damage {
            stream[place] = byte;
        }
        let position = on_paused_time(async {
            let server = Server::tracking();
            let mount = server.mount().await;
            server.send(stream).await;
            server.hang_up().await;
            pass(1.0).await;
            state(&mount).position
        });
        prop_assert_eq!(position, of_date(5.5, 20.0));
    }
}

#[tokio::test(start_paused = true)]
async fn numbers_may_be_decimal_exponent_or_sexagesimal() {
    let server = Server::tracking();
    let mount = server.mount().await;
    for form in ["-10:30:18", "-10 30.3", "-10;30;18", "-10.505", "-1.0505e+01"] {
        server.set(COORDINATES, "Ok", "DEC=0").await;
        server.set(COORDINATES, "Ok", &format!("RA=24,DEC={form}")).await;
        assert!(state(&mount).position.separation_degrees(of_date(0.0, -10.505)) < 1e-6, "{form}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_update_leaves_alone_the_state_and_members_that_it_omits() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.set(COORDINATES, "Busy", "").await;
    let dec = "<oneNumber name='DEC' min='-80' max='80' step='1'>21</oneNumber>";
    server
        .send(format!("<setNumberVector device='{DEVICE}' name='{COORDINATES}'>{dec}</setNumberVector>"))
        .await;
    assert_eq!((state(&mount).position, state(&mount).slewing), (of_date(5.5, 21.0), true));
}

#[tokio::test(start_paused = true)]
async fn a_devices_name_is_escaped_both_ways() {
    let server = Server::named(r#"Jo's 8" <R&D>"#);
    server.define("Switch", "CONNECTION", "Ok", "CONNECT=On");
    server.define_mount();
    server.mount().await.send(MountCommand::Abort).await.unwrap();
    pass(2.0).await;
    assert_eq!(server.writes().await.len(), 1);
    for request in &server.requests()[1..] {
        assert!(request.contains(r#" device="Jo&apos;s 8&quot; &lt;R&amp;D&gt;" "#), "{request}");
    }
}

#[tokio::test(start_paused = true)]
async fn garbage_and_oversized_messages_are_named_and_cost_only_a_reconnect() {
    for (stream, cause) in [
        ("HTTP/1.1 400 Bad Request\r\n\r\n<html>".to_owned(), "text that is not XML"),
        ("<a></b>".to_owned(), "broken or unfinished XML"),
        ("<a>".repeat(100_000), "nested over 4 deep"),
        (format!("<a>{}", "<b/>".repeat(2000)), "over 1024 members"),
        (format!("<a>{}", "x".repeat(2 << 20)), "over 1024 KiB"),
        (format!("<a {}", "b='' ".repeat(1 << 18)), "over 1024 KiB"),
    ] {
        let server = Server::tracking();
        let mount = server.mount().await;
        server.send(stream).await;
        assert_fault(mount.read(), cause);
        pass(1.0).await;
        assert!(mount.read().is_ok(), "{cause}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_definitions_is_cut_off_without_harm_to_other_devices() {
    let server = Server::tracking();
    let client = server.client();
    let mount = client.mount(DEVICE, site(), None);
    pass(3.0).await;
    let define = |device: &str, name: usize, members: usize| {
        format!(
            "<defTextVector device='{device}' name='{name}'>{}</defTextVector>",
            "<defText/>".repeat(members)
        )
    };
    server.send((0..1100).map(|name| define("Many", name, 1)).collect::<String>()).await;
    server.send((0..5).map(|name| define("Wide", name, 1000)).collect::<String>()).await;
    server.send((0..100).map(|device| define(&device.to_string(), 0, 1)).collect::<String>()).await;

    assert_fault(client.filter_wheel("Many").read(), "more properties than");
    assert_fault(client.filter_wheel("Wide").read(), "more properties than");
    assert_fault(client.filter_wheel("99").read(), "beyond the limit of 64");
    assert!(mount.read().is_ok());
}
