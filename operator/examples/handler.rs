//! Takes a release from nothing to one action through a handler of our own, and revokes its grant.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::time::Duration;

use successor_operator::authority::{
    Action, Admission, Authority, Code, Command, Constitution, Cutover, Effect, Evidence, Gateway,
    Grant, Nomination, Revocation, Ruling, Scope, Use,
};
use successor_protocol::builtin::Engine;
use successor_protocol::decision::Decision;
use successor_protocol::fault::Party;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::proof::{Claim, Disclosure, Finding, Proof};
use successor_protocol::trust::{Anchor, Provenance, Role};
use successor_protocol::{Digest, Name, Record, SecretKey, Signed};
use successor_store::Home;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn name(text: &'static str) -> Name {
    Name::fixed(text)
}

/// Someone who signs. In real use, each holds their own key.
struct Principal<'a> {
    name: Name,
    key: SecretKey,
    authority: Authority<'a>,
}

impl<'a> Principal<'a> {
    fn trusted(authority: Authority<'a>, name: Name, roles: &[Role]) -> Outcome<Self> {
        let key = SecretKey::from_seed(&successor_store::random()?);
        authority.trust(name.clone(), Anchor::local(key.public(), roles.iter().copied()))?;
        Ok(Self { name, key, authority })
    }

    fn decide<T: Record>(&self, id: &'static str, terms: T) -> Outcome
    where
        Command: From<Signed<Decision<T>>>,
    {
        let decision = self.authority.decision(name("greeter"), name(id), terms);
        Ok(self.authority.apply(Signed::new(decision, self.name.clone(), &self.key)?)?)
    }
}

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let home = Home::open_or_create(folder.path(), Party::Operator)?;
    let authority = Authority::new(&home);
    let roles = [Role::Controller, Role::Acceptance, Role::Admission, Role::Authority];
    let controller = Principal::trusted(authority, name("controller"), &roles)?;
    let producer = Principal::trusted(authority, name("producer"), &[Role::Producer])?;
    let verifier = Principal::trusted(authority, name("verifier"), &[Role::Verifier])?;

    let [mission, environment, evidence] =
        ["mission", "environment", "evidence"].map(|what| Digest::of_encoded(what, b"example"));
    let now = successor_store::now();
    let in_an_hour = now.after(Duration::from_secs(3600));
    let runs = |count| BTreeMap::from([(name("runs"), count)]);

    let constitution = Constitution {
        goal: "Greet people".into(),
        mission,
        ceiling: Scope::Sandbox,
        required_claims: [Claim::Correctness].into(),
        demands_advantage: false,
        budget: runs(10),
        unknown_costs: BTreeSet::new(),
    };
    controller.decide("constitution", constitution)?;
    let manifest = Release::from(Engine::Current);
    let release = manifest.digest()?;
    producer.decide("nomination", Nomination { release: manifest })?;

    // 1. Proof. An examination's receipt carries one that is signed already.
    let workloads = Evidence {
        digest: evidence,
        description: "The verifier's workloads".into(),
        scope: name("greetings"),
        uses: [Use::Proof].into(),
        restrictions: BTreeSet::new(),
        protected: true,
        parents: BTreeSet::new(),
        valid_until: in_an_hour,
    };
    controller.decide("evidence", workloads)?;
    let proof = Proof {
        release,
        mission,
        environment,
        isolation: Isolation::None,
        claims: [(Claim::Correctness, Finding::Passed)].into(),
        comparators: BTreeMap::new(),
        evidence: [evidence].into(),
        provenance: Provenance::Local,
        disclosure: Disclosure::same_operator(),
        unknown_costs: BTreeSet::new(),
        issued_at: now,
        valid_until: in_an_hour,
    };
    verifier.decide("proof", proof)?;

    // 2. Admission.
    let ruling = Ruling::Admit { environment, proofs: [name("proof")].into() };
    controller
        .decide("admission", Admission { release, ruling, reason: "It is correct".into() })?;

    // 3. Grant.
    let grant = Grant {
        subject: release,
        scope: Scope::Sandbox,
        actions: [name("greet")].into(),
        tools: [name("console")].into(),
        targets: ["world".to_owned()].into(),
        context: name("example"),
        environment,
        ceilings: runs(2),
        expires_at: in_an_hour,
        needs_approval: false,
        rollback: None,
        replaces: None,
    };
    controller.decide("grant", grant)?;

    // 4. Cutover.
    let expected_revision = authority.institution(&name("greeter"))?.revision;
    let reason = "Nothing serves yet".into();
    controller
        .decide("cutover", Cutover { release, expected_revision, reason, rollback: false })?;

    let mut gateway = Gateway::new(authority, name("greeter"));
    gateway.install(name("console"), |action| {
        Ok(Effect { output: format!("Hello, {}", action.target).into_bytes(), spent: runs(1) })
    });
    let action = |id| Action {
        action_id: name(id),
        subject: release,
        action: name("greet"),
        tool: name("console"),
        target: "world".into(),
        context: name("example"),
        environment,
        arguments: BTreeMap::new(),
        cost: runs(1),
    };
    gateway.dispatch(&action("first"), None)?;
    gateway.dispatch(&action("second"), None)?;
    assert_eq!(gateway.execute(&name("first"))?.output, b"Hello, world");

    // Being queued preserves no permission.
    let revocation = Revocation { grant_id: name("grant"), reason: "Once is enough".into() };
    controller.decide("revocation", revocation)?;
    let refusal = gateway.execute(&name("second")).err().ok_or("the second action ran")?;
    assert_eq!(refusal.code(), Some(Code::GrantRevoked));
    println!("The first action ran. The second was refused: {refusal}");
    Ok(())
}
