//! Measuring and saving a frame, while the next one is exposed.

use std::sync::Arc;
use std::time::Duration;

use devices::Image;
use plans::FrameKind;
use sky::J2000;
use solver::Hints;
use vision::Caption;

use super::{Flow, Leg, trouble};
use crate::imaging::FrameNote;
use crate::sequencer::plan::{Circumstances, RowId};
use crate::sequencer::{FrameRecord, Pause, Run};
use crate::views::rounded;
use crate::{Developed, Kind, Rig};

/// In real time. A slow card takes some seconds over a large frame.
const SAVING_PATIENCE: Duration = Duration::from_secs(120);
/// A centered frame lies close to its target, and a narrow search fails quickly under cloud.
const SEARCH_RADIUS_DEGREES: f64 = 1.0;

pub(super) struct Arrival {
    pub row: RowId,
    pub kind: FrameKind,
    pub image: Image,
    pub caption: Caption,
    pub circumstances: Circumstances,
    /// Where a light should point, and its scale.
    pub near: Option<(J2000, f64)>,
}

impl Leg<'_> {
    /// Waits for the frame before, so that frames cannot pile up in memory behind a slow disk.
    pub(super) async fn save(&mut self, arrival: Arrival) -> Flow {
        self.frame_saved().await?;
        self.run(|run| run.unsaved = Some(arrival.row));
        let rig = self.rig.clone();
        self.saving = Some(tokio::spawn(async move {
            if let Err(cause) = rig.keep_frame(arrival).await {
                rig.recorder.write(
                    rig.recorder.entry(Kind::Alert, format!("A frame is lost, and is not counted: {cause}.")),
                );
                rig.ask_for_pause(Pause::trouble(cause));
                rig.sequencer.with_run(|run| {
                    (run.unsaved, run.checkpoint.landing) = (None, None);
                    rig.recorder.record([run.to_keep()]);
                });
            }
        }));
        Ok(())
    }

    pub(super) async fn frame_saved(&mut self) -> Flow {
        let Some(saving) = self.saving.take() else { return Ok(()) };
        match tokio::time::timeout(SAVING_PATIENCE, saving).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => {
                self.run(|run| run.unsaved = None);
                Err(trouble(format!("saving a frame failed ({error})")))
            }
            Err(_) => Err(trouble("the disk for frames is not answering")),
        }
    }
}

impl Rig {
    /// No other run can start while a frame is unsaved, so the run that this finds is the frame's own.
    async fn keep_frame(self: &Arc<Self>, arrival: Arrival) -> Result<(), String> {
        let Arrival { row, kind, image, mut caption, circumstances, near } = arrival;
        let archive = self.sequencer.archive.as_ref().ok_or("there is no folder for frames")?;
        let hints = near.map(|(position, scale)| Hints {
            position: Some(position),
            radius_degrees: Some(SEARCH_RADIUS_DEGREES),
            scale: Some(scale),
        });
        let taken = self.clock.now();
        let (developed, negative) = self.imaging.darkroom.develop_to_keep(image, hints).await?;
        let judged = self.sequencer.with_run(|run| {
            if let Some((position, _)) = near {
                let solved = developed.solution.as_ref().and_then(|solution| solution.as_ref().ok());
                let miss = solved.map(|solved| solved.center.separation_degrees(position));
                let usual = run.baselines.get(&row).copied().unwrap_or_default();
                run.signs.note_light(&developed, &usual, miss, &self.guardian.policy().thresholds);
                run.last_light_at = taken.elapsed;
            }
            let flaw = self.judge_frame(run, row, kind, &developed, &circumstances);
            (flaw, run.checkpoint.counts.of(row) + 1, run.checkpoint.run_id.clone())
        });
        let (flaw, number, run_id) = judged.ok_or("its run is gone")?;
        let is_light = kind == FrameKind::Light;
        let mut record = FrameRecord {
            run_id,
            night: sky::night_of(self.settings.site, caption.began),
            began_utc: caption.began.round(jiff::Unit::Millisecond).unwrap_or(caption.began),
            target: caption.object.clone(),
            kind,
            filter: caption.filter.clone(),
            seconds: caption.exposure_seconds,
            star_count: developed.star_count,
            hfr: developed.hfr.filter(|_| is_light).map(|hfr| rounded(hfr, 3)),
            guiding_rms_arcseconds: circumstances.guiding_rms_arcseconds.map(|rms| rounded(rms, 2)),
            flaw,
            path: String::new(),
        };
        caption.star_count = is_light.then_some(record.star_count);
        (caption.hfr, caption.guiding_rms_arcseconds) = (record.hfr, record.guiding_rms_arcseconds);
        (caption.flaw, caption.wcs) = (record.flaw.clone(), developed.wcs);
        let note = FrameNote {
            taken,
            purpose: kind.name(),
            exposure_seconds: record.seconds,
            filter: record.filter.clone(),
            focus_position: caption.focus_position,
        };
        self.show_frame(note, developed);

        let unsaved = |error| format!("a frame could not be saved ({error})");
        record.path = archive.stage(record.night, number, caption, negative).await.map_err(unsaved)?;
        let receipt = self.sequencer.with_run(|run| {
            run.checkpoint.landing = Some((row, record.clone()));
            self.recorder.record([run.to_keep()])
        });
        if let Some(receipt) = receipt {
            // With the journal down a crash could make this frame be taken twice, which beats losing it.
            let _ = receipt.on_disk().await;
        }
        archive.publish(&record.path).await.map_err(unsaved)?;
        self.sequencer.with_run(|run| {
            run.unsaved = None;
            self.count_frame(run, row, record);
        });
        Ok(())
    }

    fn judge_frame(
        &self,
        run: &mut Run,
        row: RowId,
        kind: FrameKind,
        frame: &Developed,
        seen: &Circumstances,
    ) -> Option<String> {
        let baseline = run.baselines.entry(row).or_default();
        if let Some((hfr, usual)) = frame.hfr.filter(|_| run.signs.trailed_frames == 0).zip(baseline.hfr()) {
            let is_soft = hfr > usual * (1.0 + self.settings.run.refocus_hfr_percent / 100.0);
            run.focus.soft_frames = if is_soft { run.focus.soft_frames + 1 } else { 0 };
        }
        baseline.judge(kind, frame, seen)
    }
}
