//! What the rehearsal's jobs store as their outputs.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::ComparatorFamily;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Examination;
use successor_protocol::{Digest, Id, Name, canonical};

use super::search_decision::SearchDecision;
use crate::formation::grammar::Formation;
use crate::formation::plan::Names;
use crate::institution::jobs::{Family, JobRow, JobState};
use crate::institution::{Checked, Code, InstitutionReader, Lack, Qualification};

/// The output of the job of one family.
pub trait Output: Serialize + DeserializeOwned {
    const OF: Family;

    /// The job's output, if it was accepted.
    fn accepted(reader: &InstitutionReader<'_>) -> Checked<Self> {
        let job: JobRow = reader.find(Names::Plain.job(Self::OF))?;
        Code::JobRevoked.unless(job.state != JobState::Revoked, Self::OF)?;
        let output = job.output.filter(|_| job.state == JobState::Accepted);
        Ok(canonical::from_value(&output.ok_or_else(|| Code::DependencyOpen.about(Self::OF))?)?)
    }
}

macro_rules! outputs {
    ($($type:ty: $family:ident),+) => {$(
        impl Output for $type {
            const OF: Family = Family::$family;
        }
    )+};
}
outputs!(
    SearchDecision: Constitution, Gathered: Evidence, Formation: Formation, Challenged: Challenge,
    Examined: Verification, Recorded: Admission, Renewed: Renewal
);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gathered {
    /// The evidence that preregisters the first generation, and the evidence that preregisters
    /// renewal.
    pub development: Digest,
    pub renewal: Digest,
    pub comparators: BTreeMap<ComparatorFamily, Digest>,
    pub unavailable_comparators: BTreeSet<Name>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Challenged {
    pub cases: usize,
    /// The names of the cases that the candidate failed.
    pub failed: Vec<String>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Examined {
    examination_id: Id,
    receipt: Digest,
    verdict: Verdict,
}

impl From<&Examination> for Examined {
    fn from(examination: &Examination) -> Self {
        let (examination_id, receipt) =
            (examination.freeze().examination_id, examination.receipt());
        Self { examination_id, receipt: receipt.digest(), verdict: receipt.assessment.verdict }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    pub qualification: Qualification,
    pub lacks: Vec<Lack>,
    pub memory: Digest,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Renewed {
    /// The examinations of the trials, in the order in which they ran.
    pub examinations: Vec<Examined>,
    pub descendant: Digest,
}
