//! The verdict in plain sentences, and what it rests on.

use successor_protocol::System;
use successor_protocol::mission::{Check, Equality, Mission};
use successor_protocol::receipt::{Cause, Failure, Shortage};
use successor_protocol::rule::{Expectation, Verdict};

use super::figures::{count, margin, size, span, time};
use super::report::title;
use super::{Report, Tone};

impl Report<'_> {
    pub(super) fn tone(&self) -> Tone {
        match self.assessment().verdict {
            _ if self.assessment().expectation_held => Tone::Good,
            Verdict::Tie | Verdict::InsufficientEvidence => Tone::Doubtful,
            _ => Tone::Bad,
        }
    }

    /// What the verdict means, to follow its name.
    pub(super) fn verdict_sentence(&self) -> String {
        self.verdict_sentence_with(str::to_owned)
    }

    /// `quote` is for the name of a user's file.
    pub(super) fn verdict_sentence_with(&self, quote: fn(&str) -> String) -> String {
        if !self.failures().is_empty() {
            let mission = &self.examination.freeze().mission;
            let causes: Vec<_> = self.failures().iter().map(|each| deed(each, mission)).collect();
            let place =
                self.failed_case().map(|case| format!("on {}, ", quote(case))).unwrap_or_default();
            let has_no_ratio = self.assessment().verdict != Verdict::Fail;
            let consequence = if has_no_ratio { ", so nothing could be compared" } else { "" };
            return format!("{place}{}{consequence}.", causes.join("; "));
        }
        let (margin, best) = (margin(self.rule()), self.best());
        let [wins, quality, measures] = match self.rule().score {
            Some(_) => ["scores better", "score", "scores"],
            None => ["is faster", "speed", "times"],
        };
        let finding = match self.assessment().verdict {
            Verdict::LocalAdvantage => format!("and {wins} by at least the {margin} margin"),
            Verdict::Tie => format!("and its {quality} is within {margin} of {best}'s"),
            Verdict::RetainIncumbent | Verdict::RetainAlternative => format!("but {best} {wins}"),
            _ if self.examination.receipt().measurements.shortage == Some(Shortage::Time) => {
                "but the time budget ran out before the next look".to_owned()
            }
            _ => format!("but the {measures} show neither a win, a tie nor a loss"),
        };
        let verb = if self.examination.freeze().mission.is_scored_by_labels() {
            "answered"
        } else {
            "passed"
        };
        format!("the candidate {verb} {}, {finding}.", self.sample())
    }

    /// The answer to `--expect no-regression`, which the verdict's name does not give.
    pub(super) fn regression_sentence(&self) -> Option<String> {
        let is_asked = self.rule().expect == Expectation::NoRegression;
        let (margin, worse) = (margin(self.rule()), self.worse());
        (is_asked && self.failures().is_empty()).then(|| {
            if self.assessment().expectation_held {
                format!("No regression: the candidate is not {worse} than Current by {margin}.")
            } else {
                format!("A regression of {margin} or more was not ruled out.")
            }
        })
    }

    pub(super) fn best(&self) -> &'static str {
        title(self.assessment().best(self.rule()).unwrap_or(System::Current))
    }

    pub(super) fn worse(&self) -> &'static str {
        if self.rule().score.is_some() { "worse" } else { "slower" }
    }

    fn sample(&self) -> String {
        let units = self.unit_count();
        if self.examination.hidden_workloads() {
            count(units, "hidden workload")
        } else {
            format!(
                "{} on {}",
                count(units, "run"),
                count(self.examination.closing().distinct, "input")
            )
        }
    }

    /// A false win has one chance in this many.
    pub(super) fn odds(&self) -> u128 {
        let error_rate = self.rule().error_rate(self.examination.commitment().attempt);
        error_rate.one_in() / self.rule().looks().count() as u128
    }

    /// The error rate, the isolation and the custody.
    pub(super) fn grounds(&self) -> Vec<String> {
        let (attempt, odds) = (self.examination.commitment().attempt, self.odds());
        let risk = match attempt {
            Some(attempt) if self.failures().is_empty() => {
                let shares = Some(self.rule().shares)
                    .filter(|shares| *shares > 1)
                    .map(|shares| format!(", shared by {shares} candidates"))
                    .unwrap_or_default();
                format!("Attempt {attempt}{shares}: a false win has at most 1 chance in {odds}.")
            }
            Some(attempt) => format!("Attempt {attempt}."),
            None if self.failures().is_empty() => {
                format!("No attempt spent; each bound is wrong at most 1 time in {odds}.")
            }
            None => "No attempt spent.".to_owned(),
        };
        let place = match self.examination.freeze() {
            freeze if freeze.mission.is_built_in() => "Run in the evaluator itself".to_owned(),
            freeze => format!("Isolation `{}`", freeze.environment.isolation),
        };
        let custody = self.examination.receipt().custody;
        let mut grounds = vec![format!("{risk} {place}, {custody}.")];
        let apart = self.examination.receipt().separation;
        grounds.extend(self.is_remote().then(|| {
            format!(
                "Seen from the operator, the evaluator had {} and the custodian {}.",
                apart.evaluator, apart.custodian
            )
        }));
        let has_passed = self.failures().is_empty() && self.unit_count() > 0;
        if has_passed && self.examination.hidden_workloads() {
            let share = 100.0 * self.missable_share();
            grounds.push(format!("Kinds of input rarer than {share:.1}% may have been missed."));
        }
        let has_won = self.assessment().verdict == Verdict::LocalAdvantage;
        grounds.extend(self.break_even_runs().filter(|_| has_won).map(|runs| {
            format!(
                "{} took {}, which {} would repay. Costs in money or people's time are unknown.",
                if self.examination.freeze().costs.formation_ns.is_some() {
                    "Formation and proof"
                } else {
                    "The proof"
                },
                time(self.known_costs_ns()),
                count(runs, "run"),
            )
        }));
        grounds
    }
}

/// Who broke which gate.
pub(super) fn deed(failure: &Failure, mission: &Mission) -> String {
    let limits = &mission.limits;
    let deed = match failure.cause {
        Cause::WrongOutput => match &mission.check {
            Check::Program(_) => "gave an output that the checker rejected".to_owned(),
            Check::Equal(Equality::Json) if failure.system == System::Current => {
                "gave an output that is not JSON".to_owned()
            }
            Check::Equal(equality) => {
                let reference = if mission.is_private() { "expected" } else { "Current" };
                format!("gave other {} than {reference}", compared_as(equality))
            }
        },
        Cause::InvalidScore => "got a score that is not a finite number".into(),
        Cause::AcceptedMalformed => "exited with status 0, although the input is malformed".into(),
        Cause::Barred => "gave a wrong output in an earlier examination, and is barred".into(),
        Cause::Unsteady => "gave two different outputs for one workload".into(),
        Cause::ExitStatus => "exited with a status other than 0".into(),
        Cause::Signal => "was killed by a signal".into(),
        Cause::Time => format!("ran past the time limit of {}", span(limits.time_ms)),
        Cause::Memory => format!("went past the memory limit of {}", size(limits.memory_bytes)),
        Cause::Output => "wrote past the output limit".into(),
        Cause::Scratch => format!("filled its scratch folder of {}", size(limits.memory_bytes)),
        Cause::Processes => format!("had more than {} processes and threads", limits.processes),
        other => format!("broke the {} gate", other.gate()),
    };
    match failure.system {
        System::Candidate => format!("the candidate {deed}"),
        comparator => format!("{} {deed}", title(comparator)),
    }
}

fn compared_as(equality: &Equality) -> &'static str {
    match equality {
        Equality::Bytes => "bytes",
        Equality::Lines => "lines",
        Equality::Tokens { .. } => "tokens",
        Equality::Json => "JSON",
    }
}
