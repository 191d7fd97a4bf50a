//! The all-sky camera, as the latest picture that some other program took with it.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::Fault;

#[derive(Clone, Debug)]
pub struct SkyPicture {
    /// Small enough to hand to an agent.
    pub jpeg: Arc<[u8]>,
    /// None if its source does not say.
    pub taken: Option<Timestamp>,
}

#[async_trait]
pub trait AllSky: Send + Sync {
    /// Returns within seconds, and spares the source however often it is called.
    async fn picture(&self) -> Result<SkyPicture, Fault>;
}
