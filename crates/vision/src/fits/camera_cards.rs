//! What only the camera knows, kept from its header for the saved frame's.

use fitsio_pure::value::Value;

use super::Cards;
use super::card_writer::CardWriter;

/// A list of what to keep, because drivers copy the mount's position under more names than could be listed.
const KEPT: &[&str] = &[
    "EGAIN", "EPERADU", "GAIN", "GAINRAW", "ISOSPEED", "OFFSET", "BLKLEVEL", "PEDESTAL", "RDNOISE",
    "READOUTM", "READMODE", "BITDEPTH", "SATURATE", "USBLIMIT", "DARKTIME", "CCD-TEMP", "SET-TEMP",
    "COOLPOWR", "XPIXSZ", "YPIXSZ", "PIXSIZE1", "PIXSIZE2", "XORGSUBF", "YORGSUBF", "CAMERAID", "SERIALNO",
    "FIRMWARE", "APTDIA", "FOCRATIO",
];

#[derive(Default)]
pub(super) struct CameraCards(Vec<(&'static str, Value)>);

impl CameraCards {
    pub fn of(cards: &Cards) -> Self {
        Self(KEPT.iter().filter_map(|&keyword| Some((keyword, cards.value(keyword)?.clone()))).collect())
    }

    pub fn write(&self, cards: &mut CardWriter) {
        const COMMENT: &str = "From the camera";
        for (keyword, value) in &self.0 {
            match value {
                Value::Logical(is_true) => {
                    cards.plain(keyword, Some(if *is_true { 'T' } else { 'F' }), COMMENT)
                }
                Value::Integer(number) => cards.plain(keyword, Some(number), COMMENT),
                Value::Float(number) => cards.real(keyword, *number, COMMENT),
                Value::String(text) => cards.text(keyword, text.trim(), COMMENT),
                _ => {}
            }
        }
    }
}
