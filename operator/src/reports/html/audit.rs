//! An audit as a page.

use super::{Block, Mark, Section, Sheet, Step};
use crate::reports::audit::{AuditReport, CHECKED, attempt};
use crate::reports::{Language, Tone};

impl AuditReport {
    pub(crate) fn sheet(&self) -> Sheet {
        let audited = &self.audited;
        let figures = [
            (audited.checkpoint.sequence.to_string(), "journal entries"),
            (audited.verdicts.to_string(), "verdicts"),
            (audited.actions.to_string(), "actions"),
            (audited.abandoned.len().to_string(), "abandoned attempts"),
            (audited.hidden.len().to_string(), "hidden attempts"),
        ];
        let mut lead = vec![
            Block::Sentence(crate::reports::language::capitalised(&self.finding())),
            Block::Figures(figures.map(|(figure, name)| (figure, name.to_owned())).into()),
            Block::Text(CHECKED.to_owned()),
        ];
        lead.extend(self.problems().map(Block::Warning));
        let attempts = self.lists().flat_map(|(_, heading, attempts)| {
            [Block::Text(heading.to_owned()), Block::List(attempts.iter().map(attempt).collect())]
        });
        let signers = audited.signers.iter().map(|signer| Mark {
            tone: if signer.pinned { Tone::Good } else { Tone::Plain },
            name: signer.party.to_string(),
            outcome: if signer.pinned { "pinned" } else { "not pinned" }.to_owned(),
            detail: format!("`{}`", signer.public_key),
        });
        let signers = [Block::Marks(signers.collect())].into_iter();
        let steps = self.timeline.iter().map(|moment| Step {
            when: moment.time.to_seconds(),
            what: String::new(),
            detail: format!("{} · {}", moment.sequence, moment.event),
        });
        let timeline = self.omission().map(Block::Aside).into_iter();
        let sections = [
            Section::of("Attempts without a verdict in the journal", attempts),
            Section::of("Who signed", signers.chain(self.ledgers().map(Block::Aside))),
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
            subject: format!("Audit · {}", audited.issued_at.to_seconds()),
            tone,
            headline: headline.to_owned(),
            code: code.to_owned(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }
}
