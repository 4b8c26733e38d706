//! The list of failing workloads that every later candidate of an institution meets first.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use successor_protocol::v2::DrawTerms;
use successor_protocol::{Digest, limits};
use successor_store::Error as StoreError;
use successor_store::journal::{Row, State};

/// The workloads that are kept for one institution and one source, the oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct KeptList(Vec<Entry>);

impl Row for KeptList {
    const TABLE: &'static str = "kept";
    type Key = str;
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    workload: Digest,
    /// Whether only a check that spent no attempt has found it.
    is_free: bool,
    /// 0 for the worst failure of its examination, 1 for the next, and so on.
    rank: usize,
}

fn key(terms: &DrawTerms, source: &Digest) -> String {
    format!("{}/{source}", terms.institution_id)
}

impl KeptList {
    pub(crate) fn of(
        state: &State<'_>,
        terms: &DrawTerms,
        source: &Digest,
    ) -> Result<Self, StoreError> {
        Ok(state.get(key(terms, source).as_str())?.unwrap_or_default())
    }

    pub(crate) fn store(
        &self,
        state: &mut State<'_>,
        terms: &DrawTerms,
        source: &Digest,
    ) -> Result<(), StoreError> {
        state.put(key(terms, source).as_str(), self)
    }

    /// The newest first, since the next candidate most likely shares the last one's fault.
    pub(crate) fn workloads(&self) -> impl Iterator<Item = Digest> {
        self.0.iter().rev().map(|entry| entry.workload)
    }

    /// Adds the failing `workloads` of one examination, the worst first.
    ///
    /// A free check only takes room that is left. An attempt pushes out what free checks found,
    /// then the lesser failures of an examination, and only then the oldest.
    pub(crate) fn add(&mut self, workloads: &[Digest], is_free: bool) {
        for (rank, &workload) in workloads.iter().enumerate() {
            let known = self.0.iter().position(|entry| entry.workload == workload);
            if is_free && (known.is_some() || self.0.len() >= limits::KEPT_FAILURES) {
                continue;
            }
            let rank = known.map_or(rank, |place| self.0.remove(place).rank.min(rank));
            self.0.push(Entry { workload, is_free, rank });
            let entries =
                self.0.iter().enumerate().filter(|_| self.0.len() > limits::KEPT_FAILURES);
            let least =
                entries.max_by_key(|(place, entry)| (entry.is_free, entry.rank, Reverse(*place)));
            if let Some((place, _)) = least {
                self.0.remove(place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use successor_protocol::limits::KEPT_FAILURES;

    use super::*;

    fn workloads(numbers: Range<usize>) -> Vec<Digest> {
        numbers.map(|number| Digest::of_bytes(&number.to_be_bytes())).collect()
    }

    fn add_one_by_one(list: &mut KeptList, numbers: Range<usize>, is_free: bool) {
        workloads(numbers).into_iter().for_each(|workload| list.add(&[workload], is_free));
    }

    fn holds(list: &KeptList, numbers: Range<usize>) -> bool {
        workloads(numbers).iter().all(|wanted| list.workloads().any(|kept| kept == *wanted))
    }

    #[test]
    fn no_free_check_pushes_a_workload_out() {
        let mut list = KeptList::default();
        add_one_by_one(&mut list, 0..1, false);
        add_one_by_one(&mut list, 1..500, true);
        assert!(holds(&list, 0..KEPT_FAILURES) && list.0.len() == KEPT_FAILURES);
    }

    #[test]
    fn an_attempt_pushes_out_free_finds_then_lesser_losses_then_the_oldest() {
        let mut list = KeptList::default();
        list.add(&workloads(0..8), false);
        add_one_by_one(&mut list, 100..200, true);
        add_one_by_one(&mut list, 200..256, false);
        assert!(holds(&list, 0..8) && holds(&list, 200..256));
        add_one_by_one(&mut list, 256..263, false);
        assert!(holds(&list, 0..1) && holds(&list, 200..263));
        list.add(&workloads(300..308), false);
        assert!(holds(&list, 200..263) && holds(&list, 300..301));
        assert_eq!(list.0.len(), KEPT_FAILURES);
    }

    #[test]
    fn a_free_find_that_fails_an_attempt_too_is_as_safe_as_any() {
        let mut list = KeptList::default();
        add_one_by_one(&mut list, 0..KEPT_FAILURES, true);
        add_one_by_one(&mut list, 0..1, false);
        add_one_by_one(&mut list, 100..163, false);
        assert!(holds(&list, 0..1) && holds(&list, 100..163));
    }
}
