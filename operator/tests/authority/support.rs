//! An institution in a home of its own, with a clock that the test moves.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use successor_operator::authority::*;
use successor_protocol::decision::Decision;
use successor_protocol::fault::Party;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Program, Release};
use successor_protocol::proof::{Claim, Disclosure, Finding, Proof};
use successor_protocol::trust::{Anchor, Provenance, Role};
use successor_protocol::{Digest, Name, Record, SecretKey, Signed, Timestamp};
use successor_store::Home;
use tempfile::TempDir;

pub(crate) const HOUR: Duration = Duration::from_secs(3600);
pub(crate) const CONTROLS: [Role; 4] =
    [Role::Controller, Role::Admission, Role::Authority, Role::Acceptance];

pub(crate) fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub(crate) fn digest(text: &str) -> Digest {
    Digest::of_encoded("test", text.as_bytes())
}

pub(crate) fn runs(count: u64) -> Amounts {
    [(name("runs"), count)].into()
}

/// The key of the principal with this name.
pub(crate) fn key(principal: &str) -> SecretKey {
    SecretKey::from_seed(digest(principal).as_bytes())
}

pub(crate) fn manifest(command: &str) -> Release {
    Program {
        arguments: vec![command.into()],
        snapshot: digest("files"),
        interpreters: vec![],
        access: Default::default(),
    }
    .into()
}

#[track_caller]
pub(crate) fn refused<T: Debug>(outcome: Result<T, Error>, code: Code) {
    assert_eq!(outcome.as_ref().err().and_then(Error::code), Some(code), "{outcome:?}");
}

pub(crate) fn constitution() -> Constitution {
    Constitution {
        goal: "Count things".into(),
        mission: digest("mission"),
        ceiling: Scope::Sandbox,
        required_claims: [Claim::Correctness].into(),
        demands_advantage: false,
        budget: runs(100),
        unknown_costs: BTreeSet::new(),
    }
}

pub(crate) fn action(id: &str, subject: Digest) -> Action {
    Action {
        action_id: name(id),
        subject,
        action: name("count"),
        tool: name("counter"),
        target: "sheep".into(),
        context: name("night"),
        environment: digest("environment"),
        arguments: BTreeMap::new(),
        cost: runs(1),
    }
}

pub(crate) struct World {
    pub(crate) home: Home,
    pub(crate) id: Name,
    clock: Arc<Mutex<Timestamp>>,
    decisions: AtomicU64,
    /// The actions whose handler was called, in order.
    pub(crate) calls: Mutex<Vec<Name>>,
    _folder: TempDir,
}

impl World {
    pub(crate) fn new() -> Self {
        Self::under(constitution())
    }

    pub(crate) fn under(constitution: Constitution) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let clock = Arc::new(Mutex::new(successor_store::now().after(HOUR)));
        let shared = Arc::clone(&clock);
        let home = Home::open_or_create(folder.path(), Party::Operator).unwrap();
        let home = home.with_clock(move || *shared.lock().unwrap());
        let (decisions, calls) = Default::default();
        let world = Self { home, id: name("shepherd"), clock, decisions, calls, _folder: folder };
        world.trust("controller", &CONTROLS);
        world.trust("producer", &[Role::Producer]);
        world.trust("verifier", &[Role::Verifier]);
        world.control(constitution).unwrap();
        world.control(world.evidence("workloads")).unwrap();
        world
    }

    pub(crate) fn authority(&self) -> Authority<'_> {
        Authority::new(&self.home)
    }

    pub(crate) fn institution(&self) -> Institution {
        self.authority().institution(&self.id).unwrap()
    }

    pub(crate) fn history(&self) -> Vec<Happening> {
        self.authority().history(&self.id).unwrap()
    }

    pub(crate) fn now(&self) -> Timestamp {
        *self.clock.lock().unwrap()
    }

    pub(crate) fn set_clock(&self, time: Timestamp) {
        *self.clock.lock().unwrap() = time;
    }

    pub(crate) fn wait(&self, duration: Duration) {
        self.set_clock(self.now().after(duration));
    }

    pub(crate) fn trust(&self, principal: &str, roles: &[Role]) {
        let anchor = Anchor::local(key(principal).public(), roles.iter().copied());
        self.authority().trust(name(principal), anchor).unwrap();
    }

    pub(crate) fn trust_as_independent(&self, principal: &str) {
        let anchor = Anchor {
            provenance: Provenance::Independent,
            independence_attestation: "Another organisation".into(),
            ..Anchor::local(key(principal).public(), [Role::Verifier])
        };
        self.authority().trust(name(principal), anchor).unwrap();
    }

    pub(crate) fn sign<T: Record>(&self, by: &str, id: &str, terms: T) -> Signed<Decision<T>> {
        let decision = self.authority().decision(self.id.clone(), name(id), terms);
        Signed::new(decision, name(by), &key(by)).unwrap()
    }

    /// Applies `terms` under a new id, which it gives. A refusal must leave the history as it was.
    pub(crate) fn decide<T: Record>(&self, by: &str, terms: T) -> Result<Name, Error>
    where
        Command: From<Signed<Decision<T>>>,
    {
        let id = format!("decision-{}", self.decisions.fetch_add(1, Ordering::Relaxed));
        let before = self.authority().institution(&self.id).ok();
        let outcome = self.authority().apply(self.sign(by, &id, terms));
        assert_eq!(self.authority().institution(&self.id).ok() == before, outcome.is_err());
        outcome.map(|()| name(&id))
    }

    pub(crate) fn control<T: Record>(&self, terms: T) -> Result<Name, Error>
    where
        Command: From<Signed<Decision<T>>>,
    {
        self.decide("controller", terms)
    }

    pub(crate) fn evidence(&self, what: &str) -> Evidence {
        Evidence {
            digest: digest(what),
            description: what.into(),
            scope: name("counting"),
            uses: [Use::Formation, Use::Proof].into(),
            restrictions: BTreeSet::new(),
            protected: false,
            parents: BTreeSet::new(),
            valid_until: self.now().after(10_000 * HOUR),
        }
    }

    pub(crate) fn register(&self, release: Release) -> Result<Digest, Error> {
        let digest = release.digest().unwrap();
        self.decide("producer", Nomination { release }).map(|_| digest)
    }

    pub(crate) fn proof(&self, release: Digest) -> Proof {
        Proof {
            release,
            mission: digest("mission"),
            environment: digest("environment"),
            isolation: Isolation::Namespaces,
            claims: [(Claim::Correctness, Finding::Passed)].into(),
            comparators: BTreeMap::new(),
            evidence: [digest("workloads")].into(),
            provenance: Provenance::Local,
            disclosure: Disclosure::same_operator(),
            unknown_costs: BTreeSet::new(),
            issued_at: self.now(),
            valid_until: self.now().after(1000 * HOUR),
        }
    }

    pub(crate) fn admission(release: Digest, proof: Name) -> Admission {
        let ruling = Ruling::Admit { environment: digest("environment"), proofs: [proof].into() };
        Admission { release, ruling, reason: "Proved".into() }
    }

    pub(crate) fn admit_on(&self, verifier: &str, proof: Proof) -> Result<Name, Error> {
        let release = proof.release;
        self.control(Self::admission(release, self.decide(verifier, proof)?))
    }

    /// A new release that is proved and admitted.
    pub(crate) fn admitted(&self, command: &str) -> Digest {
        let release = self.register(manifest(command)).unwrap();
        self.admit_on("verifier", self.proof(release)).unwrap();
        release
    }

    /// One that covers [`action`], ten times, for two hours.
    pub(crate) fn grant(&self, subject: Digest) -> Grant {
        Grant {
            subject,
            scope: Scope::Sandbox,
            actions: [name("count")].into(),
            tools: [name("counter")].into(),
            targets: ["sheep".to_owned()].into(),
            context: name("night"),
            environment: digest("environment"),
            ceilings: runs(10),
            expires_at: self.now().after(2 * HOUR),
            needs_approval: false,
            rollback: None,
            replaces: None,
        }
    }

    pub(crate) fn cutover(&self, release: Digest) -> Cutover {
        Cutover {
            release,
            expected_revision: self.institution().revision,
            reason: "Ready".into(),
            rollback: false,
        }
    }

    /// A release that serves, and its grant as `change` left it.
    pub(crate) fn serving_with(&self, change: impl FnOnce(&mut Grant)) -> (Digest, Name) {
        let release = self.admitted("first");
        let mut grant = self.grant(release);
        change(&mut grant);
        let grant_id = self.control(grant).unwrap();
        self.control(self.cutover(release)).unwrap();
        (release, grant_id)
    }

    pub(crate) fn serving(&self) -> (Digest, Name) {
        self.serving_with(|_| {})
    }

    pub(crate) fn revoke(&self, grant_id: &Name) -> Result<Name, Error> {
        self.control(Revocation { grant_id: grant_id.clone(), reason: "Enough".into() })
    }

    /// Its handler spends what the action reserved, unless an argument tells it to `fail` or `overrun`.
    pub(crate) fn gateway(&self) -> Gateway<'_> {
        let mut gateway = Gateway::new(self.authority(), self.id.clone());
        gateway.install(name("counter"), |action| {
            self.calls.lock().unwrap().push(action.action_id.clone());
            let is_told = |to| action.arguments.contains_key(&name(to));
            let spent = if is_told("overrun") { runs(50) } else { action.cost.clone() };
            if is_told("fail") {
                Err("lost".into())
            } else {
                Ok(Effect { output: b"3".into(), spent })
            }
        });
        gateway
    }

    pub(crate) fn dispatch(&self, action: &Action) -> Result<Name, Error> {
        self.gateway().dispatch(action, None)
    }

    pub(crate) fn execute(&self, id: &str) -> Result<Effect, Error> {
        self.gateway().execute(&name(id))
    }

    pub(crate) fn act(&self, action: &Action) -> Result<Effect, Error> {
        self.dispatch(action).and_then(|_| self.gateway().execute(&action.action_id))
    }

    pub(crate) fn call_count(&self) -> usize {
        self.calls.lock().unwrap().len()
    }

    pub(crate) fn runs_left(&self) -> u64 {
        self.institution().budget.left(&name("runs"))
    }
}

pub(crate) fn told_to(what: &str, action: Action) -> Action {
    Action { arguments: [(name(what), String::new())].into(), ..action }
}
