//! The signed export of an approved task: writing one, and checking ours or another program's.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use successor_protocol::{Digest, Id, PublicKey, SecretKey, Signature};

use crate::checking::{Verification, confirm, require};
use crate::input::Mistake;
use crate::json;
use crate::keccak::Word;
use crate::record::{Attempt, Record, Review};
use crate::task::{Kind, Task, Work};

/// The largest export. It has the task twice, once as text in quotes.
pub const MOST_BYTES: usize = 160 << 20;
const SCHEMA: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a task's export")]
struct File<'a> {
    public_key: PublicKey,
    #[serde(borrow)]
    receipt: Receipt<'a>,
    schema: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Receipt<'a> {
    #[serde(borrow)]
    body: &'a RawValue,
    /// The bytes that were hashed, so that no reader has to spell a fraction as the writer did.
    canonical_body: Cow<'a, str>,
    canonical_result: Cow<'a, str>,
    hash: Digest,
    signature: Signature,
}

#[derive(Serialize, Deserialize)]
struct Body<D> {
    document: D,
    identity: String,
    mission: Id,
    previous: Digest,
    schema: u64,
    sequence: u64,
    time_ns: u64,
}

/// The parts of a record that are checked.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    revision: u64,
    state: String,
    #[serde(borrow)]
    request: &'a RawValue,
    request_hash: Digest,
    #[serde(borrow)]
    result: &'a RawValue,
    review: Review,
}

/// The journal's entry for the approval.
#[derive(Clone, Copy)]
pub struct Position {
    /// Its number.
    pub sequence: u64,
    /// The hash of the entry before it.
    pub previous: Digest,
    /// Its time, in nanoseconds since 1970.
    pub time_ns: u64,
}

/// An export whose signature and result both hold.
#[derive(Serialize)]
pub struct Verified {
    valid: bool,
    /// The signer.
    pub identity: String,
    /// The task's id.
    pub mission: Id,
    /// The digest that was signed.
    pub hash: Digest,
    /// The task's kind.
    pub kind: Kind,
    /// The task's goal.
    pub goal: String,
    /// What the kind's checker found just now.
    #[serde(flatten)]
    pub verification: Verification,
    /// False for code, which is not run again.
    pub result_checked: bool,
    /// What was not checked.
    pub limits: &'static str,
    /// The record that was signed.
    #[serde(skip)]
    pub record: Record,
}

/// Why an export is not believed.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It is something else.
    #[error("it is not that kind of file: {0}")]
    Malformed(Mistake),
    /// Its `schema` is a later one.
    #[error("it was written by a newer successor")]
    Newer,
    /// It does not name the trusted key.
    #[error("it names the key {0}, which is not the one that you gave")]
    OtherKey(PublicKey),
    /// A delivery is not for the trusted plan.
    #[error("it is for the plan {0}, which is not the one that you gave")]
    OtherPlan(Word),
    /// It was changed after it was signed.
    #[error("it was changed after it was signed: {0}")]
    Altered(Mistake),
    /// What was signed is wrong.
    #[error("its signature holds, but what was signed is wrong: {0}")]
    Wrong(Mistake),
}

/// The export of `record`, and the digest that `key` signed in it.
pub fn write(
    mut record: Record,
    at: Position,
    key: &SecretKey,
) -> Result<(String, Digest), Mistake> {
    if let Task { work: Work::Code(input), goal, seed, population, generations } =
        Task::recorded(&record.request)?
    {
        let work = Work::WithheldCode(input.withheld()?);
        record.request = json::sorted(&Task { goal, work, seed, population, generations })?;
    }
    let (Position { sequence, previous, time_ns }, public_key) = (at, key.public());
    let (identity, mission, result) = (public_key.urn(), record.id, json::sorted(&record.result)?);
    let body =
        Body { document: record, identity, mission, previous, schema: SCHEMA, sequence, time_ns };
    let body = json::sorted(&{ body })?;
    let hash = Digest::of_bytes(body.get().as_bytes());
    let (canonical_body, canonical_result) = (body.get().into(), result.get().into());
    let receipt =
        Receipt { body: &body, canonical_body, canonical_result, hash, signature: key.sign(&hash) };
    let text = serde_json::to_string(&File { public_key, receipt, schema: SCHEMA });
    Ok((text.map_err(|error| Mistake::new("", error))?, hash))
}

/// The key that `text` names, if it is meant as an export.
pub fn signer(text: &str) -> Option<PublicKey> {
    #[derive(Deserialize)]
    struct Outline {
        public_key: PublicKey,
        #[serde(rename = "receipt")]
        _receipt: serde::de::IgnoredAny,
    }
    json::parse::<Outline>(text).ok().map(|outline| outline.public_key)
}

/// Checks that `key` signed the export in `text`, and runs the kind's checker on its result.
pub fn verify(text: &str, key: PublicKey) -> Result<Verified, Refusal> {
    #[derive(Deserialize)]
    #[serde(expecting = "a task's export")]
    struct Versioned {
        schema: u64,
    }
    if json::parse::<Versioned>(text).map_err(Refusal::Malformed)?.schema > SCHEMA {
        return Err(Refusal::Newer);
    }
    let File { public_key, receipt, schema } = json::parse(text).map_err(Refusal::Malformed)?;
    confirm("schema", schema, SCHEMA).map_err(Refusal::Malformed)?;
    if public_key != key {
        return Err(Refusal::OtherKey(public_key));
    }
    receipt.require_signed(key).map_err(Refusal::Altered)?;
    let body: Body<&RawValue> = json::parse(&receipt.canonical_body).map_err(Refusal::Wrong)?;
    let document: Document<'_> = json::parse(body.document.get()).map_err(Refusal::Wrong)?;
    let result = json::parse(&receipt.canonical_result)
        .and_then(|result: &RawValue| json::require_equal(result, document.result));
    result.map_err(|mistake| Refusal::Altered(mistake.under("receipt.canonical_result")))?;
    check(&receipt, &body, document, key).map_err(Refusal::Wrong)
}

impl Receipt<'_> {
    fn require_signed(&self, key: PublicKey) -> Result<(), Mistake> {
        let is_hashed = Digest::of_bytes(self.canonical_body.as_bytes()) == self.hash;
        require(is_hashed, "receipt.hash", "it is not the digest of `canonical_body`")?;
        let is_signed = key.signed(&self.hash, &self.signature);
        require(is_signed, "receipt.signature", "this key did not make it for that hash")?;
        json::require_equal(self.body, json::parse(&self.canonical_body)?)
            .map_err(|mistake| mistake.under("receipt.body"))
    }
}

fn check(
    receipt: &Receipt<'_>,
    body: &Body<&RawValue>,
    Document { revision, state, request, request_hash, result, review }: Document<'_>,
    key: PublicKey,
) -> Result<Verified, Mistake> {
    confirm("identity", &body.identity, &key.urn())?;
    confirm("state", &*state, "completed")?;
    confirm("review.approved", review.approved, true)?;
    let result_hash = Digest::of_bytes(receipt.canonical_result.as_bytes());
    confirm("review.result_hash", review.result_hash, result_hash)?;
    let attempt: Attempt = json::parse(body.document.get())?;
    let stated = attempt.verification.as_ref().map(|verification| verification.result_hash);
    confirm("verification.result_hash", stated, result_hash)?;
    let task = Task::recorded(request).map_err(|mistake| mistake.under("request"))?;
    if !matches!(task.work, Work::WithheldCode(_)) {
        confirm("request_hash", request_hash, Digest::of_bytes(request.get().as_bytes()))?;
    }
    let found = task.check(result).map_err(|mistake| mistake.under("result"))?;
    let limits = match task.kind() {
        Kind::Code => "Nothing was run again. That the code passed its cases is the signer's word.",
        Kind::Research => "Whether a claim follows from its quote is the reviewer's word.",
        Kind::Forecast => "That the method was chosen without the holdout is the signer's word.",
        Kind::Allocation | Kind::Schedule => {
            "A bound, or a claim to be the best, is the signer's word unless a check names it."
        }
    };
    let (request, result, review) = (request.to_owned(), Some(result.to_owned()), Some(review));
    let id = body.mission;
    Ok(Verified {
        valid: true,
        identity: body.identity.clone(),
        mission: id,
        hash: receipt.hash,
        kind: task.kind(),
        goal: task.goal.clone(),
        verification: found,
        result_checked: task.kind() != Kind::Code,
        limits,
        record: Record {
            id,
            revision,
            state,
            request,
            request_hash,
            result,
            attempt,
            error: None,
            invoice: None,
            review,
        },
    })
}
