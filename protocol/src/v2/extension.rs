//! The end of a workload's file name, by which compilers and formatters choose what to do.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::text::{InvalidText, text_form};

/// After one of these, the part before it belongs to the extension too, as in `.tar.gz`.
const COMPRESSED: [&str; 7] = ["br", "bz2", "gz", "lz", "lz4", "xz", "zst"];

/// An extension with its dot, such as `.c` or `.tar.gz`. It needs no quoting in a shell.
/// A workload that is a folder travels as a tar archive, and has `/` in place of an extension.
#[derive(Clone, PartialEq, Eq)]
pub struct Extension(String);

impl Extension {
    /// What marks a folder.
    pub fn folder() -> Self {
        Self("/".into())
    }

    /// Whether this marks a folder.
    pub fn is_folder(&self) -> bool {
        self.0 == "/"
    }

    /// What marks several rows of a table that are to be scored, each a line of JSON.
    pub fn rows() -> Self {
        Self("#".into())
    }

    /// The extension of the file at `path`. The rest of its name could give an answer away.
    pub fn of(path: &Path) -> Option<Self> {
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Some(Self::folder());
        }
        let last = path.extension()?.to_str()?;
        let inner = Path::new(path.file_stem()?).extension().and_then(|inner| inner.to_str());
        let inner =
            inner.filter(|inner| COMPRESSED.contains(&last) || (*inner, last) == ("d", "ts"));
        let both = inner.and_then(|inner| format!(".{inner}.{last}").parse().ok());
        both.or_else(|| format!(".{last}").parse().ok())
    }

    /// Reads an extension as a user types it, with or without its dot.
    pub fn typed(text: &str) -> Result<Self, InvalidText> {
        format!(".{}", text.trim().trim_start_matches('.')).parse()
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Extension {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+_-".contains(&byte);
        let is_part = |part: &str| (1..=24).contains(&part.len()) && part.bytes().all(is_plain);
        let is_valid = text.strip_prefix('.').is_some_and(|rest| rest.splitn(2, '.').all(is_part));
        (is_valid || matches!(text, "/" | "#"))
            .then(|| Self(text.to_owned()))
            .ok_or(InvalidText("an extension such as .c or .tar.gz"))
    }
}

text_form!(Extension, r"^(/|#|(\.[A-Za-z0-9+_-]{1,24}){1,2})$");
