//! Anything at all from an INDI server, on the main connection or on the one for images.
#![no_main]

use std::future::ready;
use std::io::ErrorKind;

use base64::prelude::{BASE64_STANDARD, Engine};
use devices::{Clock, Exposure, MountCommand, MountState};
use drivers::indi::Client;
use nightwarden_fuzz::{assert_same_whole_and_split, on_paused_time, pass, server};

const DEVICE: &str = "D";
const IMAGE: &str = "<defBLOBVector device='D' name='CCD1'/>";
const CAMERA: &str = "<defSwitchVector device='D' name='CONNECTION' state='Ok'>\
    <defSwitch name='CONNECT'>On</defSwitch></defSwitchVector>\
    <defNumberVector device='D' name='CCD_EXPOSURE' perm='rw'>\
    <defNumber name='CCD_EXPOSURE_VALUE'>1</defNumber></defNumberVector>";

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input.split_first() {
    Some((b'i', rest)) => assert_same_whole_and_split(rest, take_image),
    Some((b'f', rest)) => assert_same_whole_and_split(rest, take_file),
    Some((_, rest)) => assert_same_whole_and_split(rest, use_every_device),
    None => {}
});

/// Each dial gets the next of these connections.
fn client(connections: Vec<Vec<Vec<u8>>>, piece: usize, clock: Clock) -> Client {
    let mut connections = connections.into_iter();
    Client::connect_with("fuzz".into(), clock, move || {
        ready(connections.next().map(|parts| server(parts, piece)).ok_or(ErrorKind::ConnectionRefused.into()))
    })
}

/// A tilde is a pause. After the first, each device is given a command for the rest to answer.
fn use_every_device(stream: &[u8], piece: usize) -> String {
    let parts = stream.splitn(3, |byte| *byte == b'~').map(Vec::from).collect();
    on_paused_time(async |clock| {
        let client = client(vec![parts], piece, clock);
        let mount = client.mount(DEVICE, sky::Site::new(47.6, -122.3, 0.0).unwrap(), None);
        let (camera, focuser) = (client.camera(DEVICE, None), client.focuser(DEVICE));
        let (cover, roof, panel) = (client.cover(DEVICE), client.roof(DEVICE), client.flat_panel(DEVICE));
        let (weather, safety) = (client.weather(DEVICE), client.safety_monitor(DEVICE));
        let (wheel, switch) = (client.filter_wheel(DEVICE), client.switch(DEVICE));
        pass(0.05).await;
        let mut outcomes = vec![
            mount.send(MountCommand::Home).await,
            mount.send(MountCommand::StartTracking).await,
            camera.set_cooler(Some(-10.0)).await,
            focuser.move_to(100).await,
            cover.set_open(false).await,
            roof.set_open(true).await,
            panel.set_light(Some(50.0)).await,
        ];
        for outlet in switch.read().map(|it| it.value.outlets).unwrap_or_default().iter().take(8) {
            outcomes.push(switch.set(&outlet.name, 1.0).await);
        }
        pass(0.3).await;
        let mount = mount.read().map(|it| MountState { link: 0, ..it.value });
        let imaging = (camera.read(), focuser.read(), wheel.read(), panel.read());
        let shelter = (cover.read(), roof.read(), weather.read(), safety.read(), switch.read());
        format!("{outcomes:?} {mount:?} {imaging:?} {shelter:?}")
    })
}

fn take_image(stream: &[u8], piece: usize) -> String {
    let main = vec![[CAMERA, IMAGE].concat().into(), IMAGE.into()];
    let images = vec![IMAGE.into(), stream.into()];
    on_paused_time(async |clock| {
        let camera = client(vec![main, images], piece, clock).camera(DEVICE, None);
        pass(0.05).await;
        let image = tokio::select! {
            biased;
            image = camera.expose(Exposure::light(0.0)) => image.ok(),
            () = pass(0.3) => None,
        };
        // Of two flaws in one image, which is met first may depend on the cut.
        let frame = image.map(|image| image.decode().map_err(|error| error.to_string()));
        format!("{:?}", frame.map(|frame| frame.map(|it| (it.width(), it.height(), it.header().clone()))))
    })
}

/// Wraps the input in good base64, which the fuzzer would seldom get through by itself.
fn take_file(file: &[u8], piece: usize) -> String {
    let format = if file.starts_with(b"x") { ".fits.z" } else { ".fits" };
    let text = BASE64_STANDARD.encode(file);
    let blob = format!("<setBLOBVector device='D' name='CCD1'><oneBLOB format='{format}'>{text}</oneBLOB>");
    take_image(blob.as_bytes(), piece * 16)
}
