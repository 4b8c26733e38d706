//! Public keys as people pass them on.

use std::io::ErrorKind;
use std::path::Path;

use successor_protocol::PublicKey;

use crate::private::SECRET_MARK as MARK;
use crate::{Error, private};

/// Reads a KEY argument: 64 hex digits in either case, or a file that holds them. The error says
/// what is wrong.
pub fn public_key(given: &str) -> Result<PublicKey, String> {
    let parse = |text: &str| text.trim_start_matches('\u{feff}').trim().to_lowercase().parse();
    parse(given).or_else(|_| match private::read_up_to(Path::new(given), 4096) {
        Ok(bytes) if bytes.windows(MARK.len()).any(|part| part.eq_ignore_ascii_case(MARK)) => {
            Err("this file holds a secret key; give the public one, which was printed".to_owned())
        }
        Ok(bytes) => parse(&String::from_utf8_lossy(&bytes)).map_err(|_| {
            "the file must hold one Ed25519 key as 64 hex digits, in UTF-8".to_owned()
        }),
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
            Err("it is neither an Ed25519 key in 64 hex digits, nor a file".to_owned())
        }
        Err(error) => Err(error.to_string()),
    })
}
