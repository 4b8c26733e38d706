//! What `result.json` says, and everything that must hold for it to be believed.

use std::path::Path;

use serde::Serialize;
use successor_protocol::envelope::{Envelope, Opened, request_hash};
use successor_protocol::examination::Examination;
use successor_protocol::fault::Party;
use successor_protocol::freeze::Freeze;
use successor_protocol::{PublicKey, canonical};
use successor_store::Home;

use super::documents::{self, Document};
use super::flaw::{Flaw, require};
use super::forming::study::Study;
use super::rehearsal::evidence::Rehearsed;
use super::{Request, rehearsal, single};
use crate::continuity::erasure;
use crate::error::Error;
use crate::journal::Outcome;

/// A result of ours, checked through and through.
pub(crate) struct Finding {
    pub(crate) request: Request,
    /// The one that gave its verdict.
    pub(crate) examination: Examination,
    pub(crate) rehearsal: Option<Box<Rehearsed>>,
    /// Set if its candidate was formed for a user's mission.
    pub(crate) study: Option<Box<Study>>,
    pub(crate) envelope: Envelope,
}

/// Refuses a freeze that another operator made, or made for another request.
pub(super) fn require_origin(freeze: &Freeze, opened: &Opened) -> Result<(), Flaw> {
    require(
        opened.signer == Some(freeze.parties.operator),
        "it is not signed by the operator that its freeze names",
    )?;
    require(freeze.request_hash == opened.request_hash, "the freeze is for another request")
}

/// Refuses unless the evidence is exactly what was `rebuilt` from its checked parts.
pub(super) fn require_nothing_more(opened: &Opened, rebuilt: &impl Serialize) -> Result<(), Flaw> {
    let is_same = opened.evidence == canonical::to_value(rebuilt)?;
    require(is_same, "it claims more, or other, than its receipt shows")
}

/// A result file that verified.
pub(crate) struct Checked {
    pub(crate) opened: Opened,
    /// None for another program's rehearsal, of which only the envelope is ours to check.
    pub(crate) finding: Option<Finding>,
}

/// A key that signed part of a result.
#[derive(Serialize)]
pub(crate) struct Signer {
    pub(crate) party: Party,
    pub(crate) public_key: PublicKey,
    /// Whether the reader already held this key.
    pub(crate) pinned: bool,
}

impl Checked {
    pub(crate) fn of(finding: Finding) -> Result<Self, Error> {
        let opened = finding.envelope.clone().open();
        let flawed =
            |cause| Error::NotAuthentic { path: "the result".into(), cause: Flaw::from(cause) };
        Ok(Self { opened: opened.map_err(flawed)?, finding: Some(finding) })
    }

    /// Who signed. Refuses if a party in `pins` did not sign with the key given for it.
    pub(crate) fn signers(&self, pins: &[(Party, PublicKey)]) -> Result<Vec<Signer>, Error> {
        let mut keys = Vec::from_iter(self.opened.signer.map(|key| (Party::Operator, key)));
        if let Some(finding) = &self.finding {
            let parties = finding.examination.freeze().parties;
            keys.extend([
                (Party::Evaluator, parties.verifier),
                (Party::Custodian, parties.custodian),
            ]);
        }
        if let Some(&(party, _)) = pins.iter().find(|pin| !keys.contains(pin)) {
            return Err(match keys.iter().find(|(signer, _)| *signer == party) {
                Some(&(_, found)) => Error::WrongSigner { party, found },
                None => Error::NoSigner(party),
            });
        }
        let signer =
            |key @ (party, public_key)| Signer { party, public_key, pinned: pins.contains(&key) };
        Ok(keys.into_iter().map(signer).collect())
    }

    /// Refuses unless it answers the request in the file at `path`.
    pub(crate) fn require_request(&self, path: &Path) -> Result<(), Error> {
        if request_hash(&Request::read(path)?)? == self.opened.request_hash {
            Ok(())
        } else {
            Err(Error::WrongRequest(path.into()))
        }
    }
}

/// Reads and checks a result. Who signed it is for the caller to judge.
pub(crate) fn check_file(path: &Path) -> Result<Checked, Error> {
    check_bytes(path, &documents::read_bytes(path, Document::Result)?)
}

/// The same, for `bytes` that came from `path`.
pub(crate) fn check_bytes(path: &Path, bytes: &[u8]) -> Result<Checked, Error> {
    let envelope: Envelope = documents::parse(path, bytes, Document::Result)?;
    check(envelope).map_err(|cause| Error::NotAuthentic { path: path.to_owned(), cause })
}

fn check(envelope: Envelope) -> Result<Checked, Flaw> {
    let opened = envelope.clone().open()?;
    let finding = match opened.scope.as_str() {
        single::evidence::COMPARISON | single::evidence::EXAMINATION => {
            Some(single::evidence::check(envelope, &opened)?)
        }
        scope => {
            require(scope == rehearsal::evidence::SCOPE, "its scope is unknown to this version")?;
            // Or a comparison could dodge the checks by taking this scope.
            let is_rehearsal = opened.evidence["request"]["kind"] == "successor-rehearsal";
            require(is_rehearsal, "its request is not of the kind that its scope has")?;
            let is_ours = rehearsal::evidence::is_ours(&opened.evidence);
            is_ours.then(|| rehearsal::evidence::check(envelope, &opened)).transpose()?
        }
    };
    Ok(Checked { opened, finding })
}

/// The result that the journal names in `outcome`.
pub(crate) fn retained(home: &Home, outcome: &Outcome) -> Result<Finding, Error> {
    erasure::open(home, &outcome.result)?;
    let path = home.blobs().path(&outcome.result);
    let damaged = |cause| Error::from(successor_store::Error::damaged(&path, cause));
    check_file(&path)?.finding.ok_or_else(|| damaged("it is not a result of ours"))
}
