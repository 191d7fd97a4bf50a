//! The ways to reach a rig from elsewhere: TLS, OAuth, the stdio bridge and the agent skill.

pub mod bridge;
mod certificate;
mod listener;
pub mod network;
pub mod oauth;
mod origin;
pub mod skill;

pub use certificate::{Certificate, CertificateError};
pub use listener::{Encrypted, serve};
pub use origin::{BadOrigin, Origin};
