//! Which draws become units: each distinct workload once, or repeats if there are too few.

use std::collections::HashSet;

/// This many duplicates in a row mean that a generator has nothing new.
const MOST_DUPLICATES: usize = 32;

/// What to do with a draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deal {
    Serve,
    /// Drop it and draw again.
    Skip,
    /// The first look was reached, and nothing new is left.
    Exhausted,
}

pub(crate) struct Dealer {
    min_units: usize,
    families: usize,
    stock: Option<usize>,
    seen: HashSet<u128>,
    draws: usize,
    duplicates_in_a_row: usize,
    repeating: bool,
}

impl Dealer {
    /// `stock` is the number of draws after which the source repeats itself, if that is known.
    pub(crate) fn new(min_units: u32, families: usize, stock: Option<usize>) -> Self {
        Self {
            min_units: min_units as usize,
            families,
            stock,
            seen: HashSet::new(),
            draws: 0,
            duplicates_in_a_row: 0,
            repeating: false,
        }
    }

    /// Decides on the next draw after the warm-up, given the fingerprint of its workload.
    pub(crate) fn deal(&mut self, workload: u128) -> Deal {
        self.draws += 1;
        if self.seen.insert(workload) || self.repeating {
            self.duplicates_in_a_row = 0;
            return Deal::Serve;
        }
        self.duplicates_in_a_row += 1;
        if !self.has_run_dry() {
            Deal::Skip
        } else if self.seen.len() >= self.min_units {
            Deal::Exhausted
        } else {
            self.repeating = true;
            Deal::Serve
        }
    }

    fn has_run_dry(&self) -> bool {
        // A generator that ignores its seed is found out quickly, but every family gets its turns.
        let patience = (8 * self.seen.len()).min(MOST_DUPLICATES).max(2 * self.families);
        self.stock.map_or(self.duplicates_in_a_row >= patience, |stock| self.draws > stock)
    }

    pub(crate) fn distinct(&self) -> u32 {
        self.seen.len().try_into().unwrap_or(u32::MAX)
    }

    /// Whether the workloads repeat, or would have before the first look.
    pub(crate) fn is_benchmark(&self) -> bool {
        self.repeating || self.stock.is_some_and(|stock| stock < self.min_units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The workloads that are served, up to `most`, from a source that cycles through `contents`.
    fn served(dealer: &mut Dealer, contents: &[u8], most: usize) -> Vec<u8> {
        let deals = contents.iter().cycle().map(|&byte| (dealer.deal(byte.into()), byte));
        let before_the_end = deals.take_while(|(deal, _)| *deal != Deal::Exhausted);
        before_the_end
            .filter(|(deal, _)| *deal == Deal::Serve)
            .map(|(_, byte)| byte)
            .take(most)
            .collect()
    }

    #[test]
    fn duplicates_are_dropped_and_a_dry_source_ends_the_draw() {
        for stock in [None, Some(6)] {
            let mut dealer = Dealer::new(3, 0, stock);
            assert_eq!(served(&mut dealer, &[1, 1, 2, 1, 3, 4], 10), [1, 2, 3, 4]);
            assert!(!dealer.is_benchmark());
        }
    }

    #[test]
    fn too_few_distinct_workloads_repeat_as_a_benchmark() {
        for stock in [None, Some(4)] {
            let mut dealer = Dealer::new(3, 0, stock);
            assert_eq!(served(&mut dealer, &[1, 2, 1, 2], 10).len(), 10);
            assert_eq!((dealer.is_benchmark(), dealer.distinct()), (true, 2));
        }
    }

    #[test]
    fn a_corpus_is_read_to_its_end_however_many_copies_it_has() {
        let contents = [&[1; 100][..], &[2, 3]].concat();
        assert_eq!(served(&mut Dealer::new(3, 0, Some(102)), &contents, 10), [1, 2, 3]);
    }
}
