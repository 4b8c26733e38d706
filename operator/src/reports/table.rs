//! A table of plain text, for a terminal or for HTML.

use super::Page;

pub(crate) struct Table {
    /// What the table shows, in a sentence or two.
    pub(super) caption: String,
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    /// `header` has the columns' names, separated by `|`.
    pub(super) fn new(
        caption: impl Into<String>,
        header: &str,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.split('|').map(str::to_owned).collect();
        Self { caption: caption.into(), header, rows: rows.into_iter().collect() }
    }

    pub(super) fn page(&self) -> Page {
        let all = || [&self.header].into_iter().chain(&self.rows);
        let width =
            |column| all().filter_map(|row| Some(row.get::<usize>(column)?.chars().count())).max();
        let widths: Vec<_> = (0..self.header.len()).filter_map(width).collect();
        let mut page = Page::from(self.caption.clone());
        for row in all() {
            let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:<width$}"));
            page.push(cells.collect::<String>().trim_end().to_owned());
        }
        page
    }
}
