//! Who did what in an examination and when, and what its evidence does not show.

use successor_authority::result::Signer;
use successor_protocol::fault::Party;
use successor_protocol::receipt::Custody;

use super::{Block, Mark, TimelineRow};
use crate::rehearsal::RehearsalReport;
use crate::{Report, Tone, say};

impl Report<'_> {
    pub(super) fn custody(&self) -> Vec<Block> {
        let (language, examination) = (self.language, self.examination);
        let (freeze, receipt) = (examination.freeze(), examination.receipt());
        let (commitment, closing) = (examination.commitment(), examination.closing());
        let served = language.count(closing.served.len(), "count-workloads");
        let steps = [
            (
                Some(freeze.frozen_at),
                say!(language, "step-freeze"),
                say!(language, "step-freeze-detail"),
                receipt.freeze,
            ),
            (
                Some(commitment.committed_at),
                say!(language, "step-commitment"),
                match commitment.attempt {
                    Some(attempt) => say!(language, "step-commitment-counted", attempt),
                    None => say!(language, "step-commitment-uncounted"),
                },
                commitment.digest(),
            ),
            (
                None,
                say!(language, "step-nonce"),
                say!(language, "step-nonce-detail"),
                closing.nonce,
            ),
            (
                Some(closing.closed_at),
                say!(language, "step-closing"),
                say!(language, "step-closing-detail", served),
                closing.digest(),
            ),
            (
                Some(receipt.issued_at),
                say!(language, "step-receipt"),
                say!(language, "step-receipt-detail"),
                receipt.digest(),
            ),
        ];
        let steps = steps.map(|(when, what, detail, digest)| TimelineRow {
            when: when.map(|time| time.to_utc()).unwrap_or_default(),
            what,
            detail: format!("{detail} `{}`", digest.short()),
        });
        let remarks = self.separation().into_iter().chain(self.disclosure()).map(Block::Text);
        [Block::Timeline(steps.into())].into_iter().chain(remarks).collect()
    }

    pub(super) fn signatures(&self, signers: &[Signer]) -> Vec<Block> {
        let (language, freeze) = (self.language, self.examination.freeze());
        let parties = [
            (
                Party::Operator,
                freeze.parties.operator,
                [say!(language, "party-operator"), say!(language, "signed-by-operator")],
            ),
            (
                Party::Custodian,
                freeze.parties.custodian,
                [say!(language, "party-custodian"), say!(language, "signed-by-custodian")],
            ),
            (
                Party::Evaluator,
                freeze.parties.verifier,
                [say!(language, "party-evaluator"), say!(language, "signed-by-evaluator")],
            ),
        ];
        let marks = parties.map(|(party, key, [name, records])| {
            let (tone, outcome) =
                match signers.iter().any(|signer| signer.party == party && signer.pinned) {
                    true => (Tone::Good, say!(language, "key-pinned")),
                    false => (Tone::Plain, say!(language, "key-not-pinned")),
                };
            let detail = say!(language, "signed", records, key);
            Mark { tone, name, outcome, detail }
        });
        let mut facts = vec![
            (say!(language, "fact-request"), freeze.request_id.to_string()),
            (say!(language, "fact-examination"), freeze.examination_id.to_string()),
            ("Institution".to_owned(), freeze.institution_id.to_string()),
        ];
        let releases = self.examination.releases().iter();
        facts.extend(
            releases.map(|(system, release)| (language.title(system), release.to_string())),
        );
        facts.push((say!(language, "fact-host"), self.host()));
        let advice = say!(language, "page-unsigned");
        let check = say!(language, "verify-command");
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
            self.blind_spot().map(|blind_spot| say!(language, "doubt-inputs", blind_spot)),
            Some(say!(language, "doubt-elsewhere")),
            Some(match receipt.custody {
                Custody::Separate => say!(language, "doubt-verifier"),
                _ => say!(language, "doubt-operator"),
            }),
            Some(say!(language, "doubt-attempts")),
            (!self.is_withdrawn()).then(|| say!(language, "doubt-revoked")),
            Some(say!(language, "doubt-safety")),
        ];
        let lacks = self
            .rehearsal
            .into_iter()
            .flat_map(|rehearsed| RehearsalReport::new(self, rehearsed).lacks());
        let lacks = lacks.map(|lack| say!(language, "doubt-lack", lack));
        doubts.into_iter().flatten().chain(lacks).collect()
    }
}
