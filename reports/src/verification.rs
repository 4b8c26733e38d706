//! What `verify` found, and what it did not check.

use serde::Serialize;
use successor_authority::result::{CheckedFile, Signer};
use successor_protocol::fault::Party;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, PublicKey};

use super::{Line, Page, Report, Tone};
use successor_authority::institution::Qualification;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Integrity {
    Verified,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Authentication {
    TrustedLocalSigner,
    UntrustedSigner,
}

/// A result that verified.
#[derive(Serialize)]
pub struct ResultVerified<'a> {
    integrity: Integrity,
    authentication: Authentication,
    request_hash: Digest,
    evidence_hash: Digest,
    scope: &'a str,
    public_key: Option<PublicKey>,
    signers: &'a [Signer],
    request_id: Option<Id>,
    request_matched: bool,
    verdict_recomputed: bool,
    local_verdict: Option<Verdict>,
    qualification: Option<Qualification>,
    performance_remeasured: bool,
    external_independence: bool,
    production_authority: bool,
    #[serde(skip)]
    report: Option<Report<'a>>,
}

impl<'a> ResultVerified<'a> {
    pub fn new(checked: &'a CheckedFile, signers: &'a [Signer], request_matched: bool) -> Self {
        let CheckedFile { opened, finding } = checked;
        let examination = finding.as_ref().map(|finding| &finding.examination);
        let report = finding.as_ref().map(Report::as_frozen);
        let is_trusted = signers.iter().any(|each| each.party == Party::Operator && each.pinned);
        Self {
            integrity: Integrity::Verified,
            authentication: if is_trusted {
                Authentication::TrustedLocalSigner
            } else {
                Authentication::UntrustedSigner
            },
            request_hash: opened.request_hash,
            evidence_hash: opened.evidence_hash,
            scope: &opened.scope,
            public_key: opened.signer,
            signers,
            request_id: examination.map(|each| each.freeze().request_id),
            request_matched,
            verdict_recomputed: examination
                .is_some_and(|examination| !examination.freeze().mission.is_private()),
            local_verdict: examination.map(|each| each.receipt().assessment.verdict),
            performance_remeasured: false,
            external_independence: false,
            production_authority: false,
            qualification: report.as_ref().map(Report::qualification),
            report,
        }
    }

    pub fn page(&self) -> Page {
        let mut page = self.report.as_ref().map(Report::findings).unwrap_or_default();
        page.gap();
        let extent = match (&self.report, self.signers) {
            (Some(Report { rehearsal: Some(_), .. }), _) => {
                "every signature holds, every verdict follows, and the history replays."
            }
            (Some(_), _) if !self.verdict_recomputed => {
                "every signature holds, and the verdict follows from the verifier's figures. \
                 The corpus is private, so the measurements behind those are withheld."
            }
            (Some(_), _) => "every signature holds, and the verdict follows from the measurements.",
            (None, []) => "its hashes hold. It is not signed, and its verdict was not recomputed.",
            (None, _) => {
                "its hashes and its signature hold. Another program made this rehearsal, \
                 so its inner signatures were not checked, and its verdict was not recomputed."
            }
        };
        page.push(Line::new(Tone::Good, "Verified: ").then(Tone::Plain, extent));
        self.signers.iter().for_each(|signer| page.push(signer_line(signer)));
        if self.request_matched {
            page.push("It answers the request that you gave.".to_owned());
        }
        if matches!(self.authentication, Authentication::UntrustedSigner) {
            let warning = "the operator's key was not pinned, so the result may be anyone's. \
                           Give --public-key a key that you got another way.";
            page.push(Line::new(Tone::Doubtful, "Untrusted: ").then(Tone::Plain, warning));
        }
        page.push("Nothing was measured again, and it gives no production authority.".to_owned());
        page
    }
}

pub(crate) fn signer_line(signer: &Signer) -> Line {
    let line = Line::from(format!("  {:<10} {}  ", signer.party, signer.public_key));
    if signer.pinned {
        line.then(Tone::Good, "pinned")
    } else {
        line.then(Tone::Faint, "not pinned")
    }
}
