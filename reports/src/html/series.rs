//! A ranking or a history as a page.

use super::charts::{Estimate, Forest, Trend, TrendPoint};
use super::{Block, Section, Sheet};
use crate::scale::Percent;
use crate::series::{Entry, Figure, Series};
use crate::{Language, say};

const ENGLISH: Language = Language::En;

impl Series {
    pub(crate) fn sheet(&self) -> Sheet {
        let (headline, reason) = self.outcome.split_once(": ").unwrap_or((&self.outcome, ""));
        let mut lead = vec![Block::Sentence(crate::language::capitalised(reason))];
        lead.extend(self.warnings.iter().cloned().map(Block::Warning));
        lead.extend(if self.is_history { self.trend() } else { self.forest() });
        let remarks = self.remarks.iter().cloned().map(Block::Text);
        let terms = (!self.terms.is_empty()).then(|| Block::Facts(self.terms.clone()));
        let sections = [
            Section::of("Figures", [Block::Table(self.table())].into_iter().chain(remarks)),
            Section::of(
                say!(ENGLISH, "section-next"),
                self.steps.iter().cloned().flat_map(Block::of_step),
            ),
            Section::of("What was measured", terms),
            Section::of(say!(ENGLISH, "section-words"), [Block::List(ENGLISH.glossary())]),
        ];
        Sheet {
            language: ENGLISH,
            subject: self.subject.clone(),
            tone: self.tone,
            headline: headline.to_owned(),
            code: self.code.clone(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }

    fn forest(&self) -> Option<Block> {
        let axis = self.axis();
        let row = |entry: &Entry| {
            let contrast = entry.figure.contrast()?;
            Some(Estimate {
                tone: entry.tone,
                figure: contrast.estimate(),
                against: entry.name.clone(),
                bounds: format!("against {}, {}", self.comparator, contrast.interval(ENGLISH)),
                place: axis.place(contrast),
            })
        };
        let rows: Vec<_> = self.entries.iter().filter_map(row).collect();
        (!rows.is_empty()).then(|| Block::Forest(Forest::new(rows, &axis, ENGLISH)))
    }

    fn trend(&self) -> Option<Block> {
        let (axis, mut latest, mut points) = (self.axis(), None, Vec::new());
        for (number, entry) in self.entries.iter().enumerate() {
            let x = Percent(100.0 * (number as f64 + 0.5) / self.entries.len() as f64);
            let place = entry.figure.contrast().map(|contrast| axis.place(contrast));
            let y = match entry.figure {
                Figure::Base => Some(axis.equal()),
                _ => place.as_ref().map(|place| place.at),
            };
            // No line leads to a base, since nothing compares it with what came before.
            let from = latest.filter(|_| place.is_some());
            latest = y.map(|y| [x, y]).or(latest);
            let interval = place.and_then(|place| place.interval);
            points.push(TrendPoint {
                tone: entry.tone,
                name: entry.name.clone(),
                x,
                y,
                interval,
                from,
            });
        }
        let better = if axis.is_less_better() { "lower" } else { "higher" };
        Some(Block::Trend(Trend {
            ends: [self.entries.first()?.name.clone(), self.entries.last()?.name.clone()],
            radius: if points.len() > 40 { 3 } else { 6 },
            points,
            equal: axis.equal(),
            ticks: axis.ticks(ENGLISH),
            legend: format!(
                "Each dot is an estimate against {}, on its interval, and {better} is better. The oldest is on the left, and × marks one with no figure.",
                self.comparator
            ),
        }))
    }
}
