//! One life of the daemon. Once its power is cut, nothing that it does reaches a device or the disk.

use std::sync::Arc;

use async_trait::async_trait;
use devices::{
    Camera, Cover, Device, Exposure, Fault, FilterWheel, FlatPanel, Focuser, Guider, Identity, Image, Mount,
    MountCommand, Reading, Settle, Switch,
};
use jiff::civil::Date;
use rig::{
    Archive, Change, Gear, JournalQuery, Negative, NightRecord, Numbered, Restart, Storage, StorageError,
};
use tokio::sync::watch;
use vision::Caption;

#[derive(Clone, Default)]
pub struct Mains {
    is_cut: watch::Sender<bool>,
}

pub struct Plugged<Thing: ?Sized> {
    mains: Mains,
    thing: Arc<Thing>,
}

impl Mains {
    pub fn cut(&self) {
        self.is_cut.send_replace(true);
    }

    pub fn plug<Thing: ?Sized>(&self, thing: Arc<Thing>) -> Arc<Plugged<Thing>> {
        Arc::new(Plugged { mains: self.clone(), thing })
    }

    pub fn plug_gear(&self, gear: Gear) -> Gear {
        Gear {
            darkroom: gear.darkroom,
            restarts: gear
                .restarts
                .into_iter()
                .map(|(device, restart)| (device, self.plug(restart) as _))
                .collect(),
            archive: gear.archive.map(|thing| self.plug(thing) as _),
            camera: gear.camera.map(|thing| self.plug(thing) as _),
            focuser: gear.focuser.map(|thing| self.plug(thing) as _),
            guider: gear.guider.map(|thing| self.plug(thing) as _),
            mount: gear.mount.map(|thing| self.plug(thing) as _),
            filter_wheel: gear.filter_wheel.map(|thing| self.plug(thing) as _),
            cover: gear.cover.map(|thing| self.plug(thing) as _),
            roof: gear.roof.map(|thing| self.plug(thing) as _),
            flat_panel: gear.flat_panel.map(|thing| self.plug(thing) as _),
            switch: gear.switch.map(|thing| self.plug(thing) as _),
            safety_monitor: gear.safety_monitor.map(|thing| self.plug(thing) as _),
            all_sky: gear.all_sky,
            weather: gear.weather.map(|thing| self.plug(thing) as _),
        }
    }

    /// After the cut the work is dropped where it stands, and never ends.
    async fn powering<T>(&self, work: impl Future<Output = T>) -> T {
        let mut is_cut = self.is_cut.subscribe();
        let done = tokio::select! {
            biased;
            _ = is_cut.wait_for(|is_cut| *is_cut) => None,
            output = work => Some(output),
        };
        match done {
            Some(output) => output,
            None => std::future::pending().await,
        }
    }
}

impl<State, Thing: Device<State> + ?Sized> Device<State> for Plugged<Thing> {
    fn identity(&self) -> Identity {
        self.thing.identity()
    }

    fn read(&self) -> Reading<State> {
        if *self.mains.is_cut.borrow() { Err(Fault::new("the power is cut")) } else { self.thing.read() }
    }
}

macro_rules! pass_on {
    ($port:ident { $($method:ident($($name:ident: $type:ty),*) -> $output:ty;)* }) => {
        #[async_trait]
        impl<Thing: $port + ?Sized> $port for Plugged<Thing> {
            $(async fn $method(&self, $($name: $type),*) -> $output {
                self.mains.powering(self.thing.$method($($name),*)).await
            })*
        }
    };
}

pass_on!(Mount { send(command: MountCommand) -> Result<(), Fault>; });
pass_on!(Cover {
    set_open(open: bool) -> Result<(), Fault>;
    halt() -> Result<(), Fault>;
});
pass_on!(FlatPanel { set_light(percent: Option<f64>) -> Result<(), Fault>; });
pass_on!(Switch { set(outlet: &str, value: f64) -> Result<(), Fault>; });
pass_on!(FilterWheel { turn_to(slot: usize) -> Result<(), Fault>; });
pass_on!(Focuser {
    move_to(position: i32) -> Result<(), Fault>;
    halt() -> Result<(), Fault>;
});
pass_on!(Camera {
    expose(exposure: Exposure) -> Result<Image, Fault>;
    abort() -> Result<(), Fault>;
    set_cooler(celsius: Option<f64>) -> Result<(), Fault>;
});
pass_on!(Guider {
    stop() -> Result<(), Fault>;
    connect_equipment() -> Result<(), Fault>;
    guide(settle: Settle) -> Result<(), Fault>;
    dither(pixels: f64, settle: Settle) -> Result<(), Fault>;
});
pass_on!(Restart { restart() -> Result<(), String>; });
pass_on!(Storage {
    commit(changes: Vec<Change>) -> Result<(), StorageError>;
    journal(query: JournalQuery) -> Result<Vec<Numbered>, StorageError>;
    night(night: Date) -> Result<NightRecord, StorageError>;
    latest_night() -> Result<Option<Date>, StorageError>;
});

#[async_trait]
impl<Thing: Archive + ?Sized> Archive for Plugged<Thing> {
    async fn check_room(&self, bytes: u64) -> Result<(), StorageError> {
        self.mains.powering(self.thing.check_room(bytes)).await
    }

    async fn stage(
        &self,
        night: Date,
        number: u32,
        caption: Caption,
        negative: Negative,
    ) -> Result<String, StorageError> {
        self.mains.powering(self.thing.stage(night, number, caption, negative)).await
    }

    async fn publish(&self, path: &str) -> Result<(), StorageError> {
        self.mains.powering(self.thing.publish(path)).await
    }

    fn holds(&self, path: &str) -> bool {
        self.thing.holds(path)
    }
}
