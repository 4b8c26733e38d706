//! What `successor-evaluator --input` writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assessment, Format, Freeze, Measurements, Receipt};
use crate::freeze::Environment;
use crate::{Digest, Id, Timestamp, canonical};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Kind {
    #[serde(rename = "successor-replication")]
    Replication,
}

/// A freeze, measured again on fresh workloads. Nobody signs it, and it holds no proof.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replication {
    schema_version: Format,
    kind: Kind,
    /// The id of this measuring.
    pub measurement_id: Id,
    /// The digest of the freeze as it was given.
    pub freeze: Digest,
    /// Where the measuring ran.
    pub environment: Environment,
    /// The commitment to this draw's entropy.
    pub entropy: Digest,
    /// What was measured.
    pub measurements: Measurements,
    /// What the rule makes of the measurements.
    pub assessment: Assessment,
    /// How long the measuring took.
    pub elapsed_ns: u64,
    /// The evaluator's time.
    pub issued_at: Timestamp,
    /// Always false.
    pub supports_admission: bool,
}

impl Replication {
    /// The replication of the `given` freeze. `receipt` is for a copy of that freeze under other
    /// keys.
    pub fn new(given: &Freeze, receipt: Receipt) -> Result<Self, canonical::Error> {
        let commitment = receipt.commitment.unverified();
        Ok(Self {
            schema_version: given.format(),
            kind: Kind::Replication,
            measurement_id: commitment.examination_id,
            freeze: given.digest()?,
            environment: given.environment.clone(),
            entropy: commitment.entropy,
            measurements: receipt.measurements,
            assessment: receipt.assessment,
            elapsed_ns: receipt.elapsed_ns,
            issued_at: receipt.issued_at,
            supports_admission: false,
        })
    }
}
