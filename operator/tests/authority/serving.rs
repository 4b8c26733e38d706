//! Admission, grant and cutover: none implies the next.

use successor_operator::authority::*;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Origin, Release};
use successor_protocol::proof::Proof;
use successor_protocol::trust::Provenance;

use crate::support::*;

#[test]
fn each_of_the_four_facts_is_needed() {
    let world = World::new();
    let release = manifest("first").digest().unwrap();
    let gate = || world.authority().require_serving(&world.id, &release);
    refused(gate(), Code::UnknownRelease);
    world.register(manifest("first")).unwrap();
    refused(gate(), Code::NoProof);
    let proof = world.decide("verifier", world.proof(release)).unwrap();
    refused(world.control(world.grant(release)), Code::NotAdmitted);
    world.control(World::admission(release, proof)).unwrap();
    refused(world.control(world.cutover(release)), Code::NoGrant);
    world.control(world.grant(release)).unwrap();
    refused(gate(), Code::NotServing);
    refused(world.dispatch(&action("early", release)), Code::NotServing);
    world.control(world.cutover(release)).unwrap();
    gate().unwrap();
}

#[test]
fn refusing_a_release_ends_its_grants_for_good() {
    let world = World::new();
    let (release, _) = world.serving();
    world.dispatch(&action("queued", release)).unwrap();
    world.control(Admission { release, ruling: Ruling::Refuse, reason: "Doubts".into() }).unwrap();
    refused(world.execute("queued"), Code::NotAdmitted);
    world.admit_on("verifier", world.proof(release)).unwrap();
    refused(world.dispatch(&action("later", release)), Code::NotAdmitted);
}

#[test]
fn of_two_cutovers_at_one_revision_only_one_applies() {
    let world = World::new();
    let releases = ["first", "second"].map(|command| world.admitted(command));
    releases.iter().for_each(|release| drop(world.control(world.grant(*release)).unwrap()));
    let [first, second] = releases.map(|release| world.cutover(release));
    world.control(first).unwrap();
    refused(world.control(second), Code::StaleRevision);
    assert_eq!(world.institution().serving, Some(releases[0]));
}

#[test]
fn a_replayed_cutover_undoes_nothing() {
    let world = World::new();
    let [first, second] = ["first", "second"].map(|command| world.admitted(command));
    [first, second].iter().for_each(|release| drop(world.control(world.grant(*release)).unwrap()));
    let earlier = world.sign("controller", "to-first", world.cutover(first));
    world.authority().apply(earlier.clone()).unwrap();
    world.authority().apply(earlier.clone()).unwrap();
    world.control(world.cutover(second)).unwrap();
    refused(world.authority().apply(earlier), Code::ReplayedCutover);
    let lineage = world.authority().lineage(&world.id).unwrap();
    assert_eq!(
        Vec::from_iter(lineage.iter().map(|it| (it.from, it.to))),
        [(None, first), (Some(first), second)]
    );
}

#[test]
fn a_cutover_waits_for_actions_in_flight() {
    let world = World::new();
    let ((first, _), second) = (world.serving(), world.admitted("second"));
    world.control(world.grant(second)).unwrap();
    world.dispatch(&action("queued", first)).unwrap();
    refused(world.control(world.cutover(second)), Code::ActionInFlight);
    world.gateway().cancel(&name("queued")).unwrap();
    world.control(world.cutover(second)).unwrap();
    refused(world.execute("queued"), Code::ActionCancelled);
}

#[test]
fn a_descendant_inherits_no_proof_and_no_grant() {
    let world = World::new();
    let child = |parent| {
        let origin = Origin {
            model: None,
            supplier: name("hand"),
            formation: digest("notes"),
            parent: Some(parent),
            memory: [].into(),
        };
        Release { origin: Some(origin), ..manifest("first") }
    };
    refused(world.register(child(digest("nobody"))), Code::UnknownRelease);
    let descendant = world.register(child(world.serving().0)).unwrap();
    refused(world.control(world.cutover(descendant)), Code::NoProof);
    refused(world.dispatch(&action("borrowed", descendant)), Code::WrongSubject);
}

#[test]
fn a_grant_stays_within_the_ceiling_and_the_admitted_environment() {
    let world = World::new();
    let grant = world.grant(world.admitted("first"));
    refused(world.control(Grant { scope: Scope::Production, ..grant.clone() }), Code::AboveCeiling);
    refused(
        world.control(Grant { environment: digest("elsewhere"), ..grant }),
        Code::WrongEnvironment,
    );
    let world = World::under(Constitution { ceiling: Scope::None, ..constitution() });
    refused(world.control(world.grant(world.admitted("first"))), Code::AboveCeiling);
}

#[test]
fn production_needs_independent_proof_in_a_sandbox_and_a_rollback_release() {
    let world = World::under(Constitution { ceiling: Scope::Production, ..constitution() });
    world.trust_as_independent("outsider");
    let [release, fallback] = ["first", "second"].map(|command| world.admitted(command));
    let grant = |rollback| {
        world.control(Grant { scope: Scope::Production, rollback, ..world.grant(release) })
    };
    refused(grant(Some(fallback)), Code::NeedsIndependentProof);
    let independent = |isolation| Proof {
        provenance: Provenance::Independent,
        isolation,
        ..world.proof(release)
    };
    world.admit_on("outsider", independent(Isolation::None)).unwrap();
    refused(grant(Some(fallback)), Code::NeedsIndependentProof);
    world.admit_on("outsider", independent(Isolation::Landlock)).unwrap();
    refused(grant(None), Code::NeedsRollback);
    refused(grant(Some(release)), Code::NeedsRollback);
    grant(Some(fallback)).unwrap();

    world.control(world.cutover(release)).unwrap();
    world
        .control(Admission { release: fallback, ruling: Ruling::Refuse, reason: "Old".into() })
        .unwrap();
    refused(world.dispatch(&action("unbacked", release)), Code::NeedsRollback);
}
