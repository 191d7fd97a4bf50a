//! Why a plan was not accepted.

use std::fmt::Display;

const MOST_MESSAGE_CHARACTERS: usize = 600;

/// The place and the cause. It may quote the file, so clean it before it is shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(String);

pub(crate) type Result<T> = std::result::Result<T, PlanError>;

impl PlanError {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(shortened(&cause.to_string()))
    }

    pub(crate) fn at(self, place: impl Display) -> Self {
        Self::new(format_args!("{place}: {self}"))
    }
}

impl From<sky::InvalidValue> for PlanError {
    fn from(invalid: sky::InvalidValue) -> Self {
        Self::new(invalid)
    }
}

/// A message that quotes a file could otherwise be as long as the file.
pub(crate) fn shortened(message: &str) -> String {
    let mut characters = message.chars();
    let mut start: String = characters.by_ref().take(MOST_MESSAGE_CHARACTERS).collect();
    start.extend(characters.next().map(|_| '…'));
    start
}

/// Returns an error with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::PlanError::new(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
