//! A run's cooling and warming, which take over from any that the owner began.

use super::{Flow, Leg, trouble};
use crate::imaging::COOLED_WITHIN_C;
use crate::operations::{Adjustment, Setback};

impl Leg<'_> {
    pub(super) async fn cool(&mut self, goal: f64) -> Flow {
        let sensor = self.rig.sensor_celsius().map_err(trouble)?;
        if (sensor - goal).abs() > COOLED_WITHIN_C {
            self.tell(format!("The run is taking the camera from {sensor:.1} °C to {goal} °C."));
        }
        self.take_the_cooler(Some(goal));
        if let Some(reached) = self.unless_paused(self.rig.cool_camera(goal)).await?.map_err(trouble)? {
            self.alert(format!("The camera got only to {reached:.1} °C, not {goal} °C. The run goes on, and each frame records its temperature."));
        }
        Ok(())
    }

    pub(super) async fn warm(&self) -> Flow<Result<(), Setback>> {
        self.report("The run is warming the camera.".into());
        self.take_the_cooler(None);
        let warmed = self.unless_paused(self.rig.warm_camera()).await?;
        Ok(warmed
            .map(|()| self.tell("The run has warmed the camera and told its cooler to stop.".into()))
            .map_err(|cause| Setback::Failed(format!("the camera could not be warmed, as {cause}"))))
    }

    fn take_the_cooler(&self, goal: Option<f64>) {
        self.rig.end_adjustments_like(&Adjustment::Cooler(goal), None);
    }
}
