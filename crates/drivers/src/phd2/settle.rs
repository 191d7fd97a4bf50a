//! Starting to guide and dithering, both of which end in a settle.

use std::time::Duration;

use devices::{Fault, GuiderMode, Settle};
use serde_json::{Value, json};

use super::conversation::Ending;
use super::{Client, wire};

/// How PHD2 ends its refusal of a second settle. The text is not translated.
const ALREADY_SETTLING: &str = "is in progress";
/// A stop may have to wait for a guide exposure and its download.
const STOP_LIMIT: Duration = Duration::from_secs(30);
/// Events announce a stop before the camera is free, so the state is asked for instead.
const STOP_POLL: Duration = Duration::from_millis(250);

impl Client {
    pub(super) async fn start_guiding(&self, settle: Settle) -> Result<(), Fault> {
        self.clear_the_way().await?;
        let params = json!({"settle": criteria(settle), "recalibrate": false});
        let (mut reply, mut ending) = self.begin("guide", &params).await?;
        // The settle under way may have looser limits, so it is waited out and does not stand for ours.
        if reply.as_ref().is_err_and(|cause| cause.ends_with(ALREADY_SETTLING)) {
            self.outcome(ending).await?;
            (reply, ending) = self.begin("guide", &params).await?;
        }
        reply.map_err(|cause| self.refusal("guide", &cause))?;
        self.outcome(ending).await
    }

    pub(super) async fn shift_star(&self, pixels: f64, settle: Settle) -> Result<(), Fault> {
        let params = json!({"amount": pixels, "raOnly": false, "settle": criteria(settle)});
        let (reply, ending) = self.begin("dither", &params).await?;
        reply.map_err(|cause| self.refusal("dither", &cause))?;
        self.outcome(ending).await
    }

    /// PHD2 takes `guide` in these states, but neither resumes nor looks for another star.
    async fn clear_the_way(&self) -> Result<(), Fault> {
        let mut mode = self.mode().await?;
        if mode == GuiderMode::Paused {
            self.call("set_paused", Some(&json!([false]))).await?;
            mode = self.mode().await?;
        }
        if mode != GuiderMode::StarLost {
            return Ok(());
        }
        self.call("stop_capture", None).await?;
        let clock = &self.shared.clock;
        let stopped = async {
            while self.mode().await? != GuiderMode::Stopped {
                clock.sleep(STOP_POLL).await;
            }
            Ok(())
        };
        let stuck = || Err(self.shared.peer.fault("did not stop to look for another star"));
        clock.within(STOP_LIMIT, stopped).await.unwrap_or_else(stuck)
    }

    async fn mode(&self) -> Result<GuiderMode, Fault> {
        Ok(self.call("get_app_state", None).await?.as_str().map_or(GuiderMode::Unknown, wire::mode))
    }

    async fn begin(&self, method: &str, params: &Value) -> Result<(Result<Value, String>, Ending), Fault> {
        let (reply, ending) =
            self.shared.with(|conversation, _| conversation.begin_settle(method, params))?;
        Ok((self.reply(method, reply).await?, ending))
    }

    async fn outcome(&self, ending: Ending) -> Result<(), Fault> {
        let peer = &self.shared.peer;
        let outcome = ending.await.map_err(|_| peer.fault("was cut off before guiding had settled"))?;
        outcome.map_err(|cause| peer.fault(&format!("did not settle: {cause:?}")))
    }
}

/// PHD2 rounds seconds down, and with none to wait it would end the settle before its reply.
fn criteria(Settle { pixels, time, timeout }: Settle) -> Value {
    let seconds = |span: Duration| span.as_secs_f64().ceil().max(1.0) as u32;
    json!({"pixels": pixels, "time": seconds(time), "timeout": seconds(timeout)})
}
