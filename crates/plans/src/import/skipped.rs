//! The list of what an import left out, changed or assumed.

use std::collections::HashMap;
use std::fmt::Display;

use crate::error::shortened;
use crate::limits::MOST_SKIPPED;

/// Each line once, in the order met, with how often it was.
#[derive(Default)]
pub struct Skipped {
    order: Vec<String>,
    times: HashMap<String, usize>,
    unlisted: usize,
}

impl Skipped {
    pub fn add(&mut self, line: impl Display) {
        let line = shortened(&line.to_string());
        if let Some(times) = self.times.get_mut(&line) {
            *times += 1;
        } else if self.order.len() < MOST_SKIPPED {
            self.times.insert(line.clone(), 1);
            self.order.push(line);
        } else {
            self.unlisted += 1;
        }
    }

    pub fn unsupported(&mut self, what: impl Display) {
        self.add(format_args!("{what}: not carried over"));
    }

    pub fn left_to_the_rig(&mut self, what: impl Display) {
        self.add(format_args!("{what}: left to the rig's own settings"));
    }

    pub fn script(&mut self, path: &str) {
        self.add(format_args!("a script is never run: {path}"));
    }

    pub fn lines(&self) -> Vec<String> {
        let counted = |line: &String| match self.times.get(line) {
            Some(times @ 2..) => format!("{line} ({times} times)"),
            _ => line.clone(),
        };
        let rest = (self.unlisted > 0).then(|| format!("and {} more", self.unlisted));
        self.order.iter().map(counted).chain(rest).collect()
    }
}
