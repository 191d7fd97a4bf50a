//! A device's `restart_command`.

use drivers::Program;
use serde::Deserialize;

const HINT: &str = "restart_command is a list of a program and its arguments, each in quotes, such as \
    [\"systemctl\", \"--user\", \"restart\", \"phd2\"]; no shell reads it";

/// Read from any value, so that a wrong type gets the hint too.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct RestartCommand(pub Program);

impl TryFrom<toml::Value> for RestartCommand {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words: Vec<String> = value.try_into().map_err(|_| HINT)?;
        let (name, arguments) =
            words.split_first().filter(|(name, _)| !name.trim().is_empty()).ok_or(HINT)?;
        Ok(Self(Program { name: name.clone(), arguments: arguments.into() }))
    }
}
