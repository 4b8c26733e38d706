//! Why a form gets no finding, and how the page says so.

use std::path::PathBuf;

use successor_authority::documents;
use successor_engines::files;
use successor_engines::input::Mistake;
use successor_reports::figures::size;
use successor_reports::{Explanation, Language, Tone, say};
use successor_store::BadKey;

use crate::Answer;
use crate::form::label;

/// A field is named as it is in the page's forms.
pub(crate) enum Error {
    Document(documents::Error),
    File(files::Error),
    /// A value that does not fit, with its field as the place.
    Field(Mistake),
    Missing(&'static str),
    Key(&'static str, BadKey),
    TwoKeys,
    TooLarge {
        name: PathBuf,
        most: usize,
    },
    Unreadable(PathBuf),
    NeedsSandbox,
    /// A page or a file could not be put together.
    Unwritten(std::io::Error),
}

impl From<documents::Error> for Error {
    fn from(error: documents::Error) -> Self {
        Self::Document(error)
    }
}

impl From<files::Error> for Error {
    fn from(error: files::Error) -> Self {
        Self::File(error)
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self::Field(mistake)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unwritten(error)
    }
}

impl Error {
    pub(crate) fn field(field: &str, problem: impl ToString) -> Self {
        Self::Field(Mistake::new(field, problem.to_string()))
    }

    pub(crate) fn answer(&self, language: Language) -> Answer {
        let in_field = |field, problem: String| {
            say!(language, "web-in-field", field = label(language, field), problem)
        };
        let (code, remark) = match self {
            Self::Document(error) => return explained(&error.into(), language),
            Self::File(error) => return explained(&error.into(), language),
            Self::Field(mistake) if mistake.place.is_empty() => ("USAGE", mistake.problem.clone()),
            Self::Field(mistake) => ("USAGE", in_field(&mistake.place, mistake.problem.clone())),
            Self::Missing(field) => ("USAGE", in_field(field, say!(language, "web-missing"))),
            Self::Key(field, BadKey::Secret) => {
                ("USAGE", in_field(field, say!(language, "web-key-secret")))
            }
            Self::Key(field, BadKey::Malformed) => {
                ("USAGE", in_field(field, say!(language, "web-key-malformed")))
            }
            Self::TwoKeys => ("USAGE", say!(language, "web-two-keys")),
            Self::TooLarge { name, most } => {
                let most = language.figure(size(*most as u64));
                ("TOO_LARGE", say!(language, "web-too-large", file = name.display(), most))
            }
            Self::Unreadable(name) => {
                ("IO", say!(language, "web-unreadable", file = name.display()))
            }
            Self::NeedsSandbox => ("INVALID_TASK", say!(language, "web-needs-sandbox")),
            Self::Unwritten(cause) => ("IO", cause.to_string()),
        };
        refusal(code, language, [remark])
    }
}

/// A checker's own message stays English, as on the command line.
fn explained(explanation: &Explanation, language: Language) -> Answer {
    let Explanation { code, message, step, .. } = explanation;
    let advice = step.iter().map(|step| language.translate(&step.advice));
    let kinds = (*code == "MALFORMED").then(|| say!(language, "web-check-kinds"));
    let remarks = [message.clone()].into_iter().chain(advice).chain(kinds);
    refusal(code, language, remarks).printing(&explanation.page())
}

fn refusal(
    code: &'static str,
    language: Language,
    remarks: impl IntoIterator<Item = String>,
) -> Answer {
    let mut answer = Answer::new(Tone::Bad, say!(language, "web-refused", code), remarks);
    answer.code = code;
    answer
}
