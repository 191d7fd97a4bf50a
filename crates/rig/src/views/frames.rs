//! The frames that runs have saved, a night at a time.

use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Archive, FrameRecord, Rig, StorageError};

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct NightFrames {
    /// Null if no run has ever saved a frame.
    pub night: Option<Date>,
    /// Oldest first. A frame's number is its place here, counted from 1.
    pub frames: Vec<FrameRecord>,
}

impl NightFrames {
    pub fn numbered(&self, number: usize) -> Option<&FrameRecord> {
        self.frames.get(number.checked_sub(1)?)
    }
}

impl Rig {
    /// With no `night`, those of the latest that had a run.
    pub async fn saved_frames(&self, night: Option<Date>) -> Result<NightFrames, StorageError> {
        let night = if night.is_some() { night } else { self.recorder.latest_night().await? };
        let Some(date) = night else { return Ok(NightFrames::default()) };
        Ok(NightFrames { night, frames: self.recorder.night(date).await?.frames })
    }

    pub fn archive(&self) -> Option<&Arc<dyn Archive>> {
        self.sequencer.archive.as_ref()
    }
}
