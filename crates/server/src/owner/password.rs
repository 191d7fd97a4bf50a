//! Password hashing, off the runtime's threads.

use std::sync::Arc;

use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params, Version};
use tokio::sync::Mutex;

/// One of the Argon2id settings that OWASP gives.
const MEMORY_KIB: u32 = 46 * 1024;
const PASSES: u32 = 1;

#[derive(Default)]
pub(super) struct Hasher {
    /// One hash at a time, so that a flood of sign-ins takes neither all the memory nor both cores.
    turn: Arc<Mutex<()>>,
}

impl Hasher {
    pub async fn hash(&self, password: String) -> Option<String> {
        self.in_turn(move |argon2| Some(argon2.hash_password(password.as_bytes()).ok()?.to_string())).await
    }

    pub async fn matches(&self, password: String, hash: String) -> bool {
        self.in_turn(move |argon2| argon2.verify_password(password.as_bytes(), hash.as_str()).ok())
            .await
            .is_some()
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(Argon2) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let turn = self.turn.clone().lock_owned().await;
        let argon2 =
            Argon2::new(Algorithm::Argon2id, Version::V0x13, Params::new(MEMORY_KIB, PASSES, 1, None).ok()?);
        let hashed = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(argon2)
        });
        hashed.await.ok()?
    }
}
