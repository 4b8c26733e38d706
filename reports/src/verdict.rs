//! The verdict in plain sentences, and what it rests on.

use successor_protocol::System;
use successor_protocol::mission::Equality;
use successor_protocol::receipt::{Cause, Failure, Shortage};
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::v2::{Check, Mission, Serve};

use super::figures::{margin, size, span, time};
use super::guards::Guard;
use super::language::capitalised;
use super::notes::Note;
use super::{Language, Report, Tone, say};

impl Report<'_> {
    pub fn tone(&self) -> Tone {
        match self.assessment().expectation_held {
            true if self.is_withdrawn() => Tone::Doubtful,
            true => Tone::Good,
            false if self.assessment().verdict == Verdict::LocalAdvantage => Tone::Doubtful,
            false => self.assessment().verdict.into(),
        }
    }

    /// The answer to the question that was asked, in a few words.
    pub(crate) fn headline(&self) -> String {
        let (language, assessment) = (self.language, self.assessment());
        let is_check = self.rule().expect == Expectation::NoRegression;
        match assessment.verdict {
            Verdict::Fail => say!(language, "headline-fail"),
            _ if is_check && assessment.expectation_held => {
                say!(language, "headline-no-regression")
            }
            Verdict::RetainIncumbent if is_check => say!(language, "headline-regression"),
            _ if is_check => say!(language, "headline-undecided"),
            Verdict::LocalAdvantage => say!(language, "headline-win"),
            Verdict::Tie => say!(language, "headline-tie"),
            Verdict::RetainIncumbent | Verdict::RetainAlternative => {
                say!(language, "headline-loss")
            }
            Verdict::InsufficientEvidence => say!(language, "headline-undecided"),
        }
    }

    /// The verdict as one plain sentence.
    pub fn outcome(&self) -> String {
        match self.failures() {
            [] => format!("{}{}{}.", self.headline(), say!(self.language, "colon"), self.reason()),
            _ => capitalised(&self.reason()) + ".",
        }
    }

    /// The same, after the gist of any warning, since a reader may see no other line.
    pub(crate) fn first_sentences(&self) -> String {
        let gist = |note: &Note| Some(format!("{}. ", note.message.split_once(':')?.0.trim_end()));
        self.warnings().iter().find_map(gist).unwrap_or_default() + &self.outcome()
    }

    /// Why the headline is what it is, as a clause.
    pub fn reason(&self) -> String {
        if !self.failures().is_empty() {
            return self.failure_clause();
        }
        let (language, margin, assessment) = (self.language, self.margin(), self.assessment());
        let (metric, guards, worse) = (self.metric_name(), self.guards(), self.worse());
        let best = language.name(assessment.best(self.rule()).unwrap_or(System::Current));
        let better = say!(language, "better", metric);
        let is_check = self.rule().expect == Expectation::NoRegression;
        match assessment.verdict {
            _ if guards.iter().any(|guard| guard.broken) => say!(language, "reason-guard-broken"),
            _ if is_check && assessment.expectation_held => {
                say!(language, "reason-no-regression", worse, margin)
            }
            Verdict::RetainIncumbent if is_check => say!(language, "reason-regression", worse),
            Verdict::LocalAdvantage if !is_check => say!(language, "reason-win", better),
            Verdict::Tie if !is_check => say!(language, "reason-tie", metric, margin, best),
            Verdict::RetainIncumbent | Verdict::RetainAlternative if !is_check => {
                format!("{best} {better}")
            }
            _ if self.measurements().shortage == Some(Shortage::Time) => {
                say!(language, "reason-out-of-time")
            }
            _ if assessment.lost_again => say!(language, "reason-lost-again"),
            _ if guards.iter().any(Guard::is_undecided) => say!(language, "reason-guard-undecided"),
            _ if is_check => say!(language, "reason-regression-possible", margin),
            _ => say!(language, "reason-undecided", metric),
        }
    }

    /// Which systems broke which gates, and on what.
    fn failure_clause(&self) -> String {
        let (language, mission) = (self.language, &self.examination.freeze().mission);
        let (commitment, closing) = (self.examination.commitment(), self.examination.closing());
        if let Some(earlier) = commitment.barred_by {
            return say!(language, "failure-barred-by", examination = earlier.short());
        }
        let causes =
            self.failures().iter().map(|failure| failure_phrase(failure, mission, language));
        let causes = causes.collect::<Vec<_>>().join(&say!(language, "list-separator"));
        let is_earlier = closing.served.is_empty() && !closing.earlier.is_empty();
        let place = match (self.failed_case(), self.measurements().rows.failed_on) {
            (Some(case), _) => say!(language, "failure-place", case),
            (_, Some(row)) => say!(language, "failure-place-row", row),
            _ if commitment.failed_trial => say!(language, "failure-place-trial"),
            _ if is_earlier => say!(language, "failure-place-earlier"),
            _ => String::new(),
        };
        let consequence = match self.assessment().verdict {
            Verdict::Fail => String::new(),
            _ => say!(language, "failure-nothing-compared"),
        };
        format!("{place}{causes}{consequence}")
    }

    /// What the candidate was tried on. None after a broken gate.
    pub(crate) fn extent(&self) -> Option<String> {
        let (language, mission) = (self.language, &self.examination.freeze().mission);
        let verb = match mission.is_scored_by_labels() {
            true => say!(language, "candidate-answered"),
            false if !self.measurements().has_checked_outputs() => say!(language, "candidate-ran"),
            false => say!(language, "candidate-passed"),
        };
        let gain = (self.assessment().verdict == Verdict::LocalAdvantage)
            .then(|| say!(language, "estimate-clears", margin = self.margin()));
        let sentence = format!("{verb} {}{}.", self.sample(), gain.unwrap_or_default());
        self.failures().is_empty().then(|| capitalised(&sentence))
    }

    pub(crate) fn guards(&self) -> Vec<Guard> {
        Guard::all(self.rule(), self.assessment())
    }

    /// What was asked for beside the verdict: the guards, and a count of failures.
    pub fn findings_beside_verdict(&self) -> Vec<String> {
        let language = self.language;
        let guards = self.guards().into_iter().filter_map(|guard| guard.sentence(language));
        let survey = self.examination.receipt().observations.survey.map(|survey| {
            let (differing, workloads) =
                (survey.differing, language.count(survey.workloads, "count-workloads"));
            let extent = if survey.cut_short { "short" } else { "whole" };
            say!(language, "survey", differing, workloads, extent)
        });
        guards.chain(survey).collect()
    }

    pub fn margin(&self) -> String {
        self.language.figure(margin(self.rule()))
    }

    pub(crate) fn worse(&self) -> String {
        match self.metric_name() {
            "time" => say!(self.language, "worse-time"),
            _ => say!(self.language, "worse-score"),
        }
    }

    fn sample(&self) -> String {
        let (language, units) = (self.language, self.unit_count());
        if let Some(rows) = self.rows() {
            return language.count(rows.total(), "count-rows");
        }
        if self.examination.hidden_workloads() {
            return match self.examination.freeze().mission.workloads.frozen() {
                None => language.count(units, "count-hidden-workloads"),
                Some(_) => language.count(units, "count-workloads"),
            };
        }
        let runs = language.count(units, "count-runs");
        let inputs = language.count(self.examination.closing().distinct, "count-inputs");
        say!(language, "sample-runs", runs, inputs)
    }

    /// The attempt, and the chance of a false win.
    pub(crate) fn risk(&self) -> String {
        let (language, attempt) = (self.language, self.examination.commitment().attempt);
        let odds = self.examination.schedule().budget().one_in();
        let shared = match self.rule().shares {
            1 => String::new(),
            all => say!(language, "attempt-shared", all),
        };
        match (attempt, self.failures().is_empty()) {
            (Some(attempt), true) => say!(language, "attempt-risk", attempt, shared, odds),
            (Some(attempt), false) => say!(language, "attempt-failed", attempt),
            (None, true) => say!(language, "no-attempt-risk", odds),
            (None, false) => say!(language, "no-attempt-failed"),
        }
    }

    /// The isolation and the custody.
    pub(crate) fn circumstances(&self) -> String {
        let (language, freeze) = (self.language, self.examination.freeze());
        let place = match freeze.environment.isolation {
            _ if freeze.mission.is_built_in() => say!(language, "isolation-built-in"),
            level => say!(language, "isolation", level),
        };
        format!("{place}, {}.", language.custody(self.examination.receipt().custody))
    }

    /// How rare an input the examination is likely to have missed.
    pub(crate) fn blind_spot(&self) -> Option<String> {
        let has_passed = self.failures().is_empty() && self.unit_count() > 0;
        (has_passed
            && self.examination.hidden_workloads()
            && self.measurements().has_checked_outputs())
        .then(|| {
            let share =
                self.language.figure(format!("{:.1}%", (100.0 * self.missable_share()).max(0.1)));
            say!(self.language, "blind-spot", share)
        })
    }

    /// How many workloads on which earlier candidates failed were run before the draw.
    pub(crate) fn earlier_failures(&self) -> Option<String> {
        let met = self.measurements().earlier.met;
        (met > 0).then(|| self.language.count(met, "count-earlier-failures"))
    }

    /// After how many runs a winner has saved the time that its formation and proof took.
    pub(crate) fn repayment(&self) -> Option<String> {
        let has_won = self.assessment().verdict == Verdict::LocalAdvantage;
        let (language, runs) = (self.language, self.break_even_runs().filter(|_| has_won)?);
        let work = match self.examination.freeze().costs.formation_ns {
            Some(_) => say!(language, "repayment-formation"),
            None => say!(language, "repayment-proof"),
        };
        let (spent, runs) =
            (language.figure(time(self.known_costs_ns())), language.count(runs, "count-runs"));
        Some(say!(language, "repayment", work, spent, runs))
    }

    /// Whether the evaluator and the custodian ran under another account or on another host.
    pub(crate) fn separation(&self) -> Option<String> {
        let apart = self.examination.receipt().separation;
        let [evaluator, custodian] =
            [apart.evaluator, apart.custodian].map(|distance| self.language.distance(distance));
        self.is_remote().then(|| say!(self.language, "separation", evaluator, custodian))
    }

    /// The sentences under the verdict, for a terminal or for Markdown.
    pub fn grounds(&self) -> Vec<String> {
        let first = Some(format!("{} {}", self.risk(), self.circumstances()));
        [first, self.earlier_failures(), self.separation(), self.blind_spot(), self.repayment()]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::LocalAdvantage => Self::Good,
            Verdict::Tie | Verdict::InsufficientEvidence => Self::Doubtful,
            _ => Self::Bad,
        }
    }
}

/// Says which system broke which gate, and how.
pub(crate) fn failure_phrase(failure: &Failure, mission: &Mission, language: Language) -> String {
    let limits = &mission.limits;
    let (longest, room) = (span(limits.time_ms), language.figure(size(limits.memory_bytes)));
    let phrase = match failure.cause {
        Cause::WrongOutput => wrong_output(failure.system, mission, language),
        Cause::InvalidScore => say!(language, "failure-invalid-score"),
        Cause::AcceptedMalformed => say!(language, "failure-accepted-malformed"),
        Cause::Barred => say!(language, "failure-barred"),
        Cause::Unsteady => say!(language, "failure-unsteady"),
        Cause::ExitStatus if mission.options.same_status && failure.system != System::Current => {
            say!(language, "failure-other-status")
        }
        Cause::ExitStatus if mission.options.prepare.is_some() => {
            say!(language, "failure-exit-or-prepare")
        }
        Cause::ExitStatus => midway(say!(language, "failure-exit-status"), mission, language),
        Cause::Signal => midway(say!(language, "failure-signal"), mission, language),
        Cause::Buffered => say!(language, "failure-buffered"),
        Cause::Unasked => say!(language, "failure-unasked"),
        Cause::Quit => say!(language, "failure-quit"),
        Cause::NotListening => say!(language, "failure-not-listening", port = Serve::PORT, longest),
        Cause::BadResponse => say!(language, "failure-bad-response"),
        Cause::Time if mission.options.serve.is_some() => {
            say!(language, "failure-unanswered", longest)
        }
        Cause::Time => say!(language, "failure-time", longest),
        Cause::Memory => say!(language, "failure-memory", room),
        Cause::Output => say!(language, "failure-output"),
        Cause::Scratch => say!(language, "failure-scratch", room),
        Cause::Processes => {
            let most = limits.processes;
            say!(language, "failure-processes", most)
        }
        other => {
            let gate = other.gate();
            say!(language, "failure-other", gate)
        }
    };
    with_subject(failure.system, &phrase, language)
}

/// The `phrase` for how a program ended, with when that was if it is a long-lived one.
pub(crate) fn midway(phrase: String, mission: &Mission, language: Language) -> String {
    if mission.options.serve.is_some() { say!(language, "failure-midway", phrase) } else { phrase }
}

pub(crate) fn with_subject(system: System, phrase: &str, language: Language) -> String {
    match system {
        System::Candidate => say!(language, "failure-by-candidate", phrase),
        comparator => format!("{} {phrase}", language.name(comparator)),
    }
}

fn wrong_output(system: System, mission: &Mission, language: Language) -> String {
    let unit = match &mission.check {
        Check::Equal(Equality::Json) if system == System::Current => {
            return say!(language, "failure-not-json");
        }
        Check::Equal(Equality::Bytes) => say!(language, "other-bytes"),
        Check::Equal(Equality::Lines) => say!(language, "other-lines"),
        Check::Equal(Equality::Tokens { .. }) => say!(language, "other-tokens"),
        Check::Equal(Equality::Json) => say!(language, "other-json"),
        _ => return say!(language, "failure-rejected"),
    };
    let reference = if mission.may_have_labels() {
        say!(language, "reference-label")
    } else {
        language.name(System::Current)
    };
    say!(language, "failure-wrong-output", unit, reference)
}

/// A verdict in one plain word.
pub fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::LocalAdvantage => "wins",
        Verdict::Tie => "ties",
        Verdict::RetainIncumbent | Verdict::RetainAlternative => "loses",
        Verdict::InsufficientEvidence => "undecided",
        Verdict::Fail => "fails",
    }
}

impl Report<'_> {
    /// The verdict, for a table's cell.
    pub fn verdict_word(&self) -> &'static str {
        let is_check = self.rule().expect == Expectation::NoRegression;
        match self.assessment().verdict {
            _ if is_check && self.assessment().expectation_held => "no regression",
            Verdict::RetainIncumbent if is_check => "regression",
            verdict if is_check && verdict != Verdict::Fail => "undecided",
            verdict => verdict_word(verdict),
        }
    }
}
