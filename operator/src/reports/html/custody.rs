//! Who did what in an examination and when, and where its evidence ends.

use successor_protocol::fault::Party;
use successor_protocol::receipt::Custody;

use super::{Block, Mark, Step};
use crate::lifecycle::evidence::Signer;
use crate::reports::rehearsal::Story;
use crate::reports::{Report, Tone, say};

impl Report<'_> {
    pub(super) fn custody(&self) -> Vec<Block> {
        let (language, examination) = (self.language, self.examination);
        let (freeze, receipt) = (examination.freeze(), examination.receipt());
        let (commitment, closing) = (examination.commitment(), examination.closing());
        let served = language.count(closing.served.len(), "workload", "charge");
        let steps = [
            (
                Some(freeze.frozen_at),
                language
                    .pick("The operator froze the programs", "L'opérateur a figé les programmes"),
                say!(
                    language,
                    "With the rule and the limits, before any workload was drawn.",
                    "Avec la règle et les limites, avant qu'aucune charge ne soit tirée."
                ),
                receipt.freeze,
            ),
            (
                Some(commitment.committed_at),
                language.pick(
                    "The custodian committed to a secret draw",
                    "Le dépositaire s'est engagé sur un tirage secret",
                ),
                match commitment.attempt {
                    Some(it) => say!(
                        language,
                        "It counted this as attempt {it}.",
                        "Il l'a compté comme tentative {it}."
                    ),
                    None => {
                        say!(language, "It counted no attempt.", "Il n'a compté aucune tentative.")
                    }
                },
                commitment.digest(),
            ),
            (
                None,
                language.pick(
                    "The operator answered with a nonce",
                    "L'opérateur a répondu par un aléa",
                ),
                say!(
                    language,
                    "Every seed depends on both, so neither chose the draw.",
                    "Chaque graine dépend des deux : aucun n'a choisi le tirage."
                ),
                closing.nonce,
            ),
            (
                Some(closing.closed_at),
                language.pick("The custodian closed the draw", "Le dépositaire a clos le tirage"),
                say!(
                    language,
                    "It logged the verdict, and {served} served, any warm-up included.",
                    "Il a consigné le verdict, et {served}, échauffement compris."
                ),
                closing.digest(),
            ),
            (
                Some(receipt.issued_at),
                language.pick("The evaluator signed its receipt", "L'évaluateur a signé son reçu"),
                say!(
                    language,
                    "The verdict can be computed again from it.",
                    "Le verdict peut en être recalculé."
                ),
                receipt.digest(),
            ),
        ];
        let steps = steps.map(|(when, what, detail, digest)| Step {
            when: when.map(|it| it.to_seconds()).unwrap_or_default(),
            what: what.to_owned(),
            detail: format!("{detail} `{}`", digest.short()),
        });
        let disclosure = self
            .disclosure()
            .map(|it| say!(language, "The verifier says: {it}", "Le vérificateur déclare : {it}"));
        let remarks = self.separation().into_iter().chain(disclosure).map(Block::Text);
        [Block::Timeline(steps.into())].into_iter().chain(remarks).collect()
    }

    pub(super) fn signatures(&self, signers: &[Signer]) -> Vec<Block> {
        let (language, freeze) = (self.language, self.examination.freeze());
        let parties = [
            (
                Party::Operator,
                freeze.parties.operator,
                language.pick(
                    ["Operator", "the nonce, and the result around the freeze"],
                    ["Opérateur", "l'aléa, et le résultat qui contient le gel"],
                ),
            ),
            (
                Party::Custodian,
                freeze.parties.custodian,
                language.pick(
                    ["Custodian", "the commitment and the closing"],
                    ["Dépositaire", "l'engagement et la clôture"],
                ),
            ),
            (
                Party::Evaluator,
                freeze.parties.verifier,
                language.pick(
                    ["Evaluator", "the receipt and its proofs"],
                    ["Évaluateur", "le reçu et ses preuves"],
                ),
            ),
        ];
        let marks = parties.map(|(party, key, [name, records])| {
            let (tone, outcome) = match signers.iter().any(|it| it.party == party && it.pinned) {
                true => (Tone::Good, language.pick("pinned", "clé épinglée")),
                false => (Tone::Plain, language.pick("not pinned", "non épinglée")),
            };
            let detail = say!(language, "Signed {records}. `{key}`", "A signé {records}. `{key}`");
            Mark { tone, name: name.to_owned(), outcome: outcome.to_owned(), detail }
        });
        let mut facts = vec![
            (say!(language, "Request", "Requête"), freeze.request_id.to_string()),
            (say!(language, "Examination", "Examen"), freeze.examination_id.to_string()),
            ("Institution".to_owned(), freeze.institution_id.to_string()),
        ];
        let releases = self.examination.releases().iter();
        facts.extend(
            releases.map(|(system, it)| (language.title(system).to_owned(), it.to_string())),
        );
        facts.push((say!(language, "Host", "Machine"), self.host()));
        let advice = say!(
            language,
            "This page is not signed. Check the result itself, with a key that you got from the operator:",
            "Cette page n'est pas signée. Vérifiez le résultat lui-même, avec une clé obtenue de l'opérateur :"
        );
        let check = say!(
            language,
            "successor verify result.json --public-key KEY",
            "successor verify result.json --public-key CLÉ"
        );
        vec![
            Block::Marks(marks.into()),
            Block::Facts(facts),
            Block::Aside(advice),
            Block::Command(check),
        ]
    }

    pub(super) fn doubts(&self) -> Vec<String> {
        let (language, receipt) = (self.language, self.examination.receipt());
        let doubts = [
            self.blind_spot().map(|it| {
                say!(
                    language,
                    "That the candidate is right on every input. {it}",
                    "Que le candidat est correct sur toute entrée. {it}"
                )
            }),
            Some(say!(
                language,
                "How the programs behave on other workloads than the mission's, or on another machine.",
                "Le comportement des programmes sur d'autres charges que celles de la mission, ou sur une autre machine."
            )),
            Some(match receipt.custody {
                Custody::Separate => say!(
                    language,
                    "That the verifier measured honestly, and is as independent as it says.",
                    "Que le vérificateur a mesuré honnêtement, et qu'il est aussi indépendant qu'il le dit."
                ),
                _ => say!(
                    language,
                    "That the operator did not cheat. Its own account ran the evaluator or the custodian.",
                    "Que l'opérateur n'a pas triché. L'évaluateur ou le dépositaire a tourné sous son propre compte."
                ),
            }),
            Some(say!(
                language,
                "That no attempt was made in another home, or under another mission's name.",
                "Qu'aucune tentative n'a été faite ailleurs, ou sous un autre nom de mission."
            )),
            Some(say!(
                language,
                "That it still stands. The home's journal says whether it was revoked since.",
                "Qu'elles valent encore. Seul le journal dit si elles ont été révoquées depuis."
            )),
            Some(say!(
                language,
                "That the candidate is safe, or may serve. That takes a review, an admission, a grant and a cutover.",
                "Que le candidat est sûr, ou peut servir. Il y faut une relecture, une admission, une permission et une bascule."
            )),
        ];
        let lacks = self.rehearsal.into_iter().flat_map(|it| Story::new(self, it).lacks());
        let lacks = lacks.map(|it| {
            say!(
                language,
                "To qualify, it still lacks {it}.",
                "Pour être qualifié, il lui manque {it}."
            )
        });
        doubts.into_iter().flatten().chain(lacks).collect()
    }
}
