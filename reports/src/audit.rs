//! What an audit found, and what no audit can.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use successor_authority::record::{Attempt, Audited};
use successor_protocol::fault::Party;
use successor_protocol::{Name, PublicKey};

use super::timeline::{Moment, Timeline};
use super::verification::signer_line;
use super::{Language, Line, Page, Tone, say};

#[derive(Serialize)]
pub struct AuditReport {
    pub clean: bool,
    #[serde(flatten)]
    pub(crate) audited: Audited,
    /// The latest entries of the journal.
    pub(crate) timeline: VecDeque<Moment>,
    /// How many entries came before the timeline.
    timeline_omitted: u64,
    not_established: Vec<String>,
    #[serde(skip)]
    pub(crate) language: Language,
    #[serde(skip)]
    pub(crate) principals: BTreeMap<Name, (Option<PublicKey>, usize)>,
}

/// What the audit does not establish.
pub(crate) fn doubts(audited: &Audited, language: Language) -> Vec<String> {
    let is_unpinned =
        audited.signers.iter().any(|signer| signer.party != Party::Operator && !signer.pinned);
    let verdicts = |number| (number > 0).then(|| language.count(number, "count-verdicts"));
    let doubts = [
        Some(say!(language, "audit-doubt-truth")),
        Some(say!(language, "audit-doubt-elsewhere")),
        Some(say!(language, "audit-doubt-acts")),
        Some(say!(language, "audit-doubt-verifier")),
        (!audited.checkpoint_matched).then(|| say!(language, "audit-doubt-older")),
        (audited.tasks.submitted > 0).then(|| say!(language, "audit-doubt-tasks")),
        (audited.payment_steps > 0).then(|| say!(language, "audit-doubt-payments")),
        is_unpinned.then(|| say!(language, "audit-doubt-keys")),
        verdicts(audited.same_operator_verdicts)
            .map(|verdicts| say!(language, "audit-doubt-custody", verdicts)),
        verdicts(audited.withheld_verdicts)
            .map(|verdicts| say!(language, "audit-doubt-withheld", verdicts)),
    ];
    doubts.into_iter().flatten().collect()
}

impl AuditReport {
    /// Its pages are in the language of the `timeline`, and its JSON is in English.
    pub fn new(audited: Audited, timeline: Timeline) -> Self {
        Self {
            clean: audited.is_clean(),
            not_established: doubts(&audited, Language::En),
            audited,
            timeline: timeline.moments,
            timeline_omitted: timeline.omitted,
            principals: timeline.principals,
            language: timeline.language,
        }
    }

    /// The sentence that follows "Clean:" or "Not clean:".
    pub(crate) fn finding(&self) -> String {
        let (audited, language) = (&self.audited, self.language);
        let verdicts = language.count(audited.verdicts, "count-verdicts");
        let actions = language.count(audited.actions, "count-actions");
        let (last, time) = (audited.checkpoint.sequence, audited.issued_at.to_utc());
        let holds = match self.clean {
            true => say!(language, "audit-holds"),
            false => say!(language, "audit-incomplete"),
        };
        say!(language, "audit-finding", holds, last, time, verdicts, actions)
    }

    pub(crate) fn tasks(&self) -> Option<String> {
        let (tasks, language) = (self.audited.tasks, self.language);
        (tasks.submitted > 0).then(|| {
            let all = language.count(tasks.submitted, "count-tasks");
            say!(language, "audit-tasks", all, approved = tasks.approved, rejected = tasks.rejected)
        })
    }

    /// The attempts that have no verdict in the journal, by kind.
    pub(crate) fn lists(&self) -> impl Iterator<Item = (Tone, String, Vec<String>)> {
        let (Audited { abandoned, foreign, hidden, .. }, language) = (&self.audited, self.language);
        let lists = [
            (Tone::Doubtful, say!(language, "audit-abandoned"), abandoned),
            (Tone::Doubtful, say!(language, "audit-foreign"), foreign),
            (Tone::Bad, say!(language, "audit-hidden"), hidden),
        ];
        lists.into_iter().filter(|(.., attempts)| !attempts.is_empty()).map(
            move |(tone, heading, attempts)| {
                (tone, heading, attempts.iter().map(|each| attempt(each, language)).collect())
            },
        )
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = String> {
        let missing = self
            .audited
            .missing_ledgers
            .iter()
            .map(|key| say!(self.language, "audit-ledger-missing", key));
        missing.chain(self.audited.misnumbered.iter().cloned())
    }

    pub(crate) fn ledgers(&self) -> impl Iterator<Item = String> {
        self.audited.ledgers.iter().map(|ledger| {
            let (key, time) =
                (format!("{:.12}", ledger.public_key.to_string()), ledger.issued_at.to_utc());
            let entries = self.language.count(ledger.entries, "count-entries");
            say!(self.language, "audit-ledger", key, entries, time)
        })
    }

    pub(crate) fn omission(&self) -> Option<String> {
        let moments = self.language.count(self.timeline_omitted, "count-earlier-moments");
        (self.timeline_omitted > 0).then(|| say!(self.language, "audit-omitted", moments))
    }

    pub fn page(&self) -> Page {
        let language = self.language;
        let mut page = self.omission().map(Page::from).unwrap_or_default();
        for Moment { sequence, time, words, .. } in &self.timeline {
            let place = format!("{sequence:>5}  {}  ", time.to_utc());
            page.push(Line::new(Tone::Faint, place).then(Tone::Plain, words));
        }
        for (tone, heading, attempts) in self.lists() {
            page.gap();
            page.push(Line::new(tone, heading));
            attempts.iter().for_each(|attempt| page.push(format!("  {attempt}")));
        }
        page.gap();
        self.problems().for_each(|problem| page.push(Line::new(Tone::Bad, problem)));
        let word = match self.clean {
            true => Line::new(Tone::Good, say!(language, "audit-clean")),
            false => Line::new(Tone::Bad, say!(language, "audit-not-clean")),
        };
        page.push(word.then(Tone::Plain, self.finding()));
        page.push(say!(language, "audit-checked"));
        self.tasks().into_iter().for_each(|tasks| page.push(tasks));
        self.audited.signers.iter().for_each(|signer| page.push(signer_line(signer, language)));
        self.ledgers().for_each(|ledger| page.push(Line::new(Tone::Faint, format!("  {ledger}"))));
        page.gap();
        page.push(Line::new(Tone::Strong, say!(language, "audit-doubts")));
        doubts(&self.audited, language).iter().for_each(|doubt| page.push(format!("  - {doubt}")));
        page
    }
}

fn attempt(found: &Attempt, language: Language) -> String {
    let attempt = match found.attempt {
        Some(number) => say!(language, "audit-attempt-number", number),
        None => say!(language, "audit-no-attempt"),
    };
    let mut verdict =
        found.verdict.map_or(say!(language, "audit-no-verdict"), |verdict| verdict.to_string());
    verdict.extend(found.revealed.then(|| say!(language, "audit-revealed")));
    let (mission, release) = (&found.institution_id, found.release.short());
    let words = say!(language, "audit-attempt", attempt, mission, release, verdict);
    format!("{}  {}  {words}", found.examination_id.short(), found.time.to_utc())
}
