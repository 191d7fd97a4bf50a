//! Reduces a name to the key it is filed under. The build script shares this file, so that the index and
//! the lookup cannot disagree.

/// The letters in the order of their code points from α, each with the short forms that catalogues use.
const GREEK: [&[&str]; 25] = [
    &["alpha", "alp", "alf"],
    &["beta", "bet"],
    &["gamma", "gam"],
    &["delta", "del"],
    &["epsilon", "eps"],
    &["zeta", "zet"],
    &["eta"],
    &["theta", "tet"],
    &["iota", "iot"],
    &["kappa", "kap"],
    &["lambda", "lam"],
    &["mu"],
    &["nu"],
    &["xi", "ksi"],
    &["omicron", "omi"],
    &["pi"],
    &["rho"],
    &["sigma"], // The form that ends a word has a code point of its own.
    &["sigma", "sig"],
    &["tau"],
    &["upsilon", "ups"],
    &["phi"],
    &["chi"],
    &["psi"],
    &["omega", "ome"],
];

/// Case, spacing, punctuation, accents and leading zeros make no difference. The break between two numbers
/// does, so that M1-1 is not M11.
pub fn key(name: &str) -> String {
    let words = words(name);
    let mut key = String::new();
    let mut rest = words.as_slice();
    if let Some((first, following @ [second, ..])) = words.split_first() {
        key.push_str(standard_prefix(first, second, following.len()));
        rest = following;
    }
    for word in rest {
        if has_number(word) && key.ends_with(|c: char| c.is_ascii_digit()) {
            key.push('-');
        }
        key.push_str(word);
    }
    key
}

fn standard_prefix<'a>(first: &'a str, second: &str, words_after: usize) -> &'a str {
    match (first, has_number(second)) {
        ("messier", true) => "m",
        ("caldwell", true) => "c",
        ("barnard", true) => "b",
        ("collinder", true) => "cr",
        ("melotte", true) => "mel",
        // A bare "Sh21" is left alone: it could be Sh2-1 or Sh2-21.
        ("sharpless", true) if words_after == 1 => "sh2",
        ("sharpless", true) => "sh",
        _ => GREEK
            .iter()
            .find(|forms| forms.contains(&first))
            .and_then(|forms| forms.first())
            .unwrap_or(&first),
    }
}

/// Runs of letters and runs of digits, without a leading "the".
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars().flat_map(char::to_lowercase).filter_map(plain) {
        if spaced.ends_with(|last: char| last.is_ascii_digit()) != c.is_ascii_digit() {
            spaced.push(' ');
        }
        match greek_name(c) {
            Some(letter) => spaced.extend([letter, " "]),
            None if c == '&' => spaced.push_str(" and "),
            None => spaced.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    let without_zeros = |word: &str| match word.trim_start_matches('0') {
        "" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    };
    spaced.split_whitespace().skip_while(|word| *word == "the").map(without_zeros).collect()
}

pub fn has_number(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn greek_name(c: char) -> Option<&'static str> {
    let index = u32::from(c).checked_sub(u32::from('α'))?;
    GREEK.get(index as usize)?.first().copied()
}

fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{2b9}'..='\u{2bc}' | '\u{300}'..='\u{36f}' => return None, // Letter apostrophes and loose accents.
        'à'..='å' => 'a',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        '¹' => '1',
        '²' => '2',
        '³' => '3',
        other => other,
    })
}
