//! The permission exercise: Current is admitted, granted and made to serve; it acts once; and a
//! second action, queued before the grant is revoked, is refused.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::examination::Examination;
use successor_protocol::metrics::Engine;
use successor_protocol::proof::{Claim, Finding};
use successor_protocol::{Digest, Name};

use super::Rehearsal;
use crate::authority::books::Books;
use crate::authority::refusal::Checked;
use crate::authority::{
    Action, ActionRow, Admission, Allocation, Amounts, Code, Cutover, Desk, Effect, Gateway, Grant,
    Progress, Recovery, Revocation, Ruling, Scope,
};
use crate::error::Error;
use crate::formation::grammar::Development;
use crate::lifecycle::workflow::Slot;

const ACTION: &str = "aggregate";
const TOOL: &str = "engine";
const TARGET: &str = "development-workloads";
const CONTEXT: &str = "rehearsal";

/// Where to find the exercise in the institution's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exercise {
    grant_id: Name,
    /// The action that ran.
    action_id: Name,
    /// The action that was queued when the grant was revoked.
    refused_action_id: Name,
}

impl Exercise {
    /// A crash during an action ends a round, since no action is ever run twice.
    fn round(number: u32) -> Self {
        let id = |what| Name::fixed(what).and(number);
        Self { grant_id: id("grant"), action_id: id("action"), refused_action_id: id("queued") }
    }

    /// Whether one action ran, and the other was refused because of the revocation.
    pub(super) fn is_shown_by(&self, books: &Books<'_>) -> Checked<bool> {
        let row = |id| books.find::<ActionRow>(id);
        let (ran, refused) = (row(&self.action_id)?, row(&self.refused_action_id)?);
        Ok(matches!(ran.progress, Progress::Finished(_))
            && refused.progress == Progress::Cancelled(Code::GrantRevoked)
            && [ran, refused].iter().all(|action| action.grant_id == self.grant_id))
    }
}

/// The id of the proof that the incumbent is correct. An examination that a broken gate cut short
/// gives none, and then there is nothing to admit.
pub(super) fn incumbents_proof(examination: &Examination) -> Option<Name> {
    let mut proofs = examination.receipt().proofs.iter().map(|proof| proof.unverified());
    let proof = proofs.find(|proof| proof.terms.release == examination.releases().current)?;
    let is_correct = proof.terms.claims.get(&Claim::Correctness) == Some(&Finding::Passed);
    is_correct.then(|| proof.decision_id.clone())
}

fn runs(count: u64) -> Amounts {
    [(Name::fixed("runs"), count)].into()
}

impl Rehearsal<'_> {
    pub(super) fn exercise_permissions(&self) -> Result<Option<Exercise>, Error> {
        let examination = self.first()?.examination;
        let Some(proof) = incumbents_proof(&examination) else { return Ok(None) };
        let subject = examination.releases().current;
        let (exercise, has_acted) = self.flow.commit(|desk| {
            let (exercise, has_acted) = self.open_round(desk)?;
            self.empower(desk, &exercise, subject, proof).map(|()| (exercise, has_acted))
        })?;

        let seed = self.request.commission(Slot::First, None)?.seed;
        let development = Development::new(&seed, self.request.max_events.get())?;
        let mut gateway =
            Gateway::new(self.flow.conductor.authority(), self.flow.institution.clone());
        gateway.install(Name::fixed(TOOL), |_| {
            Ok(Effect { output: development.read()?.answers(Engine::Current)?, spent: runs(1) })
        });
        if !has_acted {
            gateway.dispatch(&self.action(&exercise.action_id, subject), None)?;
            gateway.execute(&exercise.action_id)?;
        }
        gateway.dispatch(&self.action(&exercise.refused_action_id, subject), None)?;
        self.flow.commit(|desk| self.revoke(desk, &exercise, "The exercise revokes its grant"))?;
        match gateway.execute(&exercise.refused_action_id) {
            Err(error) if error.code() != Some(Code::GrantRevoked) => Err(error.into()),
            // Had it run, the history would not show the exercise, and no result would be signed.
            _ => Ok(Some(exercise)),
        }
    }

    /// The first round that no crash has spoilt, and whether its action has run.
    fn open_round(&self, desk: &mut Desk<'_, '_>) -> Checked<(Exercise, bool)> {
        let mut number = 1;
        loop {
            let exercise = Exercise::round(number);
            let action =
                desk.books(&self.flow.institution)?.get::<ActionRow>(&exercise.action_id)?;
            match action.map(|action| action.progress) {
                Some(Progress::Started) => {
                    let reason = "The rehearsal's handler only computes, so it left no effect";
                    let action_id = exercise.action_id.clone();
                    let recovery = Recovery { action_id, reason: reason.to_owned() };
                    self.flow.control(desk, exercise.action_id.and("recovery"), recovery)?;
                    self.revoke(desk, &exercise, "Its action was cut short")?;
                }
                Some(Progress::Uncertain) => {}
                progress => return Ok((exercise, matches!(progress, Some(Progress::Finished(_))))),
            }
            number += 1;
        }
    }

    fn empower(
        &self,
        desk: &mut Desk<'_, '_>,
        Exercise { grant_id, .. }: &Exercise,
        release: Digest,
        proof: Name,
    ) -> Checked {
        let (environment, reason) =
            (self.flow.opening.environment, || "The permission exercise".into());
        let ruling = Ruling::Admit { environment, proofs: [proof].into() };
        let admission = Admission { release, ruling, reason: reason() };
        self.flow.control(desk, Name::fixed("current-admission"), admission)?;
        let allocation = Allocation { budget: runs(2), settles: BTreeMap::new() };
        self.flow.control(desk, grant_id.and("budget"), allocation)?;
        let grant = Grant {
            subject: release,
            scope: Scope::Sandbox,
            actions: [Name::fixed(ACTION)].into(),
            tools: [Name::fixed(TOOL)].into(),
            targets: [TARGET.to_owned()].into(),
            context: Name::fixed(CONTEXT),
            environment,
            ceilings: runs(2),
            expires_at: self.flow.opening.valid_until,
            needs_approval: false,
            rollback: None,
            replaces: None,
        };
        self.flow.control(desk, grant_id.clone(), grant)?;
        let expected_revision = desk.books(&self.flow.institution)?.institution.revision;
        let cutover = Cutover { release, expected_revision, reason: reason(), rollback: false };
        self.flow.control(desk, grant_id.and("cutover"), cutover)
    }

    fn revoke(&self, desk: &mut Desk<'_, '_>, exercise: &Exercise, reason: &str) -> Checked {
        let revocation = Revocation { grant_id: exercise.grant_id.clone(), reason: reason.into() };
        self.flow.control(desk, exercise.grant_id.and("revocation"), revocation)
    }

    fn action(&self, id: &Name, subject: Digest) -> Action {
        Action {
            action_id: id.clone(),
            subject,
            action: Name::fixed(ACTION),
            tool: Name::fixed(TOOL),
            target: TARGET.to_owned(),
            context: Name::fixed(CONTEXT),
            environment: self.flow.opening.environment,
            arguments: BTreeMap::new(),
            cost: runs(1),
        }
    }
}
