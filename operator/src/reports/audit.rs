//! What an audit found, and what no audit can.

use serde::Serialize;
use successor_protocol::fault::Party;

use super::figures::count;
use super::timeline::Moment;
use super::verification::signer_line;
use super::{Line, Page, Tone};
use crate::auditing::audit::{Attempt, Audited};

#[derive(Serialize)]
pub(crate) struct AuditReport {
    pub(crate) clean: bool,
    #[serde(flatten)]
    audited: Audited,
    timeline: Vec<Moment>,
    not_established: Vec<String>,
}

impl AuditReport {
    pub(crate) fn new(audited: Audited, timeline: Vec<Moment>) -> Self {
        let is_unpinned =
            audited.signers.iter().any(|it| it.party != Party::Operator && !it.pinned);
        let doubts = [
            Some("That the times and outputs were true. `successor-evaluator replay` rechecks one examination's outputs.".to_owned()),
            Some("That no other home, custodian or mission name was used for further attempts.".to_owned()),
            Some("That a release ran only through `act`, or that the journal's dates are true.".to_owned()),
            Some("That a verifier is as independent as its attestation and its disclosure say.".to_owned()),
            (!audited.checkpoint_matched).then(|| "That this is no older or rewritten copy. That takes a --checkpoint which you kept.".to_owned()),
            is_unpinned.then(|| "Whose the keys are that you did not pin with --verifier-key and --custodian-key.".to_owned()),
            (audited.same_operator_verdicts > 0).then(|| format!("That the operator did not forge or foresee {} under same-operator custody.", count(audited.same_operator_verdicts, "verdict"))),
            (audited.withheld_verdicts > 0).then(|| format!("That the figures of {} on a private corpus follow from the withheld units.", count(audited.withheld_verdicts, "verdict"))),
        ];
        Self {
            clean: audited.is_clean(),
            audited,
            timeline,
            not_established: doubts.into_iter().flatten().collect(),
        }
    }

    pub(crate) fn page(&self) -> Page {
        let (audited, mut page) = (&self.audited, Page::default());
        for Moment { sequence, time, event } in &self.timeline {
            page.push(
                Line::new(Tone::Faint, format!("{sequence:>5}  {}  ", time.to_seconds()))
                    .then(Tone::Plain, event),
            );
        }
        let lists = [
            (Tone::Doubtful, "Abandoned or still running, and counted:", &audited.abandoned),
            (
                Tone::Doubtful,
                "Drawn for another operator's key, under the same mission's name:",
                &audited.foreign,
            ),
            (
                Tone::Bad,
                "Hidden: in a custodian's ledger, and not in the journal:",
                &audited.hidden,
            ),
        ];
        for (tone, heading, attempts) in
            lists.into_iter().filter(|(.., attempts)| !attempts.is_empty())
        {
            page.gap();
            page.push(Line::new(tone, heading));
            attempts.iter().for_each(|it| page.push(attempt(it)));
        }
        page.gap();
        let missing = audited.missing_ledgers.iter().map(|key| {
            format!(
                "The ledger of the custodian {key} is missing, so attempts there could be hidden."
            )
        });
        missing
            .chain(audited.misnumbered.iter().cloned())
            .for_each(|problem| page.push(Line::new(Tone::Bad, problem)));
        let extent = format!(
            "up to entry {}, of {}, with {} and {}.",
            audited.checkpoint.sequence,
            audited.issued_at.to_seconds(),
            count(audited.verdicts, "verdict"),
            count(audited.actions, "action")
        );
        page.push(match self.clean {
            true => Line::new(Tone::Good, "Clean: ")
                .then(Tone::Plain, format!("the record holds {extent}")),
            false => Line::new(Tone::Bad, "Not clean: ").then(
                Tone::Plain,
                format!("the record is not the whole story. Its signatures hold {extent}"),
            ),
        });
        page.push("Each freeze came before its draw, each verdict follows from its receipt, and each action had a live grant.".to_owned());
        audited.signers.iter().for_each(|signer| page.push(signer_line(signer)));
        for ledger in &audited.ledgers {
            page.push(Line::new(
                Tone::Faint,
                format!(
                    "  The ledger of {:.12}… had {} entries at {}.",
                    ledger.public_key.to_string(),
                    ledger.entries,
                    ledger.issued_at.to_seconds()
                ),
            ));
        }
        page.gap();
        page.push(Line::new(Tone::Strong, "This does not establish:"));
        self.not_established.iter().for_each(|doubt| page.push(format!("  - {doubt}")));
        page
    }
}

fn attempt(attempt: &Attempt) -> String {
    let Attempt { examination_id, time, institution_id, release, .. } = attempt;
    let number = attempt.attempt.map_or("no attempt".to_owned(), |it| format!("attempt {it}"));
    let verdict = attempt.verdict.map_or("no verdict".to_owned(), |it| it.to_string());
    let revealed = if attempt.revealed { ", revealed" } else { "" };
    format!(
        "  {}  {}  {number} of `{institution_id}`, release {}: {verdict}{revealed}",
        examination_id.short(),
        time.to_seconds(),
        release.short()
    )
}
