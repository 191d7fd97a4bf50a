//! Reading numbers written in base sixty, as devices send them and as people type them.

/// The marks that may follow each of the three fields. A mark comes before any that it starts with.
pub(crate) type Marks = [&'static [&'static str]; 3];

const MINUTE_MARKS: &[&str] = &["min", "m", "ᵐ", "′", "'", "’"];
const SECOND_MARKS: &[&str] = &["sec", "s", "ˢ", "″", "\"", "”", "''", "′′", "’’"];

// Each coordinate takes only its own unit, so that "10.68°" is never read as 10.68 hours.
pub(crate) const HOUR_MARKS: Marks = [&["hours", "hr", "h", "ʰ"], MINUTE_MARKS, SECOND_MARKS];
pub(crate) const DEGREE_MARKS: Marks = [&["degrees", "deg", "d", "°", "º", "˚"], MINUTE_MARKS, SECOND_MARKS];

const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '‐', '‑'];

/// Reads a finite number in decimal, exponent or sexagesimal form (`-0.5`, `5e-1`, `-00:30:00`).
/// Spaces, colons or semicolons separate the fields.
pub fn parse_sexagesimal(text: &str) -> Option<f64> {
    parse_with_marks(text, [&[], &[], &[]])
}

pub(crate) fn parse_with_marks(text: &str, marks: Marks) -> Option<f64> {
    // The sign is read from the text, because the first field of "-00:30" has none as a number.
    let text = text.trim();
    let (sign, unsigned) = match text.strip_prefix(MINUS_SIGNS) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let unsigned = unsigned.trim_start();
    if !unsigned.starts_with(is_decimal_character) {
        return None;
    }
    let magnitude = unsigned.parse().ok().or_else(|| sum_fields(unsigned, marks))?;
    f64::is_finite(magnitude).then_some(sign * magnitude)
}

fn sum_fields(mut text: &str, marks: Marks) -> Option<f64> {
    let fields = [(1.0, f64::INFINITY), (60.0, 60.0), (3_600.0, 60.0)];
    let mut sum = 0.0;
    for ((per_unit, limit), marks) in fields.into_iter().zip(marks) {
        let rest = text.trim_start_matches(is_decimal_character);
        let digits = text.strip_suffix(rest)?;
        sum += digits.parse().ok().filter(|value: &f64| *value < limit)? / per_unit;

        let rest = without_mark(rest.trim_start(), marks).trim_start();
        if rest.is_empty() {
            return Some(sum);
        }
        // Only the last field may have a fraction: "13.5 47.2" is two numbers.
        if digits.contains('.') {
            return None;
        }
        text = rest.strip_prefix([':', ';']).unwrap_or(rest).trim_start();
    }
    None
}

fn without_mark<'a>(text: &'a str, marks: &[&str]) -> &'a str {
    let after = |mark: &&str| {
        let (start, rest) = text.split_at_checked(mark.len())?;
        start.eq_ignore_ascii_case(mark).then_some(rest)
    };
    marks.iter().find_map(after).unwrap_or(text)
}

fn is_decimal_character(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}
