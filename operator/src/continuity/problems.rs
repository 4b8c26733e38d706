//! What has gone wrong in a home, and what a proposal could change about it.

use std::collections::BTreeMap;

use successor_store::Home;

use super::Error;
use crate::authority::{Command, Fact};
use crate::journal::consents::{RecurringProblem, Source};
use crate::journal::{Continuity, Drill, Event, OperatorMachine, StopReason};

/// The most journal entries that one problem cites.
const CITED: usize = 20;

/// What has gone wrong in this home, by kind, each with the latest entries that show it.
pub(crate) fn find(home: &Home) -> Result<Vec<RecurringProblem>, Error> {
    let mut found = BTreeMap::<(Source, String), (u64, Vec<u64>)>::new();
    home.journal::<OperatorMachine>().verify(|entry, _| {
        let kind = match &entry.event {
            Event::Institution { fact: Fact::Denied { reason, .. }, .. } => {
                (Source::Denial, <&str>::from(reason))
            }
            Event::Institution { fact: Fact::Decided(Command::JobRecovery(_)), .. } => {
                (Source::Job, "CUT_SHORT")
            }
            Event::Stopped { reason: StopReason::Fault(fault), .. } => (Source::Job, fault.into()),
            Event::Stopped { reason: StopReason::Refusal(code), .. } => (Source::Job, code.into()),
            Event::Stopped { reason: StopReason::NoCandidate(cause), .. } => {
                (Source::Job, cause.code())
            }
            Event::Continuity(Continuity::Drilled(Drill::Failed(code))) => (Source::Drill, &**code),
            _ => return,
        };
        let (count, entries) = found.entry((kind.0, kind.1.to_owned())).or_default();
        *count += 1;
        entries.drain(..entries.len().saturating_sub(CITED - 1));
        entries.push(entry.sequence);
    })?;
    let problems = found.into_iter().map(|((source, code), (count, entries))| RecurringProblem {
        change: change(source, &code).to_owned(),
        source,
        code,
        count,
        entries,
    });
    Ok(problems.collect())
}

/// The change to propose for a problem, with its risk.
fn change(source: Source, code: &str) -> &'static str {
    match (source, code) {
        (Source::Denial, "GRANT_EXHAUSTED" | "GRANT_EXPIRED") => {
            "Grant more, or for longer. A bad release would then run longer too."
        }
        (Source::Denial, _) => {
            "Have callers ask `gate` first, and keep a fallback granted. That is one more release with leave to run."
        }
        (Source::Job, "GENERATOR_FAILED" | "CHECKER_FAILED" | "NO_SCORE") => {
            "Mend the mission, and run `check` before each examination. A changed mission needs new proofs."
        }
        (Source::Job, _) if code == "NOTHING_FORMED" || code.starts_with("PROVIDER_") => {
            "Give `form` more rounds, a clearer goal or another supplier. Each costs time, and a model costs money."
        }
        (Source::Job, _) => {
            "Run `doctor`, and examine where nothing cuts a run short. Another host gives other times."
        }
        (Source::Drill, "RECOVERY_KEY_UNAVAILABLE") => {
            "Configure a `recovery_key_command`. Whoever can run it can open every pack."
        }
        (Source::Drill, _) => {
            "Add a pack target with room, and run `verify`. Each target is one more copy to guard."
        }
    }
}
