//! A telescope's cover and a dome's shutter, which differ only in their words.

use async_trait::async_trait;
use devices::{Cover, Fault, Shutter};

use super::follower::{Follower, Kind, News};
use super::http::Call;
use super::management::{COVER_CALIBRATOR, DOME, DeviceType};
use super::reply::Failure;
use super::session::Session;

pub struct Dialect {
    device_type: DeviceType,
    status: &'static str,
    /// By the status's number.
    states: &'static [Result<Shutter, &'static str>],
    open: &'static str,
    close: &'static str,
    halt: &'static str,
}

pub const COVER: Dialect = Dialect {
    device_type: COVER_CALIBRATOR,
    status: "CoverState",
    states: &[
        Err("the device has no cover"),
        Ok(Shutter::Closed),
        Ok(Shutter::Moving),
        Ok(Shutter::Open),
        // Unknown, as after a halt or a power cut.
        Ok(Shutter::Ajar),
        Err("the cover reports an error"),
    ],
    open: "OpenCover",
    close: "CloseCover",
    halt: "HaltCover",
};

pub const ROOF: Dialect = Dialect {
    device_type: DOME,
    status: "ShutterStatus",
    states: &[
        Ok(Shutter::Open),
        Ok(Shutter::Closed),
        Ok(Shutter::Moving),
        Ok(Shutter::Moving),
        // An error. There is no other status for a roof that stopped half way, and it must still be closable.
        Ok(Shutter::Ajar),
    ],
    open: "OpenShutter",
    close: "CloseShutter",
    halt: "AbortSlew",
};

#[async_trait]
impl Kind for Dialect {
    type State = Shutter;
    type Facts = ();

    fn device_type(&self) -> DeviceType {
        self.device_type
    }

    async fn learn(&self, _: &mut Session) -> Result<(), Failure> {
        Ok(())
    }

    async fn poll(&self, session: &mut Session, (): &mut ()) -> Result<Shutter, Failure> {
        let status: usize = session.get(self.status).await?;
        let unknown = || Failure::unfit(format!("the driver gives {} as {status}", self.status));
        self.states.get(status).ok_or_else(unknown)?.map_err(Failure::unfit)
    }

    fn is_moving(shutter: &Shutter) -> bool {
        *shutter == Shutter::Moving
    }

    fn amend(shutter: &mut Shutter, news: News) {
        if news.is_moving {
            *shutter = Shutter::Moving;
        }
    }
}

#[async_trait]
impl Cover for Follower<Dialect> {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        let (mut order, ()) = self.order().await?;
        order.start_move(Call::put(if open { self.kind().open } else { self.kind().close })).await
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.halt_if_able(self.kind().halt).await
    }
}
