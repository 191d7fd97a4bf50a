//! How the rig is reached from elsewhere: `public_url` and `tls`.

use std::path::{Path, PathBuf};

use reach::{Certificate, Origin};
use serde::Deserialize;

use super::Config;

/// From the configuration's folder, unless they are absolute.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TlsFiles {
    certificate: PathBuf,
    key: PathBuf,
}

impl Config {
    pub(super) fn read_public_url(&self) -> anyhow::Result<Option<Origin>> {
        let Some(text) = &self.public_url else { return Ok(None) };
        let complaint = |cause: &dyn std::fmt::Display| {
            self.source.complaint("public_url", format!("public_url {cause}"))
        };
        match text.parse::<Origin>() {
            Ok(origin) if origin.is_https() => Ok(Some(origin)),
            Ok(_) => Err(complaint(&"must begin with https://, since passwords and keys are sent to it")),
            Err(cause) => Err(complaint(&cause)),
        }
    }

    /// Reads the files.
    pub fn certificate(&self) -> anyhow::Result<Option<Certificate>> {
        let folder = self.source.path.parent().unwrap_or(Path::new(""));
        let load =
            |files: &TlsFiles| Certificate::load(&folder.join(&files.certificate), &folder.join(&files.key));
        self.tls
            .as_ref()
            .map(load)
            .transpose()
            .map_err(|cause| self.source.complaint("tls", format!("tls: {cause}")))
    }

    /// The app's address, given the listener's. A certificate is for the public name, if there is one.
    pub fn url_at(&self, authority: impl std::fmt::Display) -> String {
        match (&self.tls, &self.public_origin) {
            (None, _) => format!("http://{authority}"),
            (Some(_), None) => format!("https://{authority}"),
            (Some(_), Some(origin)) => origin.to_string(),
        }
    }
}
