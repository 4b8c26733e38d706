//! What the rehearsal's jobs store as their outputs.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use successor_protocol::examination::Examination;
use successor_protocol::proof::ComparatorFamily;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, Name, canonical};

use super::underwriting::Underwriting;
use crate::authority::books::Books;
use crate::authority::refusal::Checked;
use crate::authority::{Code, Lack, Qualification};
use crate::formation::grammar::Formation;
use crate::jobs::{Family, JobRow, JobState};
use crate::lifecycle::workflow::Names;

/// The output of the job of one family.
pub(super) trait Output: Serialize + DeserializeOwned {
    const OF: Family;

    /// The one that was accepted.
    fn accepted(books: &Books<'_>) -> Checked<Self> {
        let job: JobRow = books.find(Names::Plain.job(Self::OF))?;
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
    Underwriting: Constitution, Gathered: Evidence, Formation: Formation, Challenged: Challenge,
    Examined: Verification, Recorded: Admission, Renewed: Renewal
);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gathered {
    /// The evidence that preregisters the first generation, and that which preregisters renewal.
    pub(super) development: Digest,
    pub(super) renewal: Digest,
    pub(super) comparators: BTreeMap<ComparatorFamily, Digest>,
    pub(super) unavailable_comparators: BTreeSet<Name>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Challenged {
    pub(crate) cases: usize,
    /// The names of those that the candidate failed.
    pub(crate) failed: Vec<String>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Examined {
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
pub(super) struct Recorded {
    pub(super) qualification: Qualification,
    pub(super) lacks: Vec<Lack>,
    pub(super) memory: Digest,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Renewed {
    /// In the order in which they ran.
    pub(super) examinations: Vec<Examined>,
    pub(super) descendant: Digest,
}
