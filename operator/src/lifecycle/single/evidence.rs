//! The evidence in the result of one examination.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::envelope::{Envelope, Opened, request_hash};
use successor_protocol::examination::Examination;
use successor_protocol::freeze::Freeze;
use successor_protocol::mission::Check;
use successor_protocol::receipt::Receipt;
use successor_protocol::rule::{Rule, Verdict};
use successor_protocol::{Digest, Name, SecretKey, Signed, canonical};
use successor_runner::missions::{Checking, Draw, MissionFile};

use crate::authority::Qualification;
use crate::authority::local::VERIFIER;
use crate::lifecycle::Request;
use crate::lifecycle::comparison::request::CheckSource;
use crate::lifecycle::documents::{Flaw, require};
use crate::lifecycle::evidence::{Finding, require_nothing_more, require_origin};

pub(crate) const COMPARISON: &str = "local-comparison";
pub(crate) const EXAMINATION: &str = "local-examination";

/// What the examination found.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evidence {
    request: Request,
    request_hash: Digest,
    scope: String,
    study: Study,
    qualification: Qualification,
    production_authority: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Study {
    local_verdict: Verdict,
    generation_one: Generation,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Generation {
    freeze: Freeze,
    receipt: Signed<Receipt>,
}

impl Evidence {
    fn of(request: &Request, examination: &Examination) -> Result<Self, canonical::Error> {
        let (freeze, receipt) = (examination.freeze().clone(), examination.receipt());
        Ok(Self {
            request_hash: request_hash(request)?,
            request: request.clone(),
            scope: if request.mission().is_some() { EXAMINATION } else { COMPARISON }.to_owned(),
            study: Study {
                local_verdict: receipt.assessment.verdict,
                generation_one: Generation { freeze, receipt: receipt.signed().clone() },
            },
            // One local examination meets no designation policy. `status` computes the rest.
            qualification: Qualification::Hold,
            production_authority: false,
        })
    }
}

fn finding(request: Request, examination: Examination, envelope: Envelope) -> Finding {
    Finding { request, examination, rehearsal: None, envelope }
}

pub(super) fn seal(
    request: &Request,
    examination: Examination,
    key: &SecretKey,
) -> Result<Finding, canonical::Error> {
    let envelope = Envelope::seal(&Evidence::of(request, &examination)?, key)?;
    Ok(finding(request.clone(), examination, envelope))
}

pub(crate) fn check(envelope: Envelope, opened: &Opened) -> Result<Finding, Flaw> {
    let Evidence { request, study, .. } = canonical::from_value(&opened.evidence)?;
    let Generation { freeze, receipt } = study.generation_one;
    let examination = Examination::verify(freeze, receipt)?;
    require_origin(examination.freeze(), opened)?;
    require(answers(examination.freeze(), &request), "the freeze is for another request")?;
    require_nothing_more(opened, &Evidence::of(&request, &examination)?)?;
    Ok(finding(request, examination, envelope))
}

/// Commands cannot be compared here, since freezing rewrites their paths.
fn answers(freeze: &Freeze, request: &Request) -> bool {
    let mission = &freeze.mission;
    let (equality, rule, limits, families, has_beta) = match request {
        Request::Comparison(asked) => {
            let equality = if let CheckSource::Equal(it) = &asked.check { Some(it) } else { None };
            (equality, asked.rule, asked.limits, asked.families(), asked.systems.beta.is_some())
        }
        Request::Examination(asked) if asked.source.file.name == freeze.institution_id => {
            let MissionFile { terms, beta, .. } = &asked.source.file;
            let equality = if let Checking::Equal(it) = &terms.check { Some(it) } else { None };
            let families = if let Draw::Generate(_, families) = &terms.workloads {
                &families[..]
            } else {
                &[]
            };
            (
                equality,
                Rule { expect: asked.expect, ..terms.rule },
                terms.limits,
                families,
                beta.is_some(),
            )
        }
        _ => return false,
    };
    let frozen_equality = if let Check::Equal(it) = &mission.check { Some(it) } else { None };
    frozen_equality == equality
        && freeze.request_id == request.id()
        && (Rule { shares: rule.shares, ..mission.rule }, mission.limits) == (rule, limits)
        && request.verifier().map_or(VERIFIER, Name::as_str) == freeze.verifier_name.as_str()
        && mission.workloads.families() == families
        && freeze.systems.beta.is_some() == has_beta
        && request.isolation().is_none_or(|level| level == freeze.environment.isolation)
}
