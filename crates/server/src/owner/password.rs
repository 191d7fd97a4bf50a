//! Password hashing, off the runtime's threads.

use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params, Version};
use tokio::sync::Semaphore;

/// One of the Argon2id settings that OWASP gives. The allocator hands a block this large back to the
/// system, where it would keep a smaller one.
const MEMORY_KIB: u32 = 46 * 1024;
const PASSES: u32 = 1;

/// One hash at a time, so that a flood of sign-ins takes neither all the memory nor both cores.
static TURN: Semaphore = Semaphore::const_new(1);

pub(super) async fn hash(password: String) -> Option<String> {
    with_hasher(move |hasher| Some(hasher.hash_password(password.as_bytes()).ok()?.to_string())).await
}

pub(super) async fn matches(password: String, hash: String) -> bool {
    with_hasher(move |hasher| hasher.verify_password(password.as_bytes(), hash.as_str()).ok()).await.is_some()
}

async fn with_hasher<T: Send + 'static>(
    work: impl FnOnce(Argon2) -> Option<T> + Send + 'static,
) -> Option<T> {
    let turn = TURN.acquire().await.ok()?;
    let hasher =
        Argon2::new(Algorithm::Argon2id, Version::V0x13, Params::new(MEMORY_KIB, PASSES, 1, None).ok()?);
    let hashed = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work(hasher)
    });
    hashed.await.ok()?
}
