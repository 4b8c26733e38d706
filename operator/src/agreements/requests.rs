//! What a role can be asked, by the command line or by an agent. None names a file, a key to sign
//! with, a database or a clock. The doc comments are the descriptions that an agent reads.

use schemars::JsonSchema;
use serde::Deserialize;
use successor_authority::agreements::{Envelope, Finding, Role, Silence, Work};
use successor_protocol::{Digest, Timestamp};

/// Offer an amount for some work. Nothing is reserved until the seller accepts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Offer {
    pub(crate) work: Work,
    /// In synthetic units.
    pub(crate) amount: u64,
    /// Until when the seller can accept and deliver, and the buyer pay.
    pub(crate) deadline: Timestamp,
    /// How long a decision can be appealed. The default is a day.
    #[serde(default = "day")]
    pub(crate) challenge_window_ms: u64,
    #[serde(default)]
    pub(crate) silence: Silence,
    /// The same nonce and terms give the same offer again. The default is random.
    pub(crate) nonce: Option<Digest>,
}

fn day() -> u64 {
    86_400_000
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct About {
    /// The latest envelope that you have. An older one does too.
    pub(crate) envelope: Envelope,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Delivery {
    pub(crate) envelope: Envelope,
    /// The SHA-256 of the content, or for a program the digest of its release.
    pub(crate) digest: Digest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Complaint {
    pub(crate) envelope: Envelope,
    pub(crate) reason: String,
}

/// Give either `result`, or `finding` and `reason`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Judgement {
    pub(crate) envelope: Envelope,
    pub(crate) finding: Option<Finding>,
    /// What SUPPORTED pays. The default is the whole amount.
    pub(crate) paid: Option<u64>,
    pub(crate) reason: Option<String>,
    /// For a program: the whole of the `result.json` that its verifier signed.
    pub(crate) result: Option<serde_json::Map<String, serde_json::Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Make(Offer),
    Accept(About),
    Deliver(Delivery),
    Settle(About),
    Dispute(Complaint),
    Decide(Judgement),
    Appeal(Judgement),
    Silence(About),
    Verify(About),
}

/// A request as an agent discovers it.
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) roles: &'static [Role],
    pub(crate) about: &'static str,
    pub(crate) schema: fn() -> schemars::Schema,
}

fn schema<T: JsonSchema>() -> schemars::Schema {
    schemars::schema_for!(T)
}

const TRADERS: &[Role] = &[Role::Buyer, Role::Seller];

pub(crate) const TOOLS: [Tool; 9] = [
    Tool {
        name: "make",
        roles: &[Role::Buyer],
        about: "Offer an amount for some work. Pass the envelope to the seller.",
        schema: schema::<Offer>,
    },
    Tool {
        name: "accept",
        roles: &[Role::Seller],
        about: "Accept an offer. The authority reserves its amount, or refuses.",
        schema: schema::<About>,
    },
    Tool {
        name: "deliver",
        roles: &[Role::Seller],
        about: "Name what you delivered by its digest, by the deadline.",
        schema: schema::<Delivery>,
    },
    Tool {
        name: "settle",
        roles: TRADERS,
        about: "Carry out a decision that can no longer be appealed. With no decision, the buyer pays in full for the delivery, by the deadline.",
        schema: schema::<About>,
    },
    Tool {
        name: "dispute",
        roles: TRADERS,
        about: "Ask the resolver to decide on the terms or the delivery.",
        schema: schema::<Complaint>,
    },
    Tool {
        name: "decide",
        roles: &[Role::Resolver],
        about: "Decide a dispute, or a bounty by its verifier's result.",
        schema: schema::<Judgement>,
    },
    Tool {
        name: "appeal",
        roles: &[Role::Appeal],
        about: "Replace the decision, once and for good, within its window.",
        schema: schema::<Judgement>,
    },
    Tool {
        name: "silence",
        roles: &[Role::Buyer],
        about: "Take the amount back after the deadline, if there is no decision.",
        schema: schema::<About>,
    },
    Tool {
        name: "verify",
        roles: &[Role::Buyer, Role::Seller, Role::Resolver, Role::Appeal],
        about: "Check an envelope, and see what your own authority has recorded of its order. It changes nothing.",
        schema: schema::<About>,
    },
];
