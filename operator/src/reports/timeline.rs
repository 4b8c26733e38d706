//! A journal's entries, in words.

use serde::Serialize;
use successor_protocol::Timestamp;
use successor_store::journal::Entry;

use super::formation::Words;
use crate::authority::registry::Setting;
use crate::authority::{Code, Command, Fact, Ruling};
use crate::journal::{Continuity, Drill, EditStep, Event, examination_of};

#[derive(Serialize)]
pub(crate) struct Moment {
    pub(crate) sequence: u64,
    pub(crate) time: Timestamp,
    pub(crate) event: String,
}

impl Moment {
    /// None for a routine entry, which a timeline leaves out.
    pub(crate) fn of(entry: &Entry<Event>) -> Option<Self> {
        Some(Self { sequence: entry.sequence, time: entry.time, event: event(&entry.event)? })
    }

    /// Describes any entry, a routine one too, by its kind alone.
    pub(crate) fn in_brief(entry: &Entry<Event>) -> Self {
        let event = match &entry.event {
            Event::Institution { id, fact: Fact::Decided(command) } => {
                format!("`{id}`: decision {}", command.decision_id())
            }
            Event::Institution { id, .. } => format!("`{id}`: a step of a job or an action"),
            other => <&str>::from(other).replace('_', " "),
        };
        Self { sequence: entry.sequence, time: entry.time, event }
    }
}

fn event(event: &Event) -> Option<String> {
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
            let counted = commitment.attempt.map(|attempt| format!(", as attempt {attempt}"));
            let counted = counted.unwrap_or(", with no attempt spent".to_owned());
            format!("{} drawn for{counted}", commitment.examination_id.short())
        }
        Event::Examined(signed) => {
            let (id, receipt) = (examination_of(signed).short(), signed.unverified());
            format!(
                "{id} {} on {} units, under {}",
                receipt.assessment.verdict,
                receipt.measurements.unit_count(),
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
        Event::Institution { id, fact: about } => format!("`{id}`: {}", fact(about)?),
        _ => return None,
    })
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
            format!("time set back to {} ({reason})", to.to_seconds())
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

fn fact(fact: &Fact) -> Option<String> {
    let code = |code: &Code| <&str>::from(code);
    Some(match fact {
        Fact::Decided(command) => format!("{}, by `{}`", decision(command)?, command.principal()),
        Fact::Started(action) => format!("action {action} started, under a live grant"),
        Fact::Cancelled { action_id, reason } => {
            format!("action {action_id} cancelled, {}", code(reason))
        }
        Fact::Denied { action, reason } => {
            format!("action {} denied, {}", action.action_id, code(reason))
        }
        Fact::Imported(import) => format!(
            "imported from {}, with {} attempts",
            import.checkpoint.identity, import.attempts
        ),
        _ => return None,
    })
}

fn decision(command: &Command) -> Option<String> {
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
                grant.expires_at.to_seconds(),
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
