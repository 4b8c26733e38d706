//! Terms that say too little or too much, or that name the wrong thing.

use successor_operator::authority::*;
use successor_operator::jobs::{Graph, JobRecovery, Seal};
use successor_protocol::limits;
use successor_protocol::proof::{Claim, ComparatorFamily, Proof};
use successor_protocol::trust::Anchor;

use crate::graphs::chain;
use crate::support::*;

#[test]
fn a_grant_that_leaves_a_part_empty_is_incomplete() {
    let world = World::new();
    let release = world.admitted("first");
    let whole = || world.grant(release);
    for partial in [
        Grant { scope: Scope::None, ..whole() },
        Grant { actions: [].into(), ..whole() },
        Grant { tools: [].into(), ..whole() },
        Grant { targets: [].into(), ..whole() },
        Grant { ceilings: [].into(), ..whole() },
    ] {
        refused(world.control(partial), Code::Incomplete);
    }
    world.control(whole()).unwrap();
}

#[test]
fn a_proof_an_impairment_and_a_constitution_each_need_a_claim() {
    let world = World::new();
    let release = world.admitted("first");
    refused(
        world.decide("verifier", Proof { claims: [].into(), ..world.proof(release) }),
        Code::Incomplete,
    );
    refused(
        world.control(Impairment { release, claims: [].into(), reason: "Doubts".into() }),
        Code::Incomplete,
    );
    let lax = Constitution { required_claims: [].into(), ..constitution() };
    let decision = world.authority().decision(name("goatherd"), name("founding"), lax);
    let signed = successor_protocol::Signed::new(decision, name("controller"), &key("controller"));
    refused(world.authority().apply(signed.unwrap()), Code::Incomplete);
}

#[test]
fn a_designation_needs_a_verifier_and_a_comparator_and_a_principal_needs_a_role() {
    let world = World::new();
    let designate = |verifiers, comparators: &[ComparatorFamily]| {
        let comparators = comparators.iter().copied().collect();
        world.control(Designation { claim: Claim::Advantage, verifiers, comparators })
    };
    refused(designate(0, &[ComparatorFamily::Human]), Code::Incomplete);
    refused(designate(1, &[]), Code::Incomplete);
    designate(1, &[ComparatorFamily::Human]).unwrap();
    let idle = Anchor::local(key("idle").public(), []);
    refused(world.authority().trust(name("idle"), idle), Code::Incomplete);
}

#[test]
fn a_memory_needs_a_use_and_evidence_which_must_not_have_expired() {
    let world = World::new();
    let memory = || MemoryAdmission {
        knowledge: 3.into(),
        ruling: MemoryRuling::Admit,
        mission: digest("mission"),
        uses: [Use::Formation].into(),
        evidence: [digest("workloads")].into(),
        valid_until: world.now().after(HOUR),
    };
    refused(world.control(MemoryAdmission { uses: [].into(), ..memory() }), Code::Incomplete);
    refused(world.control(MemoryAdmission { evidence: [].into(), ..memory() }), Code::Incomplete);
    world.control(memory()).unwrap();
    let stale = Evidence { valid_until: world.now(), ..world.evidence("stale") };
    refused(world.control(stale), Code::EvidenceExpired);
}

#[test]
fn a_release_is_nominated_once() {
    let world = World::new();
    world.register(manifest("first")).unwrap();
    refused(world.register(manifest("first")), Code::ReleaseExists);
}

#[test]
fn a_rollback_leads_only_to_the_release_that_was_replaced() {
    let world = World::new();
    let [first, second, third] =
        ["first", "second", "third"].map(|command| world.admitted(command));
    for release in [first, second, third] {
        world.control(world.grant(release)).unwrap();
    }
    for release in [first, second] {
        world.control(world.cutover(release)).unwrap();
    }
    let roll_back = |to| world.control(Cutover { rollback: true, ..world.cutover(to) });
    refused(roll_back(third), Code::NoPredecessor);
    roll_back(first).unwrap();
}

#[test]
fn active_grants_and_the_proofs_of_an_admission_are_limited() {
    let world = World::new();
    let release = world.admitted("first");
    for _ in 0..limits::GRANTS {
        world.control(world.grant(release)).unwrap();
    }
    refused(world.control(world.grant(release)), Code::TooLarge);

    let proofs =
        (0..=limits::RECENT_PROOFS).map(|number| name(&format!("proof-{number}"))).collect();
    let ruling = Ruling::Admit { environment: digest("environment"), proofs };
    refused(world.control(Admission { release, ruling, reason: "Proved".into() }), Code::TooLarge);
}

#[test]
fn a_graph_has_few_edges_and_an_attempt_for_each_job_and_only_a_taken_job_is_recovered() {
    let world = World::new();
    let seal = |change: fn(&mut Graph)| {
        let mut graph = chain();
        change(&mut graph);
        world.control(Seal { graph })
    };
    refused(seal(|graph| graph.jobs[0].attempts = 0), Code::Incomplete);
    refused(
        seal(|graph| graph.edges.resize(limits::EDGES + 1, graph.edges[0].clone())),
        Code::TooLarge,
    );
    seal(|_| ()).unwrap();
    let (job_id, authorization_id) = (name("constitution"), name("none"));
    refused(
        world.control(JobRecovery { job_id, authorization_id, reason: "Looked".into() }),
        Code::NothingToRecover,
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn open_actions_are_limited() {
    let world = World::under(Constitution { budget: runs(5000), ..constitution() });
    let (release, _) = world.serving_with(|grant| grant.ceilings = runs(5000));
    for number in 0..limits::OPEN_ACTIONS {
        world.dispatch(&action(&format!("action-{number}"), release)).unwrap();
    }
    refused(world.dispatch(&action("one-more", release)), Code::TooLarge);
}
