//! The simulated guider. It settles for a few frames after it is started, and then holds the star to
//! about 0.7″.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use devices::{
    Device, Fault, GuideEvent, GuideLog, Guider, GuiderMode, GuiderState, Identity, Reading, Settle,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sky::Moment;

use crate::{SimFault, Simulator, identity};

const FRAME_TIME: Duration = Duration::from_secs(2);
const SETTLING_FRAMES: u32 = 4;
const ARCSECONDS_PER_PIXEL: f64 = 3.2;
const SEEING_PIXELS: f64 = 0.27;
const HIDES_THE_STAR: [SimFault; 3] = [SimFault::GuideStarLost, SimFault::Cloud, SimFault::Rain];

pub(crate) struct GuiderModel {
    log: GuideLog,
    /// None while it is stopped.
    next_frame: Option<Duration>,
    frames_to_settle: u32,
    runaway_pixels: f64,
    /// Its own, so that guiding leaves the other devices' errors as they would have been.
    random: Xoshiro256PlusPlus,
}

impl GuiderModel {
    pub fn new(seed: u64) -> Self {
        let mut log = GuideLog::default();
        log.record(GuideEvent::PixelScale(Some(ARCSECONDS_PER_PIXEL)), Duration::ZERO);
        Self {
            log,
            next_frame: None,
            frames_to_settle: 0,
            runaway_pixels: 0.0,
            random: Xoshiro256PlusPlus::seed_from_u64(!seed),
        }
    }

    /// Takes the frames that are due. `faults` have held since the last call.
    pub fn advance(&mut self, now: Moment, faults: &BTreeSet<SimFault>) {
        let after_one_frame = now.elapsed + FRAME_TIME;
        if faults.contains(&SimFault::GuiderHang) {
            self.next_frame = self.next_frame.and(Some(after_one_frame));
            return;
        }
        self.log.vouch(now);
        let wanted = faults.contains(&SimFault::Guiding);
        if wanted != self.next_frame.is_some() {
            (self.next_frame, self.frames_to_settle) = (wanted.then_some(after_one_frame), SETTLING_FRAMES);
            self.runaway_pixels = 0.0;
            let mode = if wanted { GuiderMode::Guiding } else { GuiderMode::Stopped };
            self.log.record(GuideEvent::Mode(mode), now.elapsed);
            self.log.record(GuideEvent::Settling(wanted), now.elapsed);
        }
        while let Some(at) = self.next_frame.filter(|&at| at <= now.elapsed) {
            self.next_frame = Some(at + FRAME_TIME);
            if HIDES_THE_STAR.iter().any(|fault| faults.contains(fault)) {
                self.log.record(GuideEvent::StarMissed, at);
            } else {
                self.step(at, faults);
            }
        }
    }

    fn step(&mut self, at: Duration, faults: &BTreeSet<SimFault>) {
        // It shows only once the settle is over, as an error that starts from nothing does.
        let runs_away = faults.contains(&SimFault::GuidingRunaway) && self.frames_to_settle == 0;
        self.runaway_pixels = if runs_away { (self.runaway_pixels * 2.0).clamp(1.0, 500.0) } else { 0.0 };
        let reach = SEEING_PIXELS * f64::from(1 + self.frames_to_settle);
        let [ra, dec] = [(); 2].map(|()| self.random.random_range(-reach..reach));
        let times = |fault, factor| if faults.contains(&fault) { factor } else { 1.0 };
        let gusts = times(SimFault::Wind, 4.0);
        let (ra, dec) = (ra * gusts * times(SimFault::CableSnag, 6.0), dec * gusts);
        let snr = Some(self.random.random_range(28.0..34.0));
        self.log.record(GuideEvent::Settling(self.frames_to_settle > 0), at);
        self.log.record(GuideEvent::Step { ra, dec: dec + self.runaway_pixels, snr }, at);
        if !faults.contains(&SimFault::GuidingUnsettled) {
            self.frames_to_settle = self.frames_to_settle.saturating_sub(1);
        }
    }
}

pub(crate) struct SimGuider(pub Simulator);

impl Device<GuiderState> for SimGuider {
    fn identity(&self) -> Identity {
        identity("Simulated guider")
    }

    fn read(&self) -> Reading<GuiderState> {
        let reading = self.0.with_world(|world| world.guider.log.reading(world.now));
        reading.ok_or_else(|| Fault::new("it has gone silent"))
    }
}

#[async_trait]
impl Guider for SimGuider {
    async fn stop(&self) -> Result<(), Fault> {
        self.take_command().await;
        self.0.set_fault(SimFault::Guiding, false);
        Ok(())
    }

    async fn connect_equipment(&self) -> Result<(), Fault> {
        self.take_command().await;
        Ok(())
    }

    async fn guide(&self, settle: Settle) -> Result<(), Fault> {
        self.take_command().await;
        self.0.set_fault(SimFault::Guiding, true);
        self.settle(settle).await
    }

    async fn dither(&self, _: f64, settle: Settle) -> Result<(), Fault> {
        self.take_command().await;
        if !self.0.with_world(|world| world.has(SimFault::Guiding)) {
            return Err(Fault::new("it cannot dither unless it is guiding"));
        }
        self.settle(settle).await
    }
}

impl SimGuider {
    async fn take_command(&self) {
        if self.0.with_world(|world| world.has(SimFault::GuiderHang)) {
            std::future::pending().await
        }
    }

    async fn settle(&self, settle: Settle) -> Result<(), Fault> {
        let clock = &self.0.clock;
        self.0.with_world(|world| {
            world.guider.frames_to_settle = SETTLING_FRAMES;
            world.guider.log.record(GuideEvent::Settling(true), world.now.elapsed);
        });
        let deadline = clock.now().elapsed + settle.timeout;
        loop {
            clock.sleep(FRAME_TIME).await;
            self.take_command().await;
            match self.read()?.value.mode {
                GuiderMode::Guiding => return Ok(()),
                GuiderMode::Stopped => return Err(Fault::new("guiding was stopped")),
                _ if clock.now().elapsed >= deadline => {
                    return Err(Fault::new("the star did not settle in time"));
                }
                _ => {}
            }
        }
    }
}
