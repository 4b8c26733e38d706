//! A task, or a run of the transfer lab, for a person: in a terminal, on a page or in a spreadsheet.

mod kinds;
mod listing;
mod record;
mod transfer;

use successor_engines::schedule::Slot;

pub(crate) use listing::{TaskListed, listing_page};
pub(crate) use record::{Provenance, next_steps, tone_of};

use super::step::steps;
use super::table::Table;
use super::{Line, Page, Step, Tone};

/// How many rows of a table a terminal shows.
const TERMINAL_ROWS: usize = 16;

/// All that is shown, before it is laid out.
pub(crate) struct TaskReport {
    pub(super) subject: String,
    pub(super) tone: Tone,
    pub(super) headline: String,
    /// The state or the decision, as scripts know it.
    pub(super) code: String,
    pub(super) body: Body,
    /// Paragraphs under headings.
    pub(super) sections: Vec<(&'static str, Vec<String>)>,
    pub(super) facts: Vec<(String, String)>,
    pub(super) steps: Vec<Step>,
}

/// What was found.
#[derive(Default)]
pub(super) struct Body {
    pub(super) sentence: String,
    pub(super) warnings: Vec<String>,
    /// Each figure, with its name.
    pub(super) figures: Vec<(String, String)>,
    pub(super) chart: Option<Chart>,
    /// The first is the result itself, and the others support it.
    pub(super) tables: Vec<Table>,
    /// A program, or what one said.
    pub(super) verbatim: String,
}

pub(super) enum Chart {
    Gantt { slots: Vec<Slot>, lower_bound: u64, caption: String },
    Plot(Plot),
}

/// Curves over two axes, in the units of their data.
pub(super) struct Plot {
    pub(super) curves: Vec<Curve>,
    pub(super) caption: String,
}

pub(super) struct Curve {
    pub(super) name: String,
    /// Its colour's class in the style sheet.
    pub(super) colour: &'static str,
    pub(super) shape: Shape,
    pub(super) points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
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
    pub(crate) fn with_steps(self, steps: Vec<Step>) -> Self {
        Self { steps, ..self }
    }

    pub(crate) fn page(&self) -> Page {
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
                    format!("  and {more} more, which `report` writes to a .csv file"),
                ));
            }
        }
        page.gap();
        for (title, paragraphs) in
            self.sections.iter().filter(|(_, paragraphs)| !paragraphs.is_empty())
        {
            page.push(
                Line::new(Tone::Faint, format!("{title}: "))
                    .then(Tone::Plain, paragraphs.join(" ")),
            );
        }
        page.gap();
        self.facts.iter().for_each(|(name, value)| page.fact(name, value));
        page.append(steps(self.steps.iter().cloned()));
        page
    }

    /// The result's table, if it has one.
    pub(crate) fn csv(&self) -> Option<std::io::Result<String>> {
        self.body.tables.first().map(super::exports::table_csv)
    }
}
