//! Reports as one HTML page, which needs no other file and runs no script.

mod audit;
mod charts;
mod custody;
mod examination;
mod measurements;
mod requests;
mod series;
mod tasks;

pub use audit::damage_sheet;

use askama::Template;
use base64::Engine;
use sha2::{Digest, Sha256};

use super::excerpt::Excerpt;
use super::table::Table;
use super::{Language, Tone};
use charts::{Bars, Forest, Histograms, Pairs, Trend};

/// The style sheet of both the reports and the console.
pub const STYLE: &str = include_str!("../../assets/sheet.css");

/// A report, laid out. Every string in it is text, which the templates escape.
#[derive(Template)]
#[template(path = "sheet.html")]
pub struct Sheet {
    pub language: Language,
    /// What was examined or audited, and when.
    pub subject: String,
    pub tone: Tone,
    /// The finding, in a few words.
    pub headline: String,
    /// The finding's name for scripts, such as `TIE`.
    pub code: String,
    /// The blocks between the headline and the first section.
    pub lead: Vec<Block>,
    pub sections: Vec<Section>,
}

pub struct Section {
    title: String,
    blocks: Vec<Block>,
}

pub enum Block {
    Sentence(String),
    Text(String),
    Aside(String),
    Warning(String),
    Command(String),
    List(Vec<String>),
    /// Names with their values, which are commands, ids or keys.
    Facts(Vec<(String, String)>),
    /// Figures in large type, each over its name.
    Figures(Vec<(String, String)>),
    Table(Table),
    /// A table that opens when its caption is clicked.
    Folded(Table),
    Excerpts(Vec<Excerpt>),
    /// A round of a formation, which opens when its title is clicked.
    Round {
        title: String,
        problem: String,
        is_open: bool,
        excerpts: Vec<Excerpt>,
    },
    Marks(Vec<Mark>),
    Timeline(Vec<TimelineRow>),
    Forest(Forest),
    Pairs(Pairs),
    Bars(Bars),
    Histograms(Histograms),
    Trend(Trend),
    Gantt(tasks::Gantt),
    Curves(tasks::Curves),
}

impl Block {
    pub fn of_step(step: super::Step) -> impl Iterator<Item = Self> {
        [Self::Text(step.advice)].into_iter().chain(step.command.map(Self::Command))
    }
}

/// A condition, and how it came out.
pub struct Mark {
    tone: Tone,
    name: String,
    outcome: String,
    detail: String,
}

/// One moment in a chain of custody.
pub struct TimelineRow {
    when: String,
    what: String,
    detail: String,
}

#[derive(Template)]
#[template(path = "document.html")]
struct Document<'a> {
    sheet: &'a Sheet,
    /// Lets the page's own policy admit its style, and nothing else.
    style_hash: String,
}

impl Section {
    /// None if there are no blocks.
    pub fn of(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Option<Self> {
        let blocks: Vec<_> = blocks.into_iter().collect();
        (!blocks.is_empty()).then(|| Self { title: title.into(), blocks })
    }
}

impl Sheet {
    /// The whole page.
    pub fn document(&self) -> std::io::Result<String> {
        let style_hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(STYLE));
        Document { sheet: self, style_hash }.render().map_err(askama::Error::into_io_error)
    }
}

impl Tone {
    /// The tone's class in the style sheet.
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Doubtful => "doubtful",
            Self::Bad => "bad",
            _ => "plain",
        }
    }
}

/// Users' text for a template, with control characters spelt out as they are in a terminal.
pub fn text(value: impl std::fmt::Display) -> String {
    successor_protocol::printable(&value.to_string())
}

/// Whether a table's cell has a word that a narrow page must be able to break.
fn has_long_word(cell: &str) -> bool {
    cell.split(' ').any(|word| word.chars().count() > 12)
}

/// Splits a sentence at its backticks. The flag is true for a piece of code.
pub fn split_code(sentence: &str) -> Vec<(bool, String)> {
    let is_paired = sentence.matches('`').count().is_multiple_of(2);
    let pieces = sentence.splitn(if is_paired { usize::MAX } else { 1 }, '`');
    [false, true].into_iter().cycle().zip(pieces.map(text)).collect()
}
