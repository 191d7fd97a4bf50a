//! Whatever the bytes, an import returns, and what it accepts is valid and can be read again.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::reading::read;
use crate::{ekos, nina, own_format, target_lists};

fn samples() -> Vec<(&'static str, String)> {
    vec![
        ("a.json", own_format::fullest().to_string()),
        ("a.json", nina::whole_night().to_string()),
        ("a.esq", ekos::QUEUE.to_owned()),
        ("a.esl", ekos::list("a.esq", "", 2)),
        ("a.csv", target_lists::MOSAIC.to_owned()),
        ("a.hrz", "Az El\n10 10\n90 20.5\n270 5\n".to_owned()),
        ("a.hpts", "[[10, 0], [20.5, 180]]".to_owned()),
    ]
}

fn assert_sound(name: &str, bytes: &[u8]) {
    match plans::import(name, bytes, |_| Ok(ekos::QUEUE.into())) {
        Ok(import) => {
            let again = read("again.json", serde_json::to_string(&import).unwrap());
            assert_eq!(again.skipped, import.skipped);
        }
        Err(error) => assert!((1..=601).contains(&error.to_string().chars().count())),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused((name, _) in select(samples()), text in "[-{}<>\\[\\]\",;:#0-9a-e.°\r\n ]{0,80}|\\PC{0,40}") {
        assert_sound(name, text.as_bytes());
    }

    #[test]
    fn a_damaged_file_is_read_or_refused((name, text) in select(samples()), at: Index, length in 0..12usize, patch: Option<u8>) {
        let mut bytes = text.into_bytes();
        let start = at.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + length), patch);
        assert_sound(name, &bytes);
    }

    #[test]
    fn a_file_with_an_extreme_number_is_read_or_refused(
        (name, mut text) in select(samples()),
        at: Index,
        number in select(&["0", "-0", "-1", "1e308", "-1e308", "1e-320", "4294967295", "4294967296", "NaN", "null"][..]),
    ) {
        let digits: Vec<_> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(index, _)| index).collect();
        let digit = *at.get(&digits);
        text.replace_range(digit..=digit, number);
        assert_sound(name, text.as_bytes());
    }
}
