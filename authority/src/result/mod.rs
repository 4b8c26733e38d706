//! What `result.json` says, and everything that must hold for it to be believed.

mod invalid;
pub mod rehearsal;
pub mod single;
pub mod study;

pub use invalid::{InvalidResult, require, sealed_by};

use serde::Serialize;
use successor_protocol::envelope::{CheckedEnvelope, Envelope};
use successor_protocol::fault::Party;
use successor_protocol::v2::{Examination, Freeze};
use successor_protocol::{Digest, PublicKey};

use crate::request::Request;
use rehearsal::VerifiedRehearsal;
use study::Study;

/// A result that successor wrote, with every part of it checked.
pub struct VerifiedResult {
    pub request: Request,
    /// The examination that gave the result its verdict.
    pub examination: Examination,
    pub rehearsal: Option<Box<VerifiedRehearsal>>,
    /// Set if the candidate was formed for a user's mission.
    pub study: Option<Box<Study>>,
    pub envelope: Envelope,
}

/// Refuses a freeze that another operator made, or made for another request.
fn require_origin(freeze: &Freeze, opened: &CheckedEnvelope) -> Result<(), InvalidResult> {
    require(
        opened.signer == Some(freeze.parties.operator),
        "it is not signed by the operator that its freeze names",
    )?;
    require(freeze.request_hash == opened.request_hash, "the freeze is for another request")
}

/// Refuses unless the evidence is exactly what was `rebuilt` from its checked parts.
fn require_nothing_more(
    opened: &CheckedEnvelope,
    rebuilt: &impl Serialize,
) -> Result<(), InvalidResult> {
    let is_same = opened.evidence_hash == Digest::of("evidence", rebuilt)?;
    require(is_same, "it claims more, or other, than its receipt shows")
}

/// A result file that verified.
pub struct CheckedFile {
    pub opened: CheckedEnvelope,
    /// None for another program's rehearsal, where only the envelope can be checked.
    pub finding: Option<VerifiedResult>,
}

/// A key that signed part of a result.
#[derive(Serialize)]
pub struct Signer {
    pub party: Party,
    pub public_key: PublicKey,
    /// Whether the reader already held this key.
    pub pinned: bool,
}

/// A file was not signed with a key that its reader pinned.
#[derive(Debug, thiserror::Error)]
pub enum WrongSigner {
    #[error("the {party}'s key in this file is {found}, not the one you gave")]
    OtherKey { party: Party, found: PublicKey },
    #[error("this file has no signature by the {0} that your key could be checked against")]
    Missing(Party),
}

impl CheckedFile {
    pub fn of(result: VerifiedResult) -> Result<Self, InvalidResult> {
        Ok(Self { opened: result.envelope.check()?, finding: Some(result) })
    }

    /// Who signed. Refuses if a party in `pins` did not sign with the key given for it.
    pub fn signers(&self, pins: &[(Party, PublicKey)]) -> Result<Vec<Signer>, WrongSigner> {
        let mut keys: Vec<_> =
            self.opened.signer.iter().map(|key| (Party::Operator, *key)).collect();
        if let Some(result) = &self.finding {
            let parties = result.examination.freeze().parties;
            keys.extend([
                (Party::Evaluator, parties.verifier),
                (Party::Custodian, parties.custodian),
            ]);
        }
        if let Some(&(party, _)) = pins.iter().find(|pin| !keys.contains(pin)) {
            return Err(match keys.iter().find(|(signer, _)| *signer == party) {
                Some(&(_, found)) => WrongSigner::OtherKey { party, found },
                None => WrongSigner::Missing(party),
            });
        }
        let signer =
            |key @ (party, public_key)| Signer { party, public_key, pinned: pins.contains(&key) };
        Ok(keys.into_iter().map(signer).collect())
    }
}

/// Checks a result. Who signed it is for the caller to judge.
pub fn check(envelope: Envelope) -> Result<CheckedFile, InvalidResult> {
    let opened = envelope.check()?;
    let result = match opened.scope.as_str() {
        single::COMPARISON | single::EXAMINATION => Some(single::check(envelope, &opened)?),
        scope => {
            require(scope == rehearsal::SCOPE, "its scope is unknown to this version")?;
            // Without this, a comparison could dodge its checks by claiming a rehearsal's scope.
            let is_rehearsal = envelope.evidence()["request"]["kind"] == "successor-rehearsal";
            require(is_rehearsal, "its request is not of the kind that its scope has")?;
            let is_ours = rehearsal::is_ours(envelope.evidence());
            is_ours.then(|| rehearsal::check(envelope, &opened)).transpose()?
        }
    };
    Ok(CheckedFile { opened, finding: result })
}
