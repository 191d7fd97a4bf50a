//! Where a frame goes, in names that every file system and shell takes.

use jiff::civil::Date;
use vision::{Caption, FrameKind};

/// Two parts and the numbers stay well within a name's 255 bytes.
const LONGEST_PART: usize = 48;

/// The path without its extension.
pub(super) fn stem(night: Date, number: u32, caption: &Caption) -> String {
    let is_light = caption.kind == FrameKind::Light;
    let kind = match caption.kind {
        FrameKind::Light => "light",
        FrameKind::Dark => "dark",
        FrameKind::Flat => "flat",
        FrameKind::Bias => "bias",
    };
    let object =
        part(&caption.object).unwrap_or_else(|| if is_light { "unnamed" } else { "calibration" }.into());
    let words = [
        Some(object.clone()),
        caption.filter.as_deref().and_then(part),
        decimal(caption.exposure_seconds).map(|seconds| format!("{seconds}s")),
        // Calibration frames are picked by their gain.
        caption.gain.filter(|_| !is_light).and_then(decimal).map(|gain| format!("gain{gain}")),
        (caption.binning > 1).then(|| format!("bin{}", caption.binning)),
        Some(format!("{number:04}")),
        caption.flaw.as_ref().map(|_| "poor".into()),
    ];
    format!("{night}/{object}/{kind}/{}", words.into_iter().flatten().collect::<Vec<_>>().join("_"))
}

fn decimal(number: f64) -> Option<String> {
    (number.abs() < 1e9).then(|| ((number * 1e6).round() / 1e6).to_string())
}

/// Lets through only what is known to be safe. `None` if that is nothing.
fn part(text: &str) -> Option<String> {
    let ascii = deunicode::deunicode_with_tofu(&text.replace(char::is_control, " "), " ");
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let short: String = joined.trim_start_matches(['.', '-', '_']).chars().take(LONGEST_PART).collect();
    let mut part = short.trim_end_matches(['.', '_']).to_owned();
    let base_len = part.find('.').unwrap_or(part.len());
    if part.get(..base_len).is_some_and(is_windows_device) {
        part.insert(base_len, '_');
    }
    Some(part).filter(|part| !part.is_empty())
}

/// Frames are often processed on Windows, which cannot open a folder of such a name.
fn is_windows_device(name: &str) -> bool {
    matches!(
        name.to_ascii_uppercase().as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}
