//! The channels, as the owner sees them.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Pusher;
use crate::channels::Channel;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct PushView {
    pub browsers: Vec<ChannelView>,
    pub ntfy: Option<ChannelView>,
    /// The address that ntfy's messages link to.
    pub app_url: Option<String>,
    pub heartbeat: Option<ChannelView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ChannelView {
    pub id: String,
    /// A device's name, ntfy's topic, or the heartbeat's host.
    pub label: String,
    /// It belongs to the sign-in that asks.
    pub is_this_device: bool,
    /// Null if it has not been tried since the rig started.
    pub last_try_utc: Option<Timestamp>,
    /// Why the last try failed.
    pub failure: Option<String>,
}

impl Pusher {
    /// `sign_in` is the fingerprint of the asker's.
    pub fn view(&self, sign_in: &str) -> PushView {
        let mut view = PushView::default();
        for channel in self.channels().all() {
            let last_try = self.0.lanes.lock().get(&channel.id()).and_then(|lane| lane.last_try.clone());
            let (last_try_utc, failure) = last_try.unzip();
            let row = |label: String, is_this_device| ChannelView {
                id: channel.id(),
                label,
                is_this_device,
                last_try_utc,
                failure: failure.flatten(),
            };
            match &channel {
                Channel::Browser(browser) => {
                    view.browsers.push(row(browser.label.clone(), browser.sign_in == sign_in))
                }
                Channel::Ntfy(ntfy) => {
                    view.ntfy = Some(row(ntfy.topic_url(), false));
                    view.app_url = Some(ntfy.app.to_string());
                }
                Channel::Heartbeat(url) => {
                    view.heartbeat = Some(row(url.host_str().unwrap_or_default().into(), false))
                }
            }
        }
        view
    }

    /// A sentence for each channel whose last try failed.
    pub fn failures(&self) -> Vec<String> {
        let lanes = self.0.lanes.lock();
        let failure = |channel: Channel| {
            let cause = lanes.get(&channel.id())?.last_try.as_ref()?.1.as_ref()?;
            Some(format!("{} is failing: {cause}.", trust::capitalized(&channel.noun())))
        };
        self.channels().all().filter_map(failure).collect()
    }
}
