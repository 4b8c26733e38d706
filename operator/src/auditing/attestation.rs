//! A verdict as an in-toto statement.

use serde::Serialize;
use successor_authority::result::VerifiedResult;
use successor_protocol::dsse::Dsse;
use successor_protocol::freeze::{Isolation, Parties};
use successor_protocol::program::Release;
use successor_protocol::receipt::Custody;
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::{Digest, Id, Name, Timestamp, Version};
use successor_store::Home;

use super::Error;
use crate::promotion::gate::named_files;

pub(crate) const PREDICATE_TYPE: &str = "urn:successor:examination:v1";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Statement<'a> {
    #[serde(rename = "_type")]
    kind: &'static str,
    subject: &'a [Subject],
    predicate_type: &'static str,
    predicate: Predicate<'a>,
}

#[derive(Serialize)]
pub(crate) struct Subject {
    pub(crate) name: String,
    digest: Digests,
}

#[derive(Serialize)]
struct Digests {
    sha256: Digest,
}

#[derive(Serialize)]
struct Predicate<'a> {
    schema_version: Version<1>,
    request_id: Id,
    institution_id: &'a Name,
    release: Digest,
    incumbent_release: Digest,
    local_verdict: Verdict,
    expect: Expectation,
    expectation_held: bool,
    hidden_workloads: bool,
    attempt: Option<u32>,
    isolation: Isolation,
    custody: Custody,
    signers: Parties,
    issued_at: Timestamp,
    evidence_hash: Digest,
    production_authority: bool,
}

pub(crate) fn attest(home: &Home, result: &VerifiedResult) -> Result<(Dsse, Vec<Subject>), Error> {
    let examination = &result.examination;
    let (freeze, receipt, releases) =
        (examination.freeze(), examination.receipt(), examination.releases());
    let predicate = Predicate {
        schema_version: Version,
        request_id: freeze.request_id,
        institution_id: &freeze.institution_id,
        release: releases.candidate,
        incumbent_release: releases.current,
        local_verdict: receipt.assessment.verdict,
        expect: freeze.mission.rule.expect,
        expectation_held: receipt.assessment.expectation_held,
        hidden_workloads: examination.hidden_workloads(),
        attempt: examination.commitment().attempt,
        isolation: freeze.environment.isolation,
        custody: receipt.custody,
        signers: freeze.parties,
        issued_at: receipt.issued_at,
        evidence_hash: result.envelope.evidence_hash(),
        production_authority: false,
    };
    // Subjects match by digest alone, so a file that a comparator has too must not be one.
    let files = |release: &Release| {
        release.program().map_or(Ok(Vec::new()), |program| named_files(home, program))
    };
    let mut theirs = files(&freeze.systems.current)?;
    theirs.extend(freeze.systems.beta.as_ref().map(files).transpose()?.unwrap_or_default());
    let own = files(&freeze.systems.candidate)?
        .into_iter()
        .filter(|(_, own)| theirs.iter().all(|(_, other)| other != own));
    let named = own
        .map(|(path, digest)| (path.display().to_string(), digest))
        .chain([("release".to_owned(), releases.candidate)]);
    let subject: Vec<_> =
        named.map(|(name, sha256)| Subject { name, digest: Digests { sha256 } }).collect();
    let statement = Statement {
        kind: "https://in-toto.io/Statement/v1",
        subject: &subject,
        predicate_type: PREDICATE_TYPE,
        predicate,
    };
    Ok((Dsse::seal(&statement, home.key())?, subject))
}
