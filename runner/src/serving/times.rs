//! What one start of a long-lived program spent on its start-up, and on each timed request.

use super::requests::Script;
use crate::sandbox::{Answered, Turn};

/// The times of one run of a long-lived program.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RequestTimes {
    /// The start-up, with the warm-up's requests. Every moment in which the program ran is either
    /// here or in `each_ns`.
    pub start_ns: u64,
    /// The time of each timed request.
    pub each_ns: Vec<u64>,
    /// How many of them repeat an earlier request.
    pub repeats: u64,
    /// How many of them got an HTTP status of 400 or more.
    pub refusals: u64,
    pub(super) cpu_ns: u64,
    answered: usize,
    /// Whether the program is warm, and has had use for only one processor.
    pub(super) can_be_pinned: bool,
}

impl RequestTimes {
    pub(super) fn after_start(start_up: Turn, script: &Script) -> Self {
        Self { start_ns: start_up.start_ns, repeats: script.repeats.into(), ..Self::default() }
    }

    pub(super) fn add(&mut self, turn: Turn, script: &Script) {
        self.start_ns += turn.start_ns;
        for Answered { wall_ns, cpu_ns, is_refusal } in turn.requests {
            if self.answered >= script.warm_up as usize
                || script.leading.get(self.answered) == Some(&true)
            {
                self.each_ns.push(wall_ns);
                self.cpu_ns += cpu_ns;
                self.refusals += u64::from(is_refusal);
            } else {
                self.start_ns += wall_ns;
            }
            self.answered += 1;
        }
        self.can_be_pinned = turn.can_be_pinned && self.answered >= script.warm_up as usize;
    }

    /// The least time within which `percent` of the timed requests were answered.
    pub fn percentile(&self, percent: usize) -> u64 {
        let (mut times, rank) =
            (self.each_ns.clone(), (self.each_ns.len() * percent).div_ceil(100));
        rank.checked_sub(1).map_or(0, |place| *times.select_nth_unstable(place).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_one_of_the_times() {
        let of = |count| RequestTimes {
            each_ns: (1..=count).rev().collect(),
            ..RequestTimes::default()
        };
        assert_eq!([0, 1, 10, 200].map(|count| of(count).percentile(99)), [0, 1, 10, 198]);
        assert_eq!([1, 9, 200].map(|count| of(count).percentile(50)), [1, 5, 100]);
    }
}
