//! One frame, from the shutter's opening to its hand-over for saving.

use std::time::Duration;

use devices::{Exposure, GuiderMode};
use plans::{FrameKind, Frames, Target};
use vision::{Caption, Pointing, Position};

use super::saving::Arrival;
use super::{Break, Flow, Leg, MOST_FAILURES_IN_A_ROW, trouble};
use crate::TimeUse;
use crate::sequencer::plan::{Circumstances, RowId};
use crate::sequencer::shown;

const WATCH_PERIOD: Duration = Duration::from_secs(5);
/// A mount tracks well enough by itself for this long.
const UNGUIDED_GRACE: Duration = Duration::from_secs(30);
/// For a camera that does not say.
const SHORTEST_SECONDS: f64 = 0.001;
const LARGEST_SENSOR_PIXELS: u64 = 100_000_000;
/// This frame and the one that may still be on its way to the disk, at up to four bytes a pixel.
const BYTES_PER_PIXEL_NEEDED: u64 = 8;
/// In real time.
const DISK_PATIENCE: Duration = Duration::from_secs(30);

impl Leg<'_> {
    pub(super) async fn expose(&mut self, id: RowId, target: &Target, row: &Frames) -> Flow {
        self.check_room().await?;
        self.heed()?;
        let exposure = self.exposure_for(id, row);
        let (began, frames_done) = (
            self.rig.clock.now(),
            self.run(|run| run.checkpoint.frames_done + u32::from(run.unsaved.is_some())),
        );
        self.report(format!(
            "The run is taking frame {}: {}, {} s.",
            frames_done + 1,
            shown(&target.name),
            exposure.seconds
        ));
        self.run(|run| run.exposing = Some((began.elapsed, exposure.seconds)));
        self.rig.spend_time_on(if row.is_light() {
            TimeUse::UnfinishedFrames
        } else {
            TimeUse::CalibrationFrames
        });
        let mut caption = self.caption(target, row, exposure, began.utc);
        let mut circumstances = Circumstances::default();
        let image = tokio::select! {
            biased;
            image = self.unless_halted(self.rig.expose(exposure)) => image?,
            ending = self.watch_over_frame(&mut circumstances), if row.is_light() => return Err(ending),
        };
        self.run(|run| run.exposing = None);
        let image = match image {
            Ok(image) => image,
            Err(cause) => return self.camera_failed(&cause).await,
        };
        self.failures.camera = 0;
        self.rig.on_timeline(|timeline, now| timeline.add_frame(id, exposure.seconds, began.utc, now));
        self.run(|run| run.signs.camera_fault = None);
        if let Ok(camera) = self.rig.camera_state() {
            caption.gain = caption.gain.or(camera.gain.map(|gain| gain.value));
            caption.offset = caption.offset.or(camera.offset.map(|offset| offset.value));
        }
        if row.is_light() {
            self.rig.note_frame_arrived(
                (self.rig.clock.now().elapsed - began.elapsed).saturating_sub(row.duration()),
            );
            circumstances.guiding_rms_arcseconds =
                self.guiding_rms().or(circumstances.guiding_rms_arcseconds);
            self.lights_since_dither += 1;
            let every = row.dither_every.unwrap_or(self.rig.settings.run.dither_every);
            self.dither_due = every > 0 && self.lights_since_dither >= every;
        }
        let scale = self
            .acquired
            .as_ref()
            .map(|acquired| acquired.solved.arcseconds_per_pixel * f64::from(exposure.binning));
        let near = self.acquired.as_ref().map(|acquired| acquired.position).zip(scale);
        self.save(Arrival { row: id, kind: row.kind, image, caption, circumstances, near }).await
    }

    pub(super) async fn camera_failed(&mut self, cause: &str) -> Flow {
        self.failures.camera += 1;
        self.run(|run| run.signs.camera_fault = Some(cause.into()));
        if self.failures.camera >= MOST_FAILURES_IN_A_ROW || self.rig.camera_state().is_err() {
            return Err(trouble(cause));
        }
        self.tell(format!("A frame was lost, and is taken again: {cause}."));
        self.unless_halted(self.rig.bring_to_rest(&self.operation.action)).await
    }

    pub(super) fn exposure_for(&self, id: RowId, row: &Frames) -> Exposure {
        let (kind, seconds) = match row.kind {
            FrameKind::Light => (vision::FrameKind::Light, row.seconds),
            FrameKind::Dark => (vision::FrameKind::Dark, row.seconds),
            FrameKind::Flat => {
                (vision::FrameKind::Flat, self.flat_seconds.get(&id).copied().unwrap_or(row.seconds))
            }
            FrameKind::Bias => (vision::FrameKind::Bias, row.seconds.max(self.shortest_seconds())),
        };
        Exposure { seconds, kind, gain: row.gain, offset: row.offset, binning: row.binning.unwrap_or(1) }
    }

    pub(super) fn shortest_seconds(&self) -> f64 {
        let stated = self.rig.camera_state().ok().and_then(|camera| camera.exposure_seconds);
        stated.map(|range| *range.start()).filter(|&seconds| seconds > 0.0).unwrap_or(SHORTEST_SECONDS)
    }

    async fn check_room(&self) -> Flow {
        let Some(archive) = &self.rig.sequencer.archive else { return Ok(()) };
        let sensor = self.rig.camera_state().ok().and_then(|camera| camera.sensor_pixels);
        let pixels =
            sensor.map_or(LARGEST_SENSOR_PIXELS, |(width, height)| u64::from(width) * u64::from(height));
        let room = tokio::time::timeout(
            DISK_PATIENCE,
            archive.check_room(pixels.saturating_mul(BYTES_PER_PIXEL_NEEDED)),
        );
        let room =
            self.unless_halted(room).await?.map_err(|_| trouble("the disk for frames is not answering"))?;
        room.map_err(|error| trouble(format!("the disk has no room for another frame ({error})")))
    }

    /// Notes what would spoil a light. Returns only for what is worth losing it.
    async fn watch_over_frame(&self, seen: &mut Circumstances) -> Break {
        let mut unguided = Duration::ZERO;
        loop {
            self.rig.clock.sleep(WATCH_PERIOD).await;
            let guider = self.rig.guider.as_ref().map(|_| self.rig.guider_state().ok());
            match guider {
                Some(Some(state)) if state.running_away => return self.stop_runaway().await,
                Some(Some(state)) if state.mode == GuiderMode::Guiding && !state.stalled => {
                    seen.guiding_rms_arcseconds = state.rms_arcseconds().map(|rms| rms.total());
                }
                Some(_) => unguided += WATCH_PERIOD,
                None => {}
            }
            let lost = (unguided > UNGUIDED_GRACE).then(|| "it was not guided throughout".into());
            let conditions = self.rig.keeper.conditions();
            let hidden =
                || (!crate::checks::is_uncovered(&conditions)).then(|| "the telescope was covered".into());
            seen.mishap = seen
                .mishap
                .take()
                .or_else(|| self.check_undisturbed(&conditions).err())
                .or_else(hidden)
                .or(lost);
        }
    }

    fn guiding_rms(&self) -> Option<f64> {
        Some(self.rig.guider_state().ok()?.rms_arcseconds()?.total())
    }

    fn caption(&self, target: &Target, row: &Frames, exposure: Exposure, began: jiff::Timestamp) -> Caption {
        let (rig, site) = (self.rig, self.rig.settings.site);
        let (camera, focuser) = (rig.camera_state().unwrap_or_default(), rig.focuser_state().ok());
        let pointing = self.acquired.as_ref().map(|acquired| {
            let horizontal = self.place(acquired.position).horizontal(site);
            Pointing {
                target: Position {
                    ra_degrees: acquired.position.ra_hours() * 15.0,
                    dec_degrees: acquired.position.dec_degrees(),
                },
                altitude_degrees: horizontal.altitude_degrees,
                azimuth_degrees: horizontal.azimuth_degrees,
                pier_side: rig.settings.flips().then(|| acquired.side.name()),
            }
        });
        Caption {
            kind: exposure.kind,
            object: target.name.clone(),
            sequence: self.sequence.name.clone(),
            began,
            exposure_seconds: exposure.seconds,
            filter: self.filter_in_place(row),
            binning: exposure.binning,
            gain: exposure.gain.map(f64::from),
            offset: exposure.offset.map(f64::from),
            camera: rig.imaging.camera.as_ref().map(|camera| camera.identity().name).unwrap_or_default(),
            telescope: Some(rig.settings.name.clone()),
            pixel_size_um: camera.pixel_size_um,
            focal_length_mm: rig.settings.optics.focal_length_mm,
            sensor_celsius: camera.temperature_c,
            set_point_celsius: rig.cooler_set_point(),
            focus_position: focuser.as_ref().map(|focuser| focuser.position),
            focuser_celsius: focuser.and_then(|focuser| focuser.temperature_c),
            pointing,
            latitude_degrees: site.latitude(),
            longitude_degrees: site.longitude(),
            elevation_m: site.elevation_m(),
            star_count: None,
            hfr: None,
            guiding_rms_arcseconds: None,
            flaw: None,
            wcs: None,
        }
    }
}
