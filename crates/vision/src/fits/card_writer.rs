//! Spells values as header cards that the standard allows.

use std::fmt::Display;

use super::BLOCK;
use super::cards::CARD;

/// What a card has between its quotes.
const TEXT_ROOM: usize = 68;

/// A value that is `None`, empty or not finite is left out, and so is a keyword's second value.
#[derive(Default)]
pub(super) struct CardWriter {
    cards: Vec<String>,
    keywords: Vec<&'static str>,
}

impl CardWriter {
    /// For integers, and `T` or `F`.
    pub fn plain(&mut self, keyword: &'static str, value: Option<impl Display>, comment: &str) {
        self.push(keyword, value.map(|value| format!("{value:>20}")), comment);
    }

    pub fn real(&mut self, keyword: &'static str, value: impl Into<Option<f64>>, comment: &str) {
        let value = value.into().filter(|value| value.is_finite());
        self.plain(keyword, value.map(|value| format!("{value:?}").to_uppercase()), comment);
    }

    /// Without a point if it is whole, for the keywords that programs read as integers.
    pub fn number(&mut self, keyword: &'static str, value: impl Into<Option<f64>>, comment: &str) {
        match value.into() {
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e19 => {
                self.plain(keyword, Some(format!("{whole:.0}")), comment);
            }
            other => self.real(keyword, other, comment),
        }
    }

    pub fn text<'a>(&mut self, keyword: &'static str, text: impl Into<Option<&'a str>>, comment: &str) {
        let Some(text) = text.into().filter(|text| !text.is_empty()) else { return };
        let spellings = spellings(text);
        let whole = spellings.concat();
        if whole.len() <= TEXT_ROOM {
            self.push(keyword, Some(format!("{:20}", format!("'{whole:8}'"))), comment);
            return;
        }
        self.text("LONGSTRN", "OGIP 1.0", "Text may go on in CONTINUE cards");
        let mut pieces: Vec<String> = Vec::new();
        for spelling in spellings {
            match pieces.last_mut().filter(|piece| piece.len() + spelling.len() < TEXT_ROOM) {
                Some(piece) => piece.push_str(&spelling),
                None => pieces.push(spelling),
            }
        }
        let last = pieces.len() - 1;
        let mut quoted = (pieces.iter().enumerate())
            .map(|(index, piece)| format!("'{piece}{}'", if index < last { "&" } else { "" }));
        if self.push(keyword, quoted.next(), "") {
            self.cards.extend(quoted.map(|piece| format!("CONTINUE  {piece}")));
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.cards.push("END".into());
        let mut bytes: Vec<u8> =
            self.cards.iter().flat_map(|card| format!("{card:CARD$}").into_bytes()).collect();
        bytes.resize(bytes.len().next_multiple_of(BLOCK as usize), b' ');
        bytes
    }

    fn push(&mut self, keyword: &'static str, value: Option<String>, comment: &str) -> bool {
        let Some(value) = value.filter(|_| !self.keywords.contains(&keyword)) else { return false };
        let bare = format!("{keyword:8}= {value}");
        let commented = format!("{bare} / {comment}");
        self.cards.push(if comment.is_empty() || commented.len() > CARD { bare } else { commented });
        self.keywords.push(keyword);
        true
    }
}

/// Each character as it stands in a card. FITS has only printable ASCII, so the rest become `\u{3b7}`.
fn spellings(text: &str) -> Vec<String> {
    let spell = |(index, character): (usize, char)| {
        let rest = text.get(index + character.len_utf8()..).unwrap_or_default();
        let is_safe = match character {
            // Readers drop a last space, and take a last ampersand to mean that more follows.
            ' ' | '&' => !rest.is_empty(),
            // Even doubled, astropy takes this quote for the end of the text, and the slash for a comment.
            '\'' => !rest.trim_start().starts_with('/'),
            '\\' => !rest.starts_with("u{"),
            _ => character.is_ascii_graphic(),
        };
        match character {
            _ if !is_safe => character.escape_unicode().to_string(),
            '\'' => "''".into(),
            _ => character.into(),
        }
    };
    text.char_indices().map(spell).collect()
}
