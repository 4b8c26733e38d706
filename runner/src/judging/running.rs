//! Runs every system on one workload, in a given order.

use std::collections::BTreeMap;

use successor_protocol::{Digest, PerSystem, System};

use super::{InstalledMission, Judgement};
use crate::Spool;
use crate::random::Random;
use crate::sandbox::{Error, Run};
use crate::serving::RequestTimes;

/// The order in which the systems run on a workload.
#[derive(Debug, Clone)]
pub struct Order {
    /// Every system, once.
    pub systems: Vec<System>,
    /// Decides which long-lived program gets each request first.
    pub seed: Digest,
}

type Runs = (PerSystem<Run>, Option<PerSystem<RequestTimes>>);

impl InstalledMission<'_> {
    /// An order that anyone can work out from `number`, for a workload that is public.
    #[doc(hidden)]
    pub fn order(&self, number: u64) -> Order {
        let mut systems: Vec<_> = self.systems.iter().map(|(system, _)| system).collect();
        Random::from_number(number).shuffle(&mut systems);
        Order { systems, seed: Digest::of_bytes(&number.to_be_bytes()) }
    }

    pub(super) fn run_all(&self, input: &Spool, order: &Order) -> Result<Runs, Error> {
        let programs: Vec<_> =
            order.systems.iter().filter_map(|system| self.systems.get(*system)).collect();
        let Some(serving) = self.serving() else {
            let runs = self.sandbox.run_each_on(&programs, input, &self.mission.limits)?;
            return Ok((self.by_system(order, runs)?, None));
        };
        let (runs, times) = serving.run(&programs, input, &order.seed)?.into_iter().unzip();
        Ok((self.by_system(order, runs)?, Some(self.by_system(order, times)?)))
    }

    fn by_system<T>(&self, order: &Order, values: Vec<T>) -> Result<PerSystem<T>, Error> {
        let mut values: BTreeMap<_, _> = order.systems.iter().zip(values).collect();
        self.systems.try_map(|system, _| values.remove(&system).ok_or(Error::InvalidSnapshot))
    }

    /// Runs every system on `input`, and checks the outputs against the `label` or Current's.
    #[doc(hidden)]
    pub fn run_and_judge(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        order: &Order,
    ) -> Result<Judgement, Error> {
        self.run_and_judge_with(input, label, order, self.is_current_steady)
    }

    /// Like [`Self::run_and_judge`]. If Current `is_steady`, it is not run again to see that.
    #[doc(hidden)]
    pub fn run_and_judge_with(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        order: &Order,
        is_steady: bool,
    ) -> Result<Judgement, Error> {
        if input.is_rows() {
            return self.score_rows(input, order);
        }
        let (runs, requests) = self.run_all(input, order)?;
        Ok(Judgement { requests, ..self.judge_with(input, label, runs, is_steady)? })
    }
}
