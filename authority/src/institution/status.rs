//! How far a release has come on its way to serving. Nothing here decides anything.

use successor_protocol::program::Release;
use successor_protocol::proof::{Claim, Proof};
use successor_protocol::trust::Provenance;
use successor_protocol::{Digest, Name, Timestamp};

use super::budget::Account;
use super::failures::LastFailure;
use super::grants::Grant;
use super::proofs::ProofRow;
use super::refusal::{Checked, Code, Error, Refusal, first_passing, passes};
use super::releases::ReleaseRow;
use super::tables::InstitutionReader;

/// A check's answer, where a refusal is no error.
pub(super) type Answer<T = ()> = Result<T, Refusal>;

fn answer<T>(check: Checked<T>) -> Checked<Answer<T>> {
    match check {
        Err(Error::Refused(refusal)) => Ok(Err(refusal)),
        other => other.map(Ok),
    }
}

#[doc(hidden)]
pub struct LiveGrant {
    pub id: Name,
    pub terms: Grant,
    pub account: Account,
    /// When the grant expires, or the first of the proofs that it rests on.
    pub until: Timestamp,
    /// Of the proofs that the grant rests on, the next to expire, with its id.
    pub proof: (Name, Proof),
}

#[doc(hidden)]
pub struct ReleaseStatus {
    pub release: Digest,
    pub manifest: Release,
    pub proved: Answer,
    pub admitted: Answer,
    /// The live grants, the newest first.
    pub grants: Vec<LiveGrant>,
    /// Whether the release has earned the serving release's place, apart from admission and grant.
    pub may_succeed: Answer,
    pub serving: Answer,
    pub last_failure: Option<LastFailure>,
    /// Whether a usable proof shows that it beat a comparator.
    pub has_won: bool,
    /// Whether a rollback ended its latest time in service.
    pub rolled_back: bool,
}

impl InstitutionReader<'_> {
    /// The proofs that an admission could rest on now: for each required claim the latest, or the
    /// latest independent one. They are all for one environment, whose digest is returned with
    /// them.
    pub fn proofs_to_admit(&self, digest: &Digest) -> Checked<(Digest, Vec<Name>)> {
        let release = self.usable_release(digest)?;
        let (mut environment, mut grounds) = (None, Vec::new());
        let mut latest = Vec::new();
        for id in release.proofs.iter().rev() {
            latest.push((self.find::<ProofRow>(id)?.terms.provenance == Provenance::Local, id));
        }
        latest.sort_by_key(|(is_local, _)| *is_local);
        for claim in self.constitution()?.required_claims {
            let shows = |id: &Name| {
                let proof = self.current_proof(id, &release, claim)?;
                Code::WrongEnvironment
                    .unless(environment.is_none_or(|chosen| chosen == proof.environment), id)?;
                Ok((id.clone(), proof.environment))
            };
            let found = first_passing(latest.iter().map(|(_, id)| shows(id)))?;
            let (id, proved_in) = found.ok_or_else(|| Code::NoProof.about(digest))?;
            environment = Some(proved_in);
            grounds.push(id);
        }
        Ok((environment.ok_or_else(|| Code::NoProof.about(digest))?, grounds))
    }

    /// The environment in which `release` is admitted.
    pub fn admitted_in(&self, release: &Digest) -> Checked<Digest> {
        Ok(self.admitted(release)?.1.environment)
    }

    /// The release that would serve if `release` were rolled back.
    pub fn fallback(&self, release: &Digest) -> Checked<Option<Digest>> {
        match self.institution.serving {
            Some(serving) if serving != *release => Ok(Some(serving)),
            Some(_) => Ok(self.predecessor(release)?),
            None => Ok(answer(self.beaten_by(&self.find(release)?, None))?.ok()),
        }
    }

    pub fn standing(&self, digest: &Digest) -> Checked<ReleaseStatus> {
        let release: ReleaseRow = self.find(digest)?;
        let mut grants = Vec::new();
        for grant in self.grants_of(&release)? {
            if !passes(self.require_live(&grant))? {
                continue;
            }
            let proofs = grant
                .basis
                .proofs
                .iter()
                .map(|id| Ok((id.clone(), self.find::<ProofRow>(id)?.terms)));
            let mut proofs = proofs.collect::<Checked<Vec<_>>>()?;
            proofs.retain(|(_, proof)| proof.valid_until > self.now());
            let Some(proof) = proofs.into_iter().min_by_key(|(_, proof)| proof.valid_until) else {
                continue;
            };
            let until = grant.terms.expires_at.min(proof.1.valid_until);
            grants.push(LiveGrant {
                id: grant.id,
                terms: grant.terms,
                account: grant.account,
                until,
                proof,
            });
        }
        let wins =
            release.proofs.iter().map(|id| self.usable_proof(id, &release, Claim::Advantage));
        // A live grant shows both that the release is admitted and that it is granted.
        let unless_live =
            |check: &dyn Fn() -> Checked| if grants.is_empty() { check() } else { Ok(()) };
        let admitted = unless_live(&|| self.admitted(digest).map(drop));
        let granted = unless_live(&|| self.require_granted(digest));
        Ok(ReleaseStatus {
            has_won: answer(first_passing(wins))?.is_ok_and(|proof| proof.is_some()),
            rolled_back: release.rolled_back,
            release: *digest,
            proved: answer(self.proofs_to_admit(digest).map(drop))?,
            admitted: answer(admitted)?,
            grants,
            may_succeed: answer(
                self.check_succession(digest).and_then(|()| self.require_passing(digest)),
            )?,
            last_failure: self.last_failure(digest)?,
            serving: answer(granted.and_then(|()| self.require_serving(digest)))?,
            manifest: release.manifest,
        })
    }
}
