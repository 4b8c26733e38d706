//! The decisions that the home's own controller signs. Each is one commit.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use successor_authority::institution::Build;
use successor_authority::institution::registry::Setting;
use successor_protocol::decision::Decision;
use successor_protocol::proof::Claim;
use successor_protocol::{Digest, Name, Record, Signed, Timestamp};
use successor_store::Home;

use super::{ACTION, CONTEXT, Error, TARGET, TOOL};
use crate::authority::local::LocalPrincipals;
use crate::authority::lookup::{self, Wanted};
use crate::authority::{
    ActionRow, Admission, Allocation, Amounts, Authority, CheckedTransaction, Code, Command,
    Cutover, EvidenceRevocation, EvidenceRow, Fact, Grant, GrantRow, Impairment, Progress,
    Recovery, ReleaseRow, Revocation, Ruling, Scope,
};
use crate::jobs::{JobRecovery, JobRow};

/// A step that was taken.
#[derive(Serialize)]
pub(crate) struct StepTaken {
    pub(crate) institution_id: Name,
    #[serde(flatten)]
    pub(crate) change: Change,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum Change {
    Admitted {
        release: Digest,
    },
    Refused {
        release: Digest,
    },
    Granted {
        release: Digest,
        grant_id: Name,
        scope: Scope,
        expires_at: Timestamp,
        budget: Amounts,
    },
    Serving {
        release: Digest,
        serving_release: Digest,
        previous_release: Option<Digest>,
    },
    Revoked {
        grant_id: Name,
    },
    EvidenceRevoked {
        evidence: Digest,
    },
    Impaired {
        release: Digest,
        claims: BTreeSet<Claim>,
    },
    Uncertain {
        action_id: Name,
    },
    Cancelled {
        action_id: Name,
    },
    Recovered {
        job_id: Name,
    },
}

/// One open transaction, with the controller's key.
pub(crate) struct Controller<'d, 't, 'a> {
    transaction: &'d mut CheckedTransaction<'t, 'a>,
    principals: &'d LocalPrincipals,
}

pub(crate) fn take(
    home: &Home,
    step: impl FnOnce(&mut Controller<'_, '_, '_>) -> Result<StepTaken, Error>,
) -> Result<StepTaken, Error> {
    let principals = LocalPrincipals::of(home)?;
    Authority::new(home)
        .commit(|transaction| step(&mut Controller { transaction, principals: &principals }))
}

/// Revokes the evaluator's build whose digest starts as `wanted`. None if this home knows none.
pub(crate) fn revoke_build(
    home: &Home,
    wanted: Wanted<'_>,
    reason: String,
) -> Result<Option<Digest>, Error> {
    // A build belongs to the whole home, so a short typing error must not hit one.
    let prefix = wanted.prefix.trim().to_ascii_lowercase();
    if prefix.len() < 8 || wanted.within.is_some() {
        return Ok(None);
    }
    Authority::new(home).commit(|transaction| {
        let keys = transaction.journal.state().keys_with_prefix::<Build>(&prefix, 2)?;
        let [key] = &keys[..] else { return Ok(None) };
        let Ok(build) = key.parse() else { return Ok(None) };
        transaction.set(Setting::EvaluatorRevoked { build, reason })?;
        Ok(Some(build))
    })
}

#[derive(PartialEq)]
enum Either<A, B> {
    One(A),
    Other(B),
}

impl Controller<'_, '_, '_> {
    /// Signs and enters `terms` as a new decision, and returns the decision's id.
    fn decide<T: Record>(&mut self, institution: &Name, terms: T) -> Result<Name, Error>
    where
        Command: From<Signed<Decision<T>>>,
    {
        let id = Name::from(successor_store::new_id()?);
        self.principals.controller.decide(self.transaction, institution, id.clone(), terms)?;
        Ok(id)
    }

    fn release(&self, wanted: Wanted<'_>) -> Result<(Name, Digest), Error> {
        Ok(wanted.one::<ReleaseRow, _>(self.transaction.journal.state(), Code::UnknownRelease)?)
    }

    pub(crate) fn admit(
        &mut self,
        wanted: Wanted<'_>,
        reason: String,
        refuse: bool,
    ) -> Result<StepTaken, Error> {
        let (institution_id, release) = self.release(wanted)?;
        let (ruling, change) = if refuse {
            (Ruling::Refuse, Change::Refused { release })
        } else {
            let (environment, proofs) =
                self.transaction.reader(&institution_id)?.proofs_to_admit(&release)?;
            (
                Ruling::Admit { environment, proofs: proofs.into_iter().collect() },
                Change::Admitted { release },
            )
        };
        self.decide(&institution_id, Admission { release, ruling, reason })?;
        Ok(StepTaken { institution_id, change })
    }

    /// Grants the release `budget` for `span`, and allocates the same budget to the institution.
    pub(crate) fn grant(
        &mut self,
        wanted: Wanted<'_>,
        span: Duration,
        budget: Amounts,
        scope: Scope,
    ) -> Result<StepTaken, Error> {
        let (institution_id, release) = self.release(wanted)?;
        let reader = self.transaction.reader(&institution_id)?;
        let expires_at = reader.now().after(span);
        let grant = Grant {
            subject: release,
            scope,
            actions: [Name::fixed(ACTION)].into(),
            tools: [Name::fixed(TOOL)].into(),
            targets: [TARGET.to_owned()].into(),
            context: Name::fixed(CONTEXT),
            environment: reader.admitted_in(&release)?,
            ceilings: budget.clone(),
            expires_at,
            needs_approval: false,
            rollback: reader.fallback(&release)?,
            replaces: None,
        };
        let grant_id = self.decide(&institution_id, grant)?;
        self.decide(
            &institution_id,
            Allocation { budget: budget.clone(), ..Allocation::default() },
        )?;
        Ok(StepTaken {
            institution_id,
            change: Change::Granted { release, grant_id, scope, expires_at, budget },
        })
    }

    pub(crate) fn cut_over(
        &mut self,
        wanted: Wanted<'_>,
        reason: String,
    ) -> Result<StepTaken, Error> {
        let (institution, release) = self.release(wanted)?;
        self.switch(institution, release, reason, false)
    }

    pub(crate) fn roll_back(
        &mut self,
        institution: &str,
        reason: String,
    ) -> Result<StepTaken, Error> {
        let id = lookup::institution(self.transaction.journal.state(), institution)?;
        let reader = self.transaction.reader(&id)?;
        let predecessor = reader.predecessor_of_serving()?;
        let release = predecessor.ok_or_else(|| Code::NoPredecessor.about(&id))?;
        self.switch(id, release, reason, true)
    }

    fn switch(
        &mut self,
        institution_id: Name,
        release: Digest,
        reason: String,
        rollback: bool,
    ) -> Result<StepTaken, Error> {
        let before = self.transaction.reader(&institution_id)?.institution;
        self.decide(
            &institution_id,
            Cutover { release, expected_revision: before.revision, reason, rollback },
        )?;
        Ok(StepTaken {
            institution_id,
            change: Change::Serving {
                release,
                serving_release: release,
                previous_release: before.serving,
            },
        })
    }

    /// Revokes a grant or a piece of evidence.
    pub(crate) fn revoke(
        &mut self,
        wanted: Wanted<'_>,
        reason: String,
    ) -> Result<StepTaken, Error> {
        let state = self.transaction.journal.state();
        let grants =
            wanted.all::<GrantRow, _>(state)?.into_iter().map(|(at, id)| (at, Either::One(id)));
        let evidence = wanted
            .all::<EvidenceRow, _>(state)?
            .into_iter()
            .map(|(at, id)| (at, Either::Other(id)));
        let (institution_id, found) =
            wanted.only(grants.chain(evidence).collect(), Code::UnknownGrant)?;
        let change = match found {
            Either::One(grant_id) => {
                self.decide(
                    &institution_id,
                    Revocation { grant_id: Name::clone(&grant_id), reason },
                )?;
                Change::Revoked { grant_id }
            }
            Either::Other(evidence) => {
                self.decide(&institution_id, EvidenceRevocation { evidence, reason })?;
                Change::EvidenceRevoked { evidence }
            }
        };
        Ok(StepTaken { institution_id, change })
    }

    pub(crate) fn impair(
        &mut self,
        wanted: Wanted<'_>,
        claims: BTreeSet<Claim>,
        reason: String,
    ) -> Result<StepTaken, Error> {
        let (institution_id, release) = self.release(wanted)?;
        self.decide(&institution_id, Impairment { release, claims: claims.clone(), reason })?;
        Ok(StepTaken { institution_id, change: Change::Impaired { release, claims } })
    }

    /// Closes an action or a job's attempt that will never finish.
    pub(crate) fn recover(
        &mut self,
        wanted: Wanted<'_>,
        reason: String,
    ) -> Result<StepTaken, Error> {
        let state = self.transaction.journal.state();
        let actions =
            wanted.all::<ActionRow, Name>(state)?.into_iter().map(|(at, id)| (at, Either::One(id)));
        let jobs =
            wanted.all::<JobRow, Name>(state)?.into_iter().map(|(at, id)| (at, Either::Other(id)));
        let (institution_id, found) =
            wanted.only(actions.chain(jobs).collect(), Code::UnknownAction)?;
        let reader = self.transaction.reader(&institution_id)?;
        let change = match found {
            // A queued action never started, so it is cancelled and not marked uncertain.
            Either::One(action_id)
                if reader.find::<ActionRow>(&action_id)?.progress == Progress::Queued =>
            {
                let cancelled =
                    Fact::Cancelled { action_id: action_id.clone(), reason: Code::ActionCancelled };
                self.transaction.enter(&institution_id, cancelled)?;
                Change::Cancelled { action_id }
            }
            Either::One(action_id) => {
                self.decide(&institution_id, Recovery { action_id: action_id.clone(), reason })?;
                Change::Uncertain { action_id }
            }
            Either::Other(job_id) => {
                let attempt = reader.find::<JobRow>(&job_id)?.latest_authorization();
                let authorization_id =
                    attempt.ok_or_else(|| Code::NothingToRecover.about(&job_id))?;
                self.decide(
                    &institution_id,
                    JobRecovery { job_id: job_id.clone(), authorization_id, reason },
                )?;
                Change::Recovered { job_id }
            }
        };
        Ok(StepTaken { institution_id, change })
    }
}
