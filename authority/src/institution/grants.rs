//! Grants, when they are live, and how they end.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::proof::{Proof, Scope};
use successor_protocol::trust::Provenance;
use successor_protocol::{Digest, Name, PublicKey, Timestamp, limits};

use super::admission::Basis;
use super::budget::{Account, Amounts};
use super::command::{Signer, Transition, require_text, signed_as};
use super::listings::{self, Granted};
use super::refusal::{Checked, Code, Stored, passes};
use super::releases::ReleaseRow;
use super::tables::{InstitutionReader, InstitutionWriter, row};

/// One indivisible permission. Its id is that of its decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// The release that may act.
    pub subject: Digest,
    /// How far the grant reaches.
    pub scope: Scope,
    /// What the release may do.
    pub actions: BTreeSet<Name>,
    /// The handlers that the release may use.
    pub tools: BTreeSet<Name>,
    /// What the release may act on. A target is matched exactly.
    pub targets: BTreeSet<String>,
    /// On whose behalf, or for which occasion.
    pub context: Name,
    /// The digest of the environment, which must be the one that the release is admitted in.
    pub environment: Digest,
    /// What all of its actions together may spend.
    pub ceilings: Amounts,
    /// When it expires.
    pub expires_at: Timestamp,
    /// Whether each action needs an `Approval`.
    pub needs_approval: bool,
    /// The admitted release to fall back on. Production needs one.
    pub rollback: Option<Digest>,
    /// An earlier grant that ends as this one begins, and whose queued actions are cancelled.
    pub replaces: Option<Name>,
}
signed_as!(Grant, "authority", Authority);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct GrantRow {
    pub(super) id: Name,
    pub(super) terms: Grant,
    signer: PublicKey,
    /// The basis of the admission that the grant was given under. Once that lapses, a later
    /// admission does not revive the grant.
    pub(super) basis: Basis,
    pub(super) ended_by: Option<Code>,
    pub(super) account: Account,
}
row!(GrantRow, "grant", UnknownGrant);

impl GrantRow {
    fn is_over(&self, now: Timestamp) -> bool {
        self.ended_by.is_some() || now >= self.terms.expires_at
    }
}

/// A grant, live or not, as it is listed.
#[doc(hidden)]
pub struct GrantSummary {
    pub institution: Name,
    pub id: Name,
    pub terms: Grant,
    pub account: Account,
    /// Why the grant is not live. None if it is.
    pub lapse: Option<Code>,
    /// Whether the grant has ended or expired, and so can never be live again.
    pub has_ended: bool,
}

fn is_fit_for_production(proof: &Proof) -> bool {
    proof.provenance == Provenance::Independent && proof.isolation != Isolation::None
}

impl InstitutionReader<'_> {
    pub(super) fn require_live(&self, grant: &GrantRow) -> Checked {
        grant.ended_by.map_or(Ok(()), |reason| Err(reason.about(&grant.id)))?;
        self.still_trusted(&grant.signer)?;
        let (release, basis) = self.admitted(&grant.terms.subject)?;
        if grant.basis != basis {
            self.supports(&grant.basis, &release)?;
        }
        self.permits(&grant.id, &grant.terms, &release, &grant.basis)
    }

    fn permits(&self, id: &Name, grant: &Grant, release: &ReleaseRow, basis: &Basis) -> Checked {
        Code::GrantExpired.unless(self.now() < grant.expires_at, id)?;
        Code::AboveCeiling.unless(grant.scope <= self.constitution()?.ceiling, id)?;
        Code::WrongEnvironment.unless(grant.environment == basis.environment, id)?;
        if grant.scope < Scope::Production {
            return Ok(());
        }
        self.supports_with(basis, release, is_fit_for_production, Code::NeedsIndependentProof)?;
        let rollback = grant.rollback.filter(|rollback| *rollback != grant.subject);
        let is_admitted =
            rollback.map_or(Ok(false), |rollback| passes(self.admitted(&rollback)))?;
        Code::NeedsRollback.unless(is_admitted, id)
    }

    pub fn grant_summary(&self, id: &Name) -> Checked<GrantSummary> {
        let grant: GrantRow = self.find(id)?;
        let lapse = match self.require_live(&grant) {
            Err(super::Error::Refused(refusal)) => Some(refusal.code),
            live => live.map(|()| None)?,
        };
        let (institution, has_ended) = (self.institution.id.clone(), grant.is_over(self.now()));
        let GrantRow { id, terms, account, .. } = grant;
        Ok(GrantSummary { institution, id, terms, account, lapse, has_ended })
    }

    /// The environment of the release's latest grant, live or not.
    pub fn last_granted_in(&self, release: &Digest) -> Checked<Digest> {
        let latest = self.find::<ReleaseRow>(release)?.grants.pop();
        Ok(self
            .find::<GrantRow>(latest.ok_or_else(|| Code::NoGrant.about(release))?)?
            .terms
            .environment)
    }

    /// The release's latest grants, the newest first.
    pub(super) fn grants_of(&self, release: &ReleaseRow) -> Checked<Vec<GrantRow>> {
        release.grants.iter().rev().map(|id| self.find(id)).collect()
    }
}

impl Transition for Grant {
    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        let (release, basis) = reader.admitted(&self.subject)?;
        release.not_produced_by(by)?;
        let parts = [
            ("scope", self.scope == Scope::None),
            ("actions", self.actions.is_empty()),
            ("tools", self.tools.is_empty()),
            ("targets", self.targets.is_empty()),
            ("ceilings", self.ceilings.is_empty()),
        ];
        parts.iter().try_for_each(|(part, is_empty)| Code::Incomplete.unless(!is_empty, part))?;
        self.replaces.as_ref().map(|id| reader.find::<GrantRow>(id)).transpose()?;
        let stays = |grant: &&GrantRow| {
            !grant.is_over(reader.now()) && Some(&grant.id) != self.replaces.as_ref()
        };
        let active = reader.grants_of(&release)?.iter().filter(stays).count();
        Code::TooLarge.unless(active < limits::GRANTS, "active grants")?;
        reader.permits(&by.decision_id, self, &release, &basis)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        self.replaces.as_ref().map(|id| writer.end_grant(id, Code::GrantReplaced)).transpose()?;
        let mut release: ReleaseRow = writer.row(self.subject)?;
        if release.grants.len() >= limits::GRANTS {
            for id in std::mem::take(&mut release.grants) {
                let is_over = writer.row::<GrantRow>(&id)?.is_over(writer.now());
                release.grants.extend((!is_over).then_some(id));
            }
        }
        release.grants.push(by.decision_id.clone());
        writer.put(self.subject, &release)?;

        let basis = release
            .admission
            .ok_or_else(|| writer.state.inconsistent("a grant lacks its admission"))?;
        let (id, terms) = (by.decision_id.clone(), self.clone());
        let account = Account { allowed: self.ceilings.clone(), ..Account::default() };
        let row = GrantRow { id, terms, signer: by.key, basis, ended_by: None, account };
        let listed = Granted { institution: writer.institution.id.clone(), grant: row.id.clone() };
        listings::push(writer.state, &listed)?;
        writer.put(&by.decision_id, &row)
    }
}

impl InstitutionWriter<'_, '_> {
    /// Ends a grant, cancels its queued actions and frees what they reserved.
    pub(super) fn end_grant(&mut self, id: &Name, reason: Code) -> Stored {
        self.change(id, |grant: &mut GrantRow| _ = grant.ended_by.get_or_insert(reason))?;
        self.cancel_queued_under(id, reason)
    }
}

/// Ends a grant. Its queued actions are cancelled; an action that has started runs to its end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revocation {
    /// The grant.
    pub grant_id: Name,
    /// Why.
    pub reason: String,
}
signed_as!(Revocation, "revocation", Authority);

impl Transition for Revocation {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.find::<GrantRow>(&self.grant_id)?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        writer.end_grant(&self.grant_id, Code::GrantRevoked)
    }
}
