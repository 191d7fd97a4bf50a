//! The keywords of one header.

use fitsio_pure::header::{Card, parse_card};
use fitsio_pure::value::Value;

use super::{BLOCK, Source};
use crate::FrameError;

pub(super) const CARD: usize = 80;
/// 36,000 cards. Without a limit, a header that lost its END would run on through all the pixels.
const MAX_BLOCKS: u64 = 1000;

#[derive(Default)]
pub(super) struct Cards(pub Vec<Card>);

impl Cards {
    /// Reads the header at `start`, and tells where its data begin.
    pub fn read(source: &Source, start: u64) -> Result<(Self, u64), FrameError> {
        let mut cards = Vec::new();
        let mut block = [0; BLOCK as usize];
        for end in (1..=MAX_BLOCKS).map(|blocks| start + blocks * BLOCK) {
            if end > source.len() {
                return Err(FrameError::TruncatedHeader);
            }
            source.read_at(end - BLOCK, &mut block)?;
            // A degree sign in a comment should not cost the card, nor one bad card the frame.
            block.iter_mut().filter(|byte| !(b' '..=b'~').contains(byte)).for_each(|byte| *byte = b' ');
            for card in block.as_chunks::<CARD>().0.iter().filter_map(parse_in_any_locale) {
                if card.is_end() {
                    return Ok((Self(cards), end));
                }
                cards.push(card);
            }
        }
        Err(FrameError::BadKeyword("END".into()))
    }

    pub fn value(&self, keyword: &str) -> Option<&Value> {
        self.0.iter().find(|card| card.keyword_str().eq_ignore_ascii_case(keyword))?.value.as_ref()
    }

    pub fn is_true(&self, keyword: &str) -> bool {
        matches!(self.value(keyword), Some(Value::Logical(true)))
    }

    pub fn text(&self, keyword: &str) -> Option<&str> {
        match self.value(keyword)? {
            Value::String(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// Text that stands for a number, with a decimal comma made a point.
    pub fn numerals(&self, keyword: &str) -> Option<String> {
        Some(self.text(keyword)?.replace(',', "."))
    }

    /// A finite number, quoted or not.
    pub fn number(&self, keyword: &str) -> Option<f64> {
        let number = match self.value(keyword)? {
            Value::Integer(number) => *number as f64,
            Value::Float(number) => *number,
            _ => self.numerals(keyword)?.parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    /// The first of several spellings that has a value above zero. Programs write 0 for "not set".
    pub fn positive(&self, keywords: &[&str]) -> Option<f64> {
        keywords.iter().find_map(|keyword| self.number(keyword).filter(|&number| number > 0.0))
    }

    /// A whole number that the file's layout depends on.
    pub fn count(&self, keyword: &str) -> Result<u64, FrameError> {
        let count = self.number(keyword).filter(|&number| number >= 0.0 && number.fract() == 0.0);
        count.map(|count| count as u64).ok_or_else(|| FrameError::BadKeyword(keyword.into()))
    }

    /// The lengths that `keyword` (NAXIS or ZNAXIS) counts.
    pub fn axes(&self, keyword: &str) -> Result<Vec<u64>, FrameError> {
        (1..=self.count(keyword)?).map(|axis| self.count(&format!("{keyword}{axis}"))).collect()
    }
}

/// Some programs write numbers as the computer's locale has them, with a decimal comma.
fn parse_in_any_locale(bytes: &[u8; CARD]) -> Option<Card> {
    let with_points = || parse_card(&bytes.map(|byte| if byte == b',' { b'.' } else { byte })).ok();
    parse_card(bytes).ok().filter(|card| card.value.is_some()).or_else(with_points)
}
