//! When a proof counts.

use successor_operator::authority::*;
use successor_protocol::program::{Interpreter, Origin, Program, Release};
use successor_protocol::proof::{Claim, Disclosure, Finding, Proof};
use successor_protocol::trust::Provenance;

use crate::support::*;

#[test]
fn a_local_verifier_cannot_claim_independence() {
    let world = World::new();
    let release = world.register(manifest("first")).unwrap();
    let proof = Proof { provenance: Provenance::Independent, ..world.proof(release) };
    refused(world.decide("verifier", proof), Code::NotIndependent);
}

#[test]
fn a_proof_cannot_be_reused_after_any_part_of_the_release_changed() {
    let world = World::new();
    let original = manifest("first");
    let proof =
        world.decide("verifier", world.proof(world.register(original.clone()).unwrap())).unwrap();
    let program = || original.program().unwrap().clone();
    let interpreter = Interpreter {
        path: "/bin/sh".into(),
        digest: digest("sh"),
        prefixes: vec![],
        packages: None,
    };
    let origin = Origin {
        model: None,
        supplier: name("hand"),
        formation: digest("notes"),
        parent: None,
        memory: [].into(),
    };
    for changed in [
        manifest("second"),
        Program { snapshot: digest("other files"), ..program() }.into(),
        Program { interpreters: vec![interpreter], ..program() }.into(),
        Release { origin: Some(origin), ..original.clone() },
    ] {
        let changed = world.register(changed).unwrap();
        refused(world.control(World::admission(changed, proof.clone())), Code::WrongRelease);
    }
}

#[test]
fn a_proof_is_kept_whatever_it_says_but_supports_only_what_it_shows() {
    let world = World::new();
    let release = world.register(manifest("first")).unwrap();
    world.control(Evidence { uses: [Use::Formation].into(), ..world.evidence("drafts") }).unwrap();
    let good = || world.proof(release);
    let silent = Disclosure { funding: String::new(), ..Disclosure::same_operator() };
    for (proof, code) in [
        (Proof { mission: digest("other"), ..good() }, Code::WrongMission),
        (Proof { environment: digest("other"), ..good() }, Code::WrongEnvironment),
        (Proof { valid_until: world.now(), ..good() }, Code::ProofExpired),
        (Proof { disclosure: silent, ..good() }, Code::NoDisclosure),
        (Proof { evidence: [digest("hearsay")].into(), ..good() }, Code::UnknownEvidence),
        (Proof { evidence: [digest("drafts")].into(), ..good() }, Code::UseNotPermitted),
        (
            Proof { claims: [(Claim::Safety, Finding::Passed)].into(), ..good() },
            Code::ClaimNotProved,
        ),
        (
            Proof { claims: [(Claim::Correctness, Finding::Failed)].into(), ..good() },
            Code::ClaimNotProved,
        ),
    ] {
        let recorded = world.decide("verifier", proof).unwrap();
        refused(world.control(World::admission(release, recorded)), code);
    }
}

#[test]
fn a_grant_lapses_with_the_proof_under_it() {
    let world = World::new();
    let (release, _) =
        world.serving_with(|grant| grant.expires_at = world.now().after(5000 * HOUR));
    world.wait(1000 * HOUR);
    refused(world.dispatch(&action("late", release)), Code::ProofExpired);
}

#[test]
fn a_later_failure_voids_the_same_claim_and_no_other() {
    let world = World::new();
    let (release, _) = world.serving();
    let fail = |claim| {
        world.wait(HOUR / 60);
        let claims = [(claim, Finding::Failed)].into();
        world.decide("verifier", Proof { claims, ..world.proof(release) }).unwrap();
    };
    fail(Claim::Advantage);
    world.act(&action("one", release)).unwrap();
    fail(Claim::Correctness);
    refused(world.dispatch(&action("two", release)), Code::ProofVoided);
}

#[test]
fn an_impairment_ends_what_rests_on_the_claim_until_all_of_it_is_redone() {
    let world = World::new();
    let (release, _) = world.serving();
    let postdated = Proof { issued_at: world.now().after(HOUR), ..world.proof(release) };
    let postdated = world.decide("verifier", postdated).unwrap();
    let claims = [Claim::Correctness].into();
    world.control(Impairment { release, claims, reason: "A report".into() }).unwrap();
    refused(world.dispatch(&action("one", release)), Code::ProofVoided);
    refused(world.control(World::admission(release, postdated)), Code::ProofVoided);

    world.wait(HOUR / 60);
    world.admit_on("verifier", world.proof(release)).unwrap();
    refused(world.dispatch(&action("one", release)), Code::ProofVoided);
    world.control(world.grant(release)).unwrap();
    world.act(&action("one", release)).unwrap();
}

#[test]
fn alpha_needs_every_cost_known_and_no_overrun() {
    let required_claims = [Claim::Alpha].into();
    let world = World::under(Constitution {
        required_claims,
        unknown_costs: [name("money")].into(),
        ..constitution()
    });
    let release = world.register(manifest("first")).unwrap();
    let claims = [(Claim::Alpha, Finding::Passed)].into();
    let proof = Proof { claims, unknown_costs: [name("review")].into(), ..world.proof(release) };
    let proof = world.decide("verifier", proof).unwrap();
    let admit = || world.control(World::admission(release, proof.clone()));
    for cost in ["money", "review"] {
        refused(admit(), Code::UnknownCost);
        let settles = [(name(cost), "12 units".to_owned())].into();
        world.control(Allocation { settles, ..Allocation::default() }).unwrap();
    }
    admit().unwrap();
    world.control(world.grant(release)).unwrap();
    world.control(world.cutover(release)).unwrap();
    world.act(&told_to("overrun", action("greedy", release))).unwrap();
    refused(admit(), Code::Overrun);
}
