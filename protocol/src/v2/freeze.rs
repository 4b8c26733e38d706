//! The freeze: everything that is fixed before any workload exists.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Schedule;
use super::format::{Format, RuleNumber, require_consistent};
use super::{DrawTerms, Mission, OUTPUT, WORK};
use crate::builtin::Engine;
use crate::custody::Group;
use crate::freeze::{Costs, Environment, Parties};
use crate::mission::InvalidTerms;
use crate::program::{Access, Program, Release};
use crate::separation::ProcessLocation;
use crate::trust::{Provenance, Role};
use crate::{Digest, Id, Name, PerSystem, Timestamp, builtin, canonical, v1};

/// The subject and the terms of one examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Freeze {
    /// The format's version.
    pub(super) schema_version: Format,
    /// The number of the rule that gives the verdict. Format 1 leaves it out, and has rule 1.
    #[serde(default = "RuleNumber::first", skip_serializing_if = "RuleNumber::is_first")]
    pub(super) verdict_rule: RuleNumber,
    /// The examination, which is drawn for once.
    pub examination_id: Id,
    /// The request that the examination serves.
    pub request_id: Id,
    /// The digest of that request.
    pub request_hash: Digest,
    /// The institution whose attempt budget the examination spends.
    pub institution_id: Name,
    /// The release that won its place at the last cutover. Attempts are counted anew for each such
    /// winner.
    pub tenure: Option<Digest>,
    /// The attempts that the operator knows to be spent, under any custodian and in earlier homes.
    pub inherited_attempts: u32,
    /// The failing workloads that the operator knows other custodians to keep for this institution.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub failures_elsewhere: u32,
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
    pub operator_seat: ProcessLocation,
    /// Where the examination runs.
    pub environment: Environment,
    /// The examination's terms.
    pub mission: Mission,
    /// What is examined.
    pub systems: PerSystem<Release>,
    /// What was spent beforehand.
    pub costs: Costs,
}

impl Freeze {
    /// A freeze in the latest format: a first attempt of one candidate, by a local verifier.
    /// `request` is the request's id and digest.
    #[expect(clippy::too_many_arguments, reason = "each has a type of its own, and no default")]
    pub fn new(
        examination_id: Id,
        request: (Id, Digest),
        institution_id: Name,
        frozen_at: Timestamp,
        parties: Parties,
        operator_seat: ProcessLocation,
        environment: Environment,
        mission: Mission,
        systems: PerSystem<Release>,
    ) -> Self {
        Self {
            schema_version: Format::LATEST,
            verdict_rule: Format::LATEST.latest_rule(),
            examination_id,
            request_id: request.0,
            request_hash: request.1,
            institution_id,
            tenure: None,
            inherited_attempts: 0,
            failures_elsewhere: 0,
            group: None,
            frozen_at,
            parties,
            verifier_name: Parties::principal(Role::Verifier),
            verifier_provenance: Provenance::Local,
            operator_seat,
            environment,
            mission,
            systems,
            costs: Costs::default(),
        }
    }

    /// The same terms in `format`, under its latest rule. None if `format` cannot express them.
    pub fn in_format(self, format: Format) -> Option<Self> {
        let mut freeze =
            Self { schema_version: format, verdict_rule: format.latest_rule(), ..self };
        if format.is_first() {
            // Rule 1 never moves the first look, and meets no earlier failure anywhere.
            (freeze.mission.rule.min_units_fixed, freeze.failures_elsewhere) = (false, 0);
        }
        // A released peer would pass these placeholders on as text.
        let answers_in_file = |program: &Program| program.uses(WORK) || program.uses(OUTPUT);
        let is_misread = format.is_first() && freeze.programs().any(answers_in_file);
        (freeze.require_own_format().is_ok() && !is_misread).then_some(freeze)
    }

    /// The format of this freeze, and of every record of its examination.
    pub fn format(&self) -> Format {
        self.schema_version
    }

    /// The rule that gives its verdict.
    pub fn rule_number(&self) -> RuleNumber {
        self.verdict_rule
    }

    /// That rule, as it applies to this `attempt`.
    pub fn schedule(&self, attempt: Option<u32>) -> Schedule {
        Schedule::new(self.verdict_rule, self.mission.rule, attempt)
    }

    fn has_setup(&self) -> bool {
        self.systems.iter().any(|(_, release)| !super::is_absent(release.setup()))
    }

    fn require_own_format(&self) -> Result<(), InvalidTerms> {
        if (self.has_setup() || self.mission.workloads.frozen().is_some())
            && self.schema_version.is_first()
        {
            return Err(InvalidTerms::Format);
        }
        require_consistent::<v1::Freeze>(self, self.schema_version, self.verdict_rule)
    }

    /// H(`freeze`, freeze).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("freeze", self)
    }

    /// Refuses terms that are out of bounds, and systems that do not belong to the mission.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        self.validate_with(self.draw_terms().ok().as_ref())
    }

    /// `terms` are this freeze's own, or None if it has no canonical form.
    pub(super) fn validate_with(&self, terms: Option<&DrawTerms>) -> Result<(), InvalidTerms> {
        self.require_own_format()?;
        terms.map_or_else(|| self.mission.validate(), DrawTerms::validate)?;
        let candidate = &self.systems.candidate;
        let prepare = &candidate.setup().prepare;
        if prepare.is_some() && *prepare != self.mission.options.prepare {
            return Err(InvalidTerms::Prepare);
        }
        let systems_fit = if self.mission.is_built_in() {
            matches!(candidate.engine(), Some(Engine::Grammar(_)))
                && self.systems == builtin::systems(candidate.clone())
        } else {
            self.systems.iter().all(|(_, release)| release.program().is_some())
        };
        if systems_fit { Ok(()) } else { Err(InvalidTerms::NotBuiltIn) }
    }

    /// Every program in the freeze: the systems, the checker and the generator.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let systems = self.systems.iter().filter_map(|(_, release)| release.program());
        systems.chain(self.mission.tools().map(|(_, program)| program))
    }

    /// Every program in the freeze, to be changed.
    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        self.mission.programs_mut(&mut self.systems)
    }

    /// The digest of every snapshot and public input in the freeze.
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        self.programs().map(|program| program.snapshot).chain(self.mission.inputs())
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
        let releases = self.systems.try_map(|_, release| release.digest())?;

        let identities =
            self.has_setup().then(|| self.systems.try_map(|_, release| release.identity()));
        Ok(DrawTerms {
            schema_version: self.schema_version,
            verdict_rule: self.verdict_rule,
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
            identities: identities.transpose()?.filter(|identities| *identities != releases),
            releases,
        })
    }
}
