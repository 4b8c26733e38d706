//! The evidence in the result of one examination.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::envelope::{CheckedEnvelope, Envelope, request_hash};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Format;
use successor_protocol::v2::spec::{CheckSpec, MissionSpec, WorkloadSpec};
use successor_protocol::v2::{Check, Examination, Freeze, Receipt};
use successor_protocol::{Digest, Name, SecretKey, Signed, canonical};

use super::study::{Formed, Study};
use super::{InvalidResult, VerifiedResult, require, require_nothing_more, require_origin};
use crate::formation::edits::EditFormation;
use crate::institution::Qualification;
use crate::institution::registry::VERIFIER;
use crate::request::{CheckSource, Request};

pub(super) const COMPARISON: &str = "local-comparison";
pub(super) const EXAMINATION: &str = "local-examination";

/// What the examination found.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    request: Request,
    request_hash: Digest,
    scope: String,
    study: Generations,
    qualification: Qualification,
    production_authority: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Study")]
struct Generations {
    local_verdict: Verdict,
    generation_one: Generation,
    /// The arms of a formation's trials, in the order in which they ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    generation_two: Vec<TrialArm>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Generation {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    formation: Option<EditFormation>,
    freeze: Freeze,
    receipt: Signed<Receipt>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TrialArm {
    formation: EditFormation,
    /// None if no round improved.
    examination: Option<Generation>,
}

impl Generation {
    fn of(formation: Option<EditFormation>, examination: &Examination) -> Self {
        let (freeze, receipt) = (examination.freeze(), examination.receipt().signed());
        Self { formation, freeze: freeze.clone(), receipt: receipt.clone() }
    }

    fn verify(self, opened: &CheckedEnvelope) -> Result<Examination, InvalidResult> {
        let examination = Examination::verify(self.freeze, self.receipt)?;
        require_origin(examination.freeze(), opened).map(|()| examination)
    }
}

impl Evidence {
    fn of(
        request: &Request,
        examination: &Examination,
        study: Option<&Study>,
    ) -> Result<Self, canonical::Error> {
        let arm = |Formed { formation, examination }: &Formed| TrialArm {
            formation: formation.clone(),
            examination: examination.as_ref().map(|examined| Generation::of(None, examined)),
        };
        Ok(Self {
            request_hash: request_hash(request)?,
            request: request.clone(),
            scope: if request.mission().is_some() { EXAMINATION } else { COMPARISON }.to_owned(),
            study: Generations {
                local_verdict: examination.receipt().assessment.verdict,
                generation_one: Generation::of(study.map(|study| study.first.clone()), examination),
                generation_two: study.iter().flat_map(|study| &study.trials).map(arm).collect(),
            },
            // One local examination meets no designation policy. `status` computes the rest.
            qualification: Qualification::Hold,
            production_authority: false,
        })
    }
}

pub fn seal(
    request: &Request,
    examination: Examination,
    study: Option<Study>,
    key: &SecretKey,
) -> Result<VerifiedResult, canonical::Error> {
    let envelope = Envelope::seal(&Evidence::of(request, &examination, study.as_ref())?, key)?;
    let (request, study) = (request.clone(), study.map(Box::new));
    Ok(VerifiedResult { request, examination, rehearsal: None, study, envelope })
}

pub(super) fn check(
    envelope: Envelope,
    opened: &CheckedEnvelope,
) -> Result<VerifiedResult, InvalidResult> {
    let Evidence { request, study: mut all, .. } = canonical::from_value(envelope.evidence())?;
    let first = all.generation_one.formation.take();
    let examination = all.generation_one.verify(opened)?;
    require(
        has_requested_terms(examination.freeze(), &request),
        "the freeze is for another request",
    )?;
    let study = match &request {
        Request::Examination(asked) if let Some(terms) = &asked.formation => {
            let arm = |TrialArm { formation, examination }| {
                let examination = examination
                    .map(|generation: Generation| generation.verify(opened))
                    .transpose()?;
                Ok::<_, InvalidResult>(Formed { formation, examination })
            };
            require(first.is_some(), "it leaves out its formation")?;
            let trials = all.generation_two.into_iter().map(arm).collect::<Result<_, _>>()?;
            let study = first.map(|first| Box::new(Study { first, trials }));
            study.as_ref().map(|study| study.check(asked, terms, &examination)).transpose()?;
            study
        }
        _ => None,
    };
    require_nothing_more(opened, &Evidence::of(&request, &examination, study.as_deref())?)?;
    Ok(VerifiedResult { request, examination, rehearsal: None, study, envelope })
}

/// Whether `freeze` has the terms that `request` asked for. Commands are not compared, since
/// freezing rewrites their paths.
fn has_requested_terms(freeze: &Freeze, request: &Request) -> bool {
    let mission = &freeze.mission;
    let (equality, mut rule, limits, families, extension, has_beta) = match request {
        Request::Comparison(asked) => {
            let equality =
                if let CheckSource::Equal(equality) = &asked.check { Some(equality) } else { None };
            (
                equality,
                asked.rule,
                asked.limits,
                asked.families(),
                &asked.extension,
                asked.systems.beta.is_some(),
            )
        }
        Request::Examination(asked) if asked.source.file.name == freeze.institution_id => {
            let MissionSpec { terms, beta, .. } = &asked.source.file;
            let equality =
                if let CheckSpec::Equal(equality) = &terms.check { Some(equality) } else { None };
            let families = if let WorkloadSpec::Generate(_, families) = &terms.workloads {
                &families[..]
            } else {
                &[]
            };
            (
                equality,
                terms.rule.asking(asked.expect),
                terms.limits,
                families,
                &terms.extension,
                beta.is_some(),
            )
        }
        _ => return false,
    };
    let (options, is_unchecked, candidate, build) = match request {
        Request::Comparison(asked) => (
            &asked.options,
            asked.check == CheckSource::None,
            Some(&asked.systems.candidate),
            &asked.build,
        ),
        Request::Examination(asked) => {
            let MissionSpec { terms, candidate, .. } = &asked.source.file;
            let is_as_typed = asked.formation.is_none() && asked.derived_from.is_none();
            (
                &terms.options,
                terms.check == CheckSpec::None,
                is_as_typed.then_some(&asked.candidate),
                &candidate.build,
            )
        }
        Request::Rehearsal(_) => return false,
    };
    let setup = freeze.systems.candidate.setup();
    let is_made_as_asked = candidate.is_none_or(|candidate| {
        candidate.revision.is_some() == setup.revision.is_some()
            && build.as_ref() == setup.build.as_ref().map(|own| &own.command)
    });
    // Format 1 has no room for this, and rule 1 no use.
    rule.min_units_fixed &= freeze.format() != Format::One;
    let frozen_equality =
        if let Check::Equal(equality) = &mission.check { Some(equality) } else { None };
    frozen_equality == equality
        && is_made_as_asked
        && is_unchecked == (mission.check == Check::None)
        && mission.options == *options
        && freeze.request_id == request.id()
        && mission.rule.asking(mission.rule.expect) == rule.asking(rule.expect)
        && mission.limits == limits
        && mission.extension == *extension
        && request.verifier().map_or(VERIFIER, Name::as_str) == freeze.verifier_name.as_str()
        && mission.workloads.families() == families
        && freeze.systems.beta.is_some() == has_beta
        && request.isolation().is_none_or(|level| level == freeze.environment.isolation)
}
