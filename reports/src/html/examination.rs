//! `report.html`.

use successor_authority::formation::edits::Outcome;
use successor_authority::formation::rounds::RoundReport;
use successor_authority::result::Signer;
use successor_protocol::receipt::Gate;
use successor_protocol::rule::Verdict;

use super::{Block, Mark, Section, Sheet};
use crate::excerpt::Excerpt;
use crate::failure::headline;
use crate::figures::{amount, score, size, span, time};
use crate::formation::Words;
use crate::language::{capitalised, form_for};
use crate::rehearsal::RehearsalReport;
use crate::verdict::failure_phrase;
use crate::{Hints, Report, Tone, say};

impl Report<'_> {
    /// `pinned` are the signers whose keys the reader brought.
    pub fn sheet(&self, pinned: &[Signer], hints: &Hints) -> Sheet {
        let (language, freeze) = (self.language, self.examination.freeze());
        let mut lead = vec![Block::Sentence(capitalised(&self.reason()) + ".")];
        lead.extend(self.warnings().into_iter().map(|note| Block::Warning(note.message)));
        lead.extend(
            self.extent().into_iter().chain(self.findings_beside_verdict()).map(Block::Text),
        );
        lead.extend(self.forest());
        lead.push(Block::Text(format!("{} {}", self.risk(), self.circumstances())));
        lead.extend(self.earlier_failures().map(Block::Text));
        lead.extend(self.notes().into_iter().map(|note| Block::Warning(note.message)));
        let sections = [
            Section::of(say!(language, "section-failure"), self.failure_details()),
            Section::of(say!(language, "section-next"), self.advice(hints)),
            Section::of(say!(language, "section-programs"), [self.programs()]),
            Section::of(say!(language, "section-rows"), self.accuracies()),
            Section::of(say!(language, "section-requests"), self.requests()),
            Section::of(say!(language, "section-pairs"), self.paired_results()),
            Section::of(say!(language, "section-memory"), self.memory()),
            Section::of(say!(language, "section-gates"), self.gates()),
            Section::of(say!(language, "section-formation"), self.formation()),
            Section::of(say!(language, "section-costs"), self.costs()),
            Section::of(say!(language, "section-custody"), self.custody()),
            Section::of(say!(language, "section-signatures"), self.signatures(pinned)),
            Section::of(say!(language, "section-doubts"), [Block::List(self.doubts())]),
            Section::of(say!(language, "section-words"), [Block::List(language.glossary())]),
        ];
        let name = match self.rehearsal {
            Some(_) => say!(language, "subject-rehearsal"),
            None if self.has_file => freeze.institution_id.to_string(),
            None => say!(language, "subject-comparison"),
        };
        let day = self.examination.receipt().issued_at.to_utc();
        Sheet {
            language,
            subject: format!("{name} · {} · {day}", freeze.request_id.short()),
            tone: self.tone(),
            headline: self.headline(),
            code: self.assessment().verdict.to_string(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }

    fn failure_details(&self) -> Vec<Block> {
        let mission = &self.examination.freeze().mission;
        let blocks = |failure| {
            let excerpts = Block::Excerpts(Excerpt::of_failure(failure, self.language));
            [Block::Text(capitalised(&headline(failure, mission))), excerpts]
        };
        self.details.iter().flat_map(blocks).collect()
    }

    fn advice(&self, hints: &Hints) -> Vec<Block> {
        let steps = self.next_steps(hints);
        let has_command = steps.iter().any(|step| step.command.is_some()) && !self.is_remote();
        let place = has_command.then(|| Block::Aside(say!(self.language, "next-where")));
        steps.into_iter().flat_map(Block::of_step).chain(place).collect()
    }

    /// Each round that the home has the text of, with its patch and why it failed.
    fn round_details(&self) -> Vec<Block> {
        let language = self.language;
        if self.annotations.rounds.is_empty() {
            return vec![Block::Aside(say!(language, "rounds-elsewhere"))];
        }
        let round = |report: &RoundReport| {
            let (number, outcome) = (report.round, report.outcome.words(language));
            Some(Block::Round {
                title: say!(language, "round-title", number, outcome),
                problem: report.notes.as_ref()?.problem.clone(),
                is_open: report.outcome == Outcome::Improved,
                excerpts: Excerpt::of_round(report, language),
            })
        };
        self.annotations.rounds.iter().filter_map(round).collect()
    }

    fn programs(&self) -> Block {
        let language = self.language;
        let row = |(system, label): (_, &String)| {
            let metric = self.rule().metric;
            let figure = self.typical(system, metric).map(|figure| amount(metric, figure));
            let typical = match self.mean_score(system) {
                Some(mean) => Some((say!(language, "typical-score"), score(mean))),
                None if self.units().is_empty() => Some(say!(language, "typical-mean")).zip(figure),
                None => Some(say!(language, "typical-median")).zip(figure),
            };
            let typical =
                typical.map(|(kind, figure)| format!(" · {kind} {}", language.figure(figure)));
            (format!("{}{}", language.title(system), typical.unwrap_or_default()), label.clone())
        };

        Block::Facts(self.names().iter().map(row).chain(self.terms()).collect())
    }

    fn gates(&self) -> Vec<Block> {
        let (language, mission) = (self.language, &self.examination.freeze().mission);
        let malformed = mission.cases.iter().filter(|case| case.malformed).count();
        let cases = |number| language.count(number, "count-public-cases");
        let (limits, edge_cases) = (mission.limits, cases(mission.cases.len() - malformed));
        let each_run = |limit: String| say!(language, "limit-per-run", limit);
        let is_checked =
            !mission.is_scored_by_labels() && self.measurements().has_checked_outputs();
        let checked = match mission.cases.len() - malformed {
            _ if mission.is_scored_by_labels() => say!(language, "checked-by-score"),
            _ if !is_checked => say!(language, "checked-nothing"),
            0 => say!(language, "checked-outputs"),
            _ => say!(language, "checked-outputs-and-cases", edge_cases),
        };
        let refused = match malformed {
            0 if mission.is_built_in() => say!(language, "malformed-built-in"),
            0 => say!(language, "malformed-none"),
            _ => cases(malformed),
        };
        let output = limits.output_bytes.map_or(say!(language, "limit-output-default"), |bytes| {
            each_run(language.figure(size(bytes)))
        });
        let gates = [
            (Gate::Correctness, say!(language, "gate-correctness"), checked),
            (Gate::Rejection, say!(language, "gate-rejection"), refused),
            (Gate::Time, say!(language, "gate-time"), each_run(span(limits.time_ms))),
            (
                Gate::Memory,
                say!(language, "gate-memory"),
                each_run(language.figure(size(limits.memory_bytes))),
            ),
            (Gate::OutputSize, say!(language, "gate-output"), output),
            (
                Gate::Processes,
                say!(language, "gate-processes"),
                each_run(limits.processes.to_string()),
            ),
        ];
        let mark = |(gate, name, detail): (Gate, String, String)| {
            let broken = self.failures().iter().filter(|failure| failure.cause.gate() == gate);
            let phrases: Vec<_> =
                broken.map(|failure| failure_phrase(failure, mission, language)).collect();
            let is_idle = match mission.is_built_in() {
                true => matches!(gate, Gate::OutputSize | Gate::Processes),
                false => {
                    (gate == Gate::Rejection && malformed == 0)
                        || (gate == Gate::Correctness && !is_checked)
                }
            };
            let (tone, outcome) = match self.failures() {
                _ if !phrases.is_empty() => (Tone::Bad, say!(language, "gate-broken")),
                _ if is_idle => (Tone::Plain, say!(language, "gate-not-tried")),
                [] => (Tone::Good, say!(language, "gate-held")),
                _ => (Tone::Plain, say!(language, "gate-cut-short")),
            };
            let detail = if phrases.is_empty() { detail } else { phrases.join("; ") };
            Mark { tone, name, outcome, detail }
        };
        vec![Block::Marks(gates.into_iter().map(mark).collect())]
    }

    fn formation(&self) -> Vec<Block> {
        match (self.rehearsal, self.study) {
            (Some(rehearsed), _) => {
                let rehearsal = RehearsalReport::new(self, rehearsed);
                let phases = rehearsal
                    .phases()
                    .into_iter()
                    .map(|(name, outcome)| format!("{name} · {outcome}"));
                vec![
                    Block::Table(rehearsal.attempts()),
                    Block::Table(rehearsal.trials()),
                    Block::List(phases.collect()),
                ]
            }
            (_, Some(study)) => {
                let model = self.model_sentence().map(Block::Text);
                let trials = self.trials(study).map(Block::Table);
                let rounds =
                    [Block::Table(self.rounds(study))].into_iter().chain(self.round_details());
                rounds.chain(model).chain(trials).collect()
            }
            _ => Vec::new(),
        }
    }

    fn costs(&self) -> Vec<Block> {
        let (language, costs) = (self.language, self.examination.freeze().costs);
        let unknown = || say!(language, "cost-unknown");
        let spent = |amount: Option<u64>| {
            amount.map_or_else(unknown, |nanoseconds| language.figure(time(nanoseconds)))
        };
        let repayment = self.repayment();
        let volume = self.break_even_runs().filter(|_| repayment.is_some());
        let volume = volume.map(|runs| {
            (runs.to_string(), say!(language, "cost-break-even", count = form_for(runs)))
        });
        let figures = [
            (spent(costs.formation_ns), say!(language, "cost-formation")),
            (spent(Some(self.examination.receipt().elapsed_ns)), say!(language, "cost-proof")),
            (spent(costs.switching_ns), say!(language, "cost-switching")),
            (unknown(), say!(language, "cost-money")),
        ];
        let figures = volume.into_iter().chain(figures);
        let no_volume = || match self.assessment().verdict {
            Verdict::LocalAdvantage => say!(language, "cost-no-volume"),
            _ => say!(language, "cost-no-saving"),
        };
        vec![Block::Figures(figures.collect()), Block::Aside(repayment.unwrap_or_else(no_volume))]
    }
}
