//! Whom a client trusts.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::Verifier;

use crate::Error;

#[derive(Clone)]
pub enum Roots {
    /// The system's, and any that can be read from these files.
    SystemAnd(Vec<PathBuf>),
    Only(PathBuf),
}

impl Roots {
    /// Reads the disk. No error names a file, since a requester may be told it.
    pub(crate) fn load(&self) -> Result<ClientConfig, Error> {
        let provider = provider();
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
        let builder = match self {
            Self::SystemAnd(files) => {
                let is_root = |root: &CertificateDer| RootCertStore::empty().add(root.clone()).is_ok();
                let extra = files.iter().flat_map(certificates).filter(is_root);
                let verifier = Verifier::new_with_extra_roots(extra, provider)?;
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
            Self::Only(file) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(file));
                if roots.is_empty() {
                    return Err("the service's ca_file can't be read, or holds no PEM certificate".into());
                }
                builder.with_root_certificates(roots)
            }
        };
        Ok(builder.with_no_client_auth())
    }
}

/// Ring builds with any C compiler, which keeps the static clients within reach of a Mac.
#[expect(deprecated, reason = "it has no post-quantum key exchange")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(file: &PathBuf) -> Vec<CertificateDer<'static>> {
    let text = std::fs::read(file).unwrap_or_default();
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    CertificateDer::pem_slice_iter(text).flatten().collect()
}
