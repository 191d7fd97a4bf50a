//! Cooling and warming the sensor, on a ramp that spares it thermal shock and frost.

use std::time::Duration;

use crate::Rig;
use crate::gear::read;

const RAMP_STEP: Duration = Duration::from_secs(20);
const COMMAND_LIMIT: Duration = Duration::from_secs(10);
pub(crate) const COOLED_WITHIN_C: f64 = 1.0;
/// After the ramp, for a cooler that lags it.
const PATIENCE_STEPS: u32 = 15;
/// Warm enough to be left, where no station says how warm the air is.
const MILD_C: f64 = 10.0;
/// A sensor this far under a rising set point has caught up with the air.
const LAG_C: f64 = 5.0;

impl Rig {
    /// Gives how far the sensor got, if that is short of the goal.
    pub(crate) async fn cool_camera(&self, goal: f64) -> Result<Option<f64>, String> {
        let mut set_point = self.sensor_celsius()?;
        while (set_point - goal).abs() > COOLED_WITHIN_C {
            set_point += (goal - set_point).clamp(-self.ramp_step_c(), self.ramp_step_c());
            self.set_cooler(Some(set_point)).await?;
            self.clock.sleep(RAMP_STEP).await;
        }
        self.set_cooler(Some(goal)).await?;
        for _ in 0..PATIENCE_STEPS {
            if (self.sensor_celsius()? - goal).abs() <= COOLED_WITHIN_C {
                return Ok(None);
            }
            self.clock.sleep(RAMP_STEP).await;
        }
        self.sensor_celsius().map(Some)
    }

    pub(crate) async fn warm_camera(&self) -> Result<(), String> {
        let air = read(&self.instruments.weather).and_then(|weather| weather.ok()?.value.temperature_c);
        // A probe that has come unplugged reads far outside this.
        let goal = air.filter(|celsius| (-50.0..=50.0).contains(celsius)).unwrap_or(MILD_C);
        let mut set_point = self.sensor_celsius()?;
        while set_point < goal - COOLED_WITHIN_C
            && !self.sensor_celsius().is_ok_and(|sensor| sensor <= set_point - LAG_C)
        {
            set_point = goal.min(set_point + self.ramp_step_c());
            self.set_cooler(Some(set_point)).await?;
            self.clock.sleep(RAMP_STEP).await;
        }
        self.set_cooler(None).await
    }

    pub(crate) fn sensor_celsius(&self) -> Result<f64, String> {
        let camera = self.camera_state().map_err(|silence| silence.to_string())?;
        // A reading that no sensor could have would make a ramp of hours.
        let plausible = camera.temperature_c.filter(|celsius| (-120.0..=80.0).contains(celsius));
        plausible.ok_or_else(|| "the camera does not give its temperature".into())
    }

    /// The last that the rig gave, unless the cooler has since been seen to be off.
    pub(crate) fn cooler_set_point(&self) -> Option<f64> {
        let is_off = self.camera_state().is_ok_and(|camera| camera.cooler_on == Some(false));
        self.imaging.set_point_celsius.lock().filter(|_| !is_off)
    }

    fn ramp_step_c(&self) -> f64 {
        self.settings.run.ramp_degrees_c_per_minute * RAMP_STEP.as_secs_f64() / 60.0
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), String> {
        let camera = self.imaging.camera.as_deref().ok_or("no camera is fitted")?;
        let sent = self.clock.within(COMMAND_LIMIT, camera.set_cooler(celsius)).await;
        sent.ok_or("the cooler did not answer")?
            .map_err(|fault| format!("the cooler did not take a command ({fault})"))?;
        *self.imaging.set_point_celsius.lock() = celsius;
        Ok(())
    }
}
