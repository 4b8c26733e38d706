//! Checks findings against their sources.

use serde::Deserialize;
use successor_protocol::Digest;

use super::{Citation, Finding, Input, MOST_FINDINGS, Source};
use crate::checking::{Checks, require};
use crate::input::Mistake;
use crate::json;

/// The longest claim or quote. Quoting a whole source would find everything and show nothing.
const LONGEST_TEXT: usize = 4000;

/// What a result says. A solver needs to give only its findings.
#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(crate) findings: Vec<Finding>,
    sources: Option<Vec<Citation>>,
}

pub(crate) fn check(input: &Input, claims: &Claims) -> Result<Checks, Mistake> {
    let too_many = format_args!("there are more than {MOST_FINDINGS}");
    require(claims.findings.len() <= MOST_FINDINGS, "findings", too_many)?;
    for (at, Finding { claim, source_id, quote }) in claims.findings.iter().enumerate() {
        let place = format_args!("findings[{at}]");
        let is_sized = |text: &str| (1..=LONGEST_TEXT).contains(&text.trim().chars().count());
        let problem = format_args!("its claim and its quote need 1 to {LONGEST_TEXT} characters");
        require(is_sized(claim) && is_sized(quote), place, problem)?;
        let source = input.sources.iter().find(|source| source.id == *source_id);
        let source =
            source.ok_or_else(|| Mistake::new(place, format!("`{source_id}` is no source")))?;
        let problem = format_args!("`{source_id}` does not have the quote \"{quote:.200}\"");
        require(source.text.contains(quote), place, problem)?;
    }
    if let Some(cited) = &claims.sources {
        let is_same = |(cited, source): (&Citation, &Source)| {
            (&cited.id, &cited.title, &cited.url) == (&source.id, &source.title, &source.url)
                && is_digest_of(cited.sha256, &source.text)
        };
        let are_same =
            cited.len() == input.sources.len() && cited.iter().zip(&input.sources).all(is_same);
        require(are_same, "sources", "they are not the task's sources")?;
    }
    Ok(vec!["each quote is in the source that it names, exactly"])
}

/// A JSON string has two usual spellings: Python escapes all but ASCII, unless it is told not to.
fn is_digest_of(digest: Digest, text: &str) -> bool {
    let quoted = json::quoted(text);
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(ascii @ ..0x7f) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let matches = |spelling: &str| Digest::of_bytes(spelling.as_bytes()) == digest;
    matches(&quoted) || matches(&quoted.encode_utf16().map(escape).collect::<String>())
}

/// The share of the `wanted` passages, one on each line, that a quote holds.
pub(crate) fn share_quoted(claims: &Claims, wanted: &str) -> Option<f64> {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let quotes: Vec<_> = claims.findings.iter().map(|finding| plain(&finding.quote)).collect();
    let wanted: Vec<_> = wanted.lines().map(plain).filter(|line| !line.is_empty()).collect();
    let found = wanted.iter().filter(|line| quotes.iter().any(|quote| quote.contains(*line)));
    (!wanted.is_empty()).then(|| found.count() as f64 / wanted.len() as f64)
}
