//! Values as users type them.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use successor_protocol::{Name, PublicKey, limits};
use successor_store::private;

use crate::authority::Amounts;
use crate::error::Error;

/// `UNIT=COUNT`.
pub(super) fn amount(text: &str) -> Result<(Name, u64), String> {
    let (unit, count) = text.split_once('=').ok_or("expected UNIT=COUNT, such as runs=100")?;
    let unit = unit.trim().parse().map_err(|cause| format!("for the unit, {cause}"))?;
    let count = count.trim().parse().ok().filter(|count| *count <= limits::JSON_INTEGER);
    Ok((unit, count.ok_or("the count must be a whole number from 0 to 2^53−1")?))
}

/// The amounts of a repeated `--budget`.
pub(super) fn amounts(given: Vec<(Name, u64)>) -> Result<Amounts, Error> {
    let mut amounts = Amounts::new();
    for (unit, count) in given {
        if amounts.insert(unit.clone(), count).is_some() {
            return Err(Error::Usage(format!("--budget names `{unit}` twice")));
        }
    }
    Ok(amounts)
}

/// One of the words that a record has for `T`, in either case.
pub(super) fn word<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.trim().to_lowercase().into())
}

/// A KEY: 64 hex digits in either case, or a file that holds them.
pub(super) fn public_key(given: &str) -> Result<PublicKey, Error> {
    let parse = |text: &str| text.trim_start_matches('\u{feff}').trim().to_lowercase().parse();
    let invalid = |cause| Error::InvalidKey { given: given.to_owned(), cause };
    if let Ok(key) = parse(given) {
        return Ok(key);
    }
    match private::read_up_to(Path::new(given), 4096) {
        Ok(bytes) => parse(&String::from_utf8_lossy(&bytes))
            .map_err(|_| invalid("the file must hold one Ed25519 key as 64 hex digits, in UTF-8")),
        Err(successor_store::Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
            Err(invalid("it is neither an Ed25519 key in 64 hex digits, nor a file"))
        }
        Err(error) => Err(error.into()),
    }
}
