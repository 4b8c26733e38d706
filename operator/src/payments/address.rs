//! An Ethereum address, and finding the one that signed a message.

use std::fmt;
use std::str::FromStr;

use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde::Deserialize;
use successor_engines::keccak::{Word, from_hex};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Address(pub(super) [u8; 20]);

impl Address {
    /// Who signed `message` as a personal message (EIP-191). Any other message gives some other address.
    pub(super) fn of_signer(message: &str, signature: &str) -> Option<Self> {
        let [pair @ .., last] = from_hex::<65>(signature).ok()?;
        let parity = RecoveryId::from_byte([0, 1, 27, 28].contains(&last).then_some(last % 27)?)?;
        let hash = Word::keccak(
            format!("\x19Ethereum Signed Message:\n{}{message}", message.len()).as_bytes(),
        );
        let key = VerifyingKey::recover_from_prehash(
            &hash.0,
            &Signature::from_slice(&pair).ok()?,
            parity,
        )
        .ok()?;
        Word::keccak(key.to_sec1_point(false).as_bytes().get(1..)?)
            .0
            .last_chunk()
            .copied()
            .map(Self)
    }

    /// Its digits, in the mixed case that serves as a checksum (EIP-55).
    fn checksummed(self) -> String {
        let digits = hex::encode(self.0);
        let hash = hex::encode(Word::keccak(digits.as_bytes()).0);
        digits
            .chars()
            .zip(hash.chars())
            .map(|(digit, mark)| if mark >= '8' { digit.to_ascii_uppercase() } else { digit })
            .collect()
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = Self(from_hex(text).map_err(|mistake| mistake.to_string())?);
        let digits = &text.trim()[text.trim().len() - 40..];
        let is_mixed = digits != digits.to_lowercase() && digits != digits.to_uppercase();
        if is_mixed && digits != address.checksummed() {
            return Err(
                "its capital letters are a checksum, which fails; a digit may be mistyped".into()
            );
        }
        Ok(address)
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "0x{}", hex::encode(self.0))
    }
}
