//! What `result.json` says, and everything that must hold for it to be believed.

use std::path::Path;

use serde::{Deserialize, Serialize};
use successor_protocol::envelope::{Envelope, Opened, request_hash};
use successor_protocol::examination::{Examination, Mismatch};
use successor_protocol::fault::Party;
use successor_protocol::freeze::Freeze;
use successor_protocol::mission::Check;
use successor_protocol::receipt::Receipt;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, PublicKey, SecretKey, Signed, canonical};
use successor_store::Home;

use super::Request;
use super::documents::{self, Document};
use super::rehearsal::Rehearsal;
use super::request::CheckSource;
use crate::error::Error;
use crate::journal::Outcome;

const COMPARISON_SCOPE: &str = "local-comparison";
const REHEARSAL_SCOPE: &str = "local-native-rehearsal";

/// Whether a release may serve in production. Same-operator custody never qualifies one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Qualification {
    Hold,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Evidence {
    request: Request,
    request_hash: Digest,
    scope: String,
    study: Study,
    qualification: Qualification,
    production_authority: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Study {
    local_verdict: Verdict,
    generation_one: Generation,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Generation {
    freeze: Freeze,
    receipt: Signed<Receipt>,
}

impl Evidence {
    fn of(request: Request, examination: &Examination) -> Result<Self, canonical::Error> {
        let (freeze, receipt) = (examination.freeze().clone(), examination.receipt());
        Ok(Self {
            request_hash: request_hash(&request)?,
            request,
            scope: COMPARISON_SCOPE.to_owned(),
            study: Study {
                local_verdict: receipt.assessment.verdict,
                generation_one: Generation { freeze, receipt: receipt.signed().clone() },
            },
            qualification: Qualification::Hold,
            production_authority: false,
        })
    }
}

/// A comparison's result, checked through and through.
pub(crate) struct Finding {
    pub(crate) request: Request,
    pub(crate) examination: Examination,
    pub(crate) envelope: Envelope,
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(Mismatch::Binding(otherwise)) }
}

impl Finding {
    pub(super) fn seal(
        request: Request,
        examination: Examination,
        key: &SecretKey,
    ) -> Result<Self, canonical::Error> {
        let envelope = Envelope::seal(&Evidence::of(request.clone(), &examination)?, key)?;
        Ok(Self { request, examination, envelope })
    }

    fn check(envelope: Envelope, opened: &Opened) -> Result<Self, Mismatch> {
        let stated: Evidence = canonical::from_value(&opened.evidence)?;
        let Generation { freeze, receipt } = &stated.study.generation_one;
        let examination = Examination::verify(freeze.clone(), receipt.clone())?;
        require(
            opened.signer == Some(freeze.parties.operator),
            "it is not signed by the operator that its freeze names",
        )?;
        require(
            freeze.request_hash == opened.request_hash && answers(freeze, &stated.request),
            "the freeze is for another request",
        )?;
        require(
            opened.evidence
                == canonical::to_value(&Evidence::of(stated.request.clone(), &examination)?)?,
            "it claims more, or other, than its receipt shows",
        )?;
        Ok(Self { request: stated.request, examination, envelope })
    }
}

/// Commands cannot be compared here, since freezing rewrites their paths.
fn answers(freeze: &Freeze, request: &Request) -> bool {
    let mission = &freeze.mission;
    let has_same_check = match (&mission.check, &request.check) {
        (Check::Equal(frozen), CheckSource::Equal(asked)) => frozen == asked,
        (frozen, asked) => matches!((frozen, asked), (Check::Program(_), CheckSource::Run(_))),
    };
    has_same_check
        && freeze.request_id == request.id()
        && (mission.rule, mission.limits) == (request.rule, request.limits)
        && mission.workloads.families() == request.families()
        && freeze.systems.beta.is_some() == request.systems.beta.is_some()
        && request.isolation.is_none_or(|level| level == freeze.environment.isolation)
}

/// A result file that verified.
pub(crate) struct Checked {
    pub(crate) opened: Opened,
    /// None for a rehearsal of the handbook's Python program, of which only the envelope is ours
    /// to check.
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
        let hash = match self.finding {
            Some(_) => request_hash(&Request::read(path)?)?,
            None => request_hash(&documents::read::<Rehearsal>(path, Document::Request)?)?,
        };
        if hash == self.opened.request_hash {
            Ok(())
        } else {
            Err(Error::WrongRequest(path.into()))
        }
    }
}

/// Reads and checks a result. Who signed it is for the caller to judge.
pub(crate) fn check_file(path: &Path) -> Result<Checked, Error> {
    let envelope: Envelope = documents::read(path, Document::Result)?;
    check(envelope).map_err(|cause| Error::NotAuthentic { path: path.to_owned(), cause })
}

fn check(envelope: Envelope) -> Result<Checked, Mismatch> {
    let opened = envelope.clone().open()?;
    let finding = match opened.scope.as_str() {
        COMPARISON_SCOPE => Some(Finding::check(envelope, &opened)?),
        REHEARSAL_SCOPE => {
            // Or a comparison could dodge the checks by taking this scope.
            let is_rehearsal = opened.evidence["request"]["kind"] == "successor-rehearsal";
            require(is_rehearsal, "its request is not of the kind that its scope has")?;
            None
        }
        _ => return Err(Mismatch::Binding("its scope is unknown to this version")),
    };
    Ok(Checked { opened, finding })
}

/// The result that the journal names in `outcome`.
pub(crate) fn retained(home: &Home, outcome: &Outcome) -> Result<Finding, Error> {
    let blobs = home.blobs();
    let path = blobs.path(&outcome.result);
    let damaged = |cause| Error::from(successor_store::Error::damaged(&path, cause));
    if !blobs.holds(&outcome.result) {
        return Err(damaged("it is missing, or is not the result that the journal names"));
    }
    check_file(&path)?.finding.ok_or_else(|| damaged("it is not the result of a comparison"))
}
