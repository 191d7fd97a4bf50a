//! One exposure, from clearing the camera to the arrival of its image.

use std::sync::atomic::Ordering;
use std::time::Duration;

use devices::{Exposure, Fault, Image};
use tokio::sync::watch;
use vision::FrameKind;

use super::delivery::{Delivery, Progress};
use super::settings::Setup;
use super::standby::{Rivalry, Standby};
use super::{EXPOSURE, IMAGE, IndiCamera, SECONDS, abort_switch, exposure_property};
use crate::indi::remote::{Line, Remote};
use crate::indi::wire::{State, Write};

/// For each step before the exposure starts.
const STEP_LIMIT: Duration = Duration::from_secs(10);
/// From the end of an exposure to the first byte of its image, which the server has to encode first.
const IMAGE_LIMIT: Duration = Duration::from_secs(30);
/// From the image to the Ok, or with some drivers the Idle, that follows it.
const OK_LIMIT: Duration = Duration::from_secs(2);
/// An image that comes before this share of the exposure has passed is an earlier one's. It is short of
/// the whole because some cameras round to the nearest shutter speed.
const EARLIEST_SHARE: f64 = 0.9;

pub struct Attempt<'a> {
    camera: &'a IndiCamera,
    remote: &'a Remote,
    exposure: Exposure,
    link: u64,
    aborts: watch::Receiver<()>,
}

/// How things stood when the command went out.
struct Start {
    earliest_image: Duration,
    due: Duration,
    /// Set if the last exposure's end had yet to be announced: an Idle up to this time is that one's.
    earlier_end_by: Option<Duration>,
    rivalry: Rivalry,
}

impl<'a> Attempt<'a> {
    pub fn new(camera: &'a IndiCamera, exposure: Exposure) -> Result<Self, Fault> {
        let (remote, aborts) = (&camera.remote, camera.aborts.subscribe());
        let (seconds, link) = remote.with(|line| Ok((length(line, exposure)?, line.link)))?;
        Ok(Self { camera, remote, exposure: Exposure { seconds, ..exposure }, link, aborts })
    }

    pub async fn run(self) -> Result<Image, Fault> {
        let mut aborts = self.aborts.clone();
        tokio::select! {
            biased;
            _ = aborts.changed() => Err(aborted()),
            fault = self.remote.watch(self.link, |_| Ok(())) => Err(fault),
            image = self.take_image() => image,
        }
    }

    async fn take_image(&self) -> Result<Image, Fault> {
        let standby =
            self.remote.with(|line| Ok(self.camera.standby.lock().take().filter(|it| it.holds(line))))?;
        let (mut delivery, run) = match standby {
            Some(Standby { delivery, rivalry, .. }) => (delivery, Some(rivalry)),
            None => {
                let delivery = self.open_delivery().await?;
                self.end_running_exposure().await?;
                (delivery, None)
            }
        };
        let start = self.set_up_and_start(run).await?;
        let progress = Progress::default();
        let mut ended_at = None;
        let supervise = |line: &mut Line| check_course(line, &start, &progress, &mut ended_at);
        let image = tokio::select! {
            biased;
            fault = self.remote.watch(self.link, supervise) => return Err(fault),
            image = delivery.receive(self.remote, start.earliest_image, start.due, &progress) => image?,
        };
        let image_at = self.remote.hub().clock.now().elapsed;
        *self.camera.standby.lock() =
            Some(Standby { delivery, link: self.link, rivalry: start.rivalry, image_at });
        Ok(image)
    }

    async fn open_delivery(&self) -> Result<Delivery, Fault> {
        let clock = &self.remote.hub().clock;
        let asked_at = clock.now().elapsed;
        let silent = || Fault::new(format!("the driver did not answer a request for its images ({IMAGE})"));
        let delivery = clock.within(STEP_LIMIT, Delivery::open(self.remote)).await.ok_or_else(silent)??;
        // Once the answer is on the main connection too, so is every setting that the driver has.
        let caught_up = |line: &mut Line| {
            line.ask_if_quiet(IMAGE);
            Ok(line.get(IMAGE).is_some_and(|image| image.heard_at.elapsed >= asked_at))
        };
        self.remote.wait(self.link, STEP_LIMIT, caught_up).await?.then_some(delivery).ok_or_else(silent)
    }

    /// A new exposure would abort it too, but its last messages could then pass for the new one's.
    async fn end_running_exposure(&self) -> Result<(), Fault> {
        let is_idle = |line: &mut Line| Ok(!exposure_property(line)?.is_busy());
        if self.remote.with(is_idle)? {
            return Ok(());
        }
        self.remote.interrupt(|line| line.is_busy(EXPOSURE), &abort_switch())?;
        let ended = self.remote.wait(self.link, STEP_LIMIT, is_idle).await?;
        ended.then_some(()).ok_or_else(|| Fault::new("the camera did not give up an earlier exposure"))
    }

    /// `run` is given when this exposure follows straight on from another.
    async fn set_up_and_start(&self, run: Option<Rivalry>) -> Result<Start, Fault> {
        let mut setup = Setup::new(self.exposure, self.camera.focal_length_mm, run.is_some());
        let mut awaited = None;
        let mut start = None;
        let step = |line: &mut Line| {
            awaited = setup.advance(line)?;
            if awaited.is_none() {
                start = Some(self.start(line, run)?);
            }
            Ok(start.is_some())
        };
        self.remote.wait(self.link, STEP_LIMIT, step).await?;
        start.ok_or_else(|| {
            Fault::new(format!("the driver did not confirm {}", awaited.as_deref().unwrap_or(EXPOSURE)))
        })
    }

    fn start(&self, line: &mut Line, run: Option<Rivalry>) -> Result<Start, Fault> {
        // Checked under the hub's lock, so that an exposure cannot follow an abort out.
        if self.aborts.has_changed().unwrap_or(true) {
            return Err(aborted());
        }
        let (is_busy, rivalry) = (exposure_property(line)?.is_busy(), Rivalry::of(line));
        if run.map_or(is_busy, |run| run.exposures != rivalry.exposures) {
            return Err(overtaken());
        }
        let (seconds, now) = (self.exposure.seconds, line.now.elapsed);
        line.write(Write::numbers(EXPOSURE, [(SECONDS, seconds)]))?;
        let after =
            |seconds| now.saturating_add(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        Ok(Start {
            earliest_image: after(seconds * EARLIEST_SHARE),
            due: after(seconds),
            earlier_end_by: is_busy.then_some(now + OK_LIMIT),
            rivalry,
        })
    }
}

fn aborted() -> Fault {
    Fault::new("the exposure was aborted")
}

fn overtaken() -> Fault {
    Fault::new("another INDI client started an exposure of its own")
}

fn length(line: &Line, Exposure { seconds, kind, .. }: Exposure) -> Result<f64, Fault> {
    match exposure_property(line)?.range(SECONDS) {
        // The driver takes its shortest whatever is sent, and the image must not then seem too early.
        range if kind == FrameKind::Bias => Ok(range.map_or(0.0, |range| *range.start())),
        Some(range) if !range.contains(&seconds) => {
            let (shortest, longest) = range.into_inner();
            Err(Fault::new(format!(
                "the camera takes exposures of {shortest} to {longest} s, not {seconds} s"
            )))
        }
        _ if seconds.is_finite() && seconds >= 0.0 => Ok(seconds),
        _ => Err(Fault::new(format!("{seconds} s is no length for an exposure"))),
    }
}

/// Fails once the image can no longer be expected, or could be another exposure's.
fn check_course(
    line: &Line,
    start: &Start,
    progress: &Progress,
    ended_at: &mut Option<Duration>,
) -> Result<(), Fault> {
    let rivalry = Rivalry::of(line);
    if rivalry.exposures != start.rivalry.exposures {
        return Err(overtaken());
    }
    if rivalry.aborts != start.rivalry.aborts {
        return Err(Fault::new("another INDI client aborted the exposure"));
    }
    let exposure = exposure_property(line)?;
    let is_earlier_end = start.earlier_end_by.is_some_and(|by| exposure.updated_at <= Some(by));
    match exposure.state {
        _ if exposure.is_busy() => *ended_at = None,
        State::Alert => return Err(line.fault("the exposure failed")),
        _ if progress.downloading.load(Ordering::Relaxed) => {}
        State::Idle if !is_earlier_end => return Err(line.fault("the driver dropped the exposure")),
        // An Ok that comes too soon may be the end of an earlier exposure's upload.
        _ => *ended_at = ended_at.or(Some(line.now.elapsed.max(start.due))),
    }
    let is_overdue = ended_at.is_some_and(|ended| line.since(ended) >= IMAGE_LIMIT);
    if !is_overdue || progress.downloading.load(Ordering::Relaxed) {
        Ok(())
    } else if progress.dropped_early_image.load(Ordering::Relaxed) {
        Err(Fault::new("the only image came too soon to be this exposure's"))
    } else {
        Err(line.fault("the driver ended the exposure without sending an image"))
    }
}
