use std::str::FromStr;
use std::{fmt, io};

use serde::Serialize;
use sha2::{Digest as _, Sha256};

use crate::canonical;
use crate::text::{InvalidText, lowercase_hex, text_form, write_hex};

/// A SHA-256 digest, written in lowercase hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// H(domain, value): the digest of `value`'s canonical JSON, for one purpose only.
    pub fn of<T: Serialize + ?Sized>(domain: &str, value: &T) -> Result<Self, canonical::Error> {
        Ok(Self::of_encoded(domain, &canonical::to_bytes(value)?))
    }

    /// H(domain, value) for a value that is already encoded.
    pub fn of_encoded(domain: &str, encoded: &[u8]) -> Self {
        let mut hasher = Hasher::default();
        for part in [b"successor-omega/v1:", domain.as_bytes(), b"\0", encoded] {
            hasher.update(part);
        }
        hasher.finish()
    }

    /// The plain SHA-256 of `bytes`.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The plain SHA-256 of everything in `reader`, as `sha256sum` prints it.
    pub fn of_stream(reader: impl io::Read) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        io::copy(&mut io::BufReader::with_capacity(1 << 16, reader), &mut hasher)?;
        Ok(hasher.finish())
    }

    /// Takes 32 bytes as a digest.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The 32 raw bytes.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The first twelve digits, for people.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hex(&self.0, formatter)
    }
}

impl FromStr for Digest {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        lowercase_hex(text).map(Self)
    }
}

text_form!(Digest, "^[0-9a-f]{64}$");

/// Plain SHA-256 of bytes that arrive in pieces.
#[derive(Default, Clone)]
pub struct Hasher(Sha256);

impl Hasher {
    /// Adds the next piece.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The digest of all the pieces.
    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
