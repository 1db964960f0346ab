//! A server's certificate and token, and the pinning by which a client trusts that certificate alone.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use wtransport::tls::{Certificate, CertificateChain, PrivateKey};

use crate::token::Token;

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().try_into().expect("SHA-256 has 32 bytes")
}

/// All that an invite is made of.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct ServerIdentity {
    /// DER, and PKCS #8.
    pub certificate: Vec<u8>,
    key: Vec<u8>,
    pub token: Token,
    /// The one that it last listened on.
    pub port: u16,
}

impl ServerIdentity {
    pub fn new() -> Self {
        let own =
            wtransport::Identity::self_signed(["rainshadow"]).expect("the name is a valid one");
        let certificate = own.certificate_chain().as_slice()[0].der().into();
        Self {
            certificate,
            key: own.private_key().secret_der().into(),
            token: Token::random(),
            port: 0,
        }
    }

    pub fn for_tls(&self) -> Result<wtransport::Identity, String> {
        let certificate =
            Certificate::from_der(self.certificate.clone()).map_err(|error| error.to_string())?;
        Ok(wtransport::Identity::new(
            CertificateChain::single(certificate),
            PrivateKey::from_der_pkcs8(self.key.clone()),
        ))
    }
}

/// The hash says all. Names and dates would only end an invite for no gain, or fail on a wrong clock.
#[derive(Debug)]
struct Pinned([u8; 32], WebPkiSupportedAlgorithms);

pub const WRONG_CERTIFICATE: &str = "its certificate is not the invite's";

#[expect(deprecated, reason = "the post-quantum provider needs a large C library")]
pub fn pinned_verifier(hash: [u8; 32]) -> Arc<dyn ServerCertVerifier> {
    Arc::new(Pinned(
        hash,
        rustls::crypto::ring::default_provider().signature_verification_algorithms,
    ))
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let is_pinned = sha256(certificate) == self.0;
        is_pinned
            .then(ServerCertVerified::assertion)
            .ok_or_else(|| rustls::Error::General(WRONG_CERTIFICATE.into()))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.1)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.1)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.1.supported_schemes()
    }
}
