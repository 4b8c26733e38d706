//! Tells equal workloads from distinct ones, mostly without reading all of a large one.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use successor_protocol::Digest;

use crate::source::Workload;

/// Workloads that differ in their size, or within this many bytes, need no further look.
const START_BYTES: u64 = 256 << 10;

/// Gives two workloads the same fingerprint exactly if they are equal.
#[derive(Default)]
pub(crate) struct Fingerprints {
    /// The hash of the size and the start of each workload so far.
    starts: HashSet<Digest>,
    /// The SHA-256 of each workload whose fingerprint is the hash of its start, with that hash.
    known_by_start: HashMap<Digest, Digest>,
    /// The latest such fingerprint, until its workload has been sent.
    unsent: Option<Digest>,
}

impl Fingerprints {
    pub(crate) fn of(&mut self, workload: &Workload) -> io::Result<Digest> {
        let (content, size) = workload.open()?;
        let start = Digest::of_stream(size.to_be_bytes().chain(content.take(START_BYTES)))?;
        if self.starts.insert(start) {
            return Ok(*self.unsent.insert(start));
        }
        let whole = workload.digest()?;
        Ok(self.known_by_start.get(&whole).copied().unwrap_or(whole))
    }

    /// Takes the SHA-256 that sending the latest workload gave. One with a new start is always sent.
    pub(crate) fn note_sent(&mut self, whole: Digest) {
        self.known_by_start.extend(self.unsent.take().map(|start| (whole, start)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Content;

    #[test]
    fn workloads_that_differ_only_at_their_end_are_distinct_and_equal_ones_are_not() {
        let mut fingerprints = Fingerprints::default();
        let mut send = |last: u8| {
            let bytes = [vec![0; 1 << 20], vec![last]].concat();
            let workload = Workload::plain(String::new(), Content::Generated(bytes));
            let fingerprint = fingerprints.of(&workload).unwrap();
            fingerprints.note_sent(workload.digest().unwrap());
            fingerprint
        };
        let [one, two, three] = [1, 2, 3].map(&mut send);
        assert_eq!(HashSet::from([one, two, three]).len(), 3);
        assert_eq!([3, 1, 2].map(send), [three, one, two]);
    }
}
