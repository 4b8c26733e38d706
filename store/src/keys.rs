//! Public keys as people pass them on.

use successor_protocol::PublicKey;

/// Starts a secret's file, so that it is not taken for a public key, which has as many digits.
pub(crate) const SECRET_MARK: &[u8] = b"SECRET:";
/// The largest file that holds a key.
pub const MOST_KEY_BYTES: usize = 4096;

/// Why some bytes are no public key.
#[derive(Debug, thiserror::Error)]
pub enum BadKey {
    /// They are a secret one.
    #[error("this file holds a secret key; give the public one, which was printed")]
    Secret,
    /// They are anything else.
    #[error("the file must hold one Ed25519 key as 64 hex digits, in UTF-8")]
    Malformed,
}

/// Reads 64 hex digits in either case, as they are pasted or saved.
pub fn public_key_in(bytes: &[u8]) -> Result<PublicKey, BadKey> {
    if bytes.windows(SECRET_MARK.len()).any(|part| part.eq_ignore_ascii_case(SECRET_MARK)) {
        return Err(BadKey::Secret);
    }
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').trim().to_lowercase().parse().map_err(|_| BadKey::Malformed)
}

/// Reads a KEY argument: 64 hex digits in either case, or a file that holds them. The error says
/// what is wrong.
#[cfg(unix)]
pub fn public_key(given: &str) -> Result<PublicKey, String> {
    use crate::{Error, private};
    public_key_in(given.as_bytes()).or_else(|_| {
        match private::read_up_to(given.as_ref(), MOST_KEY_BYTES) {
            Ok(bytes) => public_key_in(&bytes).map_err(|bad| bad.to_string()),
            Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::NotFound => {
                Err("it is neither an Ed25519 key in 64 hex digits, nor a file".to_owned())
            }
            Err(error) => Err(error.to_string()),
        }
    })
}
