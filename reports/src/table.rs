//! A table of plain text, for a terminal or for HTML.

use console::{Alignment, measure_text_width, pad_str};
use successor_protocol::printable;

use super::Page;

pub struct Table {
    /// What the table shows, in a sentence or two.
    pub(crate) caption: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// `header` has the columns' names, separated by `|`.
    pub fn new(
        caption: impl Into<String>,
        header: &str,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.split('|').map(str::to_owned).collect();
        Self { caption: caption.into(), header, rows: rows.into_iter().collect() }
    }

    /// The same, with at most this many `rows`.
    pub(crate) fn first(&self, rows: usize) -> Self {
        let rows = self.rows.iter().take(rows).cloned().collect();
        Self { caption: self.caption.clone(), header: self.header.clone(), rows }
    }

    /// The header and the rows, in columns.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let all = || [&self.header].into_iter().chain(&self.rows);
        let width = |column| {
            all()
                .filter_map(|row| Some(measure_text_width(&printable(row.get::<usize>(column)?))))
                .max()
        };
        let widths: Vec<_> = (0..self.header.len()).filter_map(width).collect();
        all().map(move |row| {
            let pad = |(cell, width): (&String, &usize)| {
                format!("  {}", pad_str(&printable(cell), *width, Alignment::Left, None))
            };
            row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()
        })
    }

    pub fn page(&self) -> Page {
        let mut page = Page::from(self.caption.clone());
        self.lines().for_each(|line| page.push(line));
        page
    }
}
