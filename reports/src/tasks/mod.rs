//! A task, or a run of the transfer lab, for a person: in a terminal, on a page or in a spreadsheet.

mod delivery;
mod kinds;
mod listing;
mod record;
mod transfer;

use successor_engines::schedule::Slot;

pub use delivery::{delivery_page, delivery_remarks};
pub use listing::{TaskListed, listing_page};
pub use record::{Provenance, next_steps, tone_of};

use super::step::steps;
use super::table::Table;
use super::{Language, Line, Page, Step, Tone, say};

/// How many rows of a table a terminal shows.
const TERMINAL_ROWS: usize = 16;

/// All that is shown, before it is laid out.
pub struct TaskReport {
    pub(crate) language: Language,
    pub(crate) subject: String,
    pub(crate) tone: Tone,
    pub(crate) headline: String,
    /// The state or the decision, as scripts know it.
    pub(crate) code: String,
    pub(crate) body: Body,
    /// Paragraphs under headings.
    pub(crate) sections: Vec<(String, Vec<String>)>,
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) steps: Vec<Step>,
}

/// What was found.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) sentence: String,
    pub(crate) warnings: Vec<String>,
    /// Each figure, with its name.
    pub(crate) figures: Vec<(String, String)>,
    pub(crate) chart: Option<Chart>,
    /// The first is the result itself, and the others support it.
    pub(crate) tables: Vec<Table>,
    /// A program, or what one said.
    pub(crate) verbatim: String,
}

pub(crate) enum Chart {
    Gantt { slots: Vec<Slot>, lower_bound: u64, caption: String },
    Plot(Plot),
}

/// Curves over two axes, in the units of their data.
pub(crate) struct Plot {
    pub(crate) curves: Vec<Curve>,
    pub(crate) caption: String,
}

pub(crate) struct Curve {
    pub(crate) name: String,
    /// Its colour's class in the style sheet.
    pub(crate) colour: &'static str,
    pub(crate) shape: Shape,
    pub(crate) points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Line,
    /// The points are the outline of a band.
    Area,
    Dots,
}

impl Curve {
    fn new(
        name: impl Into<String>,
        colour: &'static str,
        shape: Shape,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        Self { name: name.into(), colour, shape, points: points.into_iter().collect() }
    }
}

impl TaskReport {
    /// The same, with what to do next.
    pub fn with_steps(self, steps: Vec<Step>) -> Self {
        Self { steps, ..self }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::from(
            Line::new(self.tone, format!("{}. ", self.headline))
                .then(Tone::Plain, &self.body.sentence),
        );
        self.body.warnings.iter().for_each(|warning| page.push(Line::new(Tone::Doubtful, warning)));
        page.indent(&self.body.verbatim);
        if let Some(table) = self.body.tables.first().filter(|table| !table.rows.is_empty()) {
            page.gap();
            table.first(TERMINAL_ROWS).lines().for_each(|line| page.push(line));
            if let more @ 1.. = table.rows.len().saturating_sub(TERMINAL_ROWS) {
                page.push(Line::new(
                    Tone::Faint,
                    format!("  {}", say!(self.language, "task-more-rows", more)),
                ));
            }
        }
        page.gap();
        for (title, paragraphs) in
            self.sections.iter().filter(|(_, paragraphs)| !paragraphs.is_empty())
        {
            page.push(
                Line::new(Tone::Faint, title.clone() + &say!(self.language, "colon"))
                    .then(Tone::Plain, paragraphs.join(" ")),
            );
        }
        page.gap();
        self.facts.iter().for_each(|(name, value)| page.fact(name, value));
        page.append(steps(self.steps.iter().cloned()));
        page
    }

    /// The page of an export that the reader's own key signed.
    pub fn verified_page(&self) -> Page {
        let finding = Line::new(Tone::Good, say!(self.language, "verified"));
        let mut page = Page::from(finding.then(Tone::Plain, say!(self.language, "task-verified")));
        page.append(self.page());
        page
    }

    /// The result's table, if it has one. Scripts read it, so ask a report that is in English.
    pub fn csv(&self) -> Option<std::io::Result<String>> {
        self.body.tables.first().map(super::exports::table_csv)
    }
}
