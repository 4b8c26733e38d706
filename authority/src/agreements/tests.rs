use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use strum::VariantArray;
use successor_protocol::{Digest, SecretKey};
use successor_store::journal::State;

use super::*;

const AMOUNT: u64 = 40;
const FUNDS: u64 = 100;
const HOURS_TO_DELIVER: u64 = 3;

/// An order as the manual describes it. An appeal may come for one hour.
#[derive(Clone, Copy, Default)]
struct Model {
    is_accepted: bool,
    is_delivered: bool,
    is_disputed: bool,
    /// What the decision pays, unless it holds the amount, and its hour.
    decision: Option<(Option<u64>, u64)>,
    is_appealed: bool,
    paid: Option<u64>,
}

impl Model {
    fn after(
        self,
        role: Role,
        action: &Action,
        hour: u64,
        (funds, silence): (u64, Silence),
    ) -> Option<Self> {
        use Role::*;
        let in_time = hour <= HOURS_TO_DELIVER;
        let pays = |decision: &Decision| {
            (decision.finding != Finding::Indeterminate).then_some(decision.paid)
        };
        Some(match (role, action, self.decision) {
            (Seller, Action::Accept, _) if !self.is_accepted && in_time && funds >= AMOUNT => {
                Self { is_accepted: true, ..self }
            }
            _ if !self.is_accepted || self.paid.is_some() => return None,
            (_, Action::Decide(decision) | Action::Appeal(decision), _)
                if decision.paid > AMOUNT =>
            {
                return None;
            }
            (Seller, Action::Deliver(_), None) if in_time && !self.is_delivered => {
                Self { is_delivered: true, ..self }
            }
            (Buyer | Seller, Action::Dispute(_), None) => Self { is_disputed: true, ..self },
            (Buyer | Seller, Action::Settle, Some((Some(paid), at))) => {
                Self { paid: Some((hour > at + 1).then_some(paid)?), ..self }
            }
            (Buyer, Action::Settle, _) if in_time && self.is_delivered => {
                Self { paid: Some(AMOUNT), ..self }
            }
            (Resolver, Action::Decide(decision), None | Some((None, _)))
                if self.is_disputed && !self.is_appealed =>
            {
                Self { decision: Some((pays(decision), hour)), ..self }
            }
            (Appeal, Action::Appeal(decision), Some((_, at)))
                if hour <= at + 1 || self.is_appealed =>
            {
                Self {
                    decision: Some((pays(decision), at)),
                    is_appealed: true,
                    paid: pays(decision),
                    ..self
                }
            }
            (Buyer, Action::Silence, None) if !in_time && silence == Silence::Refund => {
                Self { paid: Some(0), ..self }
            }
            _ => return None,
        })
    }
}

fn key(role: Role) -> SecretKey {
    SecretKey::from_seed(&[role as u8; 32])
}

/// A step that is mostly taken by the role that may take it.
fn random_step(dice: [u8; 32]) -> (Role, Action) {
    let findings = [
        (Finding::Supported, 15),
        (Finding::Supported, 41),
        (Finding::Refuted, 0),
        (Finding::Indeterminate, 0),
    ];
    let (finding, paid) = findings[usize::from(dice[2] % 4)];
    let decision = Decision { finding, paid, reason: "Seen".into(), receipt: None };
    let (role, action) = match dice[3] % 9 {
        0 | 1 => (Role::Seller, Action::Accept),
        2 => (Role::Seller, Action::Deliver(Digest::from_bytes(dice))),
        3 => (Role::Buyer, Action::Dispute("Late".into())),
        4 | 5 => (Role::Resolver, Action::Decide(decision)),
        6 => (Role::Appeal, Action::Appeal(decision)),
        7 => (Role::Buyer, Action::Settle),
        _ => (Role::Buyer, Action::Silence),
    };
    (*Role::VARIANTS.get(usize::from(dice[4] % 12)).unwrap_or(&role), action)
}

#[test]
fn no_order_of_steps_makes_or_loses_money_or_reopens_an_order() {
    let [buyer, seller, resolver, appeal] =
        [Role::Buyer, Role::Seller, Role::Resolver, Role::Appeal].map(|role| key(role).public());
    let (authority, mut reached) = (SecretKey::from_seed(&[9; 32]).public(), BTreeSet::new());
    for seed in 0..40_u8 {
        let (mut state, mut hour) = (State::detached(Path::new("the journal")), 0);
        let opened = AgreementStep::Opened(Opening {
            authority,
            funded: buyer,
            balance: FUNDS,
            fixed_at: None,
        });
        opened.apply(&mut state).unwrap();
        assert!(opened.apply(&mut state).is_err());
        let silence = if seed.is_multiple_of(3) { Silence::Hold } else { Silence::Refund };
        let offers = [0, 1, 2].map(|nonce| {
            let terms = Terms {
                parties: Parties { buyer, seller, resolver, appeal },
                authority,
                work: Work::Described("A logo".into()),
                amount: AMOUNT,
                deadline: state.now().after(Duration::from_hours(HOURS_TO_DELIVER)),
                challenge_window_ms: 3_600_000,
                silence,
                nonce: Digest::from_bytes([nonce; 32]),
            };
            Step::sign(&[], (Role::Buyer, &key(Role::Buyer)), Action::Make(Box::new(terms)))
                .unwrap()
        });
        let (mut models, mut recorded) = ([Model::default(); 3], Vec::<AgreementStep>::new());
        for turn in 0..120_u8 {
            let dice = *Digest::of("test", &(seed, turn)).unwrap().as_bytes();
            if dice[0] < 15 {
                hour += 1;
                state.advance_to(state.now().after(Duration::from_hours(1)));
            }
            let (place, (role, action)) = (usize::from(dice[1] % 3), random_step(dice));
            let (offer, funds) = (&offers[place], Balance::of(&state, buyer).unwrap());
            let (order_id, expected) = (
                offer.digest().unwrap(),
                models[place].after(role, &action, hour, (funds, silence)),
            );
            let steps = state
                .get::<Order>(&order_id)
                .unwrap()
                .map_or(vec![offer.clone()], |order| order.steps);
            let step = Step::sign(&steps, (role, &key(role)), action).unwrap();
            let record = Record {
                order_id,
                offer: (steps.len() == 1).then(|| offer.clone()),
                step,
                evidence: None,
            };
            let step = AgreementStep::Recorded(Box::new(record));
            assert_eq!(
                step.apply(&mut state).is_ok(),
                expected.is_some(),
                "seed {seed}, turn {turn}"
            );
            models[place] = expected.unwrap_or(models[place]);
            recorded.extend(expected.map(|_| step));
            // No signed step counts twice.
            assert!(
                recorded
                    .get(usize::from(dice[5] % 32))
                    .is_none_or(|again| again.apply(&mut state).is_err())
            );

            let earned: u64 = models.iter().filter_map(|model| model.paid).sum();
            let reserved = AMOUNT
                * models.iter().filter(|model| model.is_accepted && model.paid.is_none()).count()
                    as u64;
            assert_eq!(
                [buyer, seller].map(|key| Balance::of(&state, key).unwrap()),
                [FUNDS - earned - reserved, earned]
            );
            let order = state.get::<Order>(&order_id).unwrap();
            reached.extend(
                order.map(|order| {
                    (order.stage().to_string(), order.payout.map(|payout| payout.paid))
                }),
            );
        }
    }
    assert_eq!(reached.len(), 8, "{reached:?}");
}
