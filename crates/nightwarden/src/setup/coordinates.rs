//! A site as people type it, and as it is read back to them.

use sky::{Site, parse_sexagesimal};

const FORMS: &str = "Write the latitude and then the longitude, such as 45.5 N, 110.2 W, or 45.5, -110.2, or 45°30′N 110°12′W.";
const LONGEST_TEXT: usize = 200;
const DEGREE_MARKS: [char; 3] = ['°', 'º', '˚'];
const FINER_MARKS: [char; 6] = ['\'', '′', '’', '"', '″', '”'];
const LETTERS: [char; 4] = ['n', 's', 'e', 'w'];

#[derive(Debug, PartialEq)]
pub struct Typed {
    pub latitude: f64,
    pub longitude: f64,
    /// The longitude came with a letter or a sign.
    pub names_side: bool,
}

struct Angle {
    degrees: f64,
    letter: Option<char>,
    is_signed: bool,
}

/// An error is a sentence.
pub fn parse(text: &str) -> Result<Typed, &'static str> {
    let mut text = text.trim().trim_matches(['(', ')']).to_lowercase();
    for (word, letter) in [("north", "n"), ("south", "s"), ("east", "e"), ("west", "w")] {
        text = text.replace(word, letter);
    }
    let [first, second] = halves(&text).filter(|_| text.len() <= LONGEST_TEXT).ok_or(FORMS)?;
    let (latitude, longitude) = match angle(&first).zip(angle(&second)).ok_or(FORMS)? {
        (first, second) if matches!(first.letter, Some('e' | 'w')) => (second, first),
        in_order => in_order,
    };
    if matches!(latitude.letter, Some('e' | 'w')) || matches!(longitude.letter, Some('n' | 's')) {
        return Err(FORMS);
    }
    let names_side = longitude.letter.is_some() || longitude.is_signed;
    Ok(Typed { latitude: latitude.degrees, longitude: longitude.degrees, names_side })
}

fn halves(text: &str) -> Option<[String; 2]> {
    let letters: Vec<_> = text.match_indices(LETTERS).map(|(at, _)| at).collect();
    let words: Vec<_> = text.split_whitespace().collect();
    let at_only = |mark: &str| text.split_once(mark).filter(|(_, rest)| !rest.contains(mark));
    // A comma can also be a decimal point.
    let has_points = text.contains('.') || words.len() == 1;
    let split = match *letters.as_slice() {
        [0, second] => text.split_at_checked(second),
        [first, _] => text.split_at_checked(first + 1),
        _ => at_only(";").or(at_only("/")).or(at_only(", ")).or(at_only(",").filter(|_| has_points)),
    };
    split.map(|(first, second)| [first.into(), second.into()]).or_else(|| {
        let (first, second) = words.split_at(words.len() / 2);
        (first.len() == second.len() && letters.is_empty()).then(|| [first.join(" "), second.join(" ")])
    })
}

fn angle(text: &str) -> Option<Angle> {
    let text = text.trim_matches([' ', '\t', ',', ';', '/']);
    let letter = text.chars().find(|mark| LETTERS.contains(mark));
    let number = text.trim_matches(LETTERS).trim();
    // Minutes with no degrees before them are the tail of a latitude, not a longitude.
    if number.contains(LETTERS) || (number.contains(FINER_MARKS) && !number.contains(DEGREE_MARKS)) {
        return None;
    }
    let value =
        parse_sexagesimal(&number.replace(DEGREE_MARKS, " ").replace(FINER_MARKS, " ").replace(',', "."))?;
    let is_signed = number.starts_with('+') || value.is_sign_negative();
    let degrees = match letter {
        Some('s' | 'w') => -value.abs(),
        Some(_) if value < 0.0 => return None,
        _ => value,
    };
    Some(Angle { degrees, letter, is_signed })
}

pub fn in_words(site: Site) -> String {
    written(site, ["north", "south", "east", "west"])
}

/// As [`parse`] reads it.
pub fn in_letters(site: Site) -> String {
    written(site, ["N", "S", "E", "W"])
}

fn written(site: Site, [north, south, east, west]: [&str; 4]) -> String {
    let half = |degrees: f64, positive, negative| {
        format!(
            "{}° {}",
            (degrees.abs() * 1e4).round() / 1e4,
            if degrees < 0.0 { negative } else { positive }
        )
    };
    format!("{}, {}", half(site.latitude(), north, south), half(site.longitude(), east, west))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_read_however_it_is_written() {
        for text in [
            "45.5, -110.2",
            "45.5,-110.2",
            "45.5 -110.2",
            "(45.5, −110.2)",
            "45,5 -110,2",
            "45,5; -110,2",
            "45,5, -110,2",
            "45.5N 110.2W",
            "45.5° north, 110.2° West",
            "N45.5 W110.2",
            "N 45° 30.0' W 110° 12.0'",
            "110.2 W 45.5 N",
            "45.5, 110.2 W",
            "45°30'00.0\"N 110°12'00.0\"W",
            "45° 30′ N / 110° 12′ W",
            "45:30:00 -110:12:00",
            "45 30 00 -110 12 00",
        ] {
            let Typed { latitude, longitude, names_side } = parse(text).unwrap();
            assert!(latitude == 45.5 && (longitude + 110.2).abs() < 1e-9 && names_side, "{text}");
        }
        assert_eq!(parse("0 30 S 0 15 E"), Ok(Typed { latitude: -0.5, longitude: 0.25, names_side: true }));
        assert_eq!(parse("-0:30 110"), Ok(Typed { latitude: -0.5, longitude: 110.0, names_side: false }));
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for text in [
            "",
            "45.5",
            "45° 30'",
            "45 30 N",
            "45 N 110 N",
            "45 E 110 W",
            "-45 N 110 W",
            "45 61 N 110 0 W",
            "45.5, -110.2, 1200",
            "4e1, 10",
            "Bozeman",
        ] {
            assert_eq!(parse(text), Err(FORMS), "{text}");
        }
    }
}
