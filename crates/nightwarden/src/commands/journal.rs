//! `nightwarden journal`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use store::Verdict;

#[derive(Subcommand)]
pub enum Journal {
    /// Check that no entry has been edited, removed or reordered
    Verify {
        /// The data folder
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// Use the simulated rig's data folder
        #[arg(long, conflicts_with = "data")]
        sim: bool,
    },
}

impl Journal {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Verify { data, sim } = self;
        Ok(match store::verify(&super::data_folder(data, sim)?)? {
            Verdict::Intact { entries, head } => {
                println!("The journal is intact: {entries} entries, ending in hash {head}.");
                ExitCode::SUCCESS
            }
            Verdict::Broken { entry, how } => {
                println!("The journal has been tampered with: entry {entry} {how}.");
                ExitCode::FAILURE
            }
        })
    }
}
