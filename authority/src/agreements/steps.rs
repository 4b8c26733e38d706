//! What the parties to an agreement sign.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, PublicKey, SecretKey, Signature, Timestamp, Version, canonical};

use super::Refusal;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Buyer,
    Seller,
    Resolver,
    Appeal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parties {
    pub buyer: PublicKey,
    pub seller: PublicKey,
    pub resolver: PublicKey,
    pub appeal: PublicKey,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Work {
    /// Anything, in words. A resolver judges it.
    Described(String),
    /// A program that wins against `incumbent` under `mission`, by the verdict of `verifier`. The
    /// two digests are those that `successor-evaluator approve` prints.
    Program { mission: Digest, incumbent: Digest, verifier: PublicKey },
}

/// What becomes of the amount if the deadline passes with no decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Silence {
    #[default]
    Refund,
    Hold,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub parties: Parties,
    pub authority: PublicKey,
    pub work: Work,
    pub amount: u64,
    pub deadline: Timestamp,
    /// How long a decision can be appealed.
    pub challenge_window_ms: u64,
    pub silence: Silence,
    pub nonce: Digest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Finding {
    /// The work was done, in whole or in part.
    Supported,
    Refuted,
    /// The amount stays held.
    Indeterminate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub finding: Finding,
    /// What the seller gets.
    pub paid: u64,
    pub reason: String,
    /// The digest of the verifier's receipt that it rests on.
    pub receipt: Option<Digest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Make(Box<Terms>),
    Accept,
    /// The digest of the content, or of the release.
    Deliver(Digest),
    /// The buyer pays in full, or either party carries out a decision that can no longer be appealed.
    Settle,
    /// It is about all the steps before it: the terms, and any delivery.
    Dispute(String),
    Decide(Decision),
    Appeal(Decision),
    /// The buyer takes the amount back after the deadline.
    Silence,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub role: Role,
    /// The digest of the step before it.
    pub previous: Option<Digest>,
    pub action: Action,
    pub signature: Signature,
}

/// An order's steps so far, as the parties pass them on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    pub schema_version: Version<1>,
    pub steps: Vec<Step>,
}

impl Parties {
    pub fn key(&self, role: Role) -> PublicKey {
        match role {
            Role::Buyer => self.buyer,
            Role::Seller => self.seller,
            Role::Resolver => self.resolver,
            Role::Appeal => self.appeal,
        }
    }
}

fn digest(
    role: Role,
    previous: Option<Digest>,
    action: &Action,
) -> Result<Digest, canonical::Error> {
    Digest::of("agreement-step", &(role, previous, action))
}

impl Step {
    /// The step that follows `steps`.
    pub fn sign(
        steps: &[Self],
        (role, key): (Role, &SecretKey),
        action: Action,
    ) -> Result<Self, canonical::Error> {
        let previous = steps.last().map(Self::digest).transpose()?;
        Ok(Self { signature: key.sign(&digest(role, previous, &action)?), role, previous, action })
    }

    /// What is signed. That of an order's first step is the order's id.
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        digest(self.role, self.previous, &self.action)
    }
}

impl Envelope {
    /// The order's id and its terms, if each step follows the one before and its party signed it.
    pub fn authentic(&self) -> Result<(Digest, &Terms), Refusal> {
        let Some(first @ Step { role: Role::Buyer, action: Action::Make(terms), .. }) =
            self.steps.first()
        else {
            return Err(Refusal::NotAuthentic(0));
        };
        let mut previous = None;
        for (place, step) in self.steps.iter().enumerate() {
            let is_signed =
                |digest: &Digest| terms.parties.key(step.role).signed(digest, &step.signature);
            let signed =
                step.digest().ok().filter(|digest| step.previous == previous && is_signed(digest));
            previous = Some(signed.ok_or(Refusal::NotAuthentic(place))?);
        }
        Ok((first.digest().map_err(|_| Refusal::NotAuthentic(0))?, terms))
    }
}
