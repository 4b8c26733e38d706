//! English and French.

use crate::lifecycle::rehearsal::Language;

/// The English or the French text, formatted.
macro_rules! say {
    ($language:expr, $english:literal, $french:literal) => {
        match $language {
            $crate::lifecycle::rehearsal::Language::En => format!($english),
            $crate::lifecycle::rehearsal::Language::Fr => format!($french),
        }
    };
}
pub(crate) use say;

impl Language {
    /// A figure with its unit, as this language writes it.
    pub(super) fn figure(self, english: String) -> String {
        match self {
            Self::En => english,
            Self::Fr => english.replace('.', ",").replace('B', "o").replace('%', " %"),
        }
    }
}
