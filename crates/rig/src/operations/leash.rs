//! The means of halting a procedure, wherever it is waiting.

use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Leash(watch::Sender<Option<String>>);

impl Leash {
    /// The first cause stands.
    pub fn halt(&self, because: &str) {
        self.0.send_modify(|cause| _ = cause.get_or_insert_with(|| because.into()));
    }

    pub fn halted_because(&self) -> Option<String> {
        self.0.borrow().clone()
    }

    /// Drops `work` as soon as there is a halt, and gives its cause.
    pub async fn until_halted<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let mut halts = self.0.subscribe();
        let halted = async { halts.wait_for(Option::is_some).await.ok().and_then(|because| because.clone()) };
        tokio::select! {
            biased;
            because = halted => Err(because.unwrap_or_default()),
            output = work => Ok(output),
        }
    }
}
