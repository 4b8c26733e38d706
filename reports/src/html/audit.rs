//! An audit as a page.

use successor_protocol::fault::Party;

use super::{Block, Mark, Section, Sheet, Step};
use crate::audit::{AuditReport, CHECKED, attempt};
use crate::figures::{count, plural};
use crate::language::capitalised;
use crate::timeline::{Moment, Timeline};
use crate::{Language, Tone};
use successor_authority::documents::Error;

fn step(Moment { sequence, time, words, signed_by, .. }: &Moment) -> Step {
    let signer = signed_by.as_deref().unwrap_or("the operator");
    Step {
        when: time.to_utc(),
        what: words.clone(),
        detail: format!("Entry {sequence}, signed by {signer}."),
    }
}

/// The page for a record that does not hold, and none for one that is only newer.
/// `timeline` has the entries that were read before the fault.
pub fn damage_sheet(error: &Error, timeline: &Timeline) -> Option<Sheet> {
    const SHOWN: usize = 5;
    let (headline, what, detail) = match error {
        Error::BadEntry { place, cause, .. } => {
            ("The record is damaged", format!("the first bad entry is {place}"), cause.clone())
        }
        newer if newer.code() == "NEWER_VERSION" => return None,
        other => ("The record does not hold", other.to_string(), String::new()),
    };
    let before =
        timeline.moments.iter().skip(timeline.moments.len().saturating_sub(SHOWN)).map(step);
    let (what, detail) = (capitalised(&what), capitalised(&detail));
    let fault = Step {
        when: "The audit stopped here".to_owned(),
        what: what.clone(),
        detail: detail.clone(),
    };
    let read = format!(
        "{} of the journal had been read, and these are the latest. The operator's seal comes after the last entry, so nothing vouches for them either.",
        count(timeline.reached, "entry")
    );
    let advice = "Do not rely on any of it. Ask its operator to explain, and for a new copy from `successor record`.";
    let cause = (!detail.is_empty()).then(|| Block::Warning(detail + "."));
    Some(Sheet {
        language: Language::En,
        subject: "Audit".to_owned(),
        tone: Tone::Bad,
        headline: headline.to_owned(),
        code: error.code().to_owned(),
        lead: [Block::Sentence(what + ".")]
            .into_iter()
            .chain(cause)
            .chain([Block::Text(advice.to_owned())])
            .collect(),
        sections: Section::of(
            "Where",
            [Block::Aside(read), Block::Timeline(before.chain([fault]).collect())],
        )
        .into_iter()
        .collect(),
    })
}

impl AuditReport {
    fn signers(&self) -> Vec<Mark> {
        let parties = self.audited.signers.iter().map(|signer| {
            let records = match signer.party {
                Party::Operator => "the journal, with every freeze, nonce and action in it",
                Party::Custodian => "the commitment and the closing of each of its draws, and its ledger of attempts",
                _ => "the receipt of each examination that it ran, with the verdict and its proofs",
            };
            Mark {
                tone: if signer.pinned { Tone::Good } else { Tone::Plain },
                name: signer.party.to_string(),
                outcome: if signer.pinned { "pinned" } else { "not pinned" }.to_owned(),
                detail: format!("Signed {records}. `{}`", signer.public_key),
            }
        });
        let principals = self.principals.iter().filter(|(_, (_, decisions))| *decisions > 0);
        let principals = principals.map(|(name, (key, decisions))| Mark {
            tone: Tone::Plain,
            name: name.to_string(),
            outcome: "principal".to_owned(),
            detail: format!(
                "Signed {}.{}",
                count(*decisions, "decision"),
                key.map(|key| format!(" `{key}`")).unwrap_or_default()
            ),
        });
        parties.chain(principals).collect()
    }

    pub fn sheet(&self) -> Sheet {
        let audited = &self.audited;
        let figures = [
            (audited.checkpoint.sequence, "journal entry"),
            (audited.verdicts as u64, "verdict"),
            (audited.actions as u64, "action"),
            (audited.abandoned.len() as u64, "abandoned attempt"),
            (audited.hidden.len() as u64, "hidden attempt"),
        ];
        let mut lead = vec![
            Block::Sentence(capitalised(&self.finding())),
            Block::Figures(
                figures.map(|(number, noun)| (number.to_string(), plural(number, noun))).into(),
            ),
            Block::Text(CHECKED.to_owned()),
        ];
        lead.extend(self.tasks().map(Block::Text));
        lead.extend(self.problems().map(Block::Warning));
        let attempts = self.lists().flat_map(|(_, heading, attempts)| {
            [Block::Text(heading.to_owned()), Block::List(attempts.iter().map(attempt).collect())]
        });
        let pinned = "A key is pinned if you gave it to the audit. A principal is a key that the operator trusts to admit, grant or revoke.";
        let signers = [Block::Marks(self.signers()), Block::Aside(pinned.to_owned())].into_iter();
        let steps = self.timeline.iter().map(step);
        let timeline = self.omission().map(Block::Aside).into_iter();
        let sections = [
            Section::of("Attempts without a verdict in the journal", attempts),
            Section::of("Who signed what", signers.chain(self.ledgers().map(Block::Aside))),
            Section::of("Chain of custody", timeline.chain([Block::Timeline(steps.collect())])),
            Section::of(
                "What this does not establish",
                [Block::List(self.not_established.clone())],
            ),
        ];
        let (tone, headline, code) = match self.clean {
            true => (Tone::Good, "The record holds", "CLEAN"),
            false => (Tone::Bad, "The record leaves something out", "NOT_CLEAN"),
        };
        Sheet {
            language: Language::En,
            subject: format!("Audit · {}", audited.issued_at.to_utc()),
            tone,
            headline: headline.to_owned(),
            code: code.to_owned(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }
}
