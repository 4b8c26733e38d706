//! A bounty for a better program: only its verifier's signed win pays.

use serde::{Deserialize, Serialize};
use successor_protocol::Signed;
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::v2::{Examination, Freeze, Receipt};

use super::{Decision, Finding, Order, Refusal, Work};

/// The parts of a result that its verifier signed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    freeze: Freeze,
    receipt: Signed<Receipt>,
}

impl From<&Examination> for Evidence {
    fn from(examination: &Examination) -> Self {
        Self {
            freeze: examination.freeze().clone(),
            receipt: examination.receipt().signed().clone(),
        }
    }
}

impl Order {
    /// The decision that follows from `evidence`, if that is about this order.
    pub fn decision_by(&self, evidence: &Evidence) -> Result<Decision, Refusal> {
        let wrong = Refusal::WrongResult;
        let Work::Program { mission, incumbent, verifier } = self.terms.work else {
            return Err(wrong("the order is for no program"));
        };
        let examination = Examination::verify(evidence.freeze.clone(), evidence.receipt.clone());
        let examination = examination.map_err(|_| wrong("it does not verify"))?;
        let (freeze, releases) = (examination.freeze(), examination.releases());
        let approved = freeze.draw_terms().ok().and_then(|terms| terms.approval().ok());
        let mismatches = [
            (freeze.parties.verifier != verifier, "another verifier signed it"),
            (
                approved.is_none_or(|approved| approved.terms != mission),
                "it is for another mission",
            ),
            (releases.current != incumbent, "it is against another incumbent"),
            (
                Some(releases.candidate) != self.delivery,
                "it is not for the release that was delivered",
            ),
            (
                freeze.mission.rule.expect != Expectation::Advantage,
                "it did not ask whether the release is better",
            ),
        ];
        if let Some((_, why)) = mismatches.into_iter().find(|(differs, _)| *differs) {
            return Err(wrong(why));
        }
        let verdict = examination.receipt().assessment.verdict;
        let (finding, paid) = match verdict {
            Verdict::LocalAdvantage => (Finding::Supported, self.terms.amount),
            _ => (Finding::Refuted, 0),
        };
        let reason = format!(
            "The verifier's verdict in examination {} is {verdict}.",
            freeze.examination_id
        );
        Ok(Decision { finding, paid, reason, receipt: Some(examination.receipt().digest()) })
    }

    /// Refuses a `decision` that its `evidence` does not give, and one that pays for a program without any.
    pub(super) fn require_grounds(
        &self,
        decision: &Decision,
        evidence: Option<&Evidence>,
    ) -> Result<(), Refusal> {
        let is_grounded = match evidence.map(|evidence| self.decision_by(evidence)).transpose()? {
            Some(due) => {
                (due.finding, due.paid, due.receipt)
                    == (decision.finding, decision.paid, decision.receipt)
            }
            None => {
                decision.receipt.is_none()
                    && (decision.paid == 0 || matches!(self.terms.work, Work::Described(_)))
            }
        };
        if is_grounded {
            Ok(())
        } else {
            Err(Refusal::InvalidDecision("for a program, only the verifier's result can pay"))
        }
    }
}
