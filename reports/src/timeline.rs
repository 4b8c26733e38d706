//! A journal's entries, in words.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use successor_authority::agreements::{Action, AgreementStep, Decision};
use successor_authority::journal::improvement::ImprovementStep;
use successor_authority::journal::payments::PaymentStep;
use successor_protocol::{Name, PublicKey, Timestamp};
use successor_store::journal::Entry;

use super::figures::tokens;
use super::formation::Words;
use super::{Language, say};
use successor_authority::institution::registry::Setting;
use successor_authority::institution::{Code, Command, Fact, Ruling};
use successor_authority::journal::tasks::{Judgement, Move, TaskStep};
use successor_authority::journal::{Continuity, Drill, EditStep, Event, examination_of};

/// How many moments an audit lists, unless it is told otherwise.
pub const LISTED_MOMENTS: usize = 10_000;

#[derive(Serialize)]
pub struct Moment {
    pub sequence: u64,
    pub time: Timestamp,
    /// For scripts, which may match it, so it keeps its released words.
    event: String,
    /// For people: the same, in their language, with a verdict's attempt and a time's zone.
    #[serde(skip)]
    pub words: String,
    /// Who signed the record in the entry, beside the operator, who signs the whole journal.
    signed_by: Option<String>,
    /// For people: the same, or else the operator.
    #[serde(skip)]
    pub(crate) signer: String,
}

/// What an audit keeps of the entries that pass.
pub struct Timeline {
    pub(crate) language: Language,
    limit: usize,
    /// The latest moments.
    pub(crate) moments: VecDeque<Moment>,
    /// How many came before those.
    pub(crate) omitted: u64,
    /// The number of the last entry.
    pub(crate) reached: u64,
    /// The keys that principals were trusted with, and how many decisions each principal signed.
    pub(crate) principals: BTreeMap<Name, (Option<PublicKey>, usize)>,
}

impl Timeline {
    pub fn new(limit: usize, language: Language) -> Self {
        Self {
            language,
            limit,
            moments: VecDeque::new(),
            omitted: 0,
            reached: 0,
            principals: BTreeMap::new(),
        }
    }

    pub fn enter(&mut self, entry: &Entry<Event>) {
        self.reached = entry.sequence;
        self.moments.extend(Moment::of(entry, self.language));
        self.omitted +=
            self.moments.drain(..self.moments.len().saturating_sub(self.limit)).len() as u64;
        match &entry.event {
            Event::Set(setting) if let Setting::Trusted { name, anchor } = &**setting => {
                self.principals.entry(name.clone()).or_default().0 = Some(anchor.public_key);
            }
            Event::Institution { fact: Fact::Decided(command), .. } => {
                self.principals.entry(command.principal().clone()).or_default().1 += 1;
            }
            _ => {}
        }
    }
}

fn signed_by(event: &Event, language: Language) -> Option<String> {
    Some(match event {
        Event::Committed { .. } => say!(language, "signer-custodian"),
        Event::Examined(_) => say!(language, "signer-evaluator"),
        Event::Agreement(AgreementStep::Recorded(record)) => {
            say!(language, "signer-role", role = record.step.role)
        }
        Event::Institution { fact: Fact::Decided(command), .. } => {
            format!("`{}`", command.principal())
        }
        _ => return None,
    })
}

impl Moment {
    /// None for a routine entry, which a timeline leaves out.
    pub fn of(entry: &Entry<Event>, language: Language) -> Option<Self> {
        Some(Self {
            event: event(&entry.event, Language::En, false)?,
            ..Self::saying(event(&entry.event, language, true)?, entry, language)
        })
    }

    /// Describes any entry, a routine one too, by its kind alone.
    pub fn in_brief(entry: &Entry<Event>) -> Self {
        let event = match &entry.event {
            Event::Institution { id, fact: Fact::Decided(command) } => {
                format!("`{id}`: decision {}", command.decision_id())
            }
            Event::Institution { id, .. } => format!("`{id}`: a step of a job or an action"),
            other => <&str>::from(other).replace('_', " "),
        };
        Self::saying(event, entry, Language::En)
    }

    fn saying(words: String, entry: &Entry<Event>, language: Language) -> Self {
        Self {
            sequence: entry.sequence,
            time: entry.time,
            event: words.clone(),
            words,
            signed_by: signed_by(&entry.event, Language::En),
            signer: signed_by(&entry.event, language)
                .unwrap_or_else(|| say!(language, "signer-operator")),
        }
    }
}

/// The start of a text that someone wrote.
fn cut(text: &str) -> String {
    format!("{text:.200}")
}

fn attempt(number: Option<u32>, language: Language) -> String {
    match number {
        Some(number) => say!(language, "entry-attempt", number),
        None => say!(language, "entry-no-attempt"),
    }
}

fn event(event: &Event, language: Language, is_for_people: bool) -> Option<String> {
    Some(match event {
        Event::Frozen(freeze) => {
            let [current, candidate] = [&freeze.systems.current, &freeze.systems.candidate]
                .map(|release| release.digest().map(|digest| digest.short()).unwrap_or_default());
            let (id, mission, verifier) =
                (freeze.examination_id.short(), &freeze.institution_id, &freeze.verifier_name);
            say!(language, "entry-frozen", id, candidate, current, mission, verifier)
        }
        Event::Committed { commitment, .. } => {
            let commitment = commitment.unverified();
            let attempt = attempt(commitment.attempt, language);
            say!(language, "entry-drawn", id = commitment.examination_id.short(), attempt)
        }
        Event::Examined(signed) => {
            let (id, receipt) = (examination_of(signed).short(), signed.unverified());
            let units = match receipt.measurements.rows.total() {
                rows @ 1.. if is_for_people => language.count(rows, "count-rows"),
                _ => language.count(receipt.measurements.unit_count(), "count-units"),
            };
            let attempt = match is_for_people {
                true => attempt(receipt.commitment.unverified().attempt, language) + ", ",
                false => String::new(),
            };
            let (verdict, custody) =
                (receipt.assessment.verdict, language.custody(receipt.custody));
            say!(language, "entry-examined", id, verdict, units, attempt, custody)
        }
        Event::Abandoned { examination_id } => {
            say!(language, "entry-abandoned", id = examination_id.short())
        }
        Event::Edited { slot, step: EditStep::Ended(round) } => {
            say!(language, "entry-round", slot, outcome = round.outcome.words(language))
        }
        Event::Set(change) => setting(change, language),
        Event::Continuity(change) => continuity(change, language),
        Event::Improvement(step) => improvement(step, language),
        Event::Payment(step) => payment(step, language),
        Event::Agreement(step) => agreement(step, language),
        Event::Task { task_id, step } => {
            say!(language, "entry-task", id = task_id.short(), step = task_step(step, language))
        }
        Event::Institution { id, fact: about } => {
            format!("`{id}`{}{}", say!(language, "colon"), fact(about, language, is_for_people)?)
        }
        _ => return None,
    })
}

fn setting(change: &Setting, language: Language) -> String {
    match change {
        Setting::Trusted { name, anchor } => match anchor.independence_attestation.as_str() {
            "" => say!(language, "entry-trusted", name),
            attestation => say!(language, "entry-independent", name, attestation),
        },
        Setting::Withdrawn(name) => say!(language, "entry-withdrawn", name),
        Setting::Paused(true) => say!(language, "entry-paused"),
        Setting::Paused(false) => say!(language, "entry-resumed"),
        Setting::EvaluatorRevoked { build, reason } => {
            say!(language, "entry-build-revoked", build = build.short(), reason)
        }
    }
}

fn task_step(step: &TaskStep, language: Language) -> String {
    match step {
        TaskStep::Submitted(task) => {
            let (request, goal) = (task.request.short(), cut(&task.goal));
            say!(language, "entry-task-submitted", kind = task.kind, request, goal)
        }
        TaskStep::Moved { to, .. } => match to {
            Move::Started => say!(language, "entry-task-started"),
            Move::Solved { result, .. } => {
                say!(language, "entry-task-solved", result = result.short())
            }
            Move::Failed { code, .. } => say!(language, "entry-task-failed", code),
            Move::Recovered => say!(language, "entry-task-recovered"),
            Move::Reviewed(Judgement { result, approved, note, .. }) => {
                let (result, note) = (result.short(), cut(note));
                match approved {
                    true => say!(language, "entry-task-approved", result, note),
                    false => say!(language, "entry-task-rejected", result, note),
                }
            }
        },
    }
}

fn continuity(change: &Continuity, language: Language) -> String {
    match change {
        Continuity::Restored { from, to, source_retired, .. } => {
            let host = if from.name == to.name { "same" } else { "other" };
            let source = if *source_retired { "retired" } else { "unknown" };
            say!(language, "entry-restored", host, source)
        }
        Continuity::Retired { reason } => say!(language, "entry-retired", reason),
        Continuity::Erased { digest, reason } => {
            say!(language, "entry-erased", digest = digest.short(), reason)
        }
        Continuity::ClockSetBack { to, reason } => {
            say!(language, "entry-clock", time = to.to_utc(), reason)
        }
        Continuity::Configured(_) => say!(language, "entry-configured"),
        Continuity::Drilled(Drill::Passed(_)) => say!(language, "entry-drill-passed"),
        Continuity::Drilled(Drill::Failed(code)) => say!(language, "entry-drill-failed", code),
        Continuity::Proposed(manifest) => {
            say!(
                language,
                "entry-consent-asked",
                approver = manifest.approver,
                target = manifest.target
            )
        }
        Continuity::Ruled { hash, ruling } => match ruling.approved {
            true => say!(language, "entry-consent-given", hash = hash.short()),
            false => say!(language, "entry-consent-refused", hash = hash.short()),
        },
    }
}

fn fact(fact: &Fact, language: Language, is_for_people: bool) -> Option<String> {
    let code = |code: &Code| <&str>::from(code);
    Some(match fact {
        Fact::Decided(command) => {
            let decision = decision(command, language, is_for_people)?;
            say!(language, "entry-decided", decision, principal = command.principal())
        }
        Fact::Started(action) => say!(language, "entry-action-started", action),
        Fact::Cancelled { action_id, reason } => {
            say!(language, "entry-action-cancelled", action = action_id, code = code(reason))
        }
        Fact::Denied { action, reason } => {
            say!(language, "entry-action-denied", action = action.action_id, code = code(reason))
        }
        Fact::Imported(import) => {
            let attempts = language.count(import.attempts, "count-attempts");
            say!(language, "entry-imported", identity = import.checkpoint.identity, attempts)
        }
        _ => return None,
    })
}

fn decision(command: &Command, language: Language, is_for_people: bool) -> Option<String> {
    macro_rules! terms {
        ($signed:ident) => {
            &$signed.unverified().terms
        };
    }
    Some(match command {
        Command::Constitution(signed) => {
            say!(language, "entry-founded", ceiling = terms!(signed).ceiling)
        }
        Command::Amendment(signed) => {
            say!(language, "entry-amended", ceiling = terms!(signed).ceiling)
        }
        Command::Designation(_) => say!(language, "entry-designation"),
        Command::Admission(signed) => {
            let (release, reason) = (terms!(signed).release.short(), &terms!(signed).reason);
            match terms!(signed).ruling {
                Ruling::Refuse => say!(language, "entry-refused", release, reason),
                _ => say!(language, "entry-admitted", release, reason),
            }
        }
        Command::Grant(signed) => {
            let (terms, grant) = (terms!(signed), command.decision_id());
            let until = if is_for_people {
                terms.expires_at.to_utc()
            } else {
                terms.expires_at.to_seconds()
            };
            say!(
                language,
                "entry-granted",
                release = terms.subject.short(),
                scope = terms.scope,
                until,
                grant
            )
        }
        Command::Cutover(signed) => {
            let (release, reason) = (terms!(signed).release.short(), &terms!(signed).reason);
            match terms!(signed).rollback {
                true => say!(language, "entry-rolled-back", release, reason),
                false => say!(language, "entry-cut-over", release, reason),
            }
        }
        Command::Revocation(signed) => {
            let terms = terms!(signed);
            say!(language, "entry-grant-revoked", grant = terms.grant_id, reason = terms.reason)
        }
        Command::EvidenceRevocation(signed) => {
            let terms = terms!(signed);
            say!(
                language,
                "entry-evidence-revoked",
                evidence = terms.evidence.short(),
                reason = terms.reason
            )
        }
        Command::Impairment(signed) => {
            let terms = terms!(signed);
            say!(language, "entry-impaired", release = terms.release.short(), reason = terms.reason)
        }
        Command::Recovery(signed) => {
            let terms = terms!(signed);
            say!(
                language,
                "entry-action-recovered",
                action = terms.action_id,
                reason = terms.reason
            )
        }
        _ => return None,
    })
}

fn improvement(step: &ImprovementStep, language: Language) -> String {
    match step {
        ImprovementStep::Focused { institution_id, focus } => {
            let until =
                focus.until.map(|until| say!(language, "entry-until", time = until.to_utc()));
            say!(language, "entry-tier", mission = institution_id, tier = focus.tier)
                + &until.unwrap_or_default()
        }
        ImprovementStep::Planned { shares, .. } => {
            let each = shares.iter().map(|share| {
                say!(language, "entry-share", rounds = share.rounds, mission = share.institution_id)
            });
            let shares = each.collect::<Vec<_>>().join(", ");
            say!(language, "entry-shared", shares)
        }
        ImprovementStep::Finished { .. } => say!(language, "entry-improved"),
    }
}

fn payment(step: &PaymentStep, language: Language) -> String {
    match step {
        PaymentStep::Challenged(_) => say!(language, "entry-challenged"),
        PaymentStep::Bound { address, .. } => say!(language, "entry-bound", address),
        PaymentStep::Invoiced(invoice) => {
            let (amount, chain) =
                (language.figure(tokens(&invoice.amount_units)), invoice.chain_id);
            say!(
                language,
                "entry-invoiced",
                work = invoice.work,
                payer = invoice.payer,
                amount,
                chain
            )
        }
        PaymentStep::Paid { work, settlement, .. } => {
            let (log, transaction) = (settlement.log_index, &settlement.transaction_hash);
            say!(
                language,
                "entry-paid",
                work,
                log,
                transaction,
                environment = settlement.environment
            )
        }
        PaymentStep::Delivered { task_id, plan_root, job_index, result_hash } => {
            let (plan, result) = (format!("{plan_root:.14}"), format!("{result_hash:.14}"));
            say!(language, "entry-delivered", id = task_id.short(), job = job_index, plan, result)
        }
    }
}

fn agreement(step: &AgreementStep, language: Language) -> String {
    let record = match step {
        AgreementStep::Opened(opening) => {
            return say!(language, "entry-agreements", balance = opening.balance);
        }
        AgreementStep::Recorded(record) => record,
    };
    let what = match (&record.step.action, record.offer.as_ref().map(|offer| &offer.action)) {
        (_, Some(Action::Make(terms))) => {
            say!(language, "entry-order-accepted", amount = terms.amount)
        }
        (Action::Deliver(digest), _) => {
            say!(language, "entry-order-delivered", digest = digest.short())
        }
        (Action::Dispute(reason), _) => {
            say!(language, "entry-order-disputed", reason = cut(reason))
        }
        (Action::Decide(Decision { finding, paid, reason, .. }), _) => {
            say!(language, "entry-order-decided", finding, paid, reason = cut(reason))
        }
        (Action::Appeal(Decision { finding, paid, reason, .. }), _) => {
            say!(language, "entry-order-appealed", finding, paid, reason = cut(reason))
        }
        (Action::Silence, _) => say!(language, "entry-order-refunded"),
        _ => say!(language, "entry-order-settled"),
    };
    say!(language, "entry-order", id = record.order_id.short(), what)
}
