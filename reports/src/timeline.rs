//! A journal's entries, in words.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use successor_authority::agreements::{Action, AgreementStep};
use successor_authority::journal::improvement::ImprovementStep;
use successor_authority::journal::payments::PaymentStep;
use successor_protocol::{Name, PublicKey, Timestamp};
use successor_store::journal::Entry;

use super::figures::{count, tokens};
use super::formation::Words;
use successor_authority::institution::registry::Setting;
use successor_authority::institution::{Code, Command, Fact, Ruling};
use successor_authority::journal::tasks::{Judgement, Move, TaskStep};
use successor_authority::journal::{Continuity, Drill, EditStep, Event, examination_of};

#[derive(Serialize)]
pub struct Moment {
    pub sequence: u64,
    pub time: Timestamp,
    /// For scripts, which may match it, so it keeps its released words.
    event: String,
    /// For people: the same, with a verdict's attempt and a time's zone.
    #[serde(skip)]
    pub words: String,
    /// Who signed the record in the entry, beside the operator, who signs the whole journal.
    pub signed_by: Option<String>,
}

/// What an audit keeps of the entries that pass.
pub struct Timeline {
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
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            moments: VecDeque::new(),
            omitted: 0,
            reached: 0,
            principals: BTreeMap::new(),
        }
    }

    pub fn enter(&mut self, entry: &Entry<Event>) {
        self.reached = entry.sequence;
        self.moments.extend(Moment::of(entry));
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

fn signed_by(event: &Event) -> Option<String> {
    match event {
        Event::Committed { .. } => Some("the custodian".to_owned()),
        Event::Examined(_) => Some("the evaluator".to_owned()),
        Event::Agreement(AgreementStep::Recorded(record)) => {
            Some(format!("the {}", record.step.role))
        }
        Event::Institution { fact: Fact::Decided(command), .. } => {
            Some(format!("`{}`", command.principal()))
        }
        _ => None,
    }
}

impl Moment {
    /// None for a routine entry, which a timeline leaves out.
    pub fn of(entry: &Entry<Event>) -> Option<Self> {
        Some(Self {
            event: event(&entry.event, false)?,
            ..Self::saying(event(&entry.event, true)?, entry)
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
        Self::saying(event, entry)
    }

    fn saying(words: String, entry: &Entry<Event>) -> Self {
        Self {
            sequence: entry.sequence,
            time: entry.time,
            event: words.clone(),
            words,
            signed_by: signed_by(&entry.event),
        }
    }
}

fn attempt(number: Option<u32>) -> String {
    number.map_or("with no attempt spent".to_owned(), |number| format!("as attempt {number}"))
}

fn event(event: &Event, is_for_people: bool) -> Option<String> {
    Some(match event {
        Event::Frozen(freeze) => {
            let [current, candidate] = [&freeze.systems.current, &freeze.systems.candidate]
                .map(|release| release.digest().map(|digest| digest.short()).unwrap_or_default());
            format!(
                "{} frozen: {candidate} against {current} in `{}`, for `{}`",
                freeze.examination_id.short(),
                freeze.institution_id,
                freeze.verifier_name
            )
        }
        Event::Committed { commitment, .. } => {
            let commitment = commitment.unverified();
            format!(
                "{} drawn for, {}",
                commitment.examination_id.short(),
                attempt(commitment.attempt)
            )
        }
        Event::Examined(signed) => {
            let (id, receipt) = (examination_of(signed).short(), signed.unverified());
            format!(
                "{id} {} on {}, {}under {}",
                receipt.assessment.verdict,
                count(receipt.measurements.unit_count(), "unit"),
                if is_for_people {
                    attempt(receipt.commitment.unverified().attempt) + ", "
                } else {
                    String::new()
                },
                receipt.custody
            )
        }
        Event::Abandoned { examination_id } => format!("{} abandoned", examination_id.short()),
        Event::Edited { slot, step: EditStep::Ended(round) } => {
            format!(
                "a round of formation {slot} ended: {}",
                round.outcome.words(super::Language::En)
            )
        }
        Event::Set(setting) => match &**setting {
            Setting::Trusted { name, anchor } if anchor.independence_attestation.is_empty() => {
                format!("`{name}` trusted")
            }
            Setting::Trusted { name, anchor } => {
                format!("`{name}` trusted as independent: {}", anchor.independence_attestation)
            }
            Setting::Withdrawn(name) => format!("trust in `{name}` withdrawn"),
            Setting::Paused(paused) => if *paused { "paused" } else { "resumed" }.to_owned(),
            Setting::EvaluatorRevoked { build, reason } => {
                format!("the evaluator's build {} revoked ({reason})", build.short())
            }
        },
        Event::Continuity(change) => continuity(change),
        Event::Improvement(step) => improvement(step),
        Event::Payment(step) => payment(step),
        Event::Agreement(step) => agreement(step),
        Event::Task { task_id, step } => format!("task {} {}", task_id.short(), task_step(step)),
        Event::Institution { id, fact: about } => {
            format!("`{id}`: {}", fact(about, is_for_people)?)
        }
        _ => return None,
    })
}

fn task_step(step: &TaskStep) -> String {
    match step {
        TaskStep::Submitted(task) => {
            format!("submitted: {} {}, \"{:.200}\"", task.kind, task.request.short(), task.goal)
        }
        TaskStep::Moved { to, .. } => match to {
            Move::Started => "started".to_owned(),
            Move::Solved { result, .. } => {
                format!("solved and checked, with the result {}", result.short())
            }
            Move::Failed { code, .. } => format!("failed, {code}"),
            Move::Recovered => "queued again".to_owned(),
            Move::Reviewed(Judgement { result, approved, note, .. }) => {
                let verb = if *approved { "approved" } else { "rejected" };
                format!("{verb}, with the result {} ({note:.200})", result.short())
            }
        },
    }
}

fn continuity(change: &Continuity) -> String {
    match change {
        Continuity::Restored { from, to, source_retired, .. } => format!(
            "restored from a backup, on {} host; the source was {}",
            if from.name == to.name { "the same" } else { "another" },
            if *source_retired { "retired" } else { "not known to be retired" }
        ),
        Continuity::Retired { reason } => format!("retired ({reason})"),
        Continuity::Erased { digest, reason } => {
            format!("blob {} erased ({reason})", digest.short())
        }
        Continuity::ClockSetBack { to, reason } => {
            format!("time set back to {} ({reason})", to.to_utc())
        }
        Continuity::Configured(_) => "configured".to_owned(),
        Continuity::Drilled(Drill::Passed(_)) => "recovery drill passed".to_owned(),
        Continuity::Drilled(Drill::Failed(code)) => format!("recovery drill failed, {code}"),
        Continuity::Proposed(manifest) => {
            format!("consent asked of `{}`, for {}", manifest.approver, manifest.target)
        }
        Continuity::Ruled { hash, ruling } => {
            format!(
                "consent {} {}",
                hash.short(),
                if ruling.approved { "given" } else { "refused" }
            )
        }
    }
}

fn fact(fact: &Fact, is_for_people: bool) -> Option<String> {
    let code = |code: &Code| <&str>::from(code);
    Some(match fact {
        Fact::Decided(command) => {
            format!("{}, by `{}`", decision(command, is_for_people)?, command.principal())
        }
        Fact::Started(action) => format!("action {action} started, under a live grant"),
        Fact::Cancelled { action_id, reason } => {
            format!("action {action_id} cancelled, {}", code(reason))
        }
        Fact::Denied { action, reason } => {
            format!("action {} denied, {}", action.action_id, code(reason))
        }
        Fact::Imported(import) => format!(
            "imported from {}, with {}",
            import.checkpoint.identity,
            count(import.attempts, "attempt")
        ),
        _ => return None,
    })
}

fn decision(command: &Command, is_for_people: bool) -> Option<String> {
    macro_rules! terms {
        ($signed:ident) => {
            &$signed.unverified().terms
        };
    }
    Some(match command {
        Command::Constitution(signed) => {
            format!("founded with the ceiling `{}`", terms!(signed).ceiling)
        }
        Command::Amendment(signed) => {
            format!("terms amended, with the ceiling `{}`", terms!(signed).ceiling)
        }
        Command::Designation(_) => "designation policy set".to_owned(),
        Command::Admission(signed) => {
            let admission = terms!(signed);
            let ruling =
                if matches!(admission.ruling, Ruling::Refuse) { "refused" } else { "admitted" };
            format!("{} {ruling} ({})", admission.release.short(), admission.reason)
        }
        Command::Grant(signed) => {
            let grant = terms!(signed);
            format!(
                "{} granted `{}` until {} as {}",
                grant.subject.short(),
                grant.scope,
                if is_for_people {
                    grant.expires_at.to_utc()
                } else {
                    grant.expires_at.to_seconds()
                },
                command.decision_id()
            )
        }
        Command::Cutover(signed) => {
            let cutover = terms!(signed);
            format!(
                "{} to {} ({})",
                if cutover.rollback { "rolled back" } else { "cut over" },
                cutover.release.short(),
                cutover.reason
            )
        }
        Command::Revocation(signed) => {
            format!("grant {} revoked ({})", terms!(signed).grant_id, terms!(signed).reason)
        }
        Command::EvidenceRevocation(signed) => {
            format!(
                "evidence {} revoked ({})",
                terms!(signed).evidence.short(),
                terms!(signed).reason
            )
        }
        Command::Impairment(signed) => {
            format!("{} impaired ({})", terms!(signed).release.short(), terms!(signed).reason)
        }
        Command::Recovery(signed) => {
            format!("action {} recovered ({})", terms!(signed).action_id, terms!(signed).reason)
        }
        _ => return None,
    })
}

fn improvement(step: &ImprovementStep) -> String {
    match step {
        ImprovementStep::Focused { institution_id, focus } => {
            let until =
                focus.until.map(|until| format!(" until {}", until.to_utc())).unwrap_or_default();
            format!("`{institution_id}`: its tier is {}{until}", focus.tier)
        }
        ImprovementStep::Planned { shares, .. } => {
            let each = shares
                .iter()
                .map(|share| format!("{} for `{}`", share.rounds, share.institution_id));
            format!("`improve` shared its rounds: {}", each.collect::<Vec<_>>().join(", "))
        }
        ImprovementStep::Finished { .. } => "`improve` finished".into(),
    }
}

fn payment(step: &PaymentStep) -> String {
    match step {
        PaymentStep::Challenged(_) => "a wallet was challenged".into(),
        PaymentStep::Bound { address, .. } => format!("wallet {address} bound"),
        PaymentStep::Invoiced(invoice) => {
            format!(
                "{} invoiced to {}: {} on chain {}",
                invoice.work,
                invoice.payer,
                tokens(&invoice.amount_units),
                invoice.chain_id
            )
        }
        PaymentStep::Paid { work, settlement, .. } => {
            format!(
                "{work} paid by log {} of {} ({})",
                settlement.log_index, settlement.transaction_hash, settlement.environment
            )
        }
        PaymentStep::Delivered { task_id, plan_root, job_index, result_hash } => {
            format!(
                "task {} delivered for job {job_index} of the plan {plan_root:.14}, as {result_hash:.14}",
                task_id.short()
            )
        }
    }
}

fn agreement(step: &AgreementStep) -> String {
    let record = match step {
        AgreementStep::Opened(opening) => {
            return format!("opened for agreements, with {} synthetic units", opening.balance);
        }
        AgreementStep::Recorded(record) => record,
    };
    let what = match (&record.step.action, record.offer.as_ref().map(|offer| &offer.action)) {
        (_, Some(Action::Make(terms))) => format!("accepted, and {} reserved", terms.amount),
        (Action::Deliver(digest), _) => format!("{} delivered", digest.short()),
        (Action::Dispute(reason), _) => format!("disputed ({reason:.200})"),
        (Action::Decide(decision), _) => format!(
            "decided {}, paying {} ({:.200})",
            decision.finding, decision.paid, decision.reason
        ),
        (Action::Appeal(decision), _) => format!(
            "on appeal {}, paying {} ({:.200})",
            decision.finding, decision.paid, decision.reason
        ),
        (Action::Silence, _) => "refunded after the deadline".into(),
        _ => "settled".into(),
    };
    format!("order {}: {what}", record.order_id.short())
}
