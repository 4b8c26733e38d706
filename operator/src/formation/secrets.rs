//! Keeps credentials out of everything that a formation records or passes on.

use zeroize::Zeroizing;

/// The fewest bytes in a secret. A shorter value, such as `1`, is a setting, and would be found
/// everywhere.
const SHORTEST: usize = 8;

#[derive(Default)]
pub(super) struct Secrets(Vec<Zeroizing<String>>);

impl<'a> Extend<&'a str> for Secrets {
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, values: I) {
        let long = values.into_iter().map(str::trim).filter(|value| value.len() >= SHORTEST);
        self.0.extend(long.map(|value| Zeroizing::new(value.to_owned())));
    }
}

impl Secrets {
    pub(super) fn blank(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(&**secret, "[secret]"))
    }

    /// Blanks a part of a secret at either end of `piece`, where a long line may have been cut.
    fn blank_ends(&self, piece: &str) -> String {
        let is_part = |text: &&str| self.0.iter().any(|secret| secret.contains(text));
        let starts =
            piece.char_indices().map(|(at, character)| &piece[..at + character.len_utf8()]);
        let ends = piece.char_indices().rev().map(|(at, _)| &piece[at..]);
        let [start, end] = [starts.take_while(is_part).last(), ends.take_while(is_part).last()]
            .map(|part| part.map(str::len).filter(|length| *length >= SHORTEST).unwrap_or(0));
        let mark = |length| if length > 0 { "[secret]" } else { "" };
        [mark(start), piece.get(start..piece.len() - end).unwrap_or_default(), mark(end)].concat()
    }

    /// The first `most` bytes of `text`, without secrets or control characters, so that it can be
    /// stored and sent on.
    pub(super) fn excerpt(&self, text: &str, most: usize) -> String {
        let whole = self.blank(text);
        let pieces = whole.split('…').map(|piece| self.blank_ends(piece));
        let text = pieces.collect::<Vec<_>>().join("…").replace(is_unwritable, "\u{fffd}");
        match text.split_at(text.floor_char_boundary(most)) {
            (whole, "") => whole.to_owned(),
            (start, _) => format!("{start}…"),
        }
    }

    /// Whether `new` holds a secret that `old` did not.
    pub(super) fn is_added(&self, old: &[u8], new: &[u8]) -> bool {
        let [old, new] = [old, new].map(String::from_utf8_lossy);
        self.0.iter().any(|secret| new.contains(&**secret) && !old.contains(&**secret))
    }
}

/// Whether `character` is a control character that text files do not have.
pub(super) fn is_unwritable(character: char) -> bool {
    character.is_control() && !"\n\r\t\x0c".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_blanked_before_the_text_is_cut() {
        let mut secrets = Secrets::default();
        secrets.extend(["canary-123456\n", "1"]);
        assert_eq!(secrets.excerpt("1 canary-123456", 9), "1 [secret…");
        assert_eq!(secrets.excerpt("a=canary-12…\n…ary-123456 b", 99), "a=[secret]…\n…[secret] b");
        assert_eq!(secrets.excerpt("é\x1b", 1), "…");
        assert!(secrets.is_added(b"", b"\xffcanary-123456"));
        assert!(!secrets.is_added(b"canary-123456", b"canary-123456 1"));
    }
}
