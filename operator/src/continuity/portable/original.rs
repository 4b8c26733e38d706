//! Packages of kind `successor-portable`, which the Python program `alpha-agent` writes.
//!
//! `alpha-agent` exports no role keys, so the signatures inside its records cannot be checked. The
//! records are kept as history, and nothing rests on them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use successor_authority::result::{InvalidResult, require};
use successor_protocol::{Digest, Name, Timestamp, Version};
use successor_store::journal::Checkpoint;

use crate::authority::Succession;

pub(super) const KIND: &str = "successor-portable";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(
    dead_code,
    reason = "what is only kept, or checked elsewhere, is named so that others are refused"
)]
pub(super) struct Payload {
    schema_version: Version<1>,
    kind: IgnoredAny,
    pub(super) institution: Institution,
    source_identity: String,
    checkpoint: Checkpoint,
    source_revision: u64,
    active_proofs: IgnoredAny,
    active_grants: IgnoredAny,
    releases: BTreeMap<Digest, Value>,
    lineage: Vec<Step>,
    artifact_bundle: Option<Bundle>,
    source_digest: Option<IgnoredAny>,
    historical_evidence: Option<IgnoredAny>,
    historical_memory: Option<IgnoredAny>,
    historical_proofs: Option<IgnoredAny>,
    historical_records: Option<IgnoredAny>,
    settlements: Option<IgnoredAny>,
    restoration: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Institution {
    pub(super) id: Name,
}

#[derive(Deserialize)]
struct Step {
    /// The release that served before. Empty for the first cutover.
    from: String,
    to: Digest,
    time: Timestamp,
}

#[derive(Deserialize)]
struct Bundle {
    #[serde(default)]
    entries: BTreeMap<String, Artifact>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Artifact {
    domain: String,
    content: Value,
    digest: Digest,
}

impl Payload {
    /// Checks the payload's digests, and returns its lineage.
    pub(super) fn check(&self) -> Result<Vec<Succession>, InvalidResult> {
        require(
            self.source_revision <= self.checkpoint.sequence,
            "its revision lies after its checkpoint",
        )?;
        for (digest, manifest) in &self.releases {
            require(
                Digest::of("release", manifest)? == *digest,
                "a release does not match its digest",
            )?;
        }
        for Artifact { domain, content, digest } in
            self.artifact_bundle.iter().flat_map(|bundle| bundle.entries.values())
        {
            require(
                Digest::of(domain, content)? == *digest,
                "an artifact does not match its digest",
            )?;
        }
        let succession = |Step { from, to, time }: &Step| {
            let earlier = from.parse().ok();
            require(earlier.is_some() || from.is_empty(), "its lineage names no release")?;
            Ok(Succession { from: earlier, to: *to, time: *time })
        };
        self.lineage.iter().map(succession).collect()
    }
}
