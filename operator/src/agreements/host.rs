//! One role: it signs with its one key, and puts its steps to its authority.

use std::path::Path;

use serde::Serialize;
use successor_authority::agreements::{
    Action, AgreementStep, Balance, Decision, Envelope, Evidence, Finding, Opening, Order, Parties,
    Payout, Record, Refusal, Role, Stage, Step, Terms,
};
use successor_authority::documents::check_result;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, SecretKey, Timestamp, Version, canonical};
use successor_store::journal::State;
use successor_store::{Home, private};

use super::Error;
use super::requests::{About, Complaint, Delivery, Judgement, Offer, Request};
use super::setup::{Clock, HOST_VERSION, MODE, PROFILE, RoleFile};
use crate::examination;
use crate::journal::{Event, OperatorMachine};

pub(crate) struct Host {
    pub(crate) role: Role,
    key: SecretKey,
    parties: Parties,
    opening: Opening,
    authority: Home,
}

/// An order, as one role sees it.
#[derive(Serialize)]
pub(crate) struct View {
    pub(crate) order_id: Digest,
    /// None for another authority's order, of which only the signatures can be checked.
    pub(crate) state: Option<Stage>,
    pub(crate) terms: Terms,
    pub(crate) delivery: Option<Digest>,
    pub(crate) decision: Option<Decision>,
    pub(crate) appeal_until: Option<Timestamp>,
    pub(crate) receipt: Option<Receipt>,
    /// Whether this role's own authority has the amount reserved or paid out.
    pub(crate) funds_observed: bool,
    /// What this role holds there, apart from what is reserved.
    pub(crate) balance: u64,
    pub(crate) envelope: Envelope,
}

#[derive(Serialize)]
pub(crate) struct Receipt {
    total: u64,
    #[serde(flatten)]
    pub(crate) payout: Payout,
}

/// Makes a step's action, once the order's recorded state is known.
type Wanted = Box<dyn FnOnce(&Order) -> Result<Action, Error>>;

impl Host {
    /// The role whose file is at `path`.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let invalid = |cause| Error::InvalidRole { path: path.to_owned(), cause };
        let bytes = zeroize::Zeroizing::new(private::read_up_to(path, 1 << 16)?);
        let file: RoleFile = canonical::from_file_bytes(&bytes)
            .map_err(|_| invalid("it has other keys or values"))?;
        if (file.host_version, &*file.profile, &*file.mode) != (HOST_VERSION, PROFILE, MODE) {
            return Err(invalid("it has another version, profile or mode"));
        }
        let key = file.key().filter(|key| key.public() == file.identities.key(file.role));
        let (key, authority) = (
            key.ok_or(invalid("its key is not its role's"))?,
            Home::open(&file.database, Party::Operator)?,
        );
        let opening = authority
            .journal::<OperatorMachine>()
            .read(Opening::load)?
            .ok_or(Refusal::NoAuthority)?;
        if (authority.key().public(), opening.authority, Clock::from(opening.fixed_at))
            != (file.authority, file.authority, file.clock)
        {
            return Err(invalid("its authority has another key or another clock"));
        }
        Ok(Self { role: file.role, key, parties: file.identities, opening, authority })
    }

    /// The time by which its authority judges.
    pub(crate) fn now(&self) -> Result<Timestamp, Error> {
        self.authority.journal::<OperatorMachine>().read(|state| Ok(self.opening.now(state)))
    }

    pub(crate) fn handle(&self, request: Request) -> Result<View, Error> {
        let plain = |action: Action| -> Wanted { Box::new(|_| Ok(action)) };
        match request {
            Request::Make(offer) => self.make(offer),
            Request::Verify(About { envelope }) => {
                self.authority.journal::<OperatorMachine>().read(|state| self.view(state, envelope))
            }
            Request::Accept(About { envelope }) => self.accept(envelope),
            Request::Deliver(Delivery { envelope, digest }) => {
                self.take(envelope, plain(Action::Deliver(digest)), None)
            }
            Request::Settle(About { envelope }) => self.take(envelope, plain(Action::Settle), None),
            Request::Dispute(Complaint { envelope, reason }) => {
                self.take(envelope, plain(Action::Dispute(reason)), None)
            }
            Request::Silence(About { envelope }) => {
                self.take(envelope, plain(Action::Silence), None)
            }
            Request::Decide(judgement) => self.judge(judgement, Action::Decide),
            Request::Appeal(judgement) => self.judge(judgement, Action::Appeal),
        }
    }

    fn make(&self, offer: Offer) -> Result<View, Error> {
        let Offer { work, amount, deadline, challenge_window_ms, silence, nonce } = offer;
        let nonce = nonce.map_or_else(|| successor_store::random().map(Digest::from_bytes), Ok)?;
        let terms = Terms {
            parties: self.parties,
            authority: self.opening.authority,
            work,
            amount,
            deadline,
            challenge_window_ms,
            silence,
            nonce,
        };
        terms.validate()?;
        if self.role != Role::Buyer {
            return Err(Refusal::WrongRole(self.role).into());
        } else if deadline < self.now()? {
            return Err(Refusal::InvalidOffer("the deadline has passed").into());
        }
        let steps = vec![Step::sign(&[], (self.role, &self.key), Action::Make(Box::new(terms)))?];
        self.handle(Request::Verify(About {
            envelope: Envelope { schema_version: Version, steps },
        }))
    }

    fn accept(&self, envelope: Envelope) -> Result<View, Error> {
        self.commit(envelope, |order_id, envelope, recorded| match recorded {
            _ if self.role != Role::Seller => Err(Refusal::WrongRole(self.role).into()),
            Some(_) => Ok(None),
            None => {
                let step = Step::sign(&envelope.steps, (self.role, &self.key), Action::Accept)?;
                Ok(Some(Record {
                    order_id,
                    offer: envelope.steps.first().cloned(),
                    step,
                    evidence: None,
                }))
            }
        })
    }

    fn judge(&self, judgement: Judgement, action: fn(Decision) -> Action) -> Result<View, Error> {
        let usage = |message: &str| Error::from(examination::Error::Usage(message.into()));
        match judgement {
            Judgement {
                envelope,
                result: Some(result),
                finding: None,
                paid: None,
                reason: None,
            } => {
                let checked =
                    check_result(Path::new("the result"), &canonical::to_bytes(&result)?)?;
                let evidence = Evidence::from(
                    &checked
                        .finding
                        .ok_or(Refusal::WrongResult("another program wrote it"))?
                        .examination,
                );
                let grounds = evidence.clone();
                self.take(
                    envelope,
                    Box::new(move |order| Ok(action(order.decision_by(&grounds)?))),
                    Some(evidence),
                )
            }
            Judgement {
                envelope,
                result: None,
                finding: Some(finding),
                paid,
                reason: Some(reason),
            } => {
                let whole = move |order: &Order| {
                    if finding == Finding::Supported { order.terms.amount } else { 0 }
                };
                let decide = move |order: &Order| {
                    Ok(action(Decision {
                        finding,
                        paid: paid.unwrap_or(whole(order)),
                        reason,
                        receipt: None,
                    }))
                };
                self.take(envelope, Box::new(decide), None)
            }
            _ => Err(usage("a decision takes either a result, or a finding and a reason")),
        }
    }

    /// Signs a step after the recorded ones. If it is among them, this is a retry, and changes nothing.
    fn take(
        &self,
        envelope: Envelope,
        wanted: Wanted,
        evidence: Option<Evidence>,
    ) -> Result<View, Error> {
        self.commit(envelope, |order_id, _, recorded| {
            let order = recorded.ok_or(Refusal::OutOfOrder("the seller has not accepted"))?;
            let action = wanted(&order)?;
            let is_done =
                order.steps.iter().any(|step| (step.role, &step.action) == (self.role, &action));
            // Either party may have been the first to carry out a decision.
            let is_carried_out =
                action == Action::Settle && order.payout.is_some() && order.decision.is_some();
            let step = Step::sign(&order.steps, (self.role, &self.key), action)?;
            Ok((!is_done && !is_carried_out).then_some(Record {
                order_id,
                offer: None,
                step,
                evidence,
            }))
        })
    }

    fn commit(
        &self,
        envelope: Envelope,
        next: impl FnOnce(Digest, &Envelope, Option<Order>) -> Result<Option<Record>, Error>,
    ) -> Result<View, Error> {
        let (order_id, terms) = envelope.authentic()?;
        if terms.authority != self.opening.authority {
            return Err(Refusal::OtherAuthority.into());
        } else if terms.parties.key(self.role) != self.key.public() {
            return Err(Refusal::NotAParty(self.role).into());
        } else if terms.parties != self.parties {
            // A buyer that named a resolver of its own could decide its own dispute.
            return Err(Refusal::InvalidOffer(
                "they name another buyer or resolver than this role's file does",
            )
            .into());
        }
        self.authority.journal::<OperatorMachine>().commit(|journal| {
            if let Some(record) =
                next(order_id, &envelope, recorded(journal.state(), order_id, &envelope)?)?
            {
                record.judge(journal.state())??;
                journal.append(Event::Agreement(AgreementStep::Recorded(Box::new(record))))?;
            }
            self.view(journal.state(), envelope)
        })
    }

    fn view(&self, state: &State<'_>, mut envelope: Envelope) -> Result<View, Error> {
        let (order_id, terms) = envelope.authentic().map(|(id, terms)| (id, terms.clone()))?;
        let is_ours = terms.authority == self.opening.authority;
        let order = if is_ours { recorded(state, order_id, &envelope)? } else { None };
        order.iter().for_each(|order| envelope.steps.clone_from(&order.steps));
        let (decision, appeal_until) =
            order.as_ref().and_then(|order| order.decision.clone()).unzip();
        Ok(View {
            order_id,
            state: is_ours.then(|| order.as_ref().map_or(Stage::Offered, Order::stage)),
            delivery: order.as_ref().and_then(|order| order.delivery),
            decision,
            appeal_until,
            receipt: order
                .as_ref()
                .and_then(|order| order.payout)
                .map(|payout| Receipt { total: terms.amount, payout }),
            funds_observed: order.is_some(),
            balance: Balance::of(state, self.key.public())?,
            terms,
            envelope,
        })
    }
}

/// The order as it is recorded, which must have every step of `envelope` but a bare offer.
fn recorded(
    state: &State<'_>,
    order_id: Digest,
    envelope: &Envelope,
) -> Result<Option<Order>, Error> {
    let order = state.get::<Order>(&order_id)?;
    let is_known = order
        .as_ref()
        .map_or(envelope.steps.len() == 1, |order| order.steps.starts_with(&envelope.steps));
    if is_known { Ok(order) } else { Err(Refusal::Fork.into()) }
}
