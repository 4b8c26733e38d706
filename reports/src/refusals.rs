//! The advice that goes with a file that is not believed.

use successor_authority::documents::{self, Document};
use successor_authority::result::WrongSigner;
use successor_engines::export::Refusal;
use successor_engines::files;

use super::{Explanation, Step};

pub const NEWER: &str = "Nothing is wrong with it. Upgrade successor, and try again.";
const UPGRADE: &str = "Upgrade successor, and check it again.";
const OTHER_KEY: &str = "Do not rely on it, unless you gave the wrong key.";

fn say(advice: &str) -> Option<Step> {
    Some(Step::say(advice))
}

impl From<&documents::Error> for Explanation {
    fn from(error: &documents::Error) -> Self {
        use documents::Error;
        let step = match error {
            Error::WrongDocument { found, wanted, .. } => after_wrong_document(*found, *wanted),
            Error::Malformed { cause, .. } if cause.is_newer() => say(NEWER),
            Error::NotAuthentic { .. } => {
                say("Do not rely on it. Ask its operator for a new export.")
            }
            Error::BadEntry { .. } => say("Do not rely on any of it. Ask its operator to explain."),
            Error::Newer { .. } => say(UPGRADE),
            Error::Signer(WrongSigner::OtherKey { .. }) => say(OTHER_KEY),
            _ => None,
        };
        Self { code: error.code(), message: error.to_string(), excerpt: String::new(), step }
    }
}

impl From<&files::Error> for Explanation {
    fn from(error: &files::Error) -> Self {
        let step = match error {
            files::Error::Export { refusal, .. } => match refusal {
                Refusal::Newer => say(UPGRADE),
                Refusal::OtherKey(_) => say(OTHER_KEY),
                Refusal::Altered(_) | Refusal::Wrong(_) => say("Do not rely on it."),
                Refusal::Malformed(_) | Refusal::OtherPlan(_) => None,
            },
            _ => None,
        };
        Self { code: error.code(), message: error.to_string(), excerpt: String::new(), step }
    }
}

fn after_wrong_document(found: Document, wanted: Document) -> Option<Step> {
    match (found, wanted) {
        (Document::Backup, _) => say("It holds a home's keys, and goes to `successor restore`."),
        (Document::Package, Document::Backup) => {
            say("It holds no keys, and goes to `successor import`.")
        }
        _ => say(&format!("In an evidence folder, that is `{}`.", wanted.file_name()?)),
    }
}
