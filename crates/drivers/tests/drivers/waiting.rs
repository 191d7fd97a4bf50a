//! Waiting for a device to give a reading that is wanted.

use std::fmt::Debug;
use std::time::Duration;

use devices::{Device, Reading};

/// Generous, since other programs' simulators run in real time on a machine that may be busy.
const PATIENCE: Duration = Duration::from_secs(120);

pub async fn until_reading<S: Debug>(
    device: &dyn Device<S>,
    wanted: impl Fn(&Reading<S>) -> bool,
) -> Reading<S> {
    let wait = async {
        loop {
            let reading = device.read();
            if wanted(&reading) {
                return reading;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let reading = tokio::time::timeout(PATIENCE, wait).await;
    reading.unwrap_or_else(|_| panic!("gave up waiting at {:?}", device.read()))
}

pub async fn until<S: Debug>(device: &dyn Device<S>, wanted: impl Fn(&S) -> bool) -> S {
    until_reading(device, |reading| reading.as_ref().is_ok_and(|it| wanted(&it.value))).await.unwrap().value
}
