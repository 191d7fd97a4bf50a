//! The operator guide. The manual's page is its only source.

const GUIDE: &str = include_str!("../../../docs/operator-guide.md");

/// Each rule as its key line and the rest.
fn parts() -> impl Iterator<Item = (&'static str, &'static str)> {
    GUIDE.lines().filter_map(|line| line.strip_prefix("- **")?.split_once("**"))
}

/// The key lines, short enough for clients that cut a server's instructions at 2 kB.
pub fn instructions() -> String {
    let opening = GUIDE.lines().find(|line| line.starts_with("You ")).unwrap_or_default();
    parts().fold(opening.to_owned(), |text, (key_line, _)| format!("{text}\n- {key_line}"))
}

pub fn rules() -> Vec<String> {
    parts().map(|(key_line, rest)| format!("{key_line}{rest}")).collect()
}
