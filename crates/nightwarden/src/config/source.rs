//! The configuration's text, kept so that a complaint can name its line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use toml::de::{DeTable, DeValue};

const LARGEST_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.into(), text }
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= LARGEST_FILE_BYTES, "it is over {LARGEST_FILE_BYTES} bytes long");
            String::from_utf8(bytes).context("save it as UTF-8")
        };
        Ok(Self::new(path, read().with_context(|| unusable(path))?))
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> anyhow::Result<T> {
        let plainly = |error: toml::de::Error| {
            error
                .to_string()
                .trim_end()
                .replace("expected f64", "expected a number")
                .replace("expected i32", "expected a whole number")
                .replace("expected u32", "expected a whole number from 0 up")
        };
        toml::from_str(&self.text).map_err(|error| anyhow!("{}: {}", unusable(&self.path), plainly(error)))
    }

    /// `key` is dotted, such as `limits.horizon`. One that is missing is told by its table's line.
    pub fn complaint(&self, key: &str, cause: impl Display) -> anyhow::Error {
        let line = self.line_of(key).map(|line| format!("line {line}: ")).unwrap_or_default();
        anyhow!("{}: {line}{cause}", unusable(&self.path))
    }

    fn line_of(&self, key: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let mut names = key.split('.');
        let first = root.get(names.next()?)?;
        let value = names.fold(first, |value, name| value.get_ref().get(name).unwrap_or(value));
        Some(self.text.get(..value.span().start)?.matches('\n').count() + 1)
    }
}

fn unusable(path: &Path) -> String {
    format!("the configuration {} cannot be used", path.display())
}
