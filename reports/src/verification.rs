//! What `verify` found, and what it did not check.

use serde::Serialize;
use successor_authority::result::{CheckedFile, Signer};
use successor_protocol::fault::Party;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, PublicKey};

use super::language::capitalised;
use super::{Language, Line, Page, Report, Tone, say};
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
    #[serde(skip)]
    language: Language,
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
            language: Language::En,
        }
    }

    /// Without this, the verdict is in the language of its request, and the rest in English.
    pub fn in_language(self, language: Language) -> Self {
        let report = self.report.map(|report| report.in_language(Some(language)));
        Self { report, language, ..self }
    }

    /// What was checked.
    fn extent(&self) -> String {
        let language = self.language;
        match (&self.report, self.signers) {
            (Some(Report { rehearsal: Some(_), .. }), _) => say!(language, "verified-rehearsal"),
            (Some(_), _) if !self.verdict_recomputed => say!(language, "verified-private"),
            (Some(_), _) => say!(language, "verified-measurements"),
            (None, []) => say!(language, "verified-unsigned"),
            (None, _) => say!(language, "verified-foreign"),
        }
    }

    fn request_sentence(&self) -> Option<String> {
        self.request_matched.then(|| say!(self.language, "verified-request"))
    }

    /// What was checked and what was not, without the verdict and the signers.
    pub fn remarks(&self) -> impl Iterator<Item = String> + use<> {
        let scope = say!(self.language, "verified-scope");
        [Some(capitalised(&self.extent())), self.request_sentence(), Some(scope)]
            .into_iter()
            .flatten()
    }

    pub fn page(&self) -> Page {
        let language = self.language;
        let mut page = self.report.as_ref().map(Report::findings).unwrap_or_default();
        page.gap();
        page.push(
            Line::new(Tone::Good, say!(language, "verified")).then(Tone::Plain, self.extent()),
        );
        self.signers.iter().for_each(|signer| page.push(signer_line(signer, language)));
        self.request_sentence().into_iter().for_each(|sentence| page.push(sentence));
        if matches!(self.authentication, Authentication::UntrustedSigner) {
            let warning = Line::new(Tone::Doubtful, say!(language, "untrusted"));
            page.push(warning.then(Tone::Plain, say!(language, "untrusted-why")));
        }
        page.push(say!(language, "verified-scope"));
        page
    }
}

/// Whether the reader brought a signer's key, in a word.
pub(crate) fn pinned(signer: &Signer, language: Language) -> String {
    if signer.pinned { say!(language, "key-pinned") } else { say!(language, "key-not-pinned") }
}

pub(crate) fn signer_line(signer: &Signer, language: Language) -> Line {
    let party = say!(language, "party-name", party = signer.party);
    let tone = if signer.pinned { Tone::Good } else { Tone::Faint };
    Line::from(format!("  {party:<10} {}  ", signer.public_key))
        .then(tone, pinned(signer, language))
}
