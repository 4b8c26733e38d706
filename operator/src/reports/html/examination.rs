//! `report.html`.

use successor_protocol::receipt::Gate;
use successor_protocol::rule::{Expectation, Verdict};

use super::{Block, Mark, Section, Sheet};
use crate::lifecycle::evidence::Signer;
use crate::reports::figures::{score, size, span, time};
use crate::reports::rehearsal::Story;
use crate::reports::verdict::deed;
use crate::reports::{Report, Tone, say};

impl Report<'_> {
    /// `pinned` are the signers whose keys the reader brought.
    pub(crate) fn sheet(&self, pinned: &[Signer]) -> Sheet {
        let (language, freeze) = (self.language, self.examination.freeze());
        let mut lead = vec![Block::Sentence(capitalised(&self.verdict_sentence()))];
        lead.extend(self.regression_sentence().map(Block::Text));
        lead.extend(self.forest());
        lead.push(Block::Text(format!("{} {}", self.risk(), self.circumstances())));
        lead.extend(self.notes().into_iter().map(|note| Block::Warning(note.message)));
        let sections = [
            Section::of(language.pick("Programs", "Programmes"), [self.programs()]),
            Section::of(
                language.pick("Paired results", "Résultats appariés"),
                self.paired_results(),
            ),
            Section::of(language.pick("Memory", "Mémoire"), self.memory()),
            Section::of(language.pick("Gates", "Conditions"), self.gates()),
            Section::of("Formation", self.formation()),
            Section::of(language.pick("Costs", "Coûts"), self.costs()),
            Section::of(language.pick("Chain of custody", "Chaîne de garde"), self.custody()),
            Section::of(
                language.pick("Who signed what", "Qui a signé quoi"),
                self.signatures(pinned),
            ),
            Section::of(
                language
                    .pick("What this evidence does not show", "Ce que ces preuves ne montrent pas"),
                [Block::List(self.doubts())],
            ),
        ];
        let name = match self.rehearsal {
            Some(_) => language.pick("Rehearsal", "Répétition générale"),
            None if self.has_file => freeze.institution_id.as_str(),
            None => language.pick("Comparison", "Comparaison"),
        };
        let day = self.examination.receipt().issued_at.to_seconds();
        Sheet {
            language,
            subject: format!("{name} · {} · {day} UTC", freeze.request_id.short()),
            tone: self.tone(),
            headline: self.headline().to_owned(),
            code: self.assessment().verdict.to_string(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }

    fn headline(&self) -> &'static str {
        let (language, assessment) = (self.language, self.assessment());
        match assessment.verdict {
            _ if assessment.expectation_held && self.rule().expect == Expectation::NoRegression => {
                language.pick("No regression", "Pas de régression")
            }
            Verdict::LocalAdvantage => language.pick("The candidate wins", "Le candidat l'emporte"),
            Verdict::Tie => language.pick("It is a tie", "C'est une égalité"),
            Verdict::RetainIncumbent => language.pick("Keep Current", "Gardez Current"),
            Verdict::RetainAlternative => language.pick("Beta is better", "Beta est meilleur"),
            Verdict::InsufficientEvidence => language.pick("Not decided", "Rien n'est tranché"),
            Verdict::Fail => language.pick("The candidate failed", "Le candidat a échoué"),
        }
    }

    fn programs(&self) -> Block {
        let language = self.language;
        let row = |(system, label): (_, &String)| {
            let typical =
                match (self.mean_score(system), self.spread(system), self.mean_usage(system)) {
                    (Some(mean), ..) => {
                        Some((language.pick("mean score", "score moyen"), score(mean)))
                    }
                    (_, Some(it), _) => {
                        Some((language.pick("median", "médiane"), time(it.median_ns)))
                    }
                    (.., mean) => {
                        mean.map(|it| (language.pick("mean", "moyenne"), time(it.wall_ns)))
                    }
                };
            let typical = typical.map(|(kind, it)| format!(" · {kind} {}", language.figure(it)));
            (format!("{}{}", language.title(system), typical.unwrap_or_default()), label.clone())
        };
        let terms = self.terms().into_iter().map(|(heading, text)| (heading.to_owned(), text));
        Block::Facts(self.labels.iter().map(row).chain(terms).collect())
    }

    fn gates(&self) -> Vec<Block> {
        let (language, mission) = (self.language, &self.examination.freeze().mission);
        let malformed = mission.cases.iter().filter(|case| case.malformed).count();
        let cases = |number| language.count(number, "public case", "exemple public");
        let (limits, edge_cases) = (mission.limits, cases(mission.cases.len() - malformed));
        let each_run = |limit: String| say!(language, "{limit} a run", "{limit} par exécution");
        let checked = match mission.cases.len() - malformed {
            0 => say!(language, "every output", "chaque sortie"),
            _ => say!(language, "every output, and {edge_cases}", "chaque sortie, et {edge_cases}"),
        };
        let refused = match malformed {
            0 if mission.is_built_in() => say!(language, "built-in cases", "cas intégrés"),
            0 => say!(language, "no malformed input was given", "aucune entrée mal formée fournie"),
            _ => cases(malformed),
        };
        let output = limits.output_bytes.map_or(
            say!(language, "256 MiB and twice the input", "256 Mio et deux fois l'entrée"),
            |it| each_run(language.figure(size(it))),
        );
        let gates = [
            (Gate::Correctness, language.pick("Correctness", "Exactitude"), checked),
            (Gate::Rejection, language.pick("Rejection", "Rejet"), refused),
            (Gate::Time, language.pick("Time", "Durée"), each_run(span(limits.time_ms))),
            (
                Gate::Memory,
                language.pick("Memory", "Mémoire"),
                each_run(language.figure(size(limits.memory_bytes))),
            ),
            (Gate::OutputSize, language.pick("Output size", "Taille de sortie"), output),
            (
                Gate::Processes,
                language.pick("Processes", "Processus"),
                each_run(limits.processes.to_string()),
            ),
        ];
        let mark = |(gate, name, detail): (Gate, &str, String)| {
            let broken = self.failures().iter().filter(|it| it.cause.gate() == gate);
            let deeds = Vec::from_iter(broken.map(|it| deed(it, mission, language)));
            let is_idle = match mission.is_built_in() {
                true => matches!(gate, Gate::OutputSize | Gate::Processes),
                false => gate == Gate::Rejection && malformed == 0,
            };
            let (tone, outcome) = match self.failures() {
                _ if !deeds.is_empty() => (Tone::Bad, language.pick("broken", "échec")),
                _ if is_idle => (Tone::Plain, language.pick("not tried", "sans épreuve")),
                [] => (Tone::Good, language.pick("held", "conforme")),
                _ => (Tone::Plain, language.pick("cut short", "interruption")),
            };
            let detail = if deeds.is_empty() { detail } else { deeds.join("; ") };
            Mark { tone, name: name.to_owned(), outcome: outcome.to_owned(), detail }
        };
        vec![Block::Marks(gates.into_iter().map(mark).collect())]
    }

    fn formation(&self) -> Vec<Block> {
        match (self.rehearsal, self.study) {
            (Some(rehearsed), _) => {
                let story = Story::new(self, rehearsed);
                let phases = story.phases().into_iter().map(|(name, it)| format!("{name} · {it}"));
                vec![
                    Block::Table(story.attempts()),
                    Block::Table(story.trials()),
                    Block::List(phases.collect()),
                ]
            }
            (_, Some(study)) => {
                let model = self.model_sentence().map(Block::Text);
                let trials = self.trials(study).map(Block::Table);
                [Block::Table(self.rounds(study))].into_iter().chain(model).chain(trials).collect()
            }
            _ => Vec::new(),
        }
    }

    fn costs(&self) -> Vec<Block> {
        let (language, costs) = (self.language, self.examination.freeze().costs);
        let unknown = || language.pick("unknown", "inconnu").to_owned();
        let spent =
            |amount: Option<u64>| amount.map_or_else(unknown, |it| language.figure(time(it)));
        let repayment = self.repayment();
        let volume = self.break_even_runs().filter(|_| repayment.is_some());
        let volume = volume.map(|it| {
            (it.to_string(), language.pick("runs to break even", "exécutions pour amortir"))
        });
        let figures = [
            (spent(costs.formation_ns), "formation"),
            (spent(Some(self.examination.receipt().elapsed_ns)), language.pick("proof", "preuve")),
            (spent(costs.switching_ns), language.pick("switching", "bascule")),
            (unknown(), language.pick("money and review", "argent et relecture")),
        ];
        let figures = volume.into_iter().chain(figures).map(|(it, name)| (it, name.to_owned()));
        let no_volume = || {
            say!(
                language,
                "No saving in time was shown, so there is no break-even volume. An unknown cost is never taken as zero.",
                "Aucun gain de temps n'est établi : il n'y a donc pas de seuil d'amortissement. Un coût inconnu ne vaut jamais zéro."
            )
        };
        vec![Block::Figures(figures.collect()), Block::Aside(repayment.unwrap_or_else(no_volume))]
    }
}

pub(super) fn capitalised(sentence: &str) -> String {
    let mut rest = sentence.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}
