//! The page that `improve` ends with.

use super::{Block, Section, Sheet};
use crate::reports::Language;
use crate::reports::improvement::{Improvement, Outcome};

impl Improvement {
    pub(crate) fn sheet(&self) -> Sheet {
        let section = |outcome: &Outcome| {
            let lines = outcome.message.lines().map(|line| Block::Text(line.into()));
            Section::of(
                outcome.institution_id.as_str(),
                lines.chain(outcome.next_steps.iter().cloned().flat_map(Block::of_step)),
            )
        };
        let (tone, headline) = self.headline();
        Sheet {
            language: Language::En,
            subject: format!("Improvement · {}", successor_store::now().to_utc()),
            tone,
            headline,
            code: "IMPROVE".into(),
            lead: vec![Block::Sentence(self.sentence().into()), Block::Table(self.table())],
            sections: self.missions.iter().filter_map(section).collect(),
        }
    }
}
