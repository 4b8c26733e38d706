//! What the stages of a search share: the best schedule, the count of steps and the random numbers.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::shop::{Score, Shop};
use crate::search::{Search, Stopped};

/// A step is about the cost of timing one operation, so these are a few milliseconds.
const STEPS_PER_CHECKPOINT: u64 = 2_000_000;

pub(super) struct Run<'a> {
    pub shop: &'a Shop,
    /// The best order so far, at first the baseline.
    pub best: Vec<usize>,
    pub score: Score,
    /// No schedule ends before this.
    pub lower_bound: u64,
    pub steps: u64,
    next_checkpoint: u64,
    search: Search<'a>,
    random: ChaCha8Rng,
}

impl<'a> Run<'a> {
    pub(super) fn new(shop: &'a Shop, search: Search<'a>) -> Self {
        let best = shop.baseline();
        let (score, lower_bound) = (shop.times(&best).1, super::bound::preemptive(shop));
        let random = ChaCha8Rng::seed_from_u64(search.seed);
        Self { shop, best, score, lower_bound, steps: 0, next_checkpoint: 0, search, random }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        self.steps += steps as u64;
        if self.steps < self.next_checkpoint {
            return Ok(());
        }
        self.next_checkpoint = self.steps + STEPS_PER_CHECKPOINT;
        self.search.checkpoint()
    }

    /// Keeps `order` if it is the best so far.
    pub(super) fn offer(&mut self, order: &[usize]) -> Result<Score, Stopped> {
        let score = self.shop.times(order).1;
        if score < self.score {
            (self.best, self.score) = (order.to_vec(), score);
        }
        self.spend(order.len()).map(|()| score)
    }

    pub(super) fn is_shortest(&self) -> bool {
        self.score.makespan <= self.lower_bound
    }

    /// Whether every job that is late would be just as late with the shop to itself.
    pub(super) fn is_least_late(&self) -> bool {
        self.score.tardiness
            <= self.shop.jobs.iter().map(|job| job.work.saturating_sub(job.due)).sum()
    }

    /// A random number under `limit`, which is the same whatever the width of `usize`.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        usize::try_from((u64::from(self.random.next_u32()) * limit as u64) >> 32).unwrap_or(0)
    }

    /// A random part of `whole`.
    pub(super) fn part_of(&mut self, whole: u64) -> u64 {
        (whole * self.below(1025) as u64) >> 10
    }
}
