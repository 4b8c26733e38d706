//! How a candidate for a user's mission was formed.

use serde::Serialize;
use successor_authority::formation::edits::{Fitness, Outcome, Round};
use successor_authority::formation::plan::Arm;
use successor_authority::formation::rounds::RoundReport;
use successor_authority::result::study::{self, Formed, Study};
use successor_protocol::program::ModelUse;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, System};

use super::contrast::Contrast;
use super::figures::{factor, signed_score, time};
use super::language::capitalised;
use super::table::Table;
use super::{Language, Report, say};

/// A report lists no more rounds than this.
const LISTED: usize = 20;

/// What a formation adds to the report for scripts.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    rounds: &'a [Round],
    best_round: Option<usize>,
    /// The memory that the formation was offered.
    memory_used: Option<Digest>,
    /// The memory that this formation leaves for the next. `revoke` takes this digest.
    memory: Option<Digest>,
    pub(crate) model: Option<&'a ModelUse>,
    pub(crate) trials: Vec<TrialArm>,
}

#[derive(Serialize)]
pub(crate) struct TrialArm {
    pub(crate) trial: u32,
    pub(crate) arm: Arm,
    pub(crate) rounds: usize,
    pub(crate) best_round: Option<usize>,
    /// Against Current, on final workloads. None if no candidate was formed, or it failed.
    pub(crate) comparison: Option<Contrast>,
    pub(crate) local_verdict: Option<Verdict>,
}

fn fitness_figure(fitness: Fitness) -> String {
    match fitness {
        Fitness::SpeedupBps(bps) => factor(bps),
        Fitness::Difference(difference) => signed_score(difference),
    }
}

/// A value in the words of a report.
pub(crate) trait Words {
    fn words(self, language: Language) -> String;
}

impl Words for Outcome {
    fn words(self, language: Language) -> String {
        match self {
            Self::Improved => say!(language, "round-improved"),
            Self::NoBetter => say!(language, "round-no-better"),
            Self::Broken => say!(language, "round-broken"),
            Self::Unchanged => say!(language, "round-unchanged"),
            Self::Unusable => say!(language, "round-unusable"),
            Self::TimedOut => say!(language, "round-timed-out"),
            Self::SupplierFailed => say!(language, "round-supplier-failed"),
            Self::CutShort => say!(language, "round-cut-short"),
        }
    }
}

/// A round's outcome, with its figure or its problem.
pub fn round_line(report: &RoundReport) -> String {
    let notes = report.notes.as_ref();
    let complaint = notes.filter(|_| report.outcome == Outcome::SupplierFailed);
    let complaint = complaint.and_then(|notes| notes.supplier_stderr.lines().last());
    let details = [
        report.fitness.map(fitness_figure),
        notes.map(|notes| notes.problem.clone()),
        complaint.map(|line| format!("It said: {}", console::truncate_str(line, 160, "…"))),
    ];
    let details: Vec<_> =
        details.into_iter().flatten().filter(|detail| !detail.is_empty()).collect();
    let (number, outcome) = (report.round, report.outcome.words(Language::En));
    format!("Round {number:<4} {outcome:<10} {}", details.join(" ")).trim_end().to_owned()
}

impl<'a> Report<'a> {
    pub(crate) fn formation_summary(&self, study: &'a Study) -> Summary<'a> {
        let freeze = self.examination.freeze();
        let arm = |((trial, arm), Formed { formation, examination }): (_, &Formed)| {
            let assessment =
                examination.as_ref().map(|examination| &examination.receipt().assessment);
            TrialArm {
                trial,
                arm,
                rounds: formation.rounds.len(),
                best_round: formation.leader().map(|(number, _)| number),
                comparison: assessment
                    .and_then(|assessment| Contrast::all(assessment).remove(&System::Current)),
                local_verdict: assessment.map(|assessment| assessment.verdict),
            }
        };
        Summary {
            rounds: &study.first.rounds,
            best_round: study.first.leader().map(|(number, _)| number),
            memory_used: study.first.memory,
            memory: study::memory(freeze.request_id, &study.first).ok(),
            model: freeze
                .systems
                .candidate
                .origin
                .as_ref()
                .and_then(|origin| origin.model.as_ref()),
            trials: study.arms().map(arm).collect(),
        }
    }

    /// The table of rounds. A long formation lists only the rounds that improved.
    pub(crate) fn rounds(&self, study: &Study) -> Table {
        let (language, formation) = (self.language, &study.first);
        let memory = formation.memory.map(|digest| digest.short());
        let memory = memory.map(|memory| say!(language, "rounds-memory", memory));
        let (rounds, memory) =
            (language.count(formation.rounds.len(), "count-rounds"), memory.unwrap_or_default());
        let spent = language.figure(time(formation.elapsed_ns()));
        let learnt = study::memory(self.examination.freeze().request_id, formation);
        let learnt = learnt.map(|digest| digest.short()).unwrap_or_default();
        let mut caption = say!(language, "rounds-caption", rounds, spent, memory, learnt);
        let (is_long, best) =
            (formation.rounds.len() > LISTED, formation.leader().map(|(number, _)| number));
        if is_long {
            caption += &say!(language, "rounds-abridged");
        }
        let rounds = (1..).zip(&formation.rounds);
        let listed: Vec<_> =
            rounds.filter(|(_, round)| !is_long || round.outcome == Outcome::Improved).collect();
        let row = |&(number, round): &(usize, &Round)| {
            let outcome = match best == Some(number) {
                true => say!(language, "round-best"),
                false => round.outcome.words(language),
            };
            let figures =
                [round.fitness.map(fitness_figure).unwrap_or_default(), time(round.elapsed_ns)];
            [number.to_string(), outcome]
                .into_iter()
                .chain(figures.map(|figure| language.figure(figure)))
                .collect()
        };
        let header = say!(language, "rounds-header");
        Table::new(caption, &header, listed[listed.len().saturating_sub(LISTED)..].iter().map(row))
    }

    /// Why each of the latest rounds failed, where the home has their text.
    pub(crate) fn round_problems(&self) -> Vec<String> {
        let (language, rounds) = (self.language, &self.annotations.rounds);
        let sentence = |report: &RoundReport| {
            let problem =
                Some(&report.notes.as_ref()?.problem).filter(|problem| !problem.is_empty())?;
            let title = say!(
                language,
                "round-title",
                number = report.round,
                outcome = report.outcome.words(language)
            );
            Some(format!("{title}. {}", capitalised(problem)))
        };
        rounds[rounds.len().saturating_sub(LISTED)..].iter().filter_map(sentence).collect()
    }

    pub(crate) fn model_sentence(&self) -> Option<String> {
        let origin = self.examination.freeze().systems.candidate.origin.as_ref()?;
        let (language, model) = (self.language, origin.model.as_ref()?);
        let (name, requests) = (&model.requested, language.count(model.requests, "count-requests"));
        let tokens = match model.prompt_tokens.zip(model.completion_tokens) {
            Some((sent, got)) => say!(language, "model-tokens", sent, got),
            None => say!(language, "model-tokens-unknown"),
        };
        Some(say!(language, "model-use", name, requests, tokens))
    }

    pub(crate) fn trials(&self, study: &'a Study) -> Option<Table> {
        let language = self.language;
        let row = |result: TrialArm| {
            vec![
                result.trial.to_string(),
                result.arm.words(language),
                result.rounds.to_string(),
                result
                    .best_round
                    .map_or(say!(language, "trial-no-best"), |round| round.to_string()),
                result
                    .comparison
                    .map(|contrast| language.figure(contrast.estimate()))
                    .unwrap_or_default(),
                result.local_verdict.map(|verdict| verdict.to_string()).unwrap_or_default(),
            ]
        };
        let header = say!(language, "trials-header");
        let rows = self.formation_summary(study).trials.into_iter().map(row);
        (!study.trials.is_empty()).then(|| Table::new(about_trials(language), &header, rows))
    }
}

pub(crate) fn about_trials(language: Language) -> String {
    say!(language, "trials-caption")
}

impl Words for Arm {
    fn words(self, language: Language) -> String {
        if self == Self::Memory {
            say!(language, "arm-memory")
        } else {
            say!(language, "arm-control")
        }
    }
}
