//! How a candidate for a user's mission was formed.

use serde::Serialize;
use successor_protocol::program::ModelUse;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, System};

use super::contrast::Contrast;
use super::figures::{factor, signed_score, time};
use super::table::Table;
use super::{Language, Page, Report, say};
use crate::formation::rework::{Fitness, Outcome, Round, Told};
use crate::lifecycle::forming::study::{self, Formed, Study};
use crate::lifecycle::workflow::Arm;

/// A report lists no more rounds than this.
const LISTED: usize = 20;

/// What a formation adds to the report for scripts.
#[derive(Serialize)]
pub(super) struct Summary<'a> {
    rounds: &'a [Round],
    best_round: Option<usize>,
    /// The memory that it was offered.
    memory_used: Option<Digest>,
    /// What it learnt, as the next formation is offered it. `revoke` takes this.
    memory: Option<Digest>,
    pub(super) model: Option<&'a ModelUse>,
    pub(super) trials: Vec<TrialArm>,
}

#[derive(Serialize)]
pub(super) struct TrialArm {
    pub(super) trial: u32,
    pub(super) arm: Arm,
    pub(super) rounds: usize,
    pub(super) best_round: Option<usize>,
    /// Against Current, on final workloads. None if nothing was formed, or it broke a gate.
    pub(super) comparison: Option<Contrast>,
    pub(super) local_verdict: Option<Verdict>,
}

impl Fitness {
    pub(super) fn figure(self) -> String {
        match self {
            Self::SpeedupBps(bps) => factor(bps),
            Self::Difference(difference) => signed_score(difference),
        }
    }
}

impl Outcome {
    pub(super) fn words(self, language: Language) -> &'static str {
        match self {
            Self::Improved => language.pick("improved", "amélioré"),
            Self::NoBetter => language.pick("no better", "pas mieux"),
            Self::Broken => language.pick("broken", "cassé"),
            Self::Unchanged => language.pick("unchanged", "inchangé"),
            Self::Unusable => language.pick("unusable", "inutilisable"),
            Self::TimedOut => language.pick("timed out", "hors délai"),
            Self::SupplierFailed => language.pick("failed", "en échec"),
            Self::CutShort => language.pick("cut short", "interrompu"),
        }
    }
}

/// A round's outcome, with its figure or its problem.
pub(crate) fn round_line(told: &Told) -> String {
    let notes = told.notes.as_ref();
    let complaint = notes.filter(|_| told.outcome == Outcome::SupplierFailed);
    let complaint = complaint.and_then(|it| it.supplier_stderr.lines().last());
    let details = [
        told.fitness.map(Fitness::figure),
        notes.map(|it| it.problem.clone()),
        complaint.map(|it| format!("It said: {}", console::truncate_str(it, 160, "…"))),
    ];
    let details = Vec::from_iter(details.into_iter().flatten().filter(|it| !it.is_empty()));
    let (number, outcome) = (told.round, told.outcome.words(Language::En));
    format!("Round {number:<4} {outcome:<10} {}", details.join(" ")).trim_end().to_owned()
}

/// All that a round has to tell beyond its line.
pub(super) fn round_notes(told: &Told) -> Page {
    let mut page = Page::default();
    if let Some(notes) = &told.notes {
        page.quote("The supplier printed:", &notes.supplier_stdout);
        page.quote("The supplier's stderr:", &notes.supplier_stderr);
        page.quote("Its patch:", &notes.patch);
        page.quote("From Current's output (-) to the candidate's (+):", &notes.diff);
        page.quote("The candidate's stderr:", &notes.stderr);
        page.quote("The checker said:", &notes.checker);
    }
    page
}

impl<'a> Report<'a> {
    pub(super) fn formation_summary(&self, study: &'a Study) -> Summary<'a> {
        let freeze = self.examination.freeze();
        let arm = |((trial, arm), Formed { rework, examination }): (_, &Formed)| {
            let assessment = examination.as_ref().map(|it| &it.receipt().assessment);
            TrialArm {
                trial,
                arm,
                rounds: rework.rounds.len(),
                best_round: rework.leader().map(|(number, _)| number),
                comparison: assessment.and_then(|it| Contrast::all(it).remove(&System::Current)),
                local_verdict: assessment.map(|it| it.verdict),
            }
        };
        Summary {
            rounds: &study.first.rounds,
            best_round: study.first.leader().map(|(number, _)| number),
            memory_used: study.first.memory,
            memory: study::memory(freeze.request_id, &study.first).ok(),
            model: freeze.systems.candidate.origin.as_ref().and_then(|it| it.model.as_ref()),
            trials: study.arms().map(arm).collect(),
        }
    }

    /// Of a long formation, only those that improved.
    pub(super) fn rounds(&self, study: &Study) -> Table {
        let (language, rework) = (self.language, &study.first);
        let memory = rework.memory.map(|it| it.short());
        let memory =
            memory.map(|it| say!(language, ", with memory {it}", ", avec la mémoire {it}"));
        let (rounds, memory) =
            (language.count(rework.rounds.len(), "round", "tour"), memory.unwrap_or_default());
        let spent = language.figure(time(rework.elapsed_ns()));
        let learnt = study::memory(self.examination.freeze().request_id, rework);
        let learnt = learnt.map(|it| it.short()).unwrap_or_default();
        let mut caption = say!(
            language,
            "Formed in {rounds} and {spent}{memory}, on development workloads. These rounds are memory {learnt}.",
            "Formé en {rounds} et {spent}{memory}, sur les charges de développement. Ces tours forment la mémoire {learnt}."
        );
        let (is_long, best) =
            (rework.rounds.len() > LISTED, rework.leader().map(|(number, _)| number));
        if is_long {
            caption += language.pick(
                " Only the latest that improved are listed.",
                " Seuls figurent les derniers qui ont progressé.",
            );
        }
        let rounds = (1..).zip(&rework.rounds);
        let listed =
            Vec::from_iter(rounds.filter(|it| !is_long || it.1.outcome == Outcome::Improved));
        let row = |&(number, round): &(usize, &Round)| {
            let outcome = match best == Some(number) {
                true => language.pick("the best", "le meilleur"),
                false => round.outcome.words(language),
            };
            let figures =
                [round.fitness.map(Fitness::figure).unwrap_or_default(), time(round.elapsed_ns)];
            [number.to_string(), outcome.to_owned()]
                .into_iter()
                .chain(figures.map(|it| language.figure(it)))
                .collect()
        };
        let header =
            language.pick("Round|Outcome|Against Current|Took", "Tour|Issue|Face à Current|Durée");
        Table::new(caption, header, listed[listed.len().saturating_sub(LISTED)..].iter().map(row))
    }

    pub(super) fn model_sentence(&self) -> Option<String> {
        let origin = self.examination.freeze().systems.candidate.origin.as_ref()?;
        let (language, model) = (self.language, origin.model.as_ref()?);
        let (name, requests) =
            (&model.requested, language.count(model.requests, "request", "requête"));
        let tokens = match model.prompt_tokens.zip(model.completion_tokens) {
            Some((sent, got)) => {
                say!(
                    language,
                    "{sent} tokens sent and {got} received",
                    "{sent} jetons envoyés et {got} reçus"
                )
            }
            None => say!(language, "tokens unknown", "jetons inconnus"),
        };
        Some(say!(
            language,
            "Model `{name}`: {requests}, {tokens}. Its name does not fix its weights.",
            "Modèle `{name}` : {requests}, {tokens}. Son nom ne fixe pas ses poids."
        ))
    }

    pub(super) fn trials(&self, study: &'a Study) -> Option<Table> {
        let language = self.language;
        let row = |it: TrialArm| {
            vec![
                it.trial.to_string(),
                it.arm.words(language).to_owned(),
                it.rounds.to_string(),
                it.best_round.map_or(say!(language, "none", "aucun"), |it| it.to_string()),
                it.comparison.map(|it| language.figure(it.estimate())).unwrap_or_default(),
                it.local_verdict.map(|it| it.to_string()).unwrap_or_default(),
            ]
        };
        let header = language.pick(
            "Trial|Memory|Rounds|Best|Against Current|Verdict",
            "Paire|Mémoire|Tours|Meilleur|Face à Current|Verdict",
        );
        let rows = self.formation_summary(study).trials.into_iter().map(row);
        (!study.trials.is_empty()).then(|| Table::new(about_trials(language), header, rows))
    }
}

pub(super) fn about_trials(language: Language) -> &'static str {
    language.pick(
        "Renewal, each arm on fresh final workloads. This is descriptive, and proves nothing about memory.",
        "Relève, chaque bras sur de nouvelles charges finales. C'est descriptif, et ne prouve rien sur la mémoire.",
    )
}

impl Arm {
    pub(super) fn words(self, language: Language) -> &'static str {
        if self == Self::Memory {
            language.pick("with", "avec")
        } else {
            language.pick("without", "sans")
        }
    }
}
