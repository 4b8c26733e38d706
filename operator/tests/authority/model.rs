//! Random commands, beside a model that is simple enough to check by eye.
//!
//! The model learns only from which commands were accepted. Each time a handler is called, it must
//! find one live grant that covers the action; and no budget may ever be exceeded.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use successor_operator::authority::*;
use successor_protocol::proof::Claim;
use successor_protocol::{Digest, Name};

use crate::support::*;

const TARGETS: [&str; 2] = ["sheep", "goats"];
const CONTEXTS: [&str; 2] = ["night", "day"];

struct Held {
    terms: Grant,
    has_ended: bool,
    spent: u64,
}

struct Model {
    world: World,
    random: ChaCha8Rng,
    releases: [Digest; 2],
    grants: BTreeMap<Name, Held>,
    /// Each action that was queued, with its grant.
    actions: Vec<(Action, Name)>,
    serving: Option<Digest>,
    is_paused: bool,
    allowed: u64,
    spent: u64,
    refusals: Vec<Code>,
}

impl Model {
    fn new(seed: u64) -> Self {
        let world = World::under(Constitution { budget: runs(6), ..constitution() });
        let releases = ["first", "second"].map(|command| world.admitted(command));
        let random = ChaCha8Rng::seed_from_u64(seed);
        let (grants, actions, refusals) = Default::default();
        Self {
            world,
            random,
            releases,
            grants,
            actions,
            serving: None,
            is_paused: false,
            allowed: 6,
            spent: 0,
            refusals,
        }
    }

    /// Mostly the first.
    fn lean<T: Copy>(&mut self, among: [T; 2]) -> T {
        among[usize::from(self.random.random_ratio(1, 6))]
    }

    fn accepted<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        self.refusals.extend(outcome.as_ref().err().and_then(Error::code));
        assert!(!matches!(outcome, Err(Error::Store(_))));
        outcome.ok()
    }

    fn step(&mut self, number: usize) {
        self.world.wait(HOUR / 100);
        let release = self.lean(self.releases);
        let recent =
            self.actions[self.actions.len().saturating_sub(2)..].choose(&mut self.random).cloned();
        match (self.random.random_range(0..40), recent) {
            (0..5, _) => self.grant(release),
            (5..8, _) => {
                let outcome = self.world.control(self.world.cutover(release));
                self.serving = self.accepted(outcome).map_or(self.serving, |_| Some(release));
            }
            (8..10, _) => self.revoke(),
            (10, _) => self.discredit(release),
            (11..13, _) => {
                drop(self.world.admit_on("verifier", self.world.proof(release)).unwrap())
            }
            (13, _) => self.world.wait(HOUR),
            (14, _) => {
                self.world
                    .control(Allocation { budget: runs(3), ..Allocation::default() })
                    .unwrap();
                self.allowed += 3;
            }
            (15..17, _) => {
                self.is_paused = self.random.random_ratio(1, 3);
                self.world.authority().set_paused(self.is_paused).unwrap();
            }
            (17, Some((action, _))) => {
                let outcome = self
                    .world
                    .control(Recovery { action_id: action.action_id, reason: "Looked".into() });
                self.serving = self.accepted(outcome).map_or(self.serving, |_| None);
            }
            (18..29, Some((action, grant_id))) => self.execute(&action, &grant_id),
            _ => self.dispatch(action(&format!("a{number}"), release)),
        }
        let budget = self.world.institution().budget;
        let [reserved, spent] = [budget.reserved, budget.spent].map(|it| it.values().sum::<u64>());
        assert!(self.spent <= reserved + spent && reserved + spent <= self.allowed);
    }

    fn grant(&mut self, release: Digest) {
        let earlier = Vec::from_iter(self.grants.keys().cloned()).choose(&mut self.random).cloned();
        let terms = Grant {
            targets: [self.lean(TARGETS).to_owned()].into(),
            context: name(self.lean(CONTEXTS)),
            ceilings: runs(self.random.random_range(1..6)),
            replaces: earlier.filter(|_| self.random.random_ratio(1, 3)),
            ..self.world.grant(release)
        };
        let Some(id) = self.accepted(self.world.control(terms.clone())) else { return };
        terms.replaces.iter().for_each(|id| self.grants.get_mut(id).unwrap().has_ended = true);
        self.grants.insert(id, Held { terms, has_ended: false, spent: 0 });
    }

    fn revoke(&mut self) {
        let busy = self.actions.last().map(|(_, grant_id)| grant_id.clone());
        let Some(id) = busy.or_else(|| self.grants.keys().next().cloned()) else { return };
        self.world.revoke(&id).unwrap();
        self.grants.get_mut(&id).unwrap().has_ended = true;
    }

    fn discredit(&mut self, release: Digest) {
        let reason = "Doubts".to_owned();
        match self.random.random() {
            true => self.world.control(Admission { release, ruling: Ruling::Refuse, reason }),
            false => self.world.control(Impairment {
                release,
                claims: [Claim::Correctness].into(),
                reason,
            }),
        }
        .unwrap();
        self.grants.values_mut().for_each(|held| held.has_ended |= held.terms.subject == release);
    }

    fn dispatch(&mut self, action: Action) {
        let (target, context) = (self.lean(TARGETS).to_owned(), name(self.lean(CONTEXTS)));
        let action = Action { target, context, cost: runs(self.lean([1, 2])), ..action };
        let action = if self.random.random_ratio(1, 15) { told_to("fail", action) } else { action };
        let grant_id = self.accepted(self.world.dispatch(&action));
        self.actions.extend(grant_id.map(|grant_id| (action, grant_id)));
    }

    fn execute(&mut self, action: &Action, grant_id: &Name) {
        let earlier_calls = self.world.calls.lock().unwrap().clone();
        self.accepted(self.world.execute(action.action_id.as_str()));
        if self.world.call_count() == earlier_calls.len() {
            return;
        }
        assert!(!earlier_calls.contains(&action.action_id), "it ran twice");
        assert!(!self.is_paused && self.serving == Some(action.subject));
        let Held { terms, has_ended, spent } = self.grants.get_mut(grant_id).unwrap();
        assert!(!*has_ended && self.world.now() < terms.expires_at, "its grant is not live");
        assert!(terms.subject == action.subject && terms.targets.contains(&action.target));
        assert_eq!(terms.context, action.context);
        *spent += action.cost[&name("runs")];
        self.spent += action.cost[&name("runs")];
        assert!(
            *spent <= terms.ceilings[&name("runs")] && self.spent <= self.allowed,
            "it overspent"
        );
    }
}

#[test]
fn no_action_runs_without_one_live_grant_and_nothing_is_overspent() {
    let (mut calls, mut refusals) = (0, Vec::new());
    for seed in 0..16 {
        println!("seed {seed}");
        let mut model = Model::new(seed);
        (0..160).for_each(|number| model.step(number));
        calls += model.world.call_count();
        refusals.append(&mut model.refusals);
    }
    // Or the sequences would prove nothing.
    assert!(calls > 50, "{calls}");
    for code in [
        Code::GrantRevoked,
        Code::GrantExpired,
        Code::GrantExhausted,
        Code::GrantReplaced,
        Code::BudgetExhausted,
        Code::SplitGrant,
        Code::ProofVoided,
        Code::NotServing,
        Code::Paused,
    ] {
        assert!(refusals.contains(&code), "{code:?}");
    }
}
