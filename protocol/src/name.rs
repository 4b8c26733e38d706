use std::fmt;
use std::str::FromStr;

use crate::Digest;
use crate::text::{InvalidText, text_form};

/// The identity of a request or an examination: a lowercase UUID.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(uuid::Uuid);

impl Id {
    /// A version 4 UUID made from random bytes.
    pub fn from_random(bytes: [u8; 16]) -> Self {
        Self(uuid::Builder::from_random_bytes(bytes).into_uuid())
    }

    /// An id that is no version 4 UUID, so that no random id equals it.
    pub(crate) const fn reserved(number: u128) -> Self {
        Self(uuid::Uuid::from_u128(number))
    }

    /// The first eight digits, which commands accept in place of the whole.
    pub fn short(self) -> String {
        format!("{:08x}", self.0.as_fields().0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Id {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let id = text.parse().ok().map(Self).filter(|id| id.to_string() == text);
        id.ok_or(InvalidText("a lowercase UUID with hyphens"))
    }
}

text_form!(Id, "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$");

/// The name of a principal, an institution or a family. It is safe in a path and in a shell.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

const LONGEST: usize = 100;

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}

impl From<Id> for Name {
    fn from(id: Id) -> Self {
        Self(id.to_string())
    }
}

impl Name {
    /// A name fixed in the source, which must be a valid one.
    pub fn fixed(name: &'static str) -> Self {
        debug_assert!(name.parse::<Self>().is_ok());
        Self(name.to_owned())
    }

    /// A name for whatever has this digest. `prefix` is fixed in the source and must be a name.
    pub fn of_digest(prefix: &'static str, digest: &Digest) -> Self {
        Self(format!("{}-{}", Self::fixed(prefix), hex::encode(&digest.as_bytes()[..8])))
    }

    /// This name, a hyphen and `suffix`, less what a name may not hold.
    #[must_use]
    pub fn and(&self, suffix: impl fmt::Display) -> Self {
        let joined = format!("{self}-{suffix}");
        Self(joined.chars().filter(|character| is_allowed(*character)).take(LONGEST).collect())
    }

    /// `text` if that is a name. Otherwise what a name may hold of it, and the start of its digest.
    #[doc(hidden)]
    pub fn like(text: &str) -> Self {
        text.parse().unwrap_or_else(|_| {
            let words = text.split(|character: char| !character.is_ascii_alphanumeric());
            let words = words.filter(|word| !word.is_empty()).map(|word| format!("{word}-"));
            let start: String = words.collect::<String>().chars().take(LONGEST - 6).collect();
            Self(start + &hex::encode(&Digest::of_bytes(text.as_bytes()).as_bytes()[..3]))
        })
    }

    /// The name's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Name {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let valid = text.len() <= LONGEST
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.chars().all(is_allowed);
        valid.then(|| Self(text.to_owned())).ok_or(InvalidText(
            "up to 100 ASCII letters, digits, dots, hyphens and underscores, \
             starting with a letter or a digit",
        ))
    }
}

text_form!(Name, "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$");
