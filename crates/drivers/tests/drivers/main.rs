#![cfg(test)]

mod accessories;
mod all_sky;
mod alpaca;
mod camera_cooler;
mod camera_exposures;
mod camera_images;
mod camera_runs;
mod camera_settings;
mod connection;
mod contract;
mod focuser;
mod imaging_simulators;
mod indiserver;
mod misbehaviour;
mod mock;
mod mock_camera;
mod mount_commands;
mod mount_kinds;
mod mount_readings;
mod phd2;
mod program;
mod shutters;
mod simulators;
mod survey;
mod waiting;
mod weather;
mod wheel;
mod wire;

use std::fmt::Debug;
use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering};

use devices::Fault;
use sky::{OfDate, Site};

use self::waiting::until;

/// Under those that the kernel hands out, and never twice, so that tests side by side do not clash.
fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(18_000);
    let mut ports = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

fn site() -> Site {
    Site::new(47.6, -122.337, 50.0).unwrap()
}

fn of_date(ra_hours: f64, dec_degrees: f64) -> OfDate {
    OfDate::new(ra_hours, dec_degrees).unwrap()
}

#[track_caller]
fn assert_fault<T: Debug>(result: Result<T, Fault>, cause: &str) {
    let fault = result.unwrap_err().to_string();
    assert!(fault.contains(cause), "{fault:?} does not mention {cause:?}");
}
