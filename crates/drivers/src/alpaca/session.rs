//! Reading one device's properties, over a connection that is kept.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sky::Moment;

use super::http::{Call, Connection, Server};
use super::management::DeviceType;
use super::reply::{Failure, NOT_CONNECTED, tidy};

const CONNECT_LIMIT: Duration = Duration::from_secs(60);
const CONNECTING_PERIOD: Duration = Duration::from_millis(250);
/// For properties that seldom change. Each costs an old driver a round trip on its serial line.
const SELDOM: Duration = Duration::from_secs(5);

pub struct Session {
    pub server: Arc<Server>,
    pub connection: Option<Connection>,
    device_type: DeviceType,
    folder: String,
    /// From before the present poll's first request.
    pub at: Moment,
    has_device_state: bool,
    device_state: HashMap<String, Value>,
    lacking: HashSet<String>,
    offered: HashSet<String>,
    seldom: HashMap<&'static str, (Option<Value>, Duration)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StateItem {
    name: String,
    value: Value,
}

impl Session {
    pub fn new(server: Arc<Server>, device_type: DeviceType, number: u32) -> Self {
        Self {
            at: server.clock.now(),
            server,
            connection: None,
            device_type,
            folder: device_type.folder(number),
            has_device_state: false,
            device_state: HashMap::new(),
            lacking: HashSet::new(),
            offered: HashSet::new(),
            seldom: HashMap::new(),
        }
    }

    /// Writes nothing but the connection, and not even that to a device that is connected.
    pub async fn connect(&mut self) -> Result<(), Failure> {
        let is_connected: bool = self.get("Connected").await?;
        // Some drivers give their version only once connected, and every version takes the old way.
        let mut version = self.version().await?;
        if !is_connected {
            let (server, is_modern) = (self.server.clone(), version >= Some(self.device_type.modern_version));
            let too_slow =
                || Failure::unfit(format!("it did not connect within {} s", CONNECT_LIMIT.as_secs()));
            server.clock.within(CONNECT_LIMIT, self.switch_on(is_modern)).await.ok_or_else(too_slow)??;
            version = self.version().await?;
        }
        self.has_device_state = version >= Some(self.device_type.modern_version);
        Ok(())
    }

    async fn version(&mut self) -> Result<Option<i64>, Failure> {
        match self.get("InterfaceVersion").await {
            Err(failure) if failure.is_loss() => Err(failure),
            version => Ok(version.ok()),
        }
    }

    async fn switch_on(&mut self, is_modern: bool) -> Result<(), Failure> {
        let call = if is_modern { Call::put("Connect") } else { Call::set("Connected", true) };
        self.server.exchange(&mut self.server.dial().await?, &self.folder, &call, CONNECT_LIMIT).await?;
        while is_modern && self.get("Connecting").await? {
            self.server.clock.sleep(CONNECTING_PERIOD).await;
        }
        self.check_connected("the driver could not connect to the device").await
    }

    async fn check_connected(&mut self, otherwise: &str) -> Result<(), Failure> {
        match self.get("Connected").await? {
            true => Ok(()),
            false => Err(Failure::Refused(Some(NOT_CONNECTED), devices::Fault::new(otherwise))),
        }
    }

    /// Many drivers answer with old values when they are not connected, so that is asked first.
    pub async fn begin_poll(&mut self, after_setting: bool) -> Result<(), Failure> {
        self.at = self.server.clock.now();
        self.device_state.clear();
        if after_setting {
            self.seldom.clear();
        }
        self.check_connected("the device was disconnected").await?;
        if self.has_device_state {
            // What it leaves out is asked for by itself, which also brings out the reason.
            let items = self.lenient::<Vec<StateItem>>("DeviceState").await?.unwrap_or_default();
            self.device_state =
                items.into_iter().map(|it| (it.name.to_ascii_lowercase(), it.value)).collect();
            // Some drivers keep an old time there, though their clock runs.
            self.device_state.remove("utcdate");
        }
        Ok(())
    }

    pub async fn name(&mut self) -> Result<Option<String>, Failure> {
        Ok(self.lenient::<String>("Name").await?.map(|name| tidy(&name)).filter(|name| !name.is_empty()))
    }

    pub async fn get<T: DeserializeOwned>(&mut self, call: impl Into<Call>) -> Result<T, Failure> {
        let call = call.into();
        let value = match self.device_state.get(&call.key()) {
            Some(value) => value.clone(),
            None => self.server.ask(&mut self.connection, &self.folder, &call).await?,
        };
        let unreadable =
            || Failure::unfit(format!("the driver gives {} as {}", call.member, tidy(&value.to_string())));
        decode(&value).ok_or_else(unreadable)
    }

    /// None if the device has no such property, which is then not asked for again.
    pub async fn optional<T: DeserializeOwned>(
        &mut self,
        call: impl Into<Call>,
    ) -> Result<Option<T>, Failure> {
        let call = call.into();
        let key = call.key();
        if self.lacking.contains(&key) {
            return Ok(None);
        }
        match self.get(call).await {
            // A rain sensor or a park flag that has answered is failing, and has not ceased to exist.
            Err(Failure::Lacking(fault)) if self.offered.contains(&key) => Err(Failure::Refused(None, fault)),
            Err(Failure::Lacking(_)) => {
                self.lacking.insert(key);
                Ok(None)
            }
            answer => {
                let value = answer?;
                self.offered.insert(key);
                Ok(Some(value))
            }
        }
    }

    /// Also None if the device fails to read it.
    pub async fn lenient<T: DeserializeOwned>(
        &mut self,
        call: impl Into<Call>,
    ) -> Result<Option<T>, Failure> {
        match self.optional(call).await {
            Err(failure) if !failure.ends_session() => Ok(None),
            answer => answer,
        }
    }

    pub async fn can(&mut self, member: &'static str) -> Result<bool, Failure> {
        Ok(self.optional(member).await?.unwrap_or(false))
    }

    /// As [`Self::lenient`], from memory for a few seconds. Also gives the time at which it was read.
    pub async fn seldom<T: DeserializeOwned>(
        &mut self,
        member: &'static str,
    ) -> Result<Option<(T, Duration)>, Failure> {
        let age =
            self.seldom.get(member).map_or(Duration::MAX, |(_, at)| self.at.elapsed.saturating_sub(*at));
        if age >= SELDOM {
            let value = self.lenient(member).await?;
            // Serial links drop the odd reply, so the next polls ask again before the value is given up.
            if value.is_some() || age >= 2 * SELDOM {
                self.seldom.insert(member, (value, self.server.clock.now().elapsed));
            }
        }
        Ok(self.seldom.get(member).and_then(|(value, at)| Some((decode(value.as_ref()?)?, *at))))
    }

    pub fn lacks(&self, member: &'static str) -> bool {
        self.lacking.contains(&Call::get(member).key())
    }
}

/// Some servers write a whole number with a point.
fn decode<T: DeserializeOwned>(value: &Value) -> Option<T> {
    let whole =
        || value.as_f64().filter(|number| number.fract() == 0.0).map(|number| Value::from(number as i64));
    T::deserialize(value).ok().or_else(|| T::deserialize(whole()?).ok())
}
