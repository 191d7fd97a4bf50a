//! The rig's TLS certificate, kept in step with its files.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::network::cryptography;

const LOOK_EVERY: Duration = Duration::from_secs(2);
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct CertificateError {
    path: PathBuf,
    cause: String,
}

#[derive(Clone)]
pub struct Certificate {
    chain: PathBuf,
    key: PathBuf,
    acceptor: Arc<Mutex<TlsAcceptor>>,
}

/// The chain's file and the key's.
type Contents = [Vec<u8>; 2];

impl Certificate {
    /// Both are PEM files, and may be the same one.
    pub fn load(chain: &Path, key: &Path) -> Result<Self, CertificateError> {
        let acceptor = acceptor(chain, key, &[read(chain)?, read(key)?])?;
        Ok(Self { chain: chain.into(), key: key.into(), acceptor: Arc::new(Mutex::new(acceptor)) })
    }

    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        self.acceptor.lock().clone()
    }

    /// Never returns. A renewal writes one file and then the other, so a pair that does not fit is passed over.
    pub(crate) async fn follow_renewals(self) {
        let mut last_seen = None;
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let certificate = self.clone();
            let look = tokio::task::spawn_blocking(move || certificate.renew_unless(last_seen));
            last_seen = look.await.ok();
        }
    }

    fn renew_unless(
        &self,
        last_seen: Option<Result<Contents, CertificateError>>,
    ) -> Result<Contents, CertificateError> {
        let seen = read(&self.chain).and_then(|chain| Ok([chain, read(&self.key)?]));
        if last_seen.as_ref() != Some(&seen) {
            match seen.as_ref().map(|contents| acceptor(&self.chain, &self.key, contents)) {
                Ok(Ok(acceptor)) => *self.acceptor.lock() = acceptor,
                Ok(Err(ref error)) | Err(&ref error) => {
                    tracing::warn!("The certificate has changed, but the old one is kept: {error}");
                }
            }
        }
        seen
    }
}

fn read(path: &Path) -> Result<Vec<u8>, CertificateError> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| CertificateError { path: path.into(), cause: error.to_string() })
}

/// The parser's own words are left out, since they can quote a line of the key.
fn acceptor(
    chain: &Path,
    key: &Path,
    [chain_pem, key_pem]: &Contents,
) -> Result<TlsAcceptor, CertificateError> {
    let fault = |path: &Path, cause: &str| CertificateError { path: path.into(), cause: cause.into() };
    let certificates = CertificateDer::pem_slice_iter(chain_pem).collect::<Result<Vec<_>, _>>();
    let certificates = certificates.ok().filter(|certificates| !certificates.is_empty());
    let certificates =
        certificates.ok_or_else(|| fault(chain, "it holds no whole certificate in PEM form"))?;
    let private_key = PrivateKeyDer::from_pem_slice(key_pem)
        .map_err(|_| fault(key, "it holds no private key in PEM form without a passphrase"))?;
    let config =
        ServerConfig::builder_with_provider(Arc::new(cryptography())).with_safe_default_protocol_versions();
    match config.and_then(|config| config.with_no_client_auth().with_single_cert(certificates, private_key)) {
        Ok(config) => Ok(Arc::new(config).into()),
        Err(rustls::Error::InconsistentKeys(_)) => Err(fault(key, "it is not the key of that certificate")),
        Err(error @ rustls::Error::InvalidCertificate(_)) => Err(fault(chain, &error.to_string())),
        Err(error) => Err(fault(key, &error.to_string())),
    }
}
