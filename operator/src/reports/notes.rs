//! What makes a result doubtful.

use serde::Serialize;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Workloads;
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::{Custody, Shortage};
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::trust::Provenance;

use super::figures::{factor, time};
use super::report::title;
use super::{Report, say};

/// A reason to read the result with care.
#[derive(Serialize)]
pub(super) struct Note {
    code: &'static str,
    pub(super) message: String,
}

impl Report<'_> {
    pub(super) fn notes(&self) -> Vec<Note> {
        let notes = [
            ("unconfined", self.unconfined()),
            ("openings", self.openings()),
            ("not_independent", self.not_independent()),
            ("benchmark", self.benchmark()),
            ("generator_unsteady", self.unsteady_generator()),
            ("workloads_ran_out", self.ran_dry()),
            ("start_up_dominates", self.start_up()),
            ("family_worse", self.worse_families()),
            ("total_disagrees", self.total_disagrees()),
        ];
        notes.into_iter().filter_map(|(code, text)| Some(Note { code, message: text? })).collect()
    }

    fn unconfined(&self) -> Option<String> {
        let freeze = self.examination.freeze();
        (freeze.environment.isolation == Isolation::None && !freeze.mission.is_built_in()).then(|| {
            say!(
                self.language,
                "The programs ran unconfined, so they could have read the workloads in advance.",
                "Les programmes ont tourné sans isolation, et ont donc pu lire les charges à l'avance."
            )
        })
    }

    fn not_independent(&self) -> Option<String> {
        let (freeze, receipt) = (self.examination.freeze(), self.examination.receipt());
        let reasons = [
            (
                freeze.verifier_provenance == Provenance::Local,
                "the verifier was added with no --attestation",
                "le vérificateur a été ajouté sans --attestation",
            ),
            (
                receipt.custody == Custody::SameOperator,
                "it or its custodian runs under the operator's account",
                "lui ou son dépositaire tourne sous le compte de l'opérateur",
            ),
            (
                receipt.disclosure == Disclosure::withheld(),
                "it has not run `successor-evaluator disclose`",
                "il n'a pas lancé `successor-evaluator disclose`",
            ),
        ];
        let holding = reasons.into_iter().filter(|(holds, ..)| *holds);
        let reasons = holding.map(|(_, english, french)| self.language.pick(english, french));
        let reasons = Vec::from_iter(reasons).join("; ");
        (self.is_remote() && !reasons.is_empty()).then(|| say!(
            self.language,
            "This proof is not independent, so it supports no production grant: {reasons}.",
            "Cette preuve n'est pas indépendante, et ne fonde aucune permission de production : {reasons}."
        ))
    }

    fn openings(&self) -> Option<String> {
        let (language, openings) = (self.language, self.examination.receipt().openings.iter());
        let each = Vec::from_iter(openings.map(|(program, access)| {
            let french = access.to_string().replace("the network", "le réseau");
            say!(language, "{program} had {access}", "{program} avait {french}")
        }));
        let each = each.join("; ");
        (!each.is_empty()).then(|| {
            say!(
                language,
                "The mission opened the sandbox: {each}.",
                "La mission a ouvert l'isolation : {each}."
            )
        })
    }

    fn benchmark(&self) -> Option<String> {
        let (language, distinct) = (self.language, self.examination.closing().distinct);
        let cause = match &self.examination.freeze().mission.workloads {
            _ if self.examination.hidden_workloads() || self.unit_count() == 0 => return None,
            Workloads::Empty => say!(
                language,
                "Without --generate or --corpus, every input is empty",
                "Sans --generate ni --corpus, chaque entrée est vide"
            ),
            Workloads::Generator { families, .. } if distinct as usize <= families.len().max(1) => {
                say!(
                    language,
                    "The generator ignores its seed; pass it {{seed}}, and draw from that",
                    "Le générateur ignore sa graine ; passez-lui {{seed}}, et tirez à partir d'elle"
                )
            }
            Workloads::Generator { .. } => say!(
                language,
                "The generator gave only {distinct} distinct workloads",
                "Le générateur n'a donné que {distinct} charges distinctes"
            ),
            _ => {
                let files = language.count(distinct, "distinct file", "fichier distinct");
                say!(language, "The corpus has only {files}", "Le corpus n'a que {files}")
            }
        };
        Some(say!(
            language,
            "{cause}. This is a benchmark of known inputs: it says nothing about others, \
             and no release can be admitted on it.",
            "{cause}. C'est une mesure sur des entrées connues : elle ne dit rien des autres, \
             et ne permet d'admettre aucune version."
        ))
    }

    fn unsteady_generator(&self) -> Option<String> {
        (self.examination.closing().reproducible == Some(false)).then(|| say!(
            self.language,
            "The generator ignores its seed, or draws on more: one seed gave two workloads. \
             An auditor cannot rebuild this draw.",
            "Le générateur ne dépend pas que de sa graine : une même graine a donné deux charges. \
             Un auditeur ne peut pas refaire ce tirage."
        ))
    }

    fn ran_dry(&self) -> Option<String> {
        let units = self.unit_count();
        (self.examination.receipt().measurements.shortage == Some(Shortage::Workloads)).then(|| {
            say!(
                self.language,
                "The distinct workloads ran out after {units}.",
                "Les charges distinctes ont été épuisées après {units}."
            )
        })
    }

    fn start_up(&self) -> Option<String> {
        let (language, start_ups) = (self.language, self.examination.receipt().start_up_ns.iter());
        let slow = Vec::from_iter(start_ups.filter_map(|(system, start_up)| {
            let (start_up, median) = ((*start_up)?, self.spread(system)?.median_ns);
            let (name, figure) = (language.title(system), language.figure(time(start_up)));
            (start_up >= median / 2).then(|| format!("{name} {figure}"))
        }));
        let slow = slow.join(", ");
        (!slow.is_empty() && self.rule().score.is_none()).then(|| {
            say!(
                language,
                "Start-up time dominates: an empty input takes {slow}. \
             Larger workloads would show the work itself.",
                "Le démarrage domine : sur une entrée vide, {slow}. \
             De plus grandes charges montreraient le travail lui-même."
            )
        })
    }

    fn worse_families(&self) -> Option<String> {
        let (language, worse) = (self.language, self.worse());
        let losses =
            Vec::from_iter(self.contrasts().into_iter().filter_map(|(system, contrast)| {
                let families =
                    Vec::from_iter(contrast.worse_families().iter().map(|it| format!("`{it}`")));
                let (rival, families) = (title(system), families.join(", "));
                (!families.is_empty())
                    .then(|| say!(language, "{rival} on {families}", "{rival} sur {families}"))
            }));
        let losses = losses.join(language.pick(", and than ", ", et que "));
        (!losses.is_empty()).then(|| {
            say!(
                language,
                "The candidate is {worse} than {losses}.",
                "Le candidat est {worse} que {losses}."
            )
        })
    }

    fn total_disagrees(&self) -> Option<String> {
        let gain = EQUAL_BPS + u64::from(self.rule().margin_bps);
        let (_, best) = self.assessment().best_comparator()?;
        let total = self.language.figure(factor(best.total_bps));
        (best.speedup_bps >= gain && best.total_bps < gain).then(|| {
            say!(
                self.language,
                "The typical workload gains, but the total is only {total}: \
             a few long runs gain less, or lose.",
                "La charge typique y gagne, mais le total n'est que de {total} : \
             quelques longues exécutions gagnent moins, ou perdent."
            )
        })
    }
}
