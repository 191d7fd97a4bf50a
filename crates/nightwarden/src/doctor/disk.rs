//! Whether the data and the frames can be written, and how many frames fit.

use std::path::Path;
use std::time::Duration;

use devices::CameraState;
use rustix::fs::{Access, access, statvfs};
use server::setup::Check;
use store::RESERVE_BYTES;

use super::{failed, ok, warning};

pub const PATIENCE: Duration = Duration::from_secs(4);
const NAME: &str = "disk";
const BYTES_A_PIXEL: u64 = 2;
/// Ten hours of two-minute exposures.
const FRAMES_A_NIGHT: u64 = 300;

pub fn check(data: &Path, frames: &Path, camera: Option<&CameraState>) -> Check {
    match free_bytes(data).and_then(|_| free_bytes(frames)) {
        Ok(free) => room(frames, free, camera.and_then(|camera| camera.sensor_pixels)),
        Err(clause) => failed(
            NAME,
            clause,
            "Plug the disk in and let this account write to it, or choose another folder with --data or frames_folder.",
        ),
    }
}

fn room(frames: &Path, free: u64, sensor_pixels: Option<(u32, u32)>) -> Check {
    let frame_bytes = sensor_pixels
        .map(|(width, height)| (u64::from(width) * u64::from(height)).saturating_mul(BYTES_A_PIXEL));
    let count = frame_bytes.and_then(|bytes| free.saturating_sub(RESERVE_BYTES).checked_div(bytes));
    let in_frames = count.map(|count| format!(", which is room for {count} frames of this camera"));
    let clause = format!(
        "there are {:.1} GB free for {}{}",
        free as f64 / 1e9,
        frames.display(),
        in_frames.unwrap_or_default()
    );
    let fix = "Move old frames away, or set frames_folder to a larger disk.";
    match count {
        _ if free <= RESERVE_BYTES || count == Some(0) => failed(NAME, clause, fix),
        Some(..FRAMES_A_NIGHT) => warning(NAME, clause, fix),
        _ => ok(NAME, clause),
    }
}

/// Asks, and does not try, so that nothing is made. A missing folder goes by the one it would be made in.
fn free_bytes(folder: &Path) -> Result<u64, String> {
    let unusable =
        |cause: &dyn std::fmt::Display| format!("the folder {} cannot be written: {cause}", folder.display());
    let absolute = std::path::absolute(folder).map_err(|error| unusable(&error))?;
    let nearest = absolute.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&absolute);
    if !nearest.is_dir() {
        return Err(unusable(&format!("{} is not a folder", nearest.display())));
    }
    let disk = access(nearest, Access::WRITE_OK | Access::EXEC_OK).and_then(|()| statvfs(nearest));
    disk.map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize)).map_err(|error| unusable(&error))
}

#[cfg(test)]
mod tests {
    use server::setup::Verdict;

    use super::*;

    // Tested here because a test cannot fill the machine's disk.
    #[test]
    fn room_is_counted_in_frames_above_the_journals_reserve() {
        for (free, verdict, words) in [
            (15_200_000_000, Verdict::Ok, "room for 300 frames"),
            (15_199_999_999, Verdict::Warning, "room for 299 frames"),
            (249_000_000, Verdict::Failed, "room for 0 frames"),
        ] {
            let check = room(Path::new("frames"), free, Some((5000, 5000)));
            assert!(check.status == verdict && check.message.contains(words), "{check:?}");
        }
    }
}
