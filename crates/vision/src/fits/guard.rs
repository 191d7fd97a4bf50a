//! Runs a decoder that may panic on damaged data, so that the caller can report the damage and nothing else.

use std::cell::Cell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// `None` if `decode` panicked. It gets threads of its own, so panics anywhere else are still printed.
pub(super) fn guarded<T: Send>(decode: impl FnOnce() -> T + Send) -> io::Result<Option<T>> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    let threads = rayon::ThreadPoolBuilder::new().start_handler(|_| IS_GUARDED.set(true));
    let threads = threads.build().map_err(io::Error::other)?;
    Ok(panic::catch_unwind(AssertUnwindSafe(|| threads.install(decode))).ok())
}
