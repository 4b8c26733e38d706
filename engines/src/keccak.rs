//! Ethereum's hash, which is not SHA3-256, and its 32-byte words.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha3::{Digest, Keccak256};

use crate::input::Mistake;

/// A hash or another value of 32 bytes, written as `0x` and hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Word(pub [u8; 32]);

impl Word {
    /// The Keccak-256 of `bytes`.
    pub fn keccak(bytes: &[u8]) -> Self {
        Self(Keccak256::digest(bytes).into())
    }

    /// Up to 32 `bytes`, with zeros before them.
    pub fn padded<const N: usize>(bytes: [u8; N]) -> Self {
        let mut word = [0; 32];
        word[32 - N..].copy_from_slice(&bytes);
        Self(word)
    }
}

/// Exactly `N` bytes from hex, with or without `0x`.
pub fn from_hex<const N: usize>(text: &str) -> Result<[u8; N], Mistake> {
    let (text, mut bytes) = (text.trim(), [0; N]);
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let wrong = |_| Mistake::new("", format!("expected 0x and {} hex digits", 2 * N));
    hex::decode_to_slice(digits, &mut bytes).map(|()| bytes).map_err(wrong)
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "0x{}", hex::encode(self.0))
    }
}

impl FromStr for Word {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        from_hex(text).map(Self)
    }
}

impl TryFrom<String> for Word {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Self, Mistake> {
        text.parse()
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.to_string()
    }
}
