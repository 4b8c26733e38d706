//! The requests to long-lived programs, as a table and a chart.

use super::Block;
use super::charts::{Column, Histograms};
use crate::figures::time;
use crate::scale::{Percent, Scale};
use crate::{Report, say};

/// The least height of a column, in percent. A slow tail has few requests, and must still show.
const LEAST_HEIGHT: f64 = 4.0;

/// The times that are rounded down to `time`, which keeps four binary digits.
fn bin_edges(time: u64) -> [f64; 2] {
    [time, time.saturating_add(1 << (time.max(8).ilog2() - 3))].map(|end| end as f64)
}

impl Report<'_> {
    pub(super) fn requests(&self) -> Vec<Block> {
        let Some(table) = self.request_table() else { return Vec::new() };
        let chart = self.histograms().into_iter().flat_map(|chart| {
            [Block::Aside(say!(self.language, "requests-chart")), Block::Histograms(chart)]
        });
        [Block::Table(table)].into_iter().chain(chart).collect()
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a tick's whole figure"
    )]
    fn histograms(&self) -> Option<Histograms> {
        let (language, times) = (self.language, &self.requests_seen()?.times);
        // Columns differ in width on this scale, so it is their area that stands for the count.
        let density = |&(time, count): &(u64, u64)| {
            let [least, most] = bin_edges(time.max(1));
            count as f64 / (most / least).ln()
        };
        let most = times.values().flatten().map(density).reduce(f64::max)?.max(1.0);
        let scale =
            Scale::over(times.values().flatten().flat_map(|(time, _)| bin_edges(*time)), true);
        let column = |bin: &(u64, u64)| {
            let [left, right] = bin_edges(bin.0).map(|end| scale.at(end));
            let height = (92.0 * density(bin) / most).max(LEAST_HEIGHT);
            Column {
                left,
                width: Percent(right.0 - left.0),
                top: Percent(100.0 - height),
                height: Percent(height),
            }
        };
        let rows = times.iter().map(|(system, counts)| {
            (*system, language.title(*system), counts.iter().map(column).collect())
        });
        let ticks = scale.ticks(None, |value| language.figure(time(value.round() as u64)));
        Some(Histograms { rows: rows.collect(), ticks })
    }
}
