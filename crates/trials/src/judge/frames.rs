//! No frame is lost or counted twice.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use devices::Exposure;
use jiff::Timestamp;
use plans::{Count, Sequence};
use sim::Estimate;
use sky::J2000;
use vision::{Caption, FrameKind};

use super::{Scene, Verdict};

/// Every frame of the random plans is at least this long, and none that only looks is.
const SHORTEST_KEPT_SECONDS: f64 = 60.0;
const SAVING_TIME: Duration = Duration::from_secs(10);
/// In focus the simulated stars measure 1.3.
const GOOD_HFR: f64 = 1.95;
const GOOD_MISS_DEGREES: f64 = 10.0 / 60.0;

#[derive(Default)]
pub(super) struct Frames {
    /// What each frame truly showed, by when it began.
    shown: BTreeMap<Timestamp, Estimate>,
    arriving: VecDeque<(Duration, Timestamp)>,
}

impl Frames {
    pub fn see_arrival(&mut self, scene: &Scene, began: Timestamp, exposure: Exposure) {
        if let Some(estimate) =
            scene.simulator.last_frame().filter(|_| exposure.seconds >= SHORTEST_KEPT_SECONDS)
        {
            self.shown.insert(began, estimate);
            self.arriving.push_back((scene.now, began));
        }
    }

    pub fn judge(&mut self, scene: &Scene) -> Verdict {
        let Some((arrived, began)) =
            self.arriving.pop_front_if(|(arrived, _)| scene.now > *arrived + SAVING_TIME)
        else {
            return Ok(());
        };
        let had_no_chance = [scene.last_dead, scene.last_disk_trouble]
            .into_iter()
            .flatten()
            .any(|at| at + SAVING_TIME >= arrived);
        match had_no_chance || scene.disk.files.lock().iter().rev().any(|file| file.caption.began == began) {
            true => Ok(()),
            false => Err("a frame arrived and was not saved".into()),
        }
    }

    pub fn judge_counts(&self, scene: &Scene, sequence: &Sequence) -> Verdict {
        let (files, records) = (scene.disk.files.lock(), scene.disk.records.lock());
        let counted: BTreeSet<_> = records.iter().map(|record| record.path.as_str()).collect();
        if counted.len() != records.len() || counted != files.iter().map(|file| file.path.as_str()).collect()
        {
            return Err(format!("{} frames are on disk, and {} were counted", files.len(), records.len()));
        }
        if files.iter().map(|file| file.caption.began).collect::<BTreeSet<_>>().len() != files.len() {
            return Err("a frame was saved twice".into());
        }
        let mut by_run: BTreeMap<_, u32> = BTreeMap::new();
        for (record, line) in records
            .iter()
            .zip(scene.disk.entries.lock().iter().filter(|entry| entry.kind == rig::Kind::Frame))
        {
            let count = by_run.entry(&record.run_id).and_modify(|count| *count += 1).or_insert(1);
            if !line.text.starts_with(&format!("Frame {count} ")) {
                return Err(format!("frame {count} of a run was counted as this: {}", line.text));
            }
        }
        let mut taken: BTreeMap<_, u32> = BTreeMap::new();
        for record in records.iter().filter(|_| !sequence.repeat_targets) {
            let count = taken.entry((&record.run_id, &record.target, &record.filter)).or_default();
            *count += 1;
            let target = sequence.targets.iter().find(|target| target.name == record.target);
            let row = target.and_then(|target| {
                target.frames.iter().find(|row| row.filter.is_none() || row.filter == record.filter)
            });
            if !row.is_some_and(|row| {
                if let Count::Exactly(planned) = row.count { *count <= planned } else { true }
            }) {
                return Err(format!("{} has more frames than were planned", record.target));
            }
        }
        Ok(())
    }

    /// Of all the lights, and of those that truly show their target, sharp.
    pub fn seconds_saved(&self, scene: &Scene) -> (f64, f64) {
        let is_good = |caption: &Caption| {
            let target = caption.pointing.and_then(|pointing| {
                J2000::new(pointing.target.ra_degrees / 15.0, pointing.target.dec_degrees).ok()
            });
            self.shown.get(&caption.began).zip(target).is_some_and(|(shown, target)| {
                shown.star_count > 0
                    && shown.hfr < GOOD_HFR
                    && shown.center.separation_degrees(target) < GOOD_MISS_DEGREES
            })
        };
        let files = scene.disk.files.lock();
        let lights =
            files.iter().map(|file| &file.caption).filter(|caption| caption.kind == FrameKind::Light);
        lights.fold((0.0, 0.0), |(all, good), caption| {
            (
                all + caption.exposure_seconds,
                good + if is_good(caption) { caption.exposure_seconds } else { 0.0 },
            )
        })
    }
}
