//! One release in `status`: whether it is proved, admitted, granted and serving, and what is next.

use serde::Serialize;
use strum::EnumMessage;
use successor_authority::institution::LastFailure;
use successor_protocol::Id;
use successor_protocol::proof::Scope;
use successor_protocol::receipt::{Cause, Gate};
use successor_protocol::{Digest, Name, Timestamp};

use crate::authority::{Amounts, Code, LiveGrant, ReleaseStatus};
use crate::promotion::RUNS;
use crate::promotion::status::Status;
use crate::reports::{Hints, Step};
use successor_authority::request::frozen_label;

#[derive(Serialize)]
pub(super) struct ReleaseReport {
    pub(super) release: Digest,
    pub(super) command: String,
    pub(super) proved: bool,
    pub(super) won: bool,
    pub(super) admitted: bool,
    pub(super) granted: bool,
    pub(super) serving: bool,
    pub(super) rolled_back: bool,
    pub(super) grants: Vec<GrantReport>,
    /// The gate that it broke, until a later examination passes.
    pub(super) last_failure: Option<FailureReport>,
    pub(super) missing: Option<Missing>,
    pub(super) next_step: Option<Step>,
}

#[derive(Serialize)]
pub(super) struct GrantReport {
    pub(super) grant_id: Name,
    pub(super) scope: Scope,
    /// When the grant expires, or a proof that the grant rests on.
    pub(super) until: Timestamp,
    pub(super) left: Amounts,
}

#[derive(Serialize)]
pub(super) struct FailureReport {
    pub(super) examination_id: Id,
    pub(super) gate: Gate,
    cause: Cause,
    pub(super) time: Timestamp,
}

#[derive(Serialize)]
pub(super) struct Missing {
    code: Code,
    pub(super) message: &'static str,
}

impl From<&LiveGrant> for GrantReport {
    fn from(LiveGrant { id, terms, account, until, .. }: &LiveGrant) -> Self {
        let left = account.allowed.keys().map(|unit| (unit.clone(), account.left(unit))).collect();
        Self { grant_id: id.clone(), scope: terms.scope, until: *until, left }
    }
}

impl ReleaseReport {
    pub(super) fn new(standing: &ReleaseStatus, status: &Status, hints: &Hints) -> Self {
        let (code, next_step) = next(standing, status, hints).unzip();
        Self {
            release: standing.release,
            command: frozen_label(&standing.manifest),
            proved: standing.proved.is_ok() || standing.admitted.is_ok(),
            won: standing.has_won,
            admitted: standing.admitted.is_ok(),
            granted: !standing.grants.is_empty(),
            serving: standing.serving.is_ok(),
            rolled_back: standing.rolled_back,
            grants: standing.grants.iter().map(GrantReport::from).collect(),
            last_failure: standing.last_failure.as_ref().map(
                |&LastFailure { examination_id, cause, time, .. }| FailureReport {
                    examination_id,
                    gate: cause.gate(),
                    cause,
                    time,
                },
            ),
            missing: code.map(|code| Missing {
                code,
                message: code.get_documentation().unwrap_or_default(),
            }),
            next_step: next_step.flatten(),
        }
    }
}

/// What keeps a release from serving, with the command that mends that, if there is one.
fn next(standing: &ReleaseStatus, status: &Status, hints: &Hints) -> Option<(Code, Option<Step>)> {
    let release = standing.release.short();
    let is_fallback = status.predecessor == Some(standing.release);
    let within = ["--institution", status.institution.id.as_str()];
    let within = if status.shared.contains(&standing.release) { &within[..] } else { &[] };
    let step = |advice: &str, words: &[&str]| {
        Some(Step::run(advice, hints.operator(&[words, within].concat())))
    };
    let has_runs = standing.grants.iter().any(|grant| grant.account.left(&Name::fixed(RUNS)) > 0);
    let grant =
        |advice| step(advice, &["grant", &release, "--for", "24h", "--budget", "runs=1000"]);
    Some(match (&standing.proved, &standing.admitted, &standing.may_succeed, &standing.serving) {
        (Err(unproved), Err(_), ..) if status.institution.serving == Some(standing.release) => {
            let examine = hints.operator(&["examine", "MISSION.toml", "CANDIDATE"]);
            (unproved.code, Some(Step::run("Any examination against it proves it anew:", examine)))
        }
        (Err(unproved), Err(_), ..) => (unproved.code, None),
        _ if standing.rolled_back => (Code::NotServing, None),
        (_, _, Err(failed), _) if failed.code == Code::FailedSince && !is_fallback => {
            let advice =
                "It failed its last examination, which holds up its cutover. To check it again:";
            (failed.code, step(advice, &["reexamine", &release, "--expect", "no-regression"]))
        }
        (_, _, Err(unearned), _) if !is_fallback => (unearned.code, None),
        (_, Err(refusal), ..) => {
            let advice = if is_fallback {
                "To be able to roll back, admit the fallback:"
            } else {
                "Review it, then admit it:"
            };
            (refusal.code, step(advice, &["admit", &release, "--reason", "reviewed"]))
        }
        (.., Err(refusal)) if standing.grants.is_empty() => (
            refusal.code,
            grant(if is_fallback {
                "To be able to roll back, grant the fallback:"
            } else {
                "Grant it a time and a budget:"
            }),
        ),
        (.., Err(refusal)) if is_fallback => (refusal.code, None),
        (.., Err(refusal)) => (refusal.code, step("Let it serve:", &["cutover", &release])),
        _ if !has_runs => (Code::GrantExhausted, grant("It has no runs left. Grant it more:")),
        _ => return None,
    })
}
