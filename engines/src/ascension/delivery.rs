//! A delivery: an approved task's export, bound to one job of one plan.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use successor_protocol::tables::text_of;
use successor_protocol::{Digest, Id, PublicKey, SecretKey, Signature};

use super::Plan;
use crate::checking::{Verification, confirm, require};
use crate::export::{self, Refusal};
use crate::input::Mistake;
use crate::json;
use crate::keccak::Word;

/// The largest delivery.
pub const MOST_DELIVERY_BYTES: usize = export::MOST_BYTES + (4 << 20);
const SCHEMA: &str = "agialpha.ascension.reviewed-delivery.v1";

/// The fields of both are in the order of their keys, so they are written sorted.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a delivery")]
struct File<'a> {
    #[serde(borrow)]
    body: &'a RawValue,
    public_key: PublicKey,
    signature: Signature,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Body<'a> {
    job_index: usize,
    #[serde(borrow)]
    native_export: &'a RawValue,
    #[serde(borrow)]
    plan: &'a RawValue,
    schema: &'a str,
}

/// A delivery that holds.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivered {
    valid: bool,
    /// The plan.
    pub plan_root: Word,
    /// The job in it.
    pub job_index: usize,
    /// The task that does the job.
    pub mission: Id,
    /// The signer.
    pub public_key: PublicKey,
    /// The Keccak of the whole file, which a contract is given.
    pub result_hash: Word,
    /// What the task's checker found just now.
    pub native_verification: Verification,
    /// What was not checked.
    pub review_scope: String,
    /// The export in it.
    #[serde(skip)]
    pub task: export::Verified,
}

/// Signs the delivery of the task in `export` for the job at `index`.
pub fn deliver(
    plan: &Plan,
    index: usize,
    export: &str,
    key: &SecretKey,
) -> Result<(String, Delivered), Refusal> {
    let write = || {
        let (plan, unwritable) = (json::sorted(plan)?, |error| Mistake::new("", error));
        let body = Body {
            job_index: index,
            native_export: json::parse(export)?,
            plan: &plan,
            schema: SCHEMA,
        };
        let body = serde_json::value::to_raw_value(&body).map_err(unwritable)?;
        let signature = key.sign(&Digest::of_bytes(body.get().as_bytes()));
        serde_json::to_string(&File { body: &body, public_key: key.public(), signature })
            .map_err(unwritable)
    };
    let text = write().map_err(Refusal::Malformed)?;
    verify_delivery(&text, key.public(), plan.plan_root).map(|delivered| (text, delivered))
}

/// Whether `bytes` are meant as a delivery, however wrong it is.
pub fn is_delivery(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Outline {
        #[serde(rename = "publicKey")]
        _key: IgnoredAny,
        #[serde(rename = "body")]
        _body: IgnoredAny,
    }
    text_of(bytes).is_ok_and(|text| json::parse::<Outline>(text).is_ok())
}

/// Checks that `key` signed the delivery in `text`, for the plan with this `root`.
pub fn verify_delivery(text: &str, key: PublicKey, root: Word) -> Result<Delivered, Refusal> {
    let File { body, public_key, signature } = json::parse(text).map_err(Refusal::Malformed)?;
    if public_key != key {
        return Err(Refusal::OtherKey(public_key));
    }
    // Its `resultHash` covers every byte, so a file that was saved in another way is another file.
    let end = format!(r#","publicKey":"{key}","signature":"{signature}"}}"#);
    let is_bare = text.strip_prefix(r#"{"body":"#).and_then(|rest| rest.strip_suffix(&end))
        == Some(body.get());
    let saved = "it has spaces, line ends or a byte order mark that its signer did not write";
    require(is_bare, "", saved).map_err(Refusal::Altered)?;
    let is_signed = key.signed(&Digest::of_bytes(body.get().as_bytes()), &signature);
    require(is_signed, "signature", "this key did not make it for that body")
        .map_err(Refusal::Altered)?;

    let Body { job_index, native_export, plan, schema } =
        json::parse(body.get()).map_err(Refusal::Malformed)?;
    confirm("schema", schema, SCHEMA).map_err(Refusal::Malformed)?;
    let plan = Plan::check(plan).map_err(|mistake| Refusal::Wrong(mistake.under("plan")))?;
    if plan.plan_root != root {
        return Err(Refusal::OtherPlan(plan.plan_root));
    }
    let (job, task) =
        (plan.job(job_index).map_err(Refusal::Wrong)?, export::verify(native_export.get(), key)?);
    let other_goal = format_args!(
        "the task's goal is {:?}, and that of job {job_index} is {:?}",
        task.goal, job.goal
    );
    require(task.goal == job.goal, "", other_goal).map_err(Refusal::Wrong)?;
    Ok(Delivered {
        valid: true,
        plan_root: root,
        job_index,
        mission: task.mission,
        public_key,
        result_hash: Word::keccak(text.as_bytes()),
        review_scope: format!(
            "Only its signer has reviewed it, and nothing has checked the job's `successMetric`. {}",
            task.limits
        ),
        native_verification: task.verification.clone(),
        task,
    })
}
