//! What the fuzzers share: a stream that comes in pieces, and time that costs nothing.

use std::fmt::Debug;
use std::io::Cursor;
use std::time::Duration;

use devices::Clock;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

pub fn on_paused_time<T>(work: impl AsyncFnOnce(Clock) -> T) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let start = "2026-10-01T00:00:00Z".parse().unwrap();
    runtime.unwrap().block_on(async { work(Clock::starting_at(start, 1.0)).await })
}

pub async fn pass(seconds: f64) {
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
}

/// A server that sends each part, in reads of at most `piece` bytes and with a pause after it, and then
/// stays on the line in silence.
pub fn server(parts: Vec<Vec<u8>>, piece: usize) -> impl AsyncRead + AsyncWrite + Send + Unpin {
    let (reader, mut writer) = tokio::io::duplex(piece);
    tokio::spawn(async move {
        for part in parts {
            _ = writer.write_all_buf(&mut Cursor::new(part)).await;
            pass(0.13).await;
        }
        std::future::pending::<()>().await;
    });
    tokio::io::join(reader, tokio::io::sink())
}

/// An input's first byte sets the size of the pieces, and however it is cut the result must be the same.
pub fn assert_same_whole_and_split<T: Debug + PartialEq>(input: &[u8], read: impl Fn(&[u8], usize) -> T) {
    if let Some((first, stream)) = input.split_first() {
        assert_eq!(read(stream, 1 << 20), read(stream, usize::from(*first) + 1));
    }
}
