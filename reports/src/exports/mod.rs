//! A report as a file, in each of its formats.

mod bmf;
mod junit;
mod record;

use std::io;

pub use record::{Record, TestOutcome};
use serde::Serialize;
use successor_authority::result::Signer;
use successor_protocol::envelope::Envelope;

use super::series::Series;
use super::table::Table;
use super::{Hints, Report};

#[derive(Clone, Copy)]
pub enum Format {
    Html,
    Markdown,
    Text,
    Csv,
    Junit,
    /// The Bencher Metric Format.
    Bmf,
}

/// What can be written as a file. Files are passed on, so they name no path of this host.
pub enum Exportable<'a> {
    /// An examination, with its signed result and the signers whose keys the reader brought.
    One(&'a Report<'a>, &'a Envelope, &'a [Signer]),
    Several(&'a Series),
}

impl Exportable<'_> {
    pub fn render(&self, format: Format) -> io::Result<String> {
        match (format, self) {
            (Format::Html, Self::One(report, _, pinned)) => {
                report.sheet(pinned, &Hints::default()).document()
            }
            (Format::Html, Self::Several(series)) => series.sheet().document(),
            (Format::Markdown, Self::One(report, ..)) => Ok(report.markdown()),
            (Format::Markdown, Self::Several(series)) => Ok(series.markdown()),
            (Format::Text, Self::One(report, envelope, _)) => {
                Ok(report.document(envelope).render(false))
            }
            (Format::Text, Self::Several(series)) => Ok(series.page().render(false)),
            (Format::Csv, _) => csv(self.records()),
            (Format::Junit, _) => junit::document(&self.records()),
            (Format::Bmf, _) => bmf::document(&self.records()),
        }
    }

    fn records(&self) -> Vec<Record> {
        match self {
            Self::One(report, ..) => {
                report.labels.iter().map(|(system, _)| report.record(system)).collect()
            }
            Self::Several(series) => series.records.clone(),
        }
    }
}

/// A table as CSV, in which a number stays a number and all else is text.
pub(crate) fn table_csv(table: &Table) -> io::Result<String> {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Cell<'a> {
        Number(&'a str),
        Text(#[serde(serialize_with = "record::as_text")] &'a str),
    }
    let rows = [&table.header].into_iter().chain(&table.rows).map(|row| -> Vec<_> {
        let is_number = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
        row.iter()
            .map(|text| if is_number(text) { Cell::Number(text) } else { Cell::Text(text) })
            .collect()
    });
    csv(rows)
}

fn csv(records: impl IntoIterator<Item: Serialize>) -> io::Result<String> {
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    records.into_iter().try_for_each(|record| writer.serialize(record))?;
    String::from_utf8(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
        .map_err(io::Error::other)
}
