//! Lower bounds on the makespan.
//!
//! The *head* of an operation is the time that must pass before it, and its *tail* the time that
//! must follow it. Here they are called its margins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::run::Run;
use super::shop::{AFTER, BEFORE, Shop};
use crate::search::Stopped;

/// Deeper trees are seldom finished, and each level holds a copy of the margins.
const MOST_DECISIONS: usize = 200;

/// The least makespan if only one machine were scarce, and could interrupt its work (Jackson).
pub(super) fn preemptive(shop: &Shop) -> u64 {
    let mut bound = 0;
    for machine in &shop.machines {
        let mut coming: Vec<_> = machine.iter().map(|&at| &shop.operations[at]).collect();
        coming.sort_by_key(|operation| Reverse(operation.job_work[BEFORE]));
        let mut ready = BinaryHeap::new();
        while let Some(operation) = coming.pop() {
            ready.push((operation.job_work[AFTER], operation.duration));
            let mut now = operation.job_work[BEFORE];
            let arrival = coming.last().map_or(u64::MAX, |next| next.job_work[BEFORE]);
            while now < arrival
                && let Some((tail, left)) = ready.pop()
            {
                let worked = left.min(arrival - now);
                now += worked;
                bound = bound.max(now + tail);
                ready.extend((worked < left).then_some((tail, left - worked)));
            }
        }
    }
    bound
}

/// Raises the bound by ruling out trial makespans, in about `steps`. A trial may instead find a
/// shorter schedule.
pub(super) fn raise(run: &mut Run<'_>, steps: u64) -> Result<(), Stopped> {
    let (shop, until) = (run.shop, run.steps + steps);
    let pairs: u64 = shop.machines.iter().map(|machine| (machine.len() as u64).pow(2)).sum();
    let mut failures = vec![1; shop.operations.len()];
    // The first trial is the one that would end the search. Bisection follows.
    let (mut ceiling, mut makespan) = (run.score.makespan, run.score.makespan - 1);
    while run.lower_bound < ceiling && run.steps + 20 * pairs < until {
        let until = run.steps.midpoint(until);
        if (Trial { run, makespan, until, failures: &mut failures }).is_impossible()? {
            run.lower_bound = makespan + 1;
        } else {
            ceiling = makespan.min(run.score.makespan);
        }
        makespan = run.lower_bound.midpoint(ceiling);
    }
    Ok(())
}

/// A branching search for a schedule that ends by `makespan`.
struct Trial<'a, 'b> {
    run: &'a mut Run<'b>,
    makespan: u64,
    until: u64,
    /// How often the order of each operation led nowhere. Deciding those first keeps the tree small.
    failures: &'a mut [u64],
}

impl Trial<'_, '_> {
    /// False if there is such a schedule, or if the steps run out.
    fn is_impossible(&mut self) -> Result<bool, Stopped> {
        let shop = self.run.shop;
        let margins: Vec<_> = shop.operations.iter().map(|operation| operation.job_work).collect();
        // Pairs that must run in that order: first those of the jobs, then the decisions.
        let mut pairs: Vec<_> = (0..margins.len())
            .filter(|&at| margins[at][AFTER] > 0)
            .map(|at| [at, at + 1])
            .collect();
        let mut open = vec![(margins, pairs.len(), None)];
        while let Some((mut margins, depth, decision)) = open.pop() {
            pairs.truncate(depth);
            pairs.extend(decision);
            if self.run.steps >= self.until || open.len() > MOST_DECISIONS {
                return Ok(false);
            }
            if !self.propagate(&mut margins, &pairs)? {
                decision.into_iter().flatten().for_each(|at| self.failures[at] += 1);
            } else if let Some([one, other]) = self.tightest_overlap(&margins)? {
                open.push((margins.clone(), pairs.len(), Some([other, one])));
                open.push((margins, pairs.len(), Some([one, other])));
            } else {
                let mut order = shop.baseline();
                order.sort_by_key(|&at| margins[at][BEFORE]);
                // If the steps ran out just now, the heads may not follow the jobs.
                let order = shop.order_of(order.into_iter().map(|at| shop.operations[at].job));
                return self.run.offer(&order).map(|_| false);
            }
        }
        Ok(true)
    }

    /// Two operations that would overlap on a machine if both started at their heads, in the order
    /// that leaves more room.
    fn tightest_overlap(&mut self, margins: &[[u64; 2]]) -> Result<Option<[usize; 2]>, Stopped> {
        let shop = self.run.shop;
        let end = |at: usize| margins[at][BEFORE] + shop.operations[at].duration;
        let room = |[one, other]: [usize; 2]| {
            let least = end(one) + shop.operations[other].duration + margins[other][AFTER];
            (self.makespan + 1).saturating_sub(least)
        };
        let mut tightest = (u64::MAX, None);
        for (one, operation) in shop.operations.iter().enumerate() {
            let machine = &shop.machines[operation.machine];
            self.run.spend(machine.len())?;
            for &other in machine.iter().take_while(|&&other| other < one) {
                if margins[one][BEFORE] < end(other) && margins[other][BEFORE] < end(one) {
                    let (forward, backward) = (room([one, other]), room([other, one]));
                    let pair = if forward > backward { [one, other] } else { [other, one] };
                    let failures = self.failures[one] + self.failures[other];
                    tightest = tightest.min(((forward.min(backward) << 16) / failures, Some(pair)));
                }
            }
        }
        Ok(tightest.1)
    }

    /// Raises the margins as far as they follow from each other. False if something no longer fits.
    fn propagate(
        &mut self,
        margins: &mut [[u64; 2]],
        pairs: &[[usize; 2]],
    ) -> Result<bool, Stopped> {
        let shop = self.run.shop;
        let duration = |at: usize| shop.operations[at].duration;
        let mut seen = vec![[u64::MAX; 2]; margins.len()];
        while seen != margins && self.run.steps < self.until {
            self.run.spend(3 * pairs.len() + margins.len())?;
            for (&[one, next], &[previous, other]) in pairs.iter().zip(pairs.iter().rev()) {
                margins[next][BEFORE] =
                    margins[next][BEFORE].max(margins[one][BEFORE] + duration(one));
                margins[previous][AFTER] =
                    margins[previous][AFTER].max(margins[other][AFTER] + duration(other));
            }
            for machine in &shop.machines {
                if machine.iter().all(|&at| seen[at] == margins[at]) {
                    continue;
                }
                machine.iter().for_each(|&at| seen[at] = margins[at]);
                if !self.find_edges(margins, machine, BEFORE)?
                    || !self.find_edges(margins, machine, AFTER)?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Raises the margins on one `side` of a machine, by edge finding and detectable precedences
    /// (Vilím). The names are for `BEFORE`; for `AFTER`, time runs backwards.
    fn find_edges(
        &mut self,
        margins: &mut [[u64; 2]],
        machine: &[usize],
        side: usize,
    ) -> Result<bool, Stopped> {
        let operations = &self.run.shop.operations;
        let row =
            |&at: &usize| (margins[at][side], operations[at].duration, margins[at][1 - side], at);
        let mut rows: Vec<_> = machine.iter().map(row).collect();
        rows.sort_unstable_by_key(|&(head, .., at)| (head, at));
        for &(own_head, own_duration, least_tail, own) in &rows {
            self.run.spend(10 + 2 * rows.len())?;
            // The urgent operations are those whose tail is no shorter than this one's.
            let (mut urgent_end, mut urgent_work, mut start) = (0, 0, 0);
            for &(head, duration, tail, at) in &rows {
                if tail >= least_tail {
                    (urgent_end, urgent_work) =
                        (head.max(urgent_end) + duration, urgent_work + duration);
                }
                // What has no time left after this operation runs before it.
                if at != own && own_head + own_duration + duration + tail > self.makespan {
                    start = head.max(start) + duration;
                }
            }
            margins[own][side] = margins[own][side].max(start);
            if urgent_end + least_tail > self.makespan {
                return Ok(false);
            }
            // What does not fit among the urgent operations runs after them all.
            let mut end = 0;
            for &(head, duration, tail, at) in &rows {
                if tail >= least_tail {
                    (end, urgent_work) = (head.max(end) + duration, urgent_work - duration);
                } else if head.max(end) + duration + urgent_work + least_tail > self.makespan {
                    margins[at][side] = margins[at][side].max(urgent_end);
                }
            }
        }
        Ok(true)
    }
}
