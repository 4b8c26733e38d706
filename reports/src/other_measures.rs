//! What a winner costs on the measures that its verdict does not rest on.

use successor_protocol::System;
use successor_protocol::rule::EQUAL_BPS;

use super::figures::{factor, size, time};
use super::{Report, say};

impl Report<'_> {
    /// A system's typical wall time, CPU time and peak memory.
    pub(crate) fn typical_use(&self, system: System) -> Option<[u64; 3]> {
        let spread =
            self.spread(system).map(|each| [each.median_ns, each.median_cpu_ns, each.peak_bytes]);
        spread.or_else(|| {
            self.mean_usage(system).map(|mean| [mean.wall_ns, mean.cpu_ns, mean.peak_bytes])
        })
    }

    pub(crate) fn worse_measures(&self) -> Option<String> {
        let (language, both) = (self.language, [System::Current, System::Candidate]);
        let [theirs, own] = both.map(|system| self.typical_use(system));
        let (theirs, own) = theirs.zip(own).filter(|_| self.assessment().expectation_held)?;
        // The size of a label says nothing.
        let sizes = both
            .map(|system| self.output_bytes(system).filter(|_| self.rows().is_none()).unwrap_or(0));
        // Each measure has the percentage and the amount by which it must be worse. A size has no
        // noise, and a few percent of it are what compressors compete for.
        let measures = [
            (say!(language, "measure-output"), sizes, (5, 16), size as fn(u64) -> String),
            (say!(language, "measure-memory"), [theirs[2], own[2]], (50, 8 << 20), size),
            (say!(language, "measure-time"), [theirs[0], own[0]], (50, 5_000_000), time),
            (say!(language, "measure-cpu"), [theirs[1], own[1]], (50, 10_000_000), time),
        ];
        let worse =
            measures.into_iter().filter_map(|(measure, [theirs, own], (percent, least), show)| {
                let more = own
                    .checked_sub(theirs)
                    .filter(|more| *more >= least && *more >= theirs / 100 * percent)?;
                let times = factor(
                    EQUAL_BPS.saturating_add(more.saturating_mul(EQUAL_BPS) / theirs.max(1)),
                );
                let [times, own, theirs] =
                    [times, show(own), show(theirs)].map(|figure| language.figure(figure));
                Some(say!(language, "measure-worse", measure, times, own, theirs))
            });
        let each = worse.collect::<Vec<_>>().join(&say!(language, "list-separator"));
        (!each.is_empty() && self.rehearsal.is_none())
            .then(|| say!(language, "note-worse-measure", each))
    }
}
