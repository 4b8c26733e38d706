//! An audit as a page.

use super::{Block, Mark, Section, Sheet, TimelineRow};
use crate::audit::{AuditReport, doubts};
use crate::language::capitalised;
use crate::timeline::{Moment, Timeline};
use crate::verification::pinned;
use crate::{Language, Tone, say};
use successor_authority::documents::Error;

fn step(Moment { sequence, time, words, signer, .. }: &Moment, language: Language) -> TimelineRow {
    TimelineRow {
        when: time.to_utc(),
        what: words.clone(),
        detail: say!(language, "audit-entry", sequence, signer),
    }
}

/// The page for a record that does not hold, and none for one that is only newer.
/// `timeline` has the entries that were read before the fault.
pub fn damage_sheet(error: &Error, timeline: &Timeline) -> Option<Sheet> {
    const SHOWN: usize = 5;
    let language = timeline.language;
    let (headline, what, detail) = match error {
        Error::BadEntry { place, cause, .. } => (
            say!(language, "audit-headline-damaged"),
            say!(language, "audit-first-bad", place),
            cause.clone(),
        ),
        newer if newer.code() == "NEWER_VERSION" => return None,
        other => (say!(language, "audit-headline-refused"), other.to_string(), String::new()),
    };
    let before = timeline
        .moments
        .iter()
        .skip(timeline.moments.len().saturating_sub(SHOWN))
        .map(|moment| step(moment, language));
    let (what, detail) = (capitalised(&what), capitalised(&detail));
    let fault = TimelineRow {
        when: say!(language, "audit-stopped"),
        what: what.clone(),
        detail: detail.clone(),
    };
    let entries = language.count(timeline.reached, "count-entries");
    let read = say!(language, "audit-read", entries);
    let cause = (!detail.is_empty()).then(|| Block::Warning(detail + "."));
    Some(Sheet {
        language,
        subject: "Audit".to_owned(),
        tone: Tone::Bad,
        headline,
        code: error.code().to_owned(),
        lead: [Block::Sentence(what + ".")]
            .into_iter()
            .chain(cause)
            .chain([Block::Text(say!(language, "audit-advice"))])
            .collect(),
        sections: Section::of(
            say!(language, "section-where"),
            [Block::Aside(read), Block::Timeline(before.chain([fault]).collect())],
        )
        .into_iter()
        .collect(),
    })
}

impl AuditReport {
    fn signers(&self) -> Vec<Mark> {
        let language = self.language;
        let parties = self.audited.signers.iter().map(|signer| {
            let (party, key) = (signer.party, signer.public_key);
            let records = say!(language, "audit-signed", party);
            Mark {
                tone: if signer.pinned { Tone::Good } else { Tone::Plain },
                name: say!(language, "party-name", party),
                outcome: pinned(signer, language),
                detail: say!(language, "signed", records, key),
            }
        });
        let principals = self.principals.iter().filter(|(_, (_, decisions))| *decisions > 0);
        let principals = principals.map(|(name, (key, decisions))| {
            let decisions = language.count(*decisions, "count-decisions");
            let mut detail = say!(language, "audit-decided", decisions);
            detail.extend(key.map(|key| format!(" `{key}`")));
            Mark {
                tone: Tone::Plain,
                name: name.to_string(),
                outcome: say!(language, "audit-principal"),
                detail,
            }
        });
        parties.chain(principals).collect()
    }

    pub fn sheet(&self) -> Sheet {
        let (audited, language) = (&self.audited, self.language);
        let counts = [
            language.count(audited.checkpoint.sequence, "count-journal-entries"),
            language.count(audited.verdicts, "count-verdicts"),
            language.count(audited.actions, "count-actions"),
            language.count(audited.abandoned.len(), "count-abandoned-attempts"),
            language.count(audited.hidden.len(), "count-hidden-attempts"),
        ];
        let figures = counts.iter().filter_map(|count| count.split_once(' '));
        let mut lead = vec![
            Block::Sentence(capitalised(&self.finding())),
            Block::Figures(figures.map(|(number, noun)| (number.into(), noun.into())).collect()),
            Block::Text(say!(language, "audit-checked")),
        ];
        lead.extend(self.tasks().map(Block::Text));
        lead.extend(self.problems().map(Block::Warning));
        let attempts = self
            .lists()
            .flat_map(|(_, heading, attempts)| [Block::Text(heading), Block::List(attempts)]);
        let pinned = say!(language, "audit-pinned");
        let signers = [Block::Marks(self.signers()), Block::Aside(pinned)].into_iter();
        let steps = self.timeline.iter().map(|moment| step(moment, language));
        let timeline = self.omission().map(Block::Aside).into_iter();
        let sections = [
            Section::of(say!(language, "section-no-verdict"), attempts),
            Section::of(
                say!(language, "section-signatures"),
                signers.chain(self.ledgers().map(Block::Aside)),
            ),
            Section::of(
                say!(language, "section-custody"),
                timeline.chain([Block::Timeline(steps.collect())]),
            ),
            Section::of(
                say!(language, "section-not-established"),
                [Block::List(doubts(audited, language))],
            ),
        ];
        let (tone, headline, code) = match self.clean {
            true => (Tone::Good, say!(language, "audit-headline-clean"), "CLEAN"),
            false => (Tone::Bad, say!(language, "audit-headline-incomplete"), "NOT_CLEAN"),
        };
        Sheet {
            language,
            subject: format!("Audit · {}", audited.issued_at.to_utc()),
            tone,
            headline,
            code: code.to_owned(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }
}
