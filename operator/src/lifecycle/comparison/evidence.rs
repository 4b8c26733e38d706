//! The evidence in a comparison's result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::envelope::{Envelope, Opened, request_hash};
use successor_protocol::examination::Examination;
use successor_protocol::freeze::Freeze;
use successor_protocol::mission::Check;
use successor_protocol::receipt::Receipt;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, SecretKey, Signed, canonical};

use super::Request;
use super::request::CheckSource;
use crate::authority::Qualification;
use crate::lifecycle::documents::{Flaw, require};
use crate::lifecycle::evidence::{Finding, require_nothing_more, require_origin};

pub(crate) const SCOPE: &str = "local-comparison";

/// What a comparison found.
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
            scope: SCOPE.to_owned(),
            study: Study {
                local_verdict: receipt.assessment.verdict,
                generation_one: Generation { freeze, receipt: receipt.signed().clone() },
            },
            // A comparison has no institution, and so no designation policy to meet.
            qualification: Qualification::Hold,
            production_authority: false,
        })
    }
}

fn finding(request: Request, examination: Examination, envelope: Envelope) -> Finding {
    let request = crate::lifecycle::Request::Comparison(Box::new(request));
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
    let has_same_check = match (&mission.check, &request.check) {
        (Check::Equal(frozen), CheckSource::Equal(asked)) => frozen == asked,
        (frozen, asked) => matches!((frozen, asked), (Check::Program(_), CheckSource::Run(_))),
    };
    has_same_check
        && freeze.request_id == request.request_id
        && (mission.rule, mission.limits) == (request.rule, request.limits)
        && mission.workloads.families() == request.families()
        && freeze.systems.beta.is_some() == request.systems.beta.is_some()
        && request.isolation.is_none_or(|level| level == freeze.environment.isolation)
}
