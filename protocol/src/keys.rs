use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::pkcs8::EncodePublicKey as _;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};

use crate::Digest;
use crate::text::{InvalidText, lowercase_hex, text_form, write_hex};

/// An Ed25519 signing key. It wipes itself when dropped and cannot be printed or serialised.
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// The key that a 32-byte secret seed stands for.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    /// The key that checks this one's signatures.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    /// Signs the 32 raw bytes of `digest`.
    pub fn sign(&self, digest: &Digest) -> Signature {
        self.sign_bytes(digest.as_bytes())
    }

    pub(crate) fn sign_bytes(&self, message: &[u8]) -> Signature {
        Signature(self.0.sign(message))
    }
}

/// An Ed25519 public key, written in lowercase hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// Whether this key signed `digest`. Weak keys and malleable signatures never pass.
    #[must_use]
    pub fn signed(&self, digest: &Digest, signature: &Signature) -> bool {
        VerifyingKey::from_bytes(&self.0)
            .and_then(|key| key.verify_strict(digest.as_bytes(), &signature.0))
            .is_ok()
    }

    /// The key in PEM, as other tools read it. None if it is no point on the curve.
    pub fn to_pem(&self) -> Option<String> {
        VerifyingKey::from_bytes(&self.0).ok()?.to_public_key_pem(LineEnding::LF).ok()
    }

    /// The identity that checkpoints give to a journal with this key.
    pub fn urn(&self) -> String {
        format!("urn:agialpha:ed25519:{self}")
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hex(&self.0, formatter)
    }
}

impl FromStr for PublicKey {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        lowercase_hex(text).map(Self)
    }
}

text_form!(PublicKey, "^[0-9a-f]{64}$");

/// An Ed25519 signature, written in padded standard base64.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature(ed25519_dalek::Signature);

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&BASE64.encode(self.0.to_bytes()))
    }
}

impl FromStr for Signature {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let bytes = BASE64.decode(text).ok();
        let signature = bytes.and_then(|bytes| ed25519_dalek::Signature::from_slice(&bytes).ok());
        signature.map(Self).ok_or(InvalidText("64 bytes in padded base64"))
    }
}

text_form!(Signature, "^[A-Za-z0-9+/]{86}==$");
