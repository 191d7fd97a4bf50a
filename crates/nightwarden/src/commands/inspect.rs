//! `nightwarden inspect`: shows how a plan or a horizon file is read.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;
use plans::limits::MOST_BYTES;
use plans::{Content, Import, Order, Sequence, Target};
use trust::PlainText;

const MOST_LINE_CHARACTERS: usize = 1_000;

#[derive(clap::Args)]
pub struct Inspect {
    /// A sequence (ours, N.I.N.A. or Ekos), a CSV target list or a horizon file
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let import = self
            .import()
            .map_err(|cause| anyhow!(clean(&format!("cannot read {}: {cause}", self.file.display()))))?;
        let text = if self.json { as_json(&import)? } else { as_text(&import) };
        super::print(|out| writeln!(out, "{text}"))
    }

    fn import(&self) -> anyhow::Result<Import> {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let sibling = |name: &str| {
            let path = self.file.with_file_name(name);
            // A link could lead out of the folder, and a pipe might never end.
            if !path.symlink_metadata()?.is_file() {
                return Err(io::Error::other("it is a link, or not a plain file"));
            }
            read(&path)
        };
        Ok(plans::import(&name, &read(&self.file)?, sibling)?)
    }
}

/// One byte past the limit is enough for the importer to refuse the file.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn clean(line: &str) -> String {
    PlainText::capped(line, MOST_LINE_CHARACTERS).as_deref().unwrap_or_default().to_owned()
}

/// JSON allows the control characters from DEL up to stand bare, and some terminals obey them.
fn as_json(import: &Import) -> serde_json::Result<String> {
    let mut json = String::new();
    for character in serde_json::to_string(import)?.chars() {
        if character.is_control() {
            json.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            json.push(character);
        }
    }
    Ok(json)
}

/// Every line goes through here, so nothing from the file reaches the terminal uncleaned.
#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn line(&mut self, depth: usize, text: impl ToString) {
        self.0.push("  ".repeat(depth) + &clean(&text.to_string()));
    }

    fn commands(&mut self, label: &str, commands: &[impl ToString]) {
        if !commands.is_empty() {
            let commands: Vec<_> = commands.iter().map(ToString::to_string).collect();
            self.line(0, format_args!("{label}: {}", commands.join(", ")));
        }
    }

    fn sequence(&mut self, sequence: &Sequence) {
        self.line(0, format_args!("Sequence: {}", sequence.name));
        let remarks = [
            (sequence.is_draft(), "A draft: it still needs a target, a position or frames."),
            (sequence.repeat_targets, "The targets repeat until their time is up."),
            (sequence.carry_counts, "Counts carry over from night to night."),
        ];
        remarks.iter().filter(|(holds, _)| *holds).for_each(|(_, remark)| self.line(0, remark));
        self.commands("Before", &sequence.before);
        for (target, number) in sequence.targets.iter().zip(1..) {
            self.line(0, format_args!("Target {number}: {}", target.name));
            self.line(1, describe(target));
            target.frames.iter().for_each(|row| self.line(2, row));
        }
        self.commands("After", &sequence.after);
    }
}

fn describe(target: &Target) -> String {
    let parts = [
        Some(target.position().map_or("no position".to_owned(), |position| position.to_string())),
        target.position_angle_degrees.map(|degrees| format!("position angle {degrees:.1}°")),
        target.start.map(|time| format!("from {time}")),
        target.end.map(|time| format!("until {time}")),
        target.min_altitude_degrees.map(|degrees| format!("above {degrees}°")),
        (target.order == Order::Interleaved).then(|| "interleaved".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn as_text(import: &Import) -> String {
    let mut page = Page::default();
    match &import.content {
        Content::Sequence(sequence) => page.sequence(sequence),
        Content::Horizon { horizon } => {
            page.line(0, "Horizon:");
            for (azimuth, altitude) in horizon.points() {
                page.line(1, format_args!("azimuth {azimuth:.1}°, altitude {altitude:.1}°"));
            }
        }
    }
    if !import.skipped.is_empty() {
        page.line(0, "Skipped or changed:");
        import.skipped.iter().for_each(|line| page.line(1, line));
    }
    page.0.join("\n")
}
