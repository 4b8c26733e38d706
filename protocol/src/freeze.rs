//! The freeze: everything that is fixed before any workload exists.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::custody::{DrawTerms, Group};
use crate::metrics::{self, Engine};
use crate::mission::{InvalidTerms, Mission};
use crate::program::{Access, Program, Release};
use crate::separation::Seat;
use crate::trust::{Anchor, Provenance, Role, Trust};
use crate::{Digest, Id, Name, PerSystem, PublicKey, Timestamp, Version, canonical};

/// How strongly programs are confined, from weakest to strongest.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Isolation {
    /// Limits only. Never chosen for the user.
    None,
    /// Landlock, seccomp and limits.
    Landlock,
    /// Namespaces, a private root, seccomp and limits.
    Namespaces,
}

/// The machine that measures.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Host {
    /// The kernel's name and release.
    pub kernel: String,
    /// The instruction set.
    pub architecture: String,
    /// The processor's model, where the kernel names it.
    pub processor: String,
}

/// Where and with what an examination is conducted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// The SHA-256 of the evaluator's executable.
    pub implementation: Digest,
    /// The evaluator's machine.
    pub host: Host,
    /// The level at which every program runs.
    pub isolation: Isolation,
}

impl Environment {
    /// H(`environment`, environment).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("environment", self)
    }
}

/// The keys of the three processes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parties {
    /// The operator's journal key.
    pub operator: PublicKey,
    /// The evaluator's key.
    pub verifier: PublicKey,
    /// The custodian's key.
    pub custodian: PublicKey,
}

impl Parties {
    /// The name under which the party with `role` signs.
    pub fn principal(role: Role) -> Name {
        Name::fixed(role.into())
    }

    /// Trust in each party for its own role, and no other.
    pub fn trust(&self) -> Trust {
        [
            (Role::Operator, self.operator),
            (Role::Verifier, self.verifier),
            (Role::Custodian, self.custodian),
        ]
        .into_iter()
        .map(|(role, key)| (Self::principal(role), Anchor::local(key, [role])))
        .collect()
    }
}

/// What was spent outside the examination. None means unknown, which is never read as zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    /// Machine time spent making the candidate.
    pub formation_ns: Option<u64>,
    /// Machine time that switching to it would take.
    pub switching_ns: Option<u64>,
}

/// The subject and the terms of one examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Freeze {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The examination, which is drawn for once.
    pub examination_id: Id,
    /// The request that it serves.
    pub request_id: Id,
    /// The digest of that request.
    pub request_hash: Digest,
    /// Whose attempt budget it spends.
    pub institution_id: Name,
    /// The release that won its place at the last cutover. Attempts are counted apart for each.
    pub tenure: Option<Digest>,
    /// The attempts that the operator knows to be spent, under any custodian and in earlier homes.
    pub inherited_attempts: u32,
    /// The candidates with which this one shares its attempt.
    pub group: Option<Group>,
    /// When the operator froze it.
    pub frozen_at: Timestamp,
    /// Who takes part.
    pub parties: Parties,
    /// The name under which the operator trusts the verifier's proofs.
    pub verifier_name: Name,
    /// Whether the operator has installed that verifier as an independent one.
    pub verifier_provenance: Provenance,
    /// Where the operator says that it runs.
    pub operator_seat: Seat,
    /// Where it runs.
    pub environment: Environment,
    /// Its terms.
    pub mission: Mission,
    /// What is examined.
    pub systems: PerSystem<Release>,
    /// What was spent beforehand.
    pub costs: Costs,
}

impl Freeze {
    /// H(`freeze`, freeze).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("freeze", self)
    }

    /// Refuses terms that are out of bounds, and systems that do not belong to the mission.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        self.draw_terms().map_or_else(|_| self.mission.validate(), |terms| terms.validate())?;
        let candidate = &self.systems.candidate;
        let systems_fit = if self.mission.is_built_in() {
            matches!(candidate.engine(), Some(Engine::Grammar(_)))
                && self.systems == metrics::systems(candidate.clone())
        } else {
            self.systems.iter().all(|(_, release)| release.program().is_some())
        };
        if systems_fit { Ok(()) } else { Err(InvalidTerms::NotBuiltIn) }
    }

    /// Every program in it: the systems, the checker and the generator.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let systems = self.systems.iter().filter_map(|(_, release)| release.program());
        systems.chain(self.mission.tools().map(|(_, program)| program))
    }

    /// The same, to be changed.
    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        Program::all_mut(&mut self.systems, &mut self.mission)
    }

    /// The digest of every snapshot and public case in it.
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        let cases = self.mission.cases.iter().map(|case| case.content);
        self.programs().map(|program| program.snapshot).chain(cases)
    }

    /// Each program that has the network or a variable, by the part that it plays.
    pub fn openings(&self) -> BTreeMap<String, Access> {
        let systems =
            self.systems.iter().map(|(system, release)| (system.to_string(), release.access()));
        let tools =
            self.mission.tools().map(|(part, program)| (part.to_owned(), program.access.clone()));
        systems.chain(tools).filter(|(_, access)| access.is_open()).collect()
    }

    /// The custodian's share of the freeze. Systems are in it by digest only, because a command
    /// line can hold a whole candidate.
    pub fn draw_terms(&self) -> Result<DrawTerms, canonical::Error> {
        Ok(DrawTerms {
            examination_id: self.examination_id,
            request_id: self.request_id,
            institution_id: self.institution_id.clone(),
            tenure: self.tenure,
            access: self.systems.map(|_, release| release.access()),
            inherited_attempts: self.inherited_attempts,
            group: self.group.clone(),
            freeze: self.digest()?,
            parties: self.parties,
            isolation: self.environment.isolation,
            mission: self.mission.clone(),
            releases: self.systems.try_map(|_, release| release.digest())?,
        })
    }
}
