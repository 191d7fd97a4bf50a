//! Questions, a line at a time, so that they work over SSH and a serial console.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, ensure};

const LONGEST_LINE_BYTES: u64 = 4096;

/// A reader that has gone is no reason to leave the work half done.
pub fn say(text: impl Display) {
    let _ = writeln!(io::stdout(), "{text}");
}

pub fn ask(question: &str) -> anyhow::Result<String> {
    let _ = write!(io::stdout(), "{question}: ").and_then(|()| io::stdout().flush());
    let mut line = String::new();
    let length = io::stdin()
        .lock()
        .take(LONGEST_LINE_BYTES)
        .read_line(&mut line)
        .context("the answer cannot be read")?;
    ensure!(length > 0, "the input ended, so nothing was written; to run with no questions, give --yes");
    ensure!((length as u64) < LONGEST_LINE_BYTES, "an answer is over {LONGEST_LINE_BYTES} bytes long");
    Ok(line.trim().into())
}

pub fn confirm(question: &str, usual: bool) -> anyhow::Result<bool> {
    loop {
        match ask(&format!("{question} [{}]", if usual { "Y/n" } else { "y/N" }))?.to_lowercase().as_str() {
            "" => return Ok(usual),
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => say("Answer y or n."),
        }
    }
}

/// Each option is a value, with its label.
pub fn choose<T: Clone + PartialEq>(
    heading: &str,
    options: &[(T, &str)],
    usual: Option<&T>,
) -> anyhow::Result<T> {
    say(format!("\n{heading}"));
    options.iter().zip(1..).for_each(|((_, label), number)| say(format!("  {number}. {label}")));
    let usual = options.iter().position(|(value, _)| Some(value) == usual).map(|index| index + 1);
    loop {
        let answer = ask(&usual.map_or("Number".into(), |number| format!("Number [{number}]")))?;
        let number = if answer.is_empty() { usual } else { answer.parse().ok() };
        match number.and_then(|number| options.get(number.checked_sub(1)?)) {
            Some((value, _)) => return Ok(value.clone()),
            None => say(format!("Answer with a number from 1 to {}.", options.len())),
        }
    }
}
