//! A twin of the owner's rig, made afresh for each rehearsal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use devices::Clock;
use rig::{Gear, Rehearsal, Rig, Script, Settings, Twin};
use sim::{Sensor, Simulator};

use crate::lookalikes::{LikeCamera, LikeGuider, LikeWheel};
use crate::{Disk, Estimator};

pub struct Understudy;

impl Twin for Understudy {
    fn rehearse(&self, script: Script, called_off: &AtomicBool) -> Result<Rehearsal, String> {
        let on_a_virtual_clock = || {
            give_way();
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
            let played = runtime.map_err(|error| error.to_string())?.block_on(play(&script, called_off));
            played.ok_or_else(|| "it was called off".to_owned())
        };
        // A thread of its own, since a priority that is lowered cannot be raised again.
        std::thread::scope(|scope| {
            let thread =
                std::thread::Builder::new().name("rehearsal".into()).spawn_scoped(scope, on_a_virtual_clock);
            thread.map_err(|error| error.to_string())?.join().map_err(|_| "the twin crashed".to_owned())?
        })
    }
}

/// Puts the real rig first, and still gets a fair share of a busy core. Only Linux has a priority for each thread.
fn give_way() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(3).ok();
}

async fn play(script: &Script, called_off: &AtomicBool) -> Option<Rehearsal> {
    let (clock, outfit) = (Clock::starting_at(script.start, 1.0), &script.outfit);
    let (simulator, disk) =
        (Simulator::new(clock.clone(), script.settings.site, 0), Arc::new(Disk::default()));
    let sensor = sensor(script);
    let gear = Gear {
        darkroom: Some(Arc::new(Estimator(simulator.clone()))),
        archive: Some(disk.clone()),
        mount: outfit.has_mount.then(|| simulator.mount()),
        camera: outfit.has_camera.then(|| Arc::new(LikeCamera::new(&simulator, sensor, outfit, &clock)) as _),
        filter_wheel: outfit.wheel.clone().map(|wheel| Arc::new(LikeWheel::new(wheel, &clock)) as _),
        focuser: outfit.has_focuser.then(|| simulator.focuser()),
        guider: outfit.has_guider.then(|| Arc::new(LikeGuider(simulator.guider(), clock.clone())) as _),
        cover: outfit.has_cover.then(|| simulator.cover()),
        roof: outfit.has_roof.then(|| simulator.roof()),
        flat_panel: outfit.has_flat_panel.then(|| simulator.flat_panel()),
        switch: outfit.has_switch.then(|| simulator.switch()),
        ..Gear::default()
    };
    let rig = Rig::start(for_the_simulator(&script.settings, sensor), gear, clock, disk, script.saved());
    rig.ready().await;
    rig.play_script(script, called_off).await
}

fn sensor(script: &Script) -> Sensor {
    let (usual, camera) = (Sensor::default(), script.outfit.camera.as_ref());
    let (width, height) =
        camera.and_then(|camera| camera.sensor_pixels).unwrap_or((usual.width, usual.height));
    Sensor {
        width,
        height,
        pixel_size_um: camera.and_then(|camera| camera.pixel_size_um).unwrap_or(usual.pixel_size_um),
        focal_length_mm: script.settings.optics.focal_length_mm.unwrap_or(usual.focal_length_mm),
    }
}

/// Steps of the real focuser mean nothing to the simulated one.
fn for_the_simulator(real: &Settings, sensor: Sensor) -> Settings {
    let mut settings = real.clone();
    settings.optics.focal_length_mm = Some(sensor.focal_length_mm);
    (settings.autofocus.step_size, settings.autofocus.overshoot_steps) = (None, None);
    settings.run.filter_offsets.values_mut().for_each(|steps| *steps = 0);
    settings
}
