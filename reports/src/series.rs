//! Several examinations in one table and one chart: a ranking, or a history.

use std::collections::BTreeMap;

use successor_protocol::System;
use successor_protocol::v2::Rule;

use super::axis::Axis;
use super::contrast::Contrast;
use super::exports::Record;
use super::figures::{amount, score};
use super::markdown::{first_line, prose, step, table};
use super::notes::Note;
use super::step::steps;
use super::table::Table;
use super::{Language, Line, Page, Report, Step, Tone};

pub struct Series {
    /// What was compared.
    pub subject: String,
    pub tone: Tone,
    /// The finding, as a plain sentence.
    pub outcome: String,
    /// The finding's name for scripts.
    pub code: String,
    /// What must be known before relying on it.
    pub warnings: Vec<String>,
    /// The names of the entries' cells.
    pub header: Vec<String>,
    /// The column that has commands or other users' text.
    pub text_column: usize,
    pub entries: Vec<Entry>,
    /// Whether the entries follow one another in time.
    pub is_history: bool,
    pub rule: Rule,
    /// What the estimates are against, such as "Current".
    pub comparator: String,
    pub remarks: Vec<String>,
    pub terms: Vec<(String, String)>,
    pub steps: Vec<Step>,
    pub records: Vec<Record>,
}

pub struct Entry {
    /// Its name in a chart.
    pub name: String,
    pub cells: Vec<String>,
    pub tone: Tone,
    pub figure: Figure,
}

pub enum Figure {
    /// The entry is what others are compared with.
    Base,
    Measured(Contrast),
    Missing,
}

impl Figure {
    pub fn contrast(&self) -> Option<&Contrast> {
        if let Self::Measured(contrast) = self { Some(contrast) } else { None }
    }

    /// The estimate, with its interval.
    pub fn cell(&self) -> String {
        let cell = |own: &Contrast| format!("{} ({})", own.estimate(), own.interval(Language::En));
        self.contrast().map(cell).unwrap_or_default()
    }
}

impl Report<'_> {
    pub fn figure_against(&self, comparator: System) -> Figure {
        self.contrasts().remove(&comparator).map_or(Figure::Missing, Figure::Measured)
    }

    /// A system's mean score, or its typical figure.
    pub fn typical_cell(&self, system: System) -> String {
        let metric = self.rule().metric;
        let typical = || Some(amount(metric, self.typical(system, metric)?));
        self.mean_score(system).map(score).or_else(typical).unwrap_or_default()
    }

    /// The heading of a column of `typical_cell`s.
    pub fn typical_heading(&self) -> String {
        match self.score_direction() {
            Some(direction) => format!("Mean score ({direction})"),
            None => format!("Median {}", Language::En.measure(self.rule().metric)),
        }
    }
}

/// Each kind of note once. Unless every report has the very same one, it says whose it is.
pub fn merged<'a>(
    reports: &[(String, &Report<'a>)],
    notes: impl Fn(&Report<'a>) -> Vec<Note>,
) -> Vec<String> {
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    for (name, report) in reports {
        for Note { code, message } in notes(report) {
            by_code.entry(code).or_default().push((name, message));
        }
    }
    let sentence = |all: Vec<(&String, String)>| {
        let ((name, message), others) = all.split_first()?;
        Some(match others.len() {
            _ if all.len() == reports.len() && others.iter().all(|(_, own)| own == message) => {
                message.clone()
            }
            0 => format!("For {name}: {message}"),
            more => format!("For {name}: {message} There is such a note for {more} more."),
        })
    };
    by_code.into_values().filter_map(sentence).collect()
}

/// The first few of `names`, and how many more there are.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const NAMED: usize = 5;
    let first: Vec<_> = names.iter().take(NAMED).map(AsRef::as_ref).collect();
    let more = names.len().checked_sub(NAMED).filter(|more| *more > 0);
    first.join(", ") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}

impl Series {
    pub(crate) fn axis(&self) -> Axis {
        Axis::over(self.entries.iter().filter_map(|entry| entry.figure.contrast()), &self.rule)
    }

    pub fn table(&self) -> Table {
        let rows = self.entries.iter().map(|entry| entry.cells.clone()).collect();
        Table { caption: String::new(), header: self.header.clone(), rows }
    }

    /// The table, with the chart as a column before the users' text.
    fn plotted(&self) -> Table {
        let (mut table, axis) = (self.table(), self.axis());
        let sides = if axis.is_less_better() {
            "← better     worse →"
        } else {
            "← worse     better →"
        };
        table.header.insert(self.text_column, sides.to_owned());
        for (row, entry) in table.rows.iter_mut().zip(&self.entries) {
            let plot = match entry.figure {
                Figure::Missing => String::new(),
                _ => axis.text(entry.figure.contrast()),
            };
            row.insert(self.text_column, plot);
        }
        table
    }

    pub fn page(&self) -> Page {
        let code = format!(" ({})", self.code);
        let mut page = Page::from(Line::new(self.tone, &self.outcome).then(Tone::Faint, code));
        self.warnings.iter().for_each(|warning| page.push(Line::new(Tone::Doubtful, warning)));
        page.gap();
        let tones = [Tone::Strong].into_iter().chain(self.entries.iter().map(|entry| entry.tone));
        tones.zip(self.plotted().lines()).for_each(|(tone, line)| page.push(Line::new(tone, line)));
        page.gap();
        self.remarks.iter().for_each(|remark| page.push(remark.clone()));
        page.append(steps(self.steps.iter().cloned()));
        page
    }

    pub fn markdown(&self) -> String {
        let mut paragraphs = vec![first_line(&self.outcome, &self.code)];
        paragraphs.extend(self.warnings.iter().map(|warning| format!("**{}**", prose(warning))));
        paragraphs.push(table(&self.plotted(), &[self.text_column, self.text_column + 1]));
        paragraphs.extend(self.remarks.iter().map(|remark| prose(remark)));
        paragraphs.extend(self.steps.iter().map(step));
        paragraphs.join("\n\n") + "\n"
    }
}
