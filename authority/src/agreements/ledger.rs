//! The reference authority's rows: its opening, the balances and the orders.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, PublicKey, Timestamp, Version};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::{Action, Envelope, Evidence, Order, Refusal, Step};
use crate::institution::registry;

const SOLE: &str = "home";

/// The one event that makes units.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Opening {
    pub authority: PublicKey,
    pub funded: PublicKey,
    pub balance: u64,
    /// The time by which every rule is judged, if the clock stands still.
    pub fixed_at: Option<Timestamp>,
}

/// A step, with all that is needed to judge it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub order_id: Digest,
    /// The buyer's first step, which is recorded with the seller's acceptance.
    pub offer: Option<Step>,
    pub step: Step,
    pub evidence: Option<Evidence>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum AgreementStep {
    Opened(Opening),
    Recorded(Box<Record>),
}

/// What a key holds that no order has reserved.
#[derive(Serialize, Deserialize)]
pub struct Balance(u64);

impl Row for Opening {
    const TABLE: &'static str = "agreement-authority";
    type Key = str;
}

impl Row for Balance {
    const TABLE: &'static str = "agreement-balance";
    type Key = PublicKey;
}

impl Row for Order {
    const TABLE: &'static str = "agreement-order";
    type Key = Digest;
}

impl Opening {
    pub fn load(state: &State<'_>) -> Result<Option<Self>, Error> {
        state.get(SOLE)
    }

    pub fn now(&self, state: &State<'_>) -> Timestamp {
        self.fixed_at.unwrap_or(state.now())
    }
}

impl Balance {
    pub fn of(state: &State<'_>, key: PublicKey) -> Result<u64, Error> {
        Ok(state.get(&key)?.map_or(0, |Self(units)| units))
    }

    fn add(state: &mut State<'_>, key: PublicKey, units: u64) -> Result<(), Error> {
        state.put(&key, &Self(Self::of(state, key)? + units))
    }
}

impl Record {
    /// The order as it stands after this step, or why the step is refused.
    pub fn judge(&self, state: &State<'_>) -> Result<Result<Order, Refusal>, Error> {
        let Some(opening) = Opening::load(state)? else { return Ok(Err(Refusal::NoAuthority)) };
        if registry::is_paused(state)? {
            return Ok(Err(Refusal::Paused));
        }
        let order = match self.follow(state.get(&self.order_id)?, opening, opening.now(state)) {
            Ok(order) if self.offer.is_some() => order,
            other => return Ok(other),
        };
        let funds = Balance::of(state, order.terms.parties.buyer)?;
        Ok(if funds < order.terms.amount {
            Err(Refusal::InsufficientFunds(funds))
        } else {
            Ok(order)
        })
    }

    fn follow(
        &self,
        earlier: Option<Order>,
        opening: Opening,
        now: Timestamp,
    ) -> Result<Order, Refusal> {
        let before = earlier.iter().flat_map(|order| &order.steps).chain(&self.offer);
        let envelope = Envelope {
            schema_version: Version,
            steps: before.chain([&self.step]).cloned().collect(),
        };
        let (id, terms) = envelope.authentic()?;
        if terms.authority != opening.authority || id != self.order_id {
            return Err(Refusal::OtherAuthority);
        }
        match (earlier, &self.offer) {
            (None, Some(offer)) => {
                Order::accepted(terms.clone(), [offer.clone(), self.step.clone()], now)
            }
            (Some(order), None) => {
                let next = order.after(self.step.clone(), now)?;
                if let Action::Decide(decision) | Action::Appeal(decision) = &self.step.action {
                    next.require_grounds(decision, self.evidence.as_ref())?;
                }
                Ok(next)
            }
            _ => Err(Refusal::Fork),
        }
    }
}

impl AgreementStep {
    /// The rules are part of applying the step, so that an audit repeats them.
    pub(crate) fn apply(&self, state: &mut State<'_>) -> Result<(), Error> {
        match self {
            Self::Opened(_) if Opening::load(state)?.is_some() => {
                Err(state.inconsistent("the authority was funded twice"))
            }
            Self::Opened(opening) => state
                .put(SOLE, opening)
                .and_then(|()| Balance::add(state, opening.funded, opening.balance)),
            Self::Recorded(record) => {
                let refused = |refusal| {
                    state.inconsistent(format_args!(
                        "an agreement's step was recorded, though {refusal}"
                    ))
                };
                let order = record.judge(state)?.map_err(refused)?;
                let parties = order.terms.parties;
                if record.offer.is_some() {
                    state.put(
                        &parties.buyer,
                        &Balance(Balance::of(state, parties.buyer)? - order.terms.amount),
                    )?;
                }
                if let Some(payout) = order.payout {
                    Balance::add(state, parties.seller, payout.paid)?;
                    Balance::add(state, parties.buyer, payout.refunded)?;
                }
                state.put(&record.order_id, &order)
            }
        }
    }
}
