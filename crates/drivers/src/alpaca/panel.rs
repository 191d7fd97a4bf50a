//! The light of a cover calibrator.

use async_trait::async_trait;
use devices::{Fault, FlatPanel, PanelState};

use super::follower::{Follower, Kind, News};
use super::http::Call;
use super::management::{COVER_CALIBRATOR, DeviceType};
use super::reply::Failure;
use super::session::Session;

pub struct Calibrator;

#[async_trait]
impl Kind for Calibrator {
    type State = PanelState;
    /// Its brightest level, which is 1 for a panel that is only on or off.
    type Facts = u32;

    fn device_type(&self) -> DeviceType {
        COVER_CALIBRATOR
    }

    async fn learn(&self, session: &mut Session) -> Result<u32, Failure> {
        let brightest = session.optional("MaxBrightness").await?.filter(|level| *level > 0);
        brightest.ok_or_else(|| Failure::unfit("the device has no light"))
    }

    async fn poll(&self, session: &mut Session, brightest: &mut u32) -> Result<PanelState, Failure> {
        let (on, changing) = match session.get("CalibratorState").await? {
            0 => return Err(Failure::unfit("the device has no light")),
            1 => (false, false),
            2 => (true, true),
            3 => (true, false),
            4 => return Err(Failure::unfit("the driver does not know whether the light is on")),
            _ => return Err(Failure::unfit("the light reports an error")),
        };
        let level = if *brightest > 1 { session.lenient::<f64>("Brightness").await? } else { None };
        let brightness_percent = level.map(|level| (100.0 * level / f64::from(*brightest)).clamp(0.0, 100.0));
        Ok(PanelState { on, brightness_percent, changing })
    }

    fn is_moving(panel: &PanelState) -> bool {
        panel.changing
    }

    fn amend(panel: &mut PanelState, news: News) {
        panel.changing |= news.is_moving;
    }
}

#[async_trait]
impl FlatPanel for Follower<Calibrator> {
    async fn set_light(&self, percent: Option<f64>) -> Result<(), Fault> {
        let (mut order, brightest) = self.order().await?;
        let call = match percent {
            None => Call::put("CalibratorOff"),
            Some(percent) if (0.0..=100.0).contains(&percent) => {
                let level = (percent / 100.0 * f64::from(brightest)).round() as u32;
                // The dimmest light is still a light.
                Call::put("CalibratorOn").with("Brightness", level.max((percent > 0.0).into()))
            }
            Some(percent) => {
                return Err(Fault::new(format!("brightness goes from 0 to 100%, not to {percent}")));
            }
        };
        order.start_move(call).await
    }
}
