//! Values that travel as validated strings, and text that is safe to show.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

/// A string that is not what its place requires.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct InvalidText(pub &'static str);

/// Makes a type use its `Display` and `FromStr` text in JSON and in `Debug` too. `$pattern`
/// describes that text in schemas.
macro_rules! text_form {
    ($type:ty, $pattern:expr) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "pattern": $pattern})
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                source.deserialize_str($crate::text::TextVisitor(std::marker::PhantomData))
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }
    };
}
pub(crate) use text_form;

/// Parses a string where it lies. Records are full of digests, and a copy of each would show.
pub(crate) struct TextVisitor<T>(pub(crate) PhantomData<T>);

impl<T: FromStr<Err: fmt::Display>> serde::de::Visitor<'_> for TextVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// Reads 32 bytes from lowercase hex. Signed records allow one spelling only.
pub(crate) fn lowercase_hex(text: &str) -> Result<[u8; 32], InvalidText> {
    let mut bytes = [0; 32];
    match base16ct::lower::decode(text, &mut bytes).map(<[u8]>::len) {
        Ok(32) => Ok(bytes),
        _ => Err(InvalidText("64 lowercase hex digits")),
    }
}

/// Writes 32 bytes as lowercase hex. Records are full of them, so it allocates nothing.
pub(crate) fn write_hex(bytes: &[u8; 32], formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    formatter.write_str(base16ct::lower::encode_str(bytes, &mut [0; 64]).map_err(|_| fmt::Error)?)
}

/// A number, and an English noun in the form for that many.
#[doc(hidden)]
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match (number.try_into().unwrap_or(u64::MAX), noun.strip_suffix("try")) {
        (1, _) => format!("1 {noun}"),
        (number, Some(stem)) => format!("{number} {stem}tries"),
        (number, None) => format!("{number} {noun}s"),
    }
}

/// Spells out the characters that a terminal would obey instead of showing: controls, line
/// separators and bidirectional overrides.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
