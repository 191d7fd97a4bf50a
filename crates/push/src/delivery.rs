//! Getting each message out on each channel, none of which waits for another.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rig::Kind;
use tokio::sync::broadcast::error::RecvError;
use tokio::task::AbortHandle;

use crate::channels::Channel;
use crate::http::Failure;
use crate::message::Message;
use crate::{Pusher, web};

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// When a service comes back, the owner needs the latest and not a flood.
const MOST_WAITING: usize = 20;
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(60);
const SIGNED_OUT: &str =
    "This device's sign-in has ended, so it gets no more pushes. Sign in and turn them on again.";

/// How one channel is doing.
pub(crate) struct Lane {
    pub channel: Channel,
    waiting: VecDeque<AbortHandle>,
    /// When it was last tried, and why that failed.
    pub last_try: Option<(Timestamp, Option<String>)>,
}

impl Pusher {
    /// Begins with what the rig raised as it started. `is_signed_in` is given the fingerprint of a browser's sign-in.
    pub fn listen(&self, is_signed_in: impl Fn(&str) -> bool + Send + 'static) {
        let (pusher, mut entries) = (self.clone(), self.0.rig.pushes_since_the_start());
        let listener = tokio::spawn(async move {
            let rig = &pusher.0.rig;
            let (mut announced, mut beats) = (HashSet::new(), tokio::time::interval(HEARTBEAT_PERIOD));
            beats.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
            loop {
                let heard = tokio::select! {
                    heard = entries.recv() => Some(heard),
                    _ = beats.tick() => None,
                };
                pusher.drop_signed_out(&is_signed_in);
                match heard {
                    None => drop(tokio::spawn(pusher.clone().beat())),
                    Some(Ok(entry)) if entry.kind != Kind::Request => {
                        pusher.announce(Message::of_notice(&entry, &rig.settings().name))
                    }
                    Some(Ok(_) | Err(RecvError::Lagged(_))) => {
                        let cards = rig.waiting_requests();
                        let before = std::mem::replace(
                            &mut announced,
                            cards.iter().map(|card| card.id.clone()).collect(),
                        );
                        cards
                            .iter()
                            .filter(|card| !before.contains(&card.id))
                            .for_each(|card| pusher.announce(Message::of_card(card)));
                    }
                    Some(Err(RecvError::Closed)) => return,
                }
            }
        });
        *self.0.listener.lock() = Some(listener.abort_handle());
    }

    /// For a rig that has shut down. What is on its way is still delivered.
    pub fn stop_listening(&self) {
        self.0.listener.lock().take().iter().for_each(AbortHandle::abort);
    }

    /// Tries each channel once, muted or not. The view then shows how each did.
    pub async fn send_test(&self) {
        let message = Message {
            is_urgent: true,
            ..Message::plain(&self.0.rig.settings().name, "This is a test. Pushes reach you here.")
        };
        let mut tries = tokio::task::JoinSet::new();
        for channel in self.channels().all() {
            let (pusher, message) = (self.clone(), message.clone());
            tries.spawn(async move { pusher.try_once(&channel, &message, message.life).await });
        }
        tries.join_all().await;
    }

    pub(crate) async fn beat(self) {
        if let Some(url) = self.channels().heartbeat.clone() {
            // A rig that is stuck on its own locks must look dead.
            self.0.rig.status();
            let _ = self.try_once(&Channel::Heartbeat(url), &Message::plain("", ""), Duration::ZERO).await;
        }
    }

    fn announce(&self, message: Message) {
        let message = Arc::new(message);
        for channel in self.channels().for_messages() {
            let task = tokio::spawn(self.clone().deliver(channel.clone(), message.clone())).abort_handle();
            self.with_lane(&channel, |lane| {
                lane.waiting.retain(|task| !task.is_finished());
                if lane.waiting.len() >= MOST_WAITING {
                    lane.waiting.pop_front().iter().for_each(AbortHandle::abort);
                }
                lane.waiting.push_back(task);
            });
        }
    }

    /// Goes on trying for as long as the message is worth having.
    async fn deliver(self, channel: Channel, message: Arc<Message>) {
        let (clock, rig) = (&self.0.clock, &self.0.rig);
        let (ends, mut pause) = (clock.now().elapsed + message.life, FIRST_PAUSE);
        while let Err(failure) = self.try_once(&channel, &message, ends - clock.now().elapsed.min(ends)).await
        {
            clock.sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            let is_settled = message
                .request
                .as_ref()
                .is_some_and(|id| rig.waiting_requests().iter().all(|card| card.id != *id));
            let is_unwanted = is_settled || rig.policy().muted || !self.channels().has(&channel);
            if !failure.may_pass() || is_unwanted || clock.now().elapsed >= ends {
                return;
            }
        }
    }

    async fn try_once(&self, channel: &Channel, message: &Message, life: Duration) -> Result<(), Failure> {
        let sent = self.send(channel, message, life).await;
        let cause = sent.as_ref().err().map(|failure| failure.cause.clone());
        let before = self.with_lane(channel, |lane| lane.last_try.replace((self.0.clock.now().utc, cause)));
        let was_failing = before.flatten().is_some_and(|(_, cause)| cause.is_some());
        let noun = trust::capitalized(&channel.noun());
        match &sent {
            Err(failure) if matches!(channel, Channel::Browser(_)) && web::is_gone(failure) => {
                self.give_up(channel, "its browser has withdrawn the subscription").await
            }
            // Not an alert, which would be pushed, and could fail in its turn for ever.
            Err(failure) if !was_failing => {
                self.note(Kind::Rig, &format!("{noun} is failing: {}.", failure.cause)).await
            }
            Ok(()) if was_failing => self.note(Kind::Rig, &format!("{noun} works again.")).await,
            _ => {}
        }
        sent
    }

    async fn send(&self, channel: &Channel, message: &Message, life: Duration) -> Result<(), Failure> {
        let (client, now) = (&self.0.http, self.0.clock.now().utc);
        match channel {
            Channel::Browser(browser) => {
                browser.send(client, self.channels().signing_key.as_ref(), message, life, now).await
            }
            Channel::Ntfy(ntfy) => ntfy.send(client, message).await,
            Channel::Heartbeat(url) => client.send(|client| client.get(url.clone())).await,
        }
    }

    /// A phone that was lost and signed out must hear no more, and one whose sign-in ran out must know why.
    fn drop_signed_out(&self, is_signed_in: impl Fn(&str) -> bool) {
        let ended = self
            .channels()
            .browsers
            .iter()
            .filter(|browser| !is_signed_in(&browser.sign_in))
            .cloned()
            .collect::<Vec<_>>();
        for channel in ended.into_iter().map(Channel::Browser) {
            // At once and in memory, as the disk may be slow or dead.
            Arc::make_mut(&mut self.0.channels.lock()).remove(&channel);
            let pusher = self.clone();
            tokio::spawn(async move {
                let farewell = Message::plain("Nightwarden", SIGNED_OUT);
                let _ = pusher.send(&channel, &farewell, farewell.life).await;
                pusher.give_up(&channel, "its sign-in has ended").await;
            });
        }
    }

    async fn give_up(&self, channel: &Channel, because: &str) {
        if self.forget(channel).await.is_ok() {
            self.note(Kind::Alert, &format!("{} has stopped, as {because}.", channel.noun())).await;
        }
    }

    /// None for a channel that has been removed meanwhile.
    fn with_lane<T>(&self, channel: &Channel, work: impl FnOnce(&mut Lane) -> T) -> Option<T> {
        let fresh = || Lane { channel: channel.clone(), waiting: VecDeque::new(), last_try: None };
        self.channels()
            .has(channel)
            .then(|| work(self.0.lanes.lock().entry(channel.id()).or_insert_with(fresh)))
    }
}
