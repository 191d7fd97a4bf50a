//! `nightwarden skill`

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use reach::skill;

#[derive(Args)]
pub struct Skill {
    /// Write nightwarden/SKILL.md in this folder, such as ~/.claude/skills
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the skill as a zip, to upload to an assistant
    #[arg(long, value_name = "FILE")]
    zip: Option<PathBuf>,
}

impl Skill {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let text = self.out.map(|folder| (folder.join(skill::NAME).join(skill::FILE), skill::text().into()));
        let zip = self.zip.map(|path| skill::zip().map(|zip| (path, zip))).transpose()?;
        let files: Vec<(PathBuf, Vec<u8>)> = text.into_iter().chain(zip).collect();
        if files.is_empty() {
            return super::print(|out| out.write_all(skill::text().as_bytes()));
        }
        for (path, bytes) in &files {
            let written =
                path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        super::print(|out| files.iter().try_for_each(|(path, _)| writeln!(out, "Wrote {}", path.display())))
    }
}
