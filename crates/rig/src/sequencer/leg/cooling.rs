//! Cooling and warming the sensor, on a ramp that spares it thermal shock and frost.

use std::time::Duration;

use super::{Flow, Leg, trouble};
use crate::gear::read;
use crate::operations::Setback;

const RAMP_STEP: Duration = Duration::from_secs(20);
const COMMAND_LIMIT: Duration = Duration::from_secs(10);
const TOLERANCE_C: f64 = 1.0;
/// After the ramp, for a cooler that lags it.
const PATIENCE_STEPS: u32 = 15;
/// Warm enough to be left, where no station says how warm the air is.
const MILD_C: f64 = 10.0;
/// A sensor this far under a rising set point has caught up with the air.
const LAG_C: f64 = 5.0;

impl Leg<'_> {
    pub(super) async fn cool(&mut self, goal: f64) -> Flow {
        let mut set_point = self.sensor_celsius().map_err(trouble)?;
        if (set_point - goal).abs() > TOLERANCE_C {
            self.tell(format!("The run is taking the camera from {set_point:.1} °C to {goal} °C."));
        }
        while (set_point - goal).abs() > TOLERANCE_C {
            set_point += (goal - set_point).clamp(-self.ramp_step_c(), self.ramp_step_c());
            self.set_cooler(Some(set_point)).await?.map_err(trouble)?;
            self.wait(RAMP_STEP).await?;
        }
        self.set_cooler(Some(goal)).await?.map_err(trouble)?;
        for _ in 0..PATIENCE_STEPS {
            if (self.sensor_celsius().map_err(trouble)? - goal).abs() <= TOLERANCE_C {
                return Ok(());
            }
            self.wait(RAMP_STEP).await?;
        }
        let reached = self.sensor_celsius().map_err(trouble)?;
        self.alert(format!("The camera got only to {reached:.1} °C, not {goal} °C. The run goes on, and each frame records its temperature."));
        Ok(())
    }

    pub(super) async fn warm(&self) -> Flow<Result<(), Setback>> {
        let failed = |cause| Ok(Err(Setback::Failed(format!("the camera could not be warmed, as {cause}"))));
        let air = read(&self.rig.instruments.weather).and_then(|weather| weather.ok()?.value.temperature_c);
        let goal = air.unwrap_or(MILD_C);
        let mut set_point = match self.sensor_celsius() {
            Ok(celsius) => celsius,
            Err(cause) => return failed(cause),
        };
        self.report("The run is warming the camera.".into());
        while set_point < goal - TOLERANCE_C
            && self.sensor_celsius().is_ok_and(|sensor| sensor > set_point - LAG_C)
        {
            set_point = goal.min(set_point + self.ramp_step_c());
            if let Err(cause) = self.set_cooler(Some(set_point)).await? {
                return failed(cause);
            }
            self.wait(RAMP_STEP).await?;
        }
        if let Err(cause) = self.set_cooler(None).await? {
            return failed(cause);
        }
        self.tell("The run has warmed the camera and told its cooler to stop.".into());
        Ok(Ok(()))
    }

    fn ramp_step_c(&self) -> f64 {
        self.rig.settings.run.ramp_degrees_c_per_minute * RAMP_STEP.as_secs_f64() / 60.0
    }

    fn sensor_celsius(&self) -> Result<f64, String> {
        let camera = self.rig.camera_state().map_err(|silence| silence.to_string())?;
        // A reading that no sensor could have would make a ramp of hours.
        let plausible = camera.temperature_c.filter(|celsius| (-120.0..=80.0).contains(celsius));
        plausible.ok_or_else(|| "the camera does not give its temperature".into())
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Flow<Result<(), String>> {
        let Some(camera) = &self.rig.imaging.camera else { return Ok(Err("no camera is fitted".into())) };
        self.run(|run| run.set_point_celsius = celsius);
        Ok(
            match self.unless_halted(self.rig.clock.within(COMMAND_LIMIT, camera.set_cooler(celsius))).await?
            {
                Some(sent) => sent.map_err(|fault| format!("the cooler did not take a command ({fault})")),
                None => Err("the cooler did not answer".into()),
            },
        )
    }
}
