//! Values as users type them.

use std::io::ErrorKind;
use std::path::Path;

use bytesize::ByteSize;
use successor_protocol::{Name, PublicKey, limits};
use successor_store::private;

use crate::error::Error;

/// A percentage, in basis points. The sign is required, since `0.05` could mean either.
pub(super) fn margin_bps(text: &str) -> Result<u32, &'static str> {
    const EXPECTED: &str = "expected a percentage with at most two decimals, such as 5% or 2.5%";
    let number = text.trim().strip_suffix('%').ok_or(EXPECTED)?.trim_end();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    let has_digit = number.contains(|character: char| character.is_ascii_digit());
    if fraction.len() > 2 || !has_digit {
        return Err(EXPECTED);
    }
    format!("0{whole}{fraction:0<2}").parse().map_err(|_| EXPECTED)
}

pub(super) fn milliseconds(text: &str) -> Result<u64, &'static str> {
    let duration = humantime::parse_duration(text.trim());
    let duration =
        duration.map_err(|_| "expected a time with its unit, such as 500ms, 10s or 2m")?;
    Ok(duration.as_millis().try_into().unwrap_or(u64::MAX))
}

pub(super) fn bytes(text: &str) -> Result<u64, &'static str> {
    let size = text.trim().parse::<ByteSize>();
    size.map(|size| size.as_u64()).map_err(|_| "expected a size such as 512MiB or 2GiB")
}

/// `UNIT=COUNT`.
pub(super) fn amount(text: &str) -> Result<(Name, u64), String> {
    let (unit, count) = text.split_once('=').ok_or("expected UNIT=COUNT, such as runs=100")?;
    let unit = unit.trim().parse().map_err(|cause| format!("for the unit, {cause}"))?;
    let count = count.trim().parse().ok().filter(|count| *count <= limits::JSON_INTEGER);
    Ok((unit, count.ok_or("the count must be a whole number from 0 to 2^53−1")?))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_read_exactly() {
        let read = ["5%", " 2.5 % ", "0.01%", ".5%", "100.000%", "0%"].map(margin_bps);
        assert_eq!(read, [500, 250, 1, 50, 10_000, 0].map(Ok));
    }

    #[test]
    fn an_ambiguous_margin_is_refused() {
        for text in
            ["5", "0.05", "%", ".%", "-5%", "+5%", "1.234%", "1.2.3%", "5,5%", "1e9%", "1.é%"]
        {
            assert!(margin_bps(text).is_err(), "{text}");
        }
    }
}
