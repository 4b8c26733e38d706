//! `check`: finds a broken mission before an attempt is spent on it.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use strum::VariantArray;
use successor_protocol::fault::Fault;
use successor_protocol::mission::Equality;
use successor_protocol::rule::Direction;
use successor_protocol::{Digest, Score};
use successor_runner::judging::{CheckOutcome, Judgement};
use successor_runner::{Spool, equality};

use super::failure::GateFailure;
use super::{DevelopmentRunner, Error, Input};

/// At least this many workloads, and two of each family.
const WORKLOADS: usize = 6;
const SEED: u64 = 1;

/// An output that takes no work, and that no check should be content with.
#[derive(Clone, Copy, strum::Display, VariantArray)]
pub(crate) enum Junk {
    #[strum(to_string = "an empty output")]
    Empty,
    #[strum(to_string = "a constant output")]
    Constant,
    #[strum(to_string = "the input, echoed")]
    Echo,
    #[strum(to_string = "another workload's output")]
    Borrowed,
    #[strum(to_string = "an output with every digit set to zero")]
    Zeros,
}

pub(crate) enum Finding {
    /// A comparator broke a gate.
    Broken(GateFailure),
    /// The check is content with this.
    Weak(Junk),
    /// The checker neither accepted nor rejected this.
    Fragile(Junk, Fault),
    IgnoresSeed,
    /// One seed gave two workloads.
    Unrepeatable,
    /// With `max_units`, the next attempt could not be won. It takes this many.
    Unwinnable(u32),
    /// There was nothing to run but public cases.
    NoWorkloads,
}

pub(crate) struct Checkup {
    pub(crate) cases: usize,
    pub(crate) workloads: usize,
    pub(crate) findings: Vec<Finding>,
}

/// A workload that the incumbent passed.
struct Solved {
    input: Input,
    judgement: Judgement,
}

impl Solved {
    fn output(&self) -> &Spool {
        &self.judgement.runs.current.stdout
    }
}

impl DevelopmentRunner<'_> {
    /// `attempt` is the number that the next one would have.
    pub(crate) fn checkup(&self, attempt: u32) -> Result<Checkup, Error> {
        let (rule, trial) = (&self.mission.rule, self.try_cases()?);
        let (mut failures, mut solved) = (trial.failures, Vec::new());
        let count = self.available(WORKLOADS.max(2 * self.mission.workloads.families().len()));
        while failures.is_empty() && solved.len() < count {
            self.report_progress(solved.len(), count);
            let input = self.workload(SEED, solved.len())?;
            let judgement = self.contest(&input, solved.len())?;
            failures = GateFailure::all(&input.name, &judgement, self.mission)?;
            solved.extend(failures.is_empty().then_some(Solved { input, judgement }));
        }
        // The incumbent plays the candidate too, and would be named twice.
        failures.truncate(1);
        let mut findings = Vec::from_iter(failures.into_iter().map(Finding::Broken));
        findings.extend((count == 0).then_some(Finding::NoWorkloads));
        if findings.is_empty() {
            findings.extend(self.doubt_generator(&solved)?);
            for junk in Junk::VARIANTS {
                findings.extend(self.doubt_check(*junk, &solved)?);
            }
        }
        let needed = rule.error_rate(Some(attempt)).units_needed();
        findings.extend((needed > rule.max_units).then_some(Finding::Unwinnable(needed)));
        Ok(Checkup { cases: trial.cases, workloads: solved.len(), findings })
    }

    fn doubt_generator(&self, solved: &[Solved]) -> Result<Option<Finding>, Error> {
        let digest = |input: &Input| Digest::of_stream(input.content.reopened()?);
        let (Some(_), Some(first)) = (&self.generator, solved.first()) else { return Ok(None) };
        if digest(&self.workload(SEED, 0)?)? != digest(&first.input)? {
            return Ok(Some(Finding::Unrepeatable));
        }
        let distinct =
            solved.iter().map(|it| digest(&it.input)).collect::<io::Result<BTreeSet<_>>>()?;
        Ok((distinct.len() <= self.mission.workloads.families().len().max(1))
            .then_some(Finding::IgnoresSeed))
    }

    fn doubt_check(&self, junk: Junk, solved: &[Solved]) -> Result<Option<Finding>, Error> {
        // The incumbent's output is no label to score by.
        if self.mission.is_scored_by_labels() {
            return Ok(None);
        }
        let (mut tried, mut accepted, mut right, mut scores) = (0, 0, 0, Vec::new());
        for (index, own) in solved.iter().enumerate() {
            let output = self.junk(junk, own, &solved[(index + 1) % solved.len()])?;
            if equality::equal(&Equality::Bytes, own.output().reopened()?, output.reopened()?)? {
                right += 1;
                continue;
            }
            tried += 1;
            match self.contest.check(&own.input.content, own.output(), &output)?.0 {
                CheckOutcome::Fault(fault) => return Ok(Some(Finding::Fragile(junk, fault))),
                CheckOutcome::Accepted(score) => {
                    accepted += 1;
                    scores.extend(score.zip(own.judgement.scores.as_ref().map(|it| it.current)));
                }
                CheckOutcome::Rejected | CheckOutcome::Unscorable => {}
            }
        }
        let is_weak = match self.mission.rule.score {
            // An answer that never changes needs no work. One that equals its input may be meant.
            _ if tried == 0 => {
                right > 1
                    && matches!(junk, Junk::Empty | Junk::Borrowed)
                    && self.has_distinct_inputs(solved)?
            }
            None => 2 * accepted > tried,
            Some(scoring) => {
                let [junks, own] = [|it: &(Score, Score)| it.0, |it: &(Score, Score)| it.1]
                    .map(|side| Score::mean(scores.iter().map(side)));
                accepted == tried
                    && if scoring.direction == Direction::Min { junks <= own } else { junks >= own }
            }
        };
        Ok(is_weak.then_some(Finding::Weak(junk)))
    }

    fn has_distinct_inputs(&self, solved: &[Solved]) -> io::Result<bool> {
        let digests = solved.iter().map(|it| Digest::of_stream(it.input.content.reopened()?));
        Ok(digests.collect::<io::Result<BTreeSet<_>>>()?.len() == solved.len())
    }

    fn junk(&self, junk: Junk, own: &Solved, other: &Solved) -> io::Result<Spool> {
        let spool = self.workspace.spool()?;
        let mut sink = io::BufWriter::new(spool.rewound()?);
        match junk {
            Junk::Empty => {}
            Junk::Constant => sink.write_all(b"0\n")?,
            Junk::Echo => drop(io::copy(&mut own.input.content.reopened()?, &mut sink)?),
            Junk::Borrowed => drop(io::copy(&mut other.output().reopened()?, &mut sink)?),
            Junk::Zeros => {
                for byte in io::BufReader::new(own.output().reopened()?).bytes() {
                    sink.write_all(&[byte.map(|it| if it.is_ascii_digit() { b'0' } else { it })?])?;
                }
            }
        }
        sink.flush()?;
        drop(sink);
        Ok(spool)
    }
}
