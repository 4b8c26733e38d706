//! The permission exercise: Current is admitted, granted and made to serve; it acts once; and a
//! second action, queued before the grant is revoked, is refused.

use std::collections::BTreeMap;

use successor_authority::formation::plan::Slot;
use successor_authority::result::rehearsal::{Exercise, proof_of_current};
use successor_protocol::builtin::Engine;
use successor_protocol::{Digest, Name};

use super::Rehearsal;
use crate::authority::{
    Action, ActionRow, Admission, Allocation, Amounts, Checked, CheckedTransaction, Code, Cutover,
    Effect, Gateway, Grant, Progress, Recovery, Revocation, Ruling, Scope,
};
use crate::formation::Error;
use crate::formation::grammar::Development;

const ACTION: &str = "aggregate";
const TOOL: &str = "engine";
const TARGET: &str = "development-workloads";
const CONTEXT: &str = "rehearsal";

fn runs(count: u64) -> Amounts {
    [(Name::fixed("runs"), count)].into()
}

impl Rehearsal<'_> {
    pub(super) fn exercise_permissions(&self) -> Result<Option<Exercise>, Error> {
        let examination = self.first()?.examination;
        let Some(proof) = proof_of_current(&examination) else { return Ok(None) };
        let subject = examination.releases().current;
        let (exercise, has_acted) = self.flow.commit(|transaction| {
            let (exercise, has_acted) = self.open_round(transaction)?;
            self.admit_grant_and_cut_over(transaction, &exercise, subject, proof)
                .map(|()| (exercise, has_acted))
        })?;

        let seed = self.request.search_terms(Slot::First, None)?.seed;
        let development = Development::new(&seed, self.request.max_events.get())?;
        let mut gateway = Gateway::new(self.flow.runner.authority(), self.flow.institution.clone());
        gateway.install(Name::fixed(TOOL), |_| {
            Ok(Effect { output: development.read()?.answers(Engine::Current)?, spent: runs(1) })
        });
        if !has_acted {
            gateway.dispatch(&self.action(&exercise.action_id, subject), None)?;
            gateway.execute(&exercise.action_id)?;
        }
        gateway.dispatch(&self.action(&exercise.refused_action_id, subject), None)?;
        self.flow.commit(|transaction| {
            self.revoke(transaction, &exercise, "The exercise revokes its grant")
        })?;
        match gateway.execute(&exercise.refused_action_id) {
            Err(error) if error.code() != Some(Code::GrantRevoked) => Err(error.into()),
            // If the revoked action ran, the history would fail the check of the exercise, and no
            // result would be signed.
            _ => Ok(Some(exercise)),
        }
    }

    /// The first round that no crash has spoilt, and whether its action has run.
    fn open_round(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
    ) -> Checked<(Exercise, bool)> {
        let mut number = 1;
        loop {
            let exercise = Exercise::round(number);
            let action = transaction
                .reader(&self.flow.institution)?
                .get::<ActionRow>(&exercise.action_id)?;
            match action.map(|action| action.progress) {
                Some(Progress::Started) => {
                    let reason = "The rehearsal's handler only computes, so it left no effect";
                    let action_id = exercise.action_id.clone();
                    let recovery = Recovery { action_id, reason: reason.to_owned() };
                    self.flow.control(transaction, exercise.action_id.and("recovery"), recovery)?;
                    self.revoke(transaction, &exercise, "Its action was cut short")?;
                }
                Some(Progress::Uncertain) => {}
                progress => return Ok((exercise, matches!(progress, Some(Progress::Finished(_))))),
            }
            number += 1;
        }
    }

    fn admit_grant_and_cut_over(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        Exercise { grant_id, .. }: &Exercise,
        release: Digest,
        proof: Name,
    ) -> Checked {
        let (environment, reason) =
            (self.flow.opening.environment, || "The permission exercise".into());
        let ruling = Ruling::Admit { environment, proofs: [proof].into() };
        let admission = Admission { release, ruling, reason: reason() };
        self.flow.control(transaction, Name::fixed("current-admission"), admission)?;
        let allocation = Allocation { budget: runs(2), settles: BTreeMap::new() };
        self.flow.control(transaction, grant_id.and("budget"), allocation)?;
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
        self.flow.control(transaction, grant_id.clone(), grant)?;
        let expected_revision = transaction.reader(&self.flow.institution)?.institution.revision;
        let cutover = Cutover { release, expected_revision, reason: reason(), rollback: false };
        self.flow.control(transaction, grant_id.and("cutover"), cutover)
    }

    fn revoke(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        exercise: &Exercise,
        reason: &str,
    ) -> Checked {
        let revocation = Revocation { grant_id: exercise.grant_id.clone(), reason: reason.into() };
        self.flow.control(transaction, exercise.grant_id.and("revocation"), revocation)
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
