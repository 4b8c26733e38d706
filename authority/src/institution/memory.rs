//! Knowledge from one formation that a later one may draw on.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::{Digest, Timestamp, canonical};

use super::command::{Signer, Transition, signed_as};
use super::evidence::{Evidence, Use};
use super::refusal::{Checked, Code, Stored, passes};
use super::tables::{InForce, InstitutionReader, InstitutionWriter, SOLE, row};

/// What is decided about a memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MemoryRuling {
    /// The memory may be used.
    Admit,
    /// The memory is held back for now.
    Quarantine,
    /// The memory was found unfit.
    Reject,
}

/// Rules on a memory. The latest ruling on the same knowledge counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryAdmission {
    /// What is remembered, in a shape that its supplier knows.
    pub knowledge: Value,
    /// The ruling.
    pub ruling: MemoryRuling,
    /// The digest of the mission that it is for.
    pub mission: Digest,
    /// What it may be used for.
    pub uses: BTreeSet<Use>,
    /// The evidence that it was learnt from.
    pub evidence: BTreeSet<Digest>,
    /// When it expires.
    pub valid_until: Timestamp,
}
signed_as!(MemoryAdmission, "memory-admission", Admission);
row!(InForce<MemoryAdmission>, "memory", UnknownMemory);

/// The memory that was admitted last.
#[derive(Clone, Serialize, Deserialize)]
struct Latest(Digest);
row!(Latest, "latest-memory");

impl MemoryAdmission {
    /// H(`memory`, knowledge): the name by which a release refers to the memory.
    pub fn memory(&self) -> Result<Digest, canonical::Error> {
        Digest::of("memory", &self.knowledge)
    }

    fn permits(&self, reader: &InstitutionReader<'_>, purpose: Use) -> Checked {
        let memory = self.memory()?;
        Code::MemoryQuarantined.unless(self.ruling != MemoryRuling::Quarantine, memory)?;
        Code::MemoryRejected.unless(self.ruling != MemoryRuling::Reject, memory)?;
        Code::WrongMission.unless(reader.has_adopted(&self.mission)?, memory)?;
        Code::UseNotPermitted.unless(self.uses.contains(&purpose), memory)?;
        Code::MemoryExpired.unless(reader.now() < self.valid_until, memory)?;
        (reader.evidence_for(&self.evidence, purpose)?.iter()).try_for_each(|evidence| {
            Code::ProtectedEvidence.unless(!evidence.protected, evidence.digest)
        })
    }
}

impl InstitutionReader<'_> {
    /// The knowledge in `memory`, if it may serve `purpose` now.
    pub fn memory_for(&self, memory: &Digest, purpose: Use) -> Checked<Value> {
        let InForce::<MemoryAdmission> { terms, signer } = self.find(memory)?;
        self.still_trusted(&signer)?;
        terms.permits(self, purpose).map(|()| terms.knowledge)
    }

    /// The memory that was admitted last, if it may still serve `purpose`.
    pub fn latest_memory_for(&self, purpose: Use) -> Checked<Option<Digest>> {
        let Some(Latest(memory)) = self.get(SOLE)? else { return Ok(None) };
        Ok(passes(self.memory_for(&memory, purpose))?.then_some(memory))
    }

    pub(super) fn knows_memory(&self, memory: &Digest) -> Stored<bool> {
        Ok(self.get::<InForce<MemoryAdmission>>(memory)?.is_some())
    }

    /// Makes `derived` rest on all that `memory` rests on, and repeat its restrictions.
    pub fn derive_from_memory(&self, memory: &Digest, derived: &mut Evidence) -> Checked {
        let InForce::<MemoryAdmission> { terms, .. } = self.find(memory)?;
        for parent in self.evidence_for(&terms.evidence, Use::Formation)? {
            derived.parents.insert(parent.digest);
            derived.restrictions.extend(parent.restrictions);
        }
        Ok(())
    }
}

impl Transition for MemoryAdmission {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        if self.ruling != MemoryRuling::Admit {
            return Ok(());
        }
        Code::Incomplete.unless(!self.uses.is_empty(), "uses")?;
        self.uses.iter().try_for_each(|purpose| self.permits(reader, *purpose))
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        if self.ruling == MemoryRuling::Admit {
            writer.put(SOLE, &Latest(self.memory()?))?;
        }
        writer.put(self.memory()?, &InForce { terms: self.clone(), signer: by.key })
    }
}
