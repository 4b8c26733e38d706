//! What every signed decision goes through.

use serde_json::{Value, json};
use successor_operator::authority::*;
use successor_protocol::trust::{Anchor, Provenance, Role};
use successor_protocol::{Signed, canonical};

use crate::support::*;

fn more_runs(count: u64) -> Allocation {
    Allocation { budget: runs(count), ..Allocation::default() }
}

#[test]
fn the_signer_must_be_trusted_in_the_decisions_role() {
    let world = World::new();
    refused(world.decide("stranger", more_runs(1)), Code::UnknownPrincipal);
    refused(world.decide("producer", more_runs(1)), Code::WrongRole);
    let decision = world.authority().decision(world.id.clone(), name("forged"), more_runs(1));
    let forged = Signed::new(decision, name("controller"), &key("producer")).unwrap();
    refused(world.authority().apply(forged), Code::BadSignature);
}

#[test]
fn a_decision_survives_json_unless_it_is_changed() {
    let world = World::new();
    let sent = canonical::to_value(&world.sign("controller", "more", more_runs(1))).unwrap();
    let apply =
        |value: &Value| world.authority().apply(canonical::from_value::<Command>(value).unwrap());
    let mut changed = sent.clone();
    changed["payload"]["terms"]["budget"]["runs"] = json!(1000);
    refused(apply(&changed), Code::BadSignature);
    apply(&sent).unwrap();
    assert_eq!(world.runs_left(), 101);
}

#[test]
fn a_signature_for_one_purpose_serves_no_other() {
    let world = World::new();
    let mut record = canonical::to_value(&world.sign("controller", "more", more_runs(1))).unwrap();
    record["domain"] = json!("cutover");
    let relabelled: Signed<successor_protocol::decision::Decision<Allocation>> =
        canonical::from_value(&record).unwrap();
    refused(world.authority().apply(relabelled), Code::WrongDomain);
}

#[test]
fn repeating_a_decision_is_harmless_and_reusing_its_id_conflicts() {
    let world = World::new();
    let apply = |count| world.authority().apply(world.sign("controller", "more", more_runs(count)));
    apply(5).unwrap();
    apply(5).unwrap();
    refused(apply(6), Code::IdConflict);
    assert_eq!(world.runs_left(), 105);
}

#[test]
fn several_decisions_apply_together_or_not_at_all() {
    let world = World::new();
    let apply = |second_by| {
        let signed = [("controller", "first"), (second_by, "second")];
        world.authority().apply_all(signed.map(|(by, id)| world.sign(by, id, more_runs(5))))
    };
    refused(apply("producer"), Code::WrongRole);
    assert_eq!(world.runs_left(), 100);
    apply("controller").unwrap();
    assert_eq!(world.runs_left(), 110);
}

#[test]
fn a_decision_cannot_be_replayed_in_another_home_or_institution() {
    let (world, elsewhere) = (World::new(), World::new());
    refused(
        elsewhere.authority().apply(world.sign("controller", "more", more_runs(1))),
        Code::WrongHome,
    );
    let decision = world.authority().decision(name("goatherd"), name("more"), more_runs(1));
    let signed = Signed::new(decision, name("controller"), &key("controller")).unwrap();
    refused(world.authority().apply(signed), Code::UnknownInstitution);
    refused(world.control(constitution()), Code::InstitutionExists);
}

#[test]
fn a_producer_cannot_verify_admit_or_grant_its_release_under_another_name() {
    let world = World::new();
    let release = world.admitted("first");
    let proof = world.decide("verifier", world.proof(release)).unwrap();
    let roles = [Role::Verifier, Role::Admission, Role::Authority];
    world
        .authority()
        .trust(name("disguise"), Anchor::local(key("producer").public(), roles))
        .unwrap();
    macro_rules! disguised {
        ($terms:expr) => {{
            let decision = world.authority().decision(world.id.clone(), name("own"), $terms);
            world
                .authority()
                .apply(Signed::new(decision, name("disguise"), &key("producer")).unwrap())
        }};
    }
    refused(disguised!(world.proof(release)), Code::OwnRelease);
    refused(disguised!(World::admission(release, proof)), Code::OwnRelease);
    refused(disguised!(world.grant(release)), Code::OwnRelease);
}

#[test]
fn withdrawing_trust_voids_what_rests_on_the_key() {
    for principal in ["verifier", "producer", "controller"] {
        let world = World::new();
        let (release, _) = world.serving();
        world.dispatch(&action("queued", release)).unwrap();
        world.authority().withdraw_trust(name(principal)).unwrap();
        refused(world.execute("queued"), Code::TrustWithdrawn);
        let again = Anchor::local(key(principal).public(), CONTROLS);
        refused(world.authority().trust(name("new-name"), again), Code::TrustWithdrawn);
    }
}

#[test]
fn an_anchor_cannot_be_replaced_or_called_independent_without_grounds() {
    let world = World::new();
    let trust = |principal, anchor| world.authority().trust(name(principal), anchor);
    let anchor = |of| Anchor::local(key(of).public(), [Role::Verifier]);
    refused(trust("verifier", anchor("other")), Code::PrincipalExists);
    let independent = |of, grounds: &str| Anchor {
        provenance: Provenance::Independent,
        independence_attestation: grounds.into(),
        ..anchor(of)
    };
    refused(trust("other", independent("other", " ")), Code::Unattested);
    refused(trust("other", independent("verifier", "Says so")), Code::Unattested);
}

#[test]
fn setting_the_clock_back_revives_nothing() {
    let world = World::new();
    let ((release, _), start) = (world.serving(), world.now());
    world.wait(3 * HOUR);
    world.control(more_runs(1)).unwrap();
    world.set_clock(start);
    refused(world.dispatch(&action("late", release)), Code::GrantExpired);
}

#[test]
fn a_decision_past_the_size_limit_or_without_a_reason_is_refused() {
    let world = World::new();
    let huge = Evidence { description: "x".repeat(600_000), ..world.evidence("huge") };
    refused(world.control(huge), Code::TooLarge);
    let silent = EvidenceRevocation { evidence: digest("workloads"), reason: " ".into() };
    refused(world.control(silent), Code::Incomplete);
}
