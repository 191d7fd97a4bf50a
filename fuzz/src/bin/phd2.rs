//! Anything at all from PHD2.
#![no_main]

use std::future::ready;
use std::time::Duration;

use devices::{Device, Guider};
use nightwarden_fuzz::{assert_same_whole_and_split, on_paused_time, pass, server};

libfuzzer_sys::fuzz_target!(|input: &[u8]| assert_same_whole_and_split(input, read));

/// A tilde is a pause, in which the client polls.
fn read(stream: &[u8], piece: usize) -> String {
    let parts: Vec<Vec<u8>> = stream.splitn(4, |byte| *byte == b'~').map(Vec::from).collect();
    on_paused_time(async |clock| {
        let dial = move || ready(Ok(server(parts.clone(), piece)));
        let guider = drivers::phd2::Client::connect_with("fuzz".into(), clock.clone(), dial);
        pass(0.05).await;
        let (stop, ()) = tokio::join!(clock.within(Duration::from_millis(500), guider.stop()), pass(0.5));
        format!("{stop:?} {:?}", guider.read())
    })
}
