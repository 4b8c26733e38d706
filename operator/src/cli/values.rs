//! Values as users type them.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use successor_protocol::trust::{Anchor, Provenance, Role};
use successor_protocol::{Name, PublicKey, SecretKey, limits};
use successor_store::private;

use super::Error;
use crate::authority::Amounts;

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

/// Parses a variant of `T` from its serialized name, in either case.
pub(super) fn word<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.trim().to_lowercase().into())
}

/// A KEY: 64 hex digits in either case, or a file that holds them.
pub(super) fn public_key(given: &str) -> Result<PublicKey, Error> {
    successor_store::public_key(given)
        .map_err(|cause| Error::InvalidKey { given: given.to_owned(), cause })
}

/// The anchor that trusts `key` in `roles`. The key counts as independent only with an
/// `attestation`.
pub(super) fn anchor(
    key: &str,
    roles: impl IntoIterator<Item = Role>,
    attestation: Option<String>,
) -> Result<Anchor, Error> {
    Ok(Anchor {
        provenance: if attestation.is_some() { Provenance::Independent } else { Provenance::Local },
        independence_attestation: attestation.unwrap_or_default(),
        ..Anchor::local(public_key(key)?, roles)
    })
}

/// The key in a file that `keygen` wrote.
pub(super) fn secret_key(file: PathBuf) -> Result<SecretKey, Error> {
    match private::read_secret(&file) {
        Err(successor_store::Error::Damaged { .. }) => Err(Error::InvalidSecret(file)),
        seed => Ok(SecretKey::from_seed(&*seed?)),
    }
}

/// A time with its unit, of at most `MOST` milliseconds.
pub(super) fn time_within<const MOST: u64>(text: &str) -> Result<u64, String> {
    let time = successor_runner::missions::values::milliseconds(text)?;
    (time <= MOST)
        .then_some(time)
        .ok_or_else(|| format!("expected at most {} days", MOST / 86_400_000))
}

/// `word` as an id, if it has only hex digits and dashes, and no file has that name.
pub(super) fn as_id(word: &Path) -> Option<&str> {
    let is_id = |text: &&str| text.chars().all(|each| each.is_ascii_hexdigit() || each == '-');
    word.to_str().filter(is_id).filter(|_| !word.exists())
}

/// Refuses an output file that could not be written, before an attempt is spent. `coming` is a
/// folder that does not exist yet, but will when the file is written.
pub(super) fn prepare_file(file: &Path, coming: Option<&Path>) -> Result<(), Error> {
    private::require_new(file)?;
    if coming.is_none() || file.parent() != coming {
        private::NewFile::beside(file)?;
    }
    Ok(())
}
