//! Lines for a terminal or a text file. Users' text is made harmless here, in one place.

use console::Style;
use successor_protocol::printable;

/// The role of a piece of text, which decides its colour.
#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Doubtful,
    Bad,
    Command,
}

impl Tone {
    fn style(self) -> Style {
        let plain = Style::new().force_styling(true);
        match self {
            Self::Plain => plain,
            Self::Strong => plain.bold(),
            Self::Faint => plain.dim(),
            Self::Good => plain.green().bold(),
            Self::Doubtful => plain.yellow().bold(),
            Self::Bad => plain.red().bold(),
            Self::Command => plain.cyan(),
        }
    }
}

#[derive(Default)]
pub struct Line(Vec<(Tone, String)>);

impl Line {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self::default().then(tone, text)
    }

    pub fn then(mut self, tone: Tone, text: impl Into<String>) -> Self {
        self.0.push((tone, text.into()));
        self
    }
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self::new(Tone::Plain, text)
    }
}

#[derive(Default)]
pub struct Page(Vec<Line>);

impl Page {
    pub fn push(&mut self, line: impl Into<Line>) {
        self.0.push(line.into());
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Starts a new paragraph, unless one has just started.
    pub fn gap(&mut self) {
        if self.0.last().is_some_and(|line| !line.0.is_empty()) {
            self.0.push(Line::default());
        }
    }

    /// A row of a list of facts.
    pub fn fact(&mut self, name: &str, value: impl ToString) {
        self.push(
            Line::new(Tone::Faint, format!("{name:<13} ")).then(Tone::Plain, value.to_string()),
        );
    }

    /// Indents a program's output behind a bar, so that it cannot pass for ours.
    pub(crate) fn indent(&mut self, text: &str) {
        text.lines().for_each(|line| self.push(format!("  | {}", line.replace('\t', "    "))));
    }

    /// Indents a program's output under a heading. Empty output gets no heading.
    pub fn quote(&mut self, heading: &str, text: &str) {
        if !text.is_empty() {
            self.push(Line::new(Tone::Faint, heading));
            self.indent(text);
        }
    }

    pub fn render(&self, coloured: bool) -> String {
        let mut text = String::new();
        for Line(pieces) in &self.0 {
            for (tone, piece) in pieces {
                let piece = printable(piece);
                text += &if coloured { tone.style().apply_to(piece).to_string() } else { piece };
            }
            text.push('\n');
        }
        text
    }
}

impl<L: Into<Line>> From<L> for Page {
    fn from(line: L) -> Self {
        Self(vec![line.into()])
    }
}
