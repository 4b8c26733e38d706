//! What an audit found, and what no audit can.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use successor_authority::record::{Attempt, Audited};
use successor_protocol::fault::Party;
use successor_protocol::{Name, PublicKey};

use super::figures::count;
use super::timeline::{Moment, Timeline};
use super::verification::signer_line;
use super::{Line, Page, Tone};

pub(crate) const CHECKED: &str = "Each freeze came before its draw, each verdict follows from its receipt, and each action had a live grant.";

#[derive(Serialize)]
pub struct AuditReport {
    pub clean: bool,
    #[serde(flatten)]
    pub(crate) audited: Audited,
    /// The latest entries of the journal.
    pub(crate) timeline: VecDeque<Moment>,
    /// How many entries came before the timeline.
    timeline_omitted: u64,
    pub(crate) not_established: Vec<String>,
    #[serde(skip)]
    pub(crate) principals: BTreeMap<Name, (Option<PublicKey>, usize)>,
}

impl AuditReport {
    pub fn new(audited: Audited, timeline: Timeline) -> Self {
        let is_unpinned =
            audited.signers.iter().any(|signer| signer.party != Party::Operator && !signer.pinned);
        let doubts = [
            Some("That the times and outputs were true. `successor-evaluator replay` rechecks one examination's outputs.".to_owned()),
            Some("That no other home, custodian or mission name was used for further attempts.".to_owned()),
            Some("That a release ran only through `act`, or that the journal's dates are true.".to_owned()),
            Some("That a verifier is as independent as its attestation and its disclosure say.".to_owned()),
            (!audited.checkpoint_matched).then(|| "That this is no older or rewritten copy. That takes a --checkpoint which you kept.".to_owned()),
            (audited.tasks.submitted > 0).then(|| "That a task's result is right, or that a person read it. The record has only its digest, and `task verify` checks an export.".to_owned()),
            (audited.payment_steps > 0).then(|| "That a wallet signed, or that a payment is on its chain. The record has the signature and the transaction, to look up.".to_owned()),
            is_unpinned.then(|| "Whose the keys are that you did not pin with --verifier-key and --custodian-key.".to_owned()),
            (audited.same_operator_verdicts > 0).then(|| format!("That the operator did not forge or foresee {} under same-operator custody.", count(audited.same_operator_verdicts, "verdict"))),
            (audited.withheld_verdicts > 0).then(|| format!("That the figures of {} on a private corpus follow from the withheld units.", count(audited.withheld_verdicts, "verdict"))),
        ];
        Self {
            clean: audited.is_clean(),
            audited,
            timeline: timeline.moments,
            timeline_omitted: timeline.omitted,
            principals: timeline.principals,
            not_established: doubts.into_iter().flatten().collect(),
        }
    }

    /// The sentence that follows "Clean:" or "Not clean:".
    pub(crate) fn finding(&self) -> String {
        let audited = &self.audited;
        let (verdicts, actions) =
            (count(audited.verdicts, "verdict"), count(audited.actions, "action"));
        let (last, time) = (audited.checkpoint.sequence, audited.issued_at.to_utc());
        let holds = match self.clean {
            true => "the record holds",
            false => "the record is not the whole story. Its signatures hold",
        };
        format!("{holds} up to entry {last}, of {time}, with {verdicts} and {actions}.")
    }

    pub(crate) fn tasks(&self) -> Option<String> {
        let tasks = self.audited.tasks;
        (tasks.submitted > 0).then(|| {
            let (all, approved, rejected) = (count(tasks.submitted, "task"), tasks.approved, tasks.rejected);
            format!("It has {all}: {approved} approved and {rejected} rejected. Each review names the result that was checked.")
        })
    }

    /// The attempts that have no verdict in the journal, by kind.
    pub(crate) fn lists(&self) -> impl Iterator<Item = (Tone, &'static str, &Vec<Attempt>)> {
        let Audited { abandoned, foreign, hidden, .. } = &self.audited;
        let lists = [
            (Tone::Doubtful, "Abandoned or still running, and counted:", abandoned),
            (
                Tone::Doubtful,
                "Drawn for another operator's key, under the same mission's name:",
                foreign,
            ),
            (Tone::Bad, "Hidden: in a custodian's ledger, and not in the journal:", hidden),
        ];
        lists.into_iter().filter(|(.., attempts)| !attempts.is_empty())
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = String> {
        let missing = self.audited.missing_ledgers.iter().map(|key| {
            format!(
                "The ledger of the custodian {key} is missing, so attempts there could be hidden."
            )
        });
        missing.chain(self.audited.misnumbered.iter().cloned())
    }

    pub(crate) fn ledgers(&self) -> impl Iterator<Item = String> {
        self.audited.ledgers.iter().map(|ledger| {
            let (key, time) = (ledger.public_key.to_string(), ledger.issued_at.to_utc());
            format!("The ledger of {key:.12}… had {} at {time}.", count(ledger.entries, "entry"))
        })
    }

    pub(crate) fn omission(&self) -> Option<String> {
        let omitted = self.timeline_omitted;
        (omitted > 0).then(|| {
            format!("Checked, and not listed: {}. See --limit.", count(omitted, "earlier moment"))
        })
    }

    pub fn page(&self) -> Page {
        let mut page = self.omission().map(Page::from).unwrap_or_default();
        for Moment { sequence, time, words, .. } in &self.timeline {
            let place = format!("{sequence:>5}  {}  ", time.to_utc());
            page.push(Line::new(Tone::Faint, place).then(Tone::Plain, words));
        }
        for (tone, heading, attempts) in self.lists() {
            page.gap();
            page.push(Line::new(tone, heading));
            attempts.iter().for_each(|entry| page.push(format!("  {}", attempt(entry))));
        }
        page.gap();
        self.problems().for_each(|problem| page.push(Line::new(Tone::Bad, problem)));
        let (tone, word) =
            if self.clean { (Tone::Good, "Clean: ") } else { (Tone::Bad, "Not clean: ") };
        page.push(Line::new(tone, word).then(Tone::Plain, self.finding()));
        page.push(CHECKED.to_owned());
        self.tasks().into_iter().for_each(|tasks| page.push(tasks));
        self.audited.signers.iter().for_each(|signer| page.push(signer_line(signer)));
        self.ledgers().for_each(|ledger| page.push(Line::new(Tone::Faint, format!("  {ledger}"))));
        page.gap();
        page.push(Line::new(Tone::Strong, "This does not establish:"));
        self.not_established.iter().for_each(|doubt| page.push(format!("  - {doubt}")));
        page
    }
}

pub(crate) fn attempt(attempt: &Attempt) -> String {
    let Attempt { examination_id, time, institution_id, release, .. } = attempt;
    let number =
        attempt.attempt.map_or("no attempt".to_owned(), |number| format!("attempt {number}"));
    let verdict = attempt.verdict.map_or("no verdict".to_owned(), |verdict| verdict.to_string());
    let revealed = if attempt.revealed { ", revealed" } else { "" };
    format!(
        "{}  {}  {number} of `{institution_id}`, release {}: {verdict}{revealed}",
        examination_id.short(),
        time.to_utc(),
        release.short()
    )
}
