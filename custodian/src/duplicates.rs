//! Which workloads become units: each distinct one once, or repeats if there are too few.

use std::collections::HashSet;

use successor_protocol::Digest;

/// This many duplicates in a row mean that a generator has nothing new.
const MOST_DUPLICATES: usize = 32;

/// What to do with a workload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Serve,
    /// Drop this duplicate, and produce another workload.
    Skip,
    /// The source has nothing new, and gave enough units for the rule's first look.
    Exhausted,
}

pub(crate) struct DuplicateFilter {
    min_units: usize,
    families: usize,
    source_size: Option<usize>,
    seen: HashSet<Digest>,
    draws: usize,
    duplicates_in_a_row: usize,
    repeating: bool,
    /// Whether workloads repeat even after enough distinct ones.
    pub(crate) never_ends: bool,
}

impl DuplicateFilter {
    /// `source_size` is how many workloads the source has before it repeats, if that is known.
    pub(crate) fn new(min_units: u32, families: usize, source_size: Option<usize>) -> Self {
        Self {
            min_units: min_units as usize,
            families,
            source_size,
            seen: HashSet::new(),
            draws: 0,
            duplicates_in_a_row: 0,
            repeating: false,
            never_ends: false,
        }
    }

    /// Decides on the next workload after the warm-up, given its fingerprint.
    pub(crate) fn decide(&mut self, workload: Digest) -> Decision {
        self.draws += 1;
        if self.seen.insert(workload) || self.repeating {
            self.duplicates_in_a_row = 0;
            return Decision::Serve;
        }
        self.duplicates_in_a_row += 1;
        if !self.is_exhausted() {
            Decision::Skip
        } else if self.seen.len() >= self.min_units && !self.never_ends {
            Decision::Exhausted
        } else {
            self.repeating = true;
            Decision::Serve
        }
    }

    fn is_exhausted(&self) -> bool {
        // Few duplicates suffice for a generator that ignores its seed, but each family is tried
        // at least twice.
        let most_duplicates = (8 * self.seen.len()).min(MOST_DUPLICATES).max(2 * self.families);
        self.source_size.map_or(self.duplicates_in_a_row >= most_duplicates, |source_size| {
            self.draws > source_size
        })
    }

    /// Whether the source has run dry, so that workloads repeat.
    pub(crate) fn is_repeating(&self) -> bool {
        self.repeating
    }

    pub(crate) fn distinct(&self) -> u32 {
        self.seen.len().try_into().unwrap_or(u32::MAX)
    }

    /// Whether the workloads repeat, or the source is too small for the rule's first look.
    pub(crate) fn is_benchmark(&self) -> bool {
        self.repeating || self.source_size.is_some_and(|source_size| source_size < self.min_units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The workloads that are served, up to `most`, from a source that cycles through `contents`.
    fn served(filter: &mut DuplicateFilter, contents: &[u8], most: usize) -> Vec<u8> {
        let decisions =
            contents.iter().cycle().map(|&byte| (filter.decide(Digest::of_bytes(&[byte])), byte));
        let before_the_end = decisions.take_while(|(decision, _)| *decision != Decision::Exhausted);
        before_the_end
            .filter(|(decision, _)| *decision == Decision::Serve)
            .map(|(_, byte)| byte)
            .take(most)
            .collect()
    }

    #[test]
    fn duplicates_are_dropped_and_an_exhausted_source_ends_the_draw() {
        for source_size in [None, Some(6)] {
            let mut filter = DuplicateFilter::new(3, 0, source_size);
            assert_eq!(served(&mut filter, &[1, 1, 2, 1, 3, 4], 10), [1, 2, 3, 4]);
            assert!(!filter.is_benchmark());
        }
    }

    #[test]
    fn too_few_distinct_workloads_repeat_as_a_benchmark() {
        for source_size in [None, Some(4)] {
            let mut filter = DuplicateFilter::new(3, 0, source_size);
            assert_eq!(served(&mut filter, &[1, 2, 1, 2], 10).len(), 10);
            assert_eq!((filter.is_benchmark(), filter.distinct()), (true, 2));
        }
    }

    #[test]
    fn a_corpus_is_read_to_its_end_however_many_copies_it_has() {
        let contents = [&[1; 100][..], &[2, 3]].concat();
        assert_eq!(served(&mut DuplicateFilter::new(3, 0, Some(102)), &contents, 10), [1, 2, 3]);
    }
}
