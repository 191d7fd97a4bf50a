//! One exposure, from clearing the camera until its image is ready.

use std::time::Duration;

use devices::{Exposure, Fault, Image};
use vision::{FrameKind, Readout};

use super::download::download;
use super::facts::{Facts, sensor_pixels};
use super::{BUSY, FAILED};
use crate::alpaca::http::Call;
use crate::alpaca::orders::Order;
use crate::alpaca::reply::Failure;
use crate::alpaca::session::Session;

/// For each step before the exposure starts.
const STEP_LIMIT: Duration = Duration::from_secs(10);
/// From the end of an exposure until its image is ready.
const IMAGE_LIMIT: Duration = Duration::from_secs(45);
/// A driver may take this long to show that an exposure has started.
const START_GRACE: Duration = Duration::from_secs(2);
/// An image that is ready before this share of the exposure has passed is an earlier one's. It is short of
/// the whole because some cameras round to the nearest shutter speed.
const EARLIEST_SHARE: f64 = 0.9;
const QUICKEST_LOOK: Duration = Duration::from_millis(5);
const SLOWEST_LOOK: Duration = Duration::from_secs(1);

pub async fn take(
    mut order: Order,
    facts: &Facts,
    exposure: Exposure,
    focal_length_mm: Option<f64>,
) -> Result<Image, Fault> {
    let exposure = Exposure { seconds: length(facts, exposure)?, ..exposure };
    let sensor = sensor_pixels(&mut order.session).await?;
    let settings = settings(facts, exposure, sensor)?;
    end_running_exposure(&mut order, facts).await?;
    // All clients share the settings, so any may have been left otherwise.
    for (property, value) in settings {
        if order.session.lenient(property).await? != Some(value) {
            match order.set(Call::set(property, value)).await {
                // What a driver does not offer, nobody can have changed.
                Err(Failure::Lacking(_)) if order.session.lacks(property) && exposure.binning == 1 => {}
                answer => answer?,
            }
        }
    }
    let readout = describe(&mut order.session, facts, exposure).await?;
    let was_ready = order.session.lenient("ImageReady").await? != Some(false);
    let is_lit = matches!(exposure.kind, FrameKind::Light | FrameKind::Flat);
    let began = order.session.server.clock.now().elapsed;
    let start = Call::put("StartExposure").with("Duration", exposure.seconds).with("Light", is_lit);
    let duration = Duration::from_secs_f64(exposure.seconds);
    // Some old drivers answer only when a short exposure has ended.
    order.start(start, duration + STEP_LIMIT).await?;
    wait_for_image(&mut order, began, duration, was_ready).await?;
    // Loose, because cameras round, and some count their readout in.
    let taken: Option<f64> =
        order.session.lenient("LastExposureDuration").await?.filter(|taken| *taken > 0.0);
    if taken.is_some_and(|taken| {
        taken + 1.0 < exposure.seconds * EARLIEST_SHARE || taken > 2.0 * exposure.seconds + 5.0
    }) {
        return Err(Fault::new(
            "the image is of another length, so another client stopped or replaced the exposure",
        ));
    }
    let sensor_celsius = order.session.lenient("CCDTemperature").await?;
    order.check()?;
    download(&mut order, sensor, Readout { focal_length_mm, sensor_celsius, ..readout }).await
}

fn length(facts: &Facts, Exposure { seconds, kind, .. }: Exposure) -> Result<f64, Fault> {
    const WEEK: f64 = 7.0 * 86_400.0;
    let seconds = match (&facts.exposure_seconds, kind) {
        (range, FrameKind::Bias) => range.as_ref().map_or(0.0, |range| range.start().max(0.0)),
        (Some(range), _) if !range.contains(&seconds) => {
            let (shortest, longest) = (range.start(), range.end());
            return Err(Fault::new(format!(
                "the camera takes exposures of {shortest} to {longest} s, not {seconds} s"
            )));
        }
        _ => seconds,
    };
    match (0.0..=WEEK).contains(&seconds) {
        true => Ok(seconds),
        false => Err(Fault::new(format!("{seconds} s is no length for an exposure"))),
    }
}

/// In the order to write them: the frame is counted in binned pixels.
fn settings(
    facts: &Facts,
    exposure: Exposure,
    sensor: Option<(u32, u32)>,
) -> Result<Vec<(&'static str, u32)>, Fault> {
    let (factor, most) = (exposure.binning, facts.most_binning.unwrap_or(1).max(1));
    if !(1..=most).contains(&factor) {
        return Err(Fault::new(format!("the camera cannot bin by {factor}: it goes from 1 to {most}")));
    }
    let mut settings = vec![("BinX", factor), ("BinY", factor), ("StartX", 0), ("StartY", 0)];
    if let Some((width, height)) = sensor {
        settings.extend([("NumX", width / factor), ("NumY", height / factor)]);
    }
    for (control, value) in [(&facts.gain, exposure.gain), (&facts.offset, exposure.offset)] {
        if let Some(value) = value {
            settings.push((control.property, control.setting(value)?));
        }
    }
    Ok(settings)
}

/// Whoever started it. An abort also clears some drivers' error state.
async fn end_running_exposure(order: &mut Order, facts: &Facts) -> Result<(), Fault> {
    let state = order.session.get("CameraState").await?;
    if !BUSY.contains(&state) && state != FAILED {
        return Ok(());
    }
    let (clock, abort) = (order.session.server.clock.clone(), order.set(Call::put(facts.abort)).await);
    let ended = async {
        while BUSY.contains(&order.session.get("CameraState").await?) {
            clock.sleep(SLOWEST_LOOK / 10).await;
        }
        Ok(())
    };
    clock.within(STEP_LIMIT, ended).await.unwrap_or_else(|| {
        abort?;
        Err(Fault::new("the camera did not give up an earlier exposure"))
    })
}

/// What the header says, as the camera is set now.
async fn describe(session: &mut Session, facts: &Facts, exposure: Exposure) -> Result<Readout, Failure> {
    let positive = |number: Option<f64>| number.filter(|number| *number > 0.0);
    let is_cooling = facts.has_cooler && session.lenient("CoolerOn").await? == Some(true);
    let mode: Option<usize> =
        if facts.modes.is_empty() { None } else { session.lenient("ReadoutMode").await? };
    Ok(Readout {
        kind: Some(exposure.kind),
        exposure_seconds: Some(exposure.seconds),
        binning: Some(exposure.binning),
        pixel_size_um: facts.pixel_size_um,
        // Binning mixes the colours on most cameras. Where it does not, the pixels show the mosaic.
        bayer: facts.bayer.filter(|_| exposure.binning == 1),
        gain: facts.gain.read(session).await?.map(|gain| gain.value),
        offset: facts.offset.read(session).await?.map(|offset| offset.value),
        electrons_per_level: positive(session.lenient("ElectronsPerADU").await?),
        full_scale: positive(session.lenient("MaxADU").await?),
        set_point_celsius: if is_cooling { session.lenient("SetCCDTemperature").await? } else { None },
        mode: mode.and_then(|mode| facts.modes.get(mode).cloned()),
        ..Readout::default()
    })
}

/// A failure while the shutter is open shows as an error from ImageReady.
async fn look(session: &mut Session) -> Result<(i64, bool), Failure> {
    Ok((session.get("CameraState").await?, session.get("ImageReady").await?))
}

/// `may_be_stale` holds while ImageReady could still be speaking of an earlier image.
async fn wait_for_image(
    order: &mut Order,
    began: Duration,
    duration: Duration,
    mut may_be_stale: bool,
) -> Result<(), Fault> {
    let clock = order.session.server.clock.clone();
    let (earliest, due) =
        (began + duration.mul_f64(EARLIEST_SHARE), clock.now().elapsed.max(began + duration));
    let (mut active_at, mut is_early) = (clock.now().elapsed, false);
    loop {
        order.check()?;
        let now = clock.now().elapsed;
        let (state, is_ready) = match look(&mut order.session).await {
            // Some drivers answer nothing while they read the sensor out, and a frame outlasts a lapse of Wi-Fi.
            Err(Failure::Silent(_)) if clock.now().elapsed < due + IMAGE_LIMIT => continue,
            look => look?,
        };
        is_early = is_ready && (is_early || clock.now().elapsed < earliest);
        may_be_stale = is_ready && (may_be_stale || is_early);
        let is_busy = BUSY.contains(&state);
        if is_busy || is_ready {
            active_at = now;
        }
        let cause = match state {
            FAILED => "the exposure failed",
            _ if is_ready && !may_be_stale => return Ok(()),
            _ if is_ready && !is_busy && now >= due + START_GRACE => return Ok(()),
            _ if now < earliest && now >= active_at + START_GRACE => "the driver dropped the exposure",
            _ if now >= due + IMAGE_LIMIT => "the driver ended the exposure without an image",
            _ => {
                // Looks are close together just after the end, and thin out on either side.
                let pause = if now < due { due - now } else { (now - due) / 8 };
                clock.sleep(pause.clamp(QUICKEST_LOOK, SLOWEST_LOOK)).await;
                continue;
            }
        };
        return Err(Fault::new(cause));
    }
}
