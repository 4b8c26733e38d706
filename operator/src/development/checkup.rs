//! `check`: finds a broken mission before an attempt is spent on it.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use strum::VariantArray;
use successor_protocol::fault::Fault;
use successor_protocol::mission::Equality;
use successor_protocol::rule::Direction;
use successor_protocol::v2::{Check, Extension, RuleNumber, Schedule};
use successor_protocol::{Digest, Score};
use successor_runner::judging::{CheckOutcome, Judgement};
use successor_runner::{Spool, equality};

use super::failure::GateFailure;
use super::{DevelopmentRunner, Error, Input};

/// At least this many workloads, and two of each family.
const WORKLOADS: usize = 6;

/// An output that takes no work, and that no check should accept.
#[derive(Clone, Copy, strum::Display, VariantArray)]
pub(crate) enum TrivialOutput {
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
    /// The check accepts this trivial output.
    Weak(TrivialOutput),
    /// The checker neither accepted nor rejected this trivial output.
    Fragile(TrivialOutput, Fault),
    IgnoresSeed,
    /// Small seeds give different workloads, and large ones all the same.
    Saturates,
    /// One seed gave two workloads.
    Unrepeatable,
    /// The next attempt could not be won within `max_units`. It needs this many units.
    Unwinnable(u32),
    /// There was nothing to run but public cases.
    NoWorkloads,
}

pub(crate) struct Checkup {
    pub(crate) cases: usize,
    pub(crate) workloads: usize,
    pub(crate) findings: Vec<Finding>,
}

/// A workload that Current passed.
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
    /// `attempt` is the number that the next attempt would have.
    pub(crate) fn checkup(&self, attempt: u32) -> Result<Checkup, Error> {
        let (rule, trial) = (&self.mission.rule, self.try_cases()?);
        let (mut failures, mut solved) = (trial.failures, Vec::new());
        let count = self.available(WORKLOADS.max(2 * self.mission.workloads.families().len()));
        while failures.is_empty() && solved.len() < count {
            self.report_progress(solved.len(), count);
            let input = self.workload_like_hidden(solved.len())?;
            let judgement = self.run_and_judge(&input, solved.len())?;
            failures = self.failures(&input.name, &judgement)?;
            solved.extend(failures.is_empty().then_some(Solved { input, judgement }));
        }
        // Current also runs as the candidate, so its failure would be listed twice.
        failures.truncate(1);
        let mut findings: Vec<_> = failures.into_iter().map(Finding::Broken).collect();
        findings.extend((count == 0).then_some(Finding::NoWorkloads));
        if findings.is_empty() {
            findings.extend(self.test_generator(&solved)?);
            for trivial in TrivialOutput::VARIANTS {
                findings.extend(self.test_check(*trivial, &solved)?);
            }
        }
        let needed =
            Schedule::new(RuleNumber::LATEST, *rule, Some(attempt)).error_rate(None).units_needed();
        findings.extend(
            (needed > self.mission.rows_to_score().unwrap_or(rule.max_units))
                .then_some(Finding::Unwinnable(needed)),
        );
        Ok(Checkup { cases: trial.cases, workloads: solved.len(), findings })
    }

    fn test_generator(&self, solved: &[Solved]) -> Result<Option<Finding>, Error> {
        let digest = |input: &Input| Digest::of_stream(input.content.reopened()?);
        let (Some(_), Some(first)) = (&self.generator, solved.first()) else { return Ok(None) };
        if digest(&self.workload_like_hidden(0)?)? != digest(&first.input)? {
            return Ok(Some(Finding::Unrepeatable));
        }
        let distinct = solved
            .iter()
            .map(|workload| digest(&workload.input))
            .collect::<io::Result<BTreeSet<_>>>()?;
        if distinct.len() > self.mission.workloads.families().len().max(1) {
            return Ok(None);
        }
        let [one, two] = [1, 2].map(|seed| Ok::<_, Error>(digest(&self.workload(seed, 0)?)?));
        Ok(Some(if one? == two? { Finding::IgnoresSeed } else { Finding::Saturates }))
    }

    fn test_check(
        &self,
        trivial: TrivialOutput,
        solved: &[Solved],
    ) -> Result<Option<Finding>, Error> {
        // Scoring needs the labels, and Current's output cannot stand in for them.
        if self.mission.is_scored_by_labels() || self.mission.check == Check::None {
            return Ok(None);
        }
        let (mut tried, mut accepted, mut right, mut scores) = (0, 0, 0, Vec::new());
        for (index, own) in solved.iter().enumerate() {
            let Some(output) =
                self.trivial_output(trivial, own, &solved[(index + 1) % solved.len()])?
            else {
                return Ok(None);
            };
            if equality::equal(&Equality::Bytes, own.output().reopened()?, output.reopened()?)? {
                right += 1;
                continue;
            }
            tried += 1;
            match self.installed.check(&own.input.content, own.output(), &output)?.0 {
                CheckOutcome::Fault(fault) => return Ok(Some(Finding::Fragile(trivial, fault))),
                CheckOutcome::Accepted(score) => {
                    accepted += 1;
                    scores.extend(
                        score.zip(own.judgement.scores.as_ref().map(|scores| scores.current)),
                    );
                }
                CheckOutcome::Rejected | CheckOutcome::Unscorable => {}
            }
        }
        let is_weak = match self.mission.rule.score {
            // The trivial output was the right one every time. A constant answer needs no work, so
            // that is weak, but an answer that equals its input may be intended.
            _ if tried == 0 => {
                right > 1
                    && matches!(trivial, TrivialOutput::Empty | TrivialOutput::Borrowed)
                    && self.has_distinct_inputs(solved)?
            }
            None => 2 * accepted > tried,
            Some(scoring) => {
                let [trivial_mean, own] =
                    [|pair: &(Score, Score)| pair.0, |pair: &(Score, Score)| pair.1]
                        .map(|side| Score::mean(scores.iter().map(side)));
                accepted == tried
                    && if scoring.direction == Direction::Min {
                        trivial_mean <= own
                    } else {
                        trivial_mean >= own
                    }
            }
        };
        Ok(is_weak.then_some(Finding::Weak(trivial)))
    }

    fn has_distinct_inputs(&self, solved: &[Solved]) -> io::Result<bool> {
        let digests =
            solved.iter().map(|workload| Digest::of_stream(workload.input.content.reopened()?));
        Ok(digests.collect::<io::Result<BTreeSet<_>>>()?.len() == solved.len())
    }

    fn trivial_output(
        &self,
        trivial: TrivialOutput,
        own: &Solved,
        other: &Solved,
    ) -> io::Result<Option<Spool>> {
        let is_folder = match trivial {
            // Text in place of a folder, or a damaged archive, would say nothing about the check.
            TrivialOutput::Constant | TrivialOutput::Zeros if own.output().is_folder() => {
                return Ok(None);
            }
            TrivialOutput::Echo => own.input.content.is_folder(),
            TrivialOutput::Borrowed => other.output().is_folder(),
            _ => own.output().is_folder(),
        };
        let spool =
            self.workspace.spool()?.with_extension(is_folder.then(Extension::folder).as_ref())?;
        let mut sink = io::BufWriter::new(spool.rewound()?);
        match trivial {
            TrivialOutput::Empty => {}
            TrivialOutput::Constant => sink.write_all(b"0\n")?,
            TrivialOutput::Echo => drop(io::copy(&mut own.input.content.reopened()?, &mut sink)?),
            TrivialOutput::Borrowed => drop(io::copy(&mut other.output().reopened()?, &mut sink)?),
            TrivialOutput::Zeros => {
                for byte in io::BufReader::new(own.output().reopened()?).bytes() {
                    sink.write_all(&[
                        byte.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte })?
                    ])?;
                }
            }
        }
        sink.flush()?;
        drop(sink);
        Ok(Some(spool))
    }
}
