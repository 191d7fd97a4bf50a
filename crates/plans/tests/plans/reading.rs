//! Reading a sample, and looking at the result.

use std::io::ErrorKind;

use plans::{Content, Import, PlanError, Sequence, Target};
use sky::Horizon;

pub fn try_read(name: &str, text: impl ToString) -> Result<Import, PlanError> {
    plans::import(name, text.to_string().as_bytes(), |_| Err(ErrorKind::NotFound.into()))
}

pub fn read(name: &str, text: impl ToString) -> Import {
    try_read(name, text).unwrap()
}

#[track_caller]
pub fn assert_refused(name: &str, text: impl ToString, words: &str) {
    let message = try_read(name, text).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
pub fn assert_listed(import: &Import, words: &str) {
    assert!(import.skipped.iter().any(|line| line.contains(words)), "{:#?}", import.skipped);
}

#[track_caller]
pub fn assert_at(target: &Target, name: &str, ra_hours: f64, dec_degrees: f64) {
    let errors = [target.ra_hours.unwrap() - ra_hours, target.dec_degrees.unwrap() - dec_degrees];
    assert!(target.name == name && errors.iter().all(|error| error.abs() < 1e-6), "{target:?}");
}

pub fn sequence(import: &Import) -> &Sequence {
    let Content::Sequence(sequence) = &import.content else { panic!("{import:?}") };
    sequence
}

pub fn horizon(import: &Import) -> &Horizon {
    let Content::Horizon { horizon } = &import.content else { panic!("{import:?}") };
    horizon
}

/// Every row of every target, in words.
pub fn rows(import: &Import) -> Vec<String> {
    sequence(import).targets.iter().flat_map(|target| &target.frames).map(ToString::to_string).collect()
}
