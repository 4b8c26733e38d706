//! The rules of one order, as a pure function of its steps and their times.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use successor_protocol::{Digest, Timestamp, limits};

use super::{Action, Decision, Finding, Role, Silence, Step, Terms, Work};

/// The most steps of one order that decide nothing. A settling step always has room.
const MOST_STEPS: usize = 32;
const TEXT_BYTES: usize = 4000;

/// An order that its seller has accepted.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub terms: Terms,
    pub steps: Vec<Step>,
    pub delivery: Option<Digest>,
    pub is_disputed: bool,
    /// The latest decision, and until when it can be appealed.
    pub decision: Option<(Decision, Timestamp)>,
    pub is_appealed: bool,
    pub payout: Option<Payout>,
}

/// How an order's amount was shared out. The two add up to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Payout {
    pub paid: u64,
    pub refunded: u64,
    pub settled_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Offered,
    Accepted,
    Delivered,
    Disputed,
    Decided,
    /// A decision found nothing, so the amount stays where it is.
    Held,
    Settled,
}

/// Why a step is not recorded. Its name is its code.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Refusal {
    #[error(
        "the envelope's step {0}, counted from 0, is not signed by its party, or does not follow the one before"
    )]
    NotAuthentic(usize),
    #[error("the terms are not sound: {0}")]
    InvalidOffer(&'static str),
    #[error("the decision is not sound: {0}")]
    InvalidDecision(&'static str),
    #[error("a reason takes 1 to 4,000 bytes")]
    InvalidReason,
    #[error("the terms name another authority than this one")]
    OtherAuthority,
    #[error("this home is no authority for agreements")]
    NoAuthority,
    #[error("the authority is paused")]
    Paused,
    #[error("the terms name another key as the {0}")]
    NotAParty(Role),
    #[error("the {0} cannot take that step")]
    WrongRole(Role),
    #[error("the envelope has a step that the authority did not record")]
    Fork,
    #[error("the buyer has {0} left, which is less than the amount")]
    InsufficientFunds(u64),
    #[error("the order is settled, and never reopens")]
    OrderSettled,
    #[error("that step cannot be taken now: {0}")]
    OutOfOrder(&'static str),
    #[error("the time for that ended at {}", .0.to_utc())]
    TooLate(Timestamp),
    #[error("that cannot be done until after {}", .0.to_utc())]
    TooEarly(Timestamp),
    #[error("that result pays nothing: {0}")]
    WrongResult(&'static str),
}

fn need(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
}

fn is_text(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= TEXT_BYTES
}

impl Terms {
    pub fn validate(&self) -> Result<(), Refusal> {
        let keys: BTreeSet<_> = Role::VARIANTS
            .iter()
            .map(|role| self.parties.key(*role))
            .chain([self.authority])
            .collect();
        need(keys.len() == 5, Refusal::InvalidOffer("each party needs a key of its own"))?;
        need(
            (1..=limits::JSON_INTEGER).contains(&self.amount),
            Refusal::InvalidOffer("the amount is from 1 to 2^53 − 1"),
        )?;
        let has_window = (1..=limits::VALIDITY_MS).contains(&self.challenge_window_ms);
        need(
            has_window,
            Refusal::InvalidOffer("the window for an appeal is from 1 ms to ten years"),
        )?;
        let is_described = !matches!(&self.work, Work::Described(text) if !is_text(text));
        need(is_described, Refusal::InvalidOffer("the work takes 1 to 4,000 bytes"))
    }
}

impl Order {
    /// The order that an offer and its acceptance make.
    pub fn accepted(terms: Terms, steps: [Step; 2], now: Timestamp) -> Result<Self, Refusal> {
        terms.validate()?;
        need(
            steps[1].action == Action::Accept,
            Refusal::OutOfOrder("the seller has not accepted"),
        )?;
        need(steps[1].role == Role::Seller, Refusal::WrongRole(steps[1].role))?;
        need(now <= terms.deadline, Refusal::TooLate(terms.deadline))?;
        Ok(Self {
            terms,
            steps: steps.into(),
            delivery: None,
            is_disputed: false,
            decision: None,
            is_appealed: false,
            payout: None,
        })
    }

    pub fn stage(&self) -> Stage {
        match &self.decision {
            _ if self.payout.is_some() => Stage::Settled,
            Some((Decision { finding: Finding::Indeterminate, .. }, _)) => Stage::Held,
            Some(_) => Stage::Decided,
            None if self.is_disputed => Stage::Disputed,
            None if self.delivery.is_some() => Stage::Delivered,
            None => Stage::Accepted,
        }
    }

    /// The order after `step`, which is signed and follows its last.
    pub fn after(mut self, step: Step, now: Timestamp) -> Result<Self, Refusal> {
        use Refusal::{OutOfOrder, TooEarly, TooLate};
        let (deadline, stage) = (self.terms.deadline, self.stage());
        need(stage != Stage::Settled, Refusal::OrderSettled)?;
        let is_undecided = need(self.decision.is_none(), OutOfOrder("there is a decision"));
        let paid = match (step.role, &step.action) {
            (Role::Seller, Action::Deliver(content)) => {
                is_undecided.and(need(
                    self.delivery.is_none(),
                    OutOfOrder("something else was delivered"),
                ))?;
                need(now <= deadline, TooLate(deadline))?;
                self.delivery = Some(*content);
                None
            }
            (Role::Buyer | Role::Seller, Action::Dispute(reason)) => {
                is_undecided.and(need(is_text(reason), Refusal::InvalidReason))?;
                self.is_disputed = true;
                None
            }
            (Role::Buyer | Role::Seller, Action::Settle)
                if let (Stage::Decided, Some((decision, until))) = (stage, &self.decision) =>
            {
                need(now > *until, TooEarly(*until))?;
                Some(decision.paid)
            }
            (Role::Buyer, Action::Settle) => {
                need(self.delivery.is_some(), OutOfOrder("nothing was delivered"))?;
                need(now <= deadline, TooLate(deadline))?;
                Some(self.terms.amount)
            }
            (Role::Seller, Action::Settle) => {
                return Err(OutOfOrder("there is no decision to carry out"));
            }
            (Role::Resolver, Action::Decide(decision)) => {
                let has_program =
                    matches!(self.terms.work, Work::Program { .. }) && self.delivery.is_some();
                need(self.is_disputed || has_program, OutOfOrder("nobody disputes it"))?;
                need(
                    stage != Stage::Decided && !self.is_appealed,
                    OutOfOrder("there is a decision"),
                )?;
                self.require_sound(decision)?;
                self.decision = Some((
                    decision.clone(),
                    now.after(Duration::from_millis(self.terms.challenge_window_ms)),
                ));
                None
            }
            (Role::Appeal, Action::Appeal(decision)) => {
                let (_, until) =
                    *self.decision.as_ref().ok_or(OutOfOrder("there is no decision"))?;
                // An appeal that found nothing stays open, or the amount would be held for good.
                need(now <= until || self.is_appealed, TooLate(until))
                    .and(self.require_sound(decision))?;
                (self.decision, self.is_appealed) = (Some((decision.clone(), until)), true);
                (decision.finding != Finding::Indeterminate).then_some(decision.paid)
            }
            (Role::Buyer, Action::Silence) => {
                is_undecided.and(need(
                    self.terms.silence == Silence::Refund,
                    OutOfOrder("the terms hold the amount for a decision"),
                ))?;
                need(now > deadline, TooEarly(deadline))?;
                Some(0)
            }
            (role, _) => return Err(Refusal::WrongRole(role)),
        };
        self.payout =
            paid.map(|paid| Payout { paid, refunded: self.terms.amount - paid, settled_at: now });
        let is_idle = matches!(step.action, Action::Dispute(_)) || self.stage() == Stage::Held;
        need(
            !is_idle || self.steps.len() < MOST_STEPS,
            OutOfOrder("the order has 32 steps, so the next must decide it"),
        )?;
        self.steps.push(step);
        Ok(self)
    }

    fn require_sound(&self, decision: &Decision) -> Result<(), Refusal> {
        need(is_text(&decision.reason), Refusal::InvalidReason)?;
        match decision.finding {
            Finding::Supported => need(
                (1..=self.terms.amount).contains(&decision.paid),
                Refusal::InvalidDecision("SUPPORTED pays from 1 to the whole amount"),
            ),
            _ => need(decision.paid == 0, Refusal::InvalidDecision("only SUPPORTED pays")),
        }
    }
}
