//! What the page shows for a form.

use serde::Serialize;
use successor_reports::html::{Sheet, split_code};
use successor_reports::{Page, Tone};

use crate::Error;

/// Every string but `sheet` is plain text.
#[derive(Default, Serialize)]
pub(crate) struct Answer {
    /// A class of the style sheet.
    tone: &'static str,
    headline: String,
    /// The kind of a refusal, as the command line names it.
    pub(crate) code: &'static str,
    /// Sentences in pieces, each with whether it is code.
    remarks: Vec<Vec<(bool, String)>>,
    pub(crate) warnings: Vec<String>,
    /// What to run next.
    pub(crate) command: &'static str,
    /// What the command line prints for the same files.
    printed: String,
    /// The report, as HTML.
    sheet: String,
    /// Whether the report rests on a signature that no trusted key was held against.
    pub(crate) is_untrusted: bool,
    pub(crate) files: Vec<Download>,
}

#[derive(Serialize)]
pub(crate) struct Download {
    name: &'static str,
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
}

impl Answer {
    pub(crate) fn new(
        tone: Tone,
        headline: String,
        remarks: impl IntoIterator<Item = String>,
    ) -> Self {
        let remarks = remarks.into_iter().map(|remark| split_code(&remark)).collect();
        Self { tone: tone.class(), headline, remarks, ..Self::default() }
    }

    pub(crate) fn printing(self, page: &Page) -> Self {
        Self { printed: page.render(false), ..self }
    }

    /// Shows the `sheet`, and offers it as a page of its own under this `name`.
    pub(crate) fn showing(self, name: &'static str, sheet: &Sheet) -> Result<Self, Error> {
        Ok(Self { sheet: sheet.to_string(), ..self }.offering(name, sheet.document()?))
    }

    pub(crate) fn offering(mut self, name: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.push(Download { name, bytes: bytes.into() });
        self
    }
}
