//! Keeps the values of passed variables out of what is stored of a program's output.

use std::io::{self, Cursor, Read};

/// Where there are secrets, no more than this is kept.
const MOST_BYTES: u64 = 16 << 20;
/// The shortest start of a secret that is blanked. A shorter one could be any text.
const SHORTEST_PREFIX: usize = 8;

/// The `size` bytes of `content`, with each of `secrets` blanked where it stands in plain, and the
/// new size. A program that encodes a secret still gets it through.
pub fn without<'a>(
    secrets: &[&str],
    content: impl Read + 'a,
    size: u64,
) -> io::Result<(Box<dyn Read + 'a>, u64)> {
    if secrets.is_empty() {
        return Ok((Box::new(content), size));
    }
    let mut bytes = Vec::new();
    content.take(size.min(MOST_BYTES)).read_to_end(&mut bytes)?;
    let original = bytes.clone();
    for secret in secrets.iter().map(|secret| secret.as_bytes()).filter(|secret| !secret.is_empty())
    {
        let places =
            original.windows(secret.len()).enumerate().filter(|(_, window)| *window == secret);
        places.for_each(|(at, _)| bytes[at..at + secret.len()].fill(b'*'));
        // The content may have been cut in the middle of a secret.
        let kept =
            (SHORTEST_PREFIX..secret.len()).rfind(|length| original.ends_with(&secret[..*length]));
        bytes[original.len() - kept.unwrap_or(0)..].fill(b'*');
    }
    let size = bytes.len() as u64;
    Ok((Box::new(Cursor::new(bytes)), size))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_that_is_cut_short_is_blanked_too() {
        let text = "canary-123456 and canary-123456";
        let (kept, _) = super::without(&["canary-123456"], text.as_bytes(), 28).unwrap();
        assert_eq!(std::io::read_to_string(kept).unwrap(), "************* and **********");
    }
}
