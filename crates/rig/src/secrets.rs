//! Random identifiers, and the hashes under which keys and tokens are stored.

use sha2::{Digest, Sha256};

#[derive(Debug, thiserror::Error)]
#[error("the operating system gave no random numbers ({0})")]
pub struct NoRandomness(getrandom::Error);

pub fn random_hex<const BYTES: usize>() -> Result<String, NoRandomness> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(NoRandomness)?;
    Ok(hex::encode(bytes))
}

/// A plain hash is enough for a secret of 256 random bits, which no dictionary holds.
pub fn fingerprint(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
