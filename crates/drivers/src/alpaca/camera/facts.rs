//! What a camera says of itself once, when it connects.

use std::ops::RangeInclusive;

use devices::{Adjustable, Fault};
use vision::Bayer;

use crate::alpaca::reply::{Failure, tidy};
use crate::alpaca::session::Session;

pub const ABORT: &str = "AbortExposure";
const MAX_CHOICES: usize = 1024;

#[derive(Clone)]
pub struct Facts {
    pub sensor_pixels: Option<(u32, u32)>,
    pub pixel_size_um: Option<(f64, f64)>,
    pub bayer: Option<Bayer>,
    pub most_binning: Option<u32>,
    pub exposure_seconds: Option<RangeInclusive<f64>>,
    pub has_cooler: bool,
    pub gain: Control,
    pub offset: Control,
    pub modes: Vec<String>,
    /// The member that ends an exposure.
    pub abort: &'static str,
}

/// Gain or offset.
#[derive(Clone)]
pub struct Control {
    pub property: &'static str,
    scale: Option<Scale>,
}

#[derive(Clone)]
enum Scale {
    Range(RangeInclusive<f64>),
    /// The driver takes a place in a list. These are the numbers that its entries name, such as ISO speeds.
    List(Vec<f64>),
}

impl Facts {
    pub async fn learn(session: &mut Session) -> Result<Self, Failure> {
        let can_only_stop = !session.can("CanAbortExposure").await? && session.can("CanStopExposure").await?;
        let modes: Vec<String> = session.lenient("ReadoutModes").await?.unwrap_or_default();
        let limits = (session.lenient("ExposureMin").await?, session.lenient::<f64>("ExposureMax").await?);
        Ok(Self {
            sensor_pixels: sensor_pixels(session).await?,
            pixel_size_um: positive_pair(session, "PixelSizeX", "PixelSizeY").await?,
            bayer: bayer(session).await?,
            most_binning: positive_pair(session, "MaxBinX", "MaxBinY").await?.map(|(x, y)| x.min(y) as u32),
            exposure_seconds: limits
                .0
                .zip(limits.1)
                .filter(|(least, most)| least < most)
                .map(|it| it.0..=it.1),
            has_cooler: session.can("CanSetCCDTemperature").await?,
            gain: Control::learn(session, ["Gain", "GainMin", "GainMax", "Gains"]).await?,
            offset: Control::learn(session, ["Offset", "OffsetMin", "OffsetMax", "Offsets"]).await?,
            modes: modes.iter().take(MAX_CHOICES).map(|mode| tidy(mode)).collect(),
            abort: if can_only_stop { "StopExposure" } else { ABORT },
        })
    }
}

/// It may change with the readout mode.
pub async fn sensor_pixels(session: &mut Session) -> Result<Option<(u32, u32)>, Failure> {
    let size = positive_pair(session, "CameraXSize", "CameraYSize").await?;
    Ok(size.map(|(width, height)| (width as u32, height as u32)))
}

async fn positive_pair(
    session: &mut Session,
    across: &'static str,
    down: &'static str,
) -> Result<Option<(f64, f64)>, Failure> {
    let across = session.lenient(across).await?;
    Ok(across.zip(session.lenient(down).await?).filter(|&(across, down)| across > 0.0 && down > 0.0))
}

/// Alpaca has one name for the four mosaics, and tells them apart by an offset.
async fn bayer(session: &mut Session) -> Result<Option<Bayer>, Failure> {
    const RGGB: i64 = 2;
    if session.optional("SensorType").await? != Some(RGGB) {
        return Ok(None);
    }
    let columns: usize = session.optional("BayerOffsetX").await?.unwrap_or(0);
    let rows: usize = session.optional("BayerOffsetY").await?.unwrap_or(0);
    Ok(Some(Bayer::Rggb.shifted(columns % 2, rows % 2)))
}

impl Control {
    async fn learn(
        session: &mut Session,
        [property, least, most, list]: [&'static str; 4],
    ) -> Result<Self, Failure> {
        let least = session.lenient::<f64>(least).await?;
        if let Some((least, most)) =
            least.zip(session.lenient(most).await?).filter(|(least, most)| least < most)
        {
            return Ok(Self { property, scale: Some(Scale::Range(least..=most)) });
        }
        let names: Vec<String> = session.lenient(list).await?.unwrap_or_default();
        let number = |name: &String| name.trim_start_matches("ISO").trim().parse::<u32>().ok().map(f64::from);
        let scale = match names.iter().map(number).collect() {
            _ if names.is_empty() || names.len() > MAX_CHOICES => None,
            Some(numbers) => Some(Scale::List(numbers)),
            None => Some(Scale::Range(0.0..=(names.len() - 1) as f64)),
        };
        Ok(Self { property, scale })
    }

    pub async fn read(&self, session: &mut Session) -> Result<Option<Adjustable>, Failure> {
        let Some(scale) = &self.scale else { return Ok(None) };
        let Some((setting, _)) = session.seldom::<f64>(self.property).await? else { return Ok(None) };
        Ok(match scale {
            Scale::Range(range) => Some(Adjustable { value: setting, range: range.clone() }),
            Scale::List(numbers) => numbers.get(setting as usize).map(|&value| {
                let extreme = |pick: fn(f64, f64) -> f64| numbers.iter().copied().fold(value, pick);
                Adjustable { value, range: extreme(f64::min)..=extreme(f64::max) }
            }),
        })
    }

    /// What to send the driver for this value.
    pub fn setting(&self, value: u32) -> Result<u32, Fault> {
        let name = self.property.to_ascii_lowercase();
        let cause = match &self.scale {
            None => format!("the camera has no {name} that can be set"),
            Some(Scale::Range(range)) if range.contains(&value.into()) => return Ok(value),
            Some(Scale::Range(range)) => {
                format!("the camera's {name} goes from {} to {}, not to {value}", range.start(), range.end())
            }
            Some(Scale::List(numbers)) => match numbers.iter().position(|number| *number == f64::from(value))
            {
                Some(place) => return Ok(place as u32),
                None => format!("the camera's {name} is one of {}, not {value}", listed(numbers)),
            },
        };
        Err(Fault::new(cause))
    }
}

fn listed(numbers: &[f64]) -> String {
    tidy(&numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", "))
}
