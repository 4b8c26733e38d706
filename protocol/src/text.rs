//! Values that travel as validated strings, and text that is safe to show.

use std::fmt;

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
                String::deserialize(source)?.parse().map_err(serde::de::Error::custom)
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

/// Reads 32 bytes from lowercase hex. Signed records allow one spelling only.
pub(crate) fn lowercase_hex(text: &str) -> Result<[u8; 32], InvalidText> {
    let mut bytes = [0; 32];
    let lowercase = !text.bytes().any(|byte| byte.is_ascii_uppercase());
    match hex::decode_to_slice(text, &mut bytes) {
        Ok(()) if lowercase => Ok(bytes),
        _ => Err(InvalidText("64 lowercase hex digits")),
    }
}

/// Writes 32 bytes as lowercase hex. Records are full of them, so it allocates nothing.
pub(crate) fn write_hex(bytes: &[u8; 32], formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut digits = [0; 64];
    hex::encode_to_slice(bytes, &mut digits).map_err(|_| fmt::Error)?;
    formatter.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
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
