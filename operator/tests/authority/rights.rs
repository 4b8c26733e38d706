//! Evidence and memory.

use serde_json::json;
use successor_operator::authority::*;
use successor_protocol::Digest;
use successor_protocol::program::{Origin, Release};
use successor_protocol::trust::Role;

use crate::support::*;

fn derived(world: &World, what: &str, parent: &str) -> Evidence {
    Evidence { parents: [digest(parent)].into(), ..world.evidence(what) }
}

fn memory(world: &World, ruling: MemoryRuling, evidence: &str) -> MemoryAdmission {
    MemoryAdmission {
        knowledge: json!({"sheep": 3}),
        ruling,
        mission: digest("mission"),
        uses: [Use::Formation].into(),
        evidence: [digest(evidence)].into(),
        valid_until: world.now().after(HOUR),
    }
}

fn formed_with(memory: Digest, command: &str) -> Release {
    let origin = Origin {
        model: None,
        supplier: name("hand"),
        formation: digest("notes"),
        parent: None,
        memory: [memory].into(),
    };
    Release { origin: Some(origin), ..manifest(command) }
}

#[test]
fn derived_evidence_cannot_widen_its_rights() {
    let world = World::new();
    let narrow = |evidence| Evidence {
        uses: [Use::Proof].into(),
        restrictions: ["No resale".to_owned()].into(),
        protected: true,
        ..evidence
    };
    world.control(narrow(world.evidence("licensed"))).unwrap();
    let child = || narrow(derived(&world, "child", "licensed"));
    for wider in [
        Evidence { uses: [Use::Proof, Use::Formation].into(), ..child() },
        Evidence { restrictions: [].into(), ..child() },
        Evidence { scope: name("shearing"), ..child() },
        Evidence { protected: false, ..child() },
    ] {
        refused(world.control(wider), Code::RightsWidened);
    }
    refused(world.control(world.evidence("licensed")), Code::EvidenceExists);
    world.control(child()).unwrap();
}

#[test]
fn all_that_derives_from_evidence_lapses_with_it() {
    for code in [Code::EvidenceRevoked, Code::EvidenceExpired] {
        let world = World::new();
        world
            .control(Evidence {
                valid_until: world.now().after(HOUR / 2),
                ..world.evidence("root")
            })
            .unwrap();
        world.control(derived(&world, "child", "root")).unwrap();
        world.control(derived(&world, "grandchild", "child")).unwrap();
        let admission = memory(&world, MemoryRuling::Admit, "grandchild");
        let release = formed_with(admission.memory().unwrap(), "first");
        world.control(admission).unwrap();
        let release = world.register(release).unwrap();
        world.admit_on("verifier", world.proof(release)).unwrap();
        world.control(world.grant(release)).unwrap();
        world.control(world.cutover(release)).unwrap();
        world.dispatch(&action("queued", release)).unwrap();

        match code {
            Code::EvidenceExpired => world.wait(HOUR / 2),
            _ => drop(
                world
                    .control(EvidenceRevocation {
                        evidence: digest("root"),
                        reason: "Withdrawn".into(),
                    })
                    .unwrap(),
            ),
        }
        refused(world.execute("queued"), code);
        refused(world.control(derived(&world, "another", "child")), code);
    }
}

#[test]
fn evidence_lapses_when_whoever_signed_any_of_its_ancestors_is_no_longer_trusted() {
    let world = World::new();
    world.trust("owner", &[Role::Acceptance]);
    world.decide("owner", world.evidence("root")).unwrap();
    world.control(derived(&world, "child", "root")).unwrap();
    world.authority().withdraw_trust(name("owner")).unwrap();
    refused(world.control(derived(&world, "grandchild", "child")), Code::TrustWithdrawn);
}

#[test]
fn the_latest_ruling_on_a_memory_counts() {
    let world = World::new();
    let id = memory(&world, MemoryRuling::Admit, "workloads").memory().unwrap();
    let rule = |ruling| world.control(memory(&world, ruling, "workloads")).unwrap();
    let recall = |purpose| world.authority().memory(&world.id, &id, purpose);
    refused(recall(Use::Formation), Code::UnknownMemory);
    rule(MemoryRuling::Admit);
    assert_eq!(recall(Use::Formation).unwrap(), json!({"sheep": 3}));
    refused(recall(Use::Proof), Code::UseNotPermitted);
    let release = world.register(formed_with(id, "first")).unwrap();

    rule(MemoryRuling::Quarantine);
    refused(recall(Use::Formation), Code::MemoryQuarantined);
    refused(world.register(formed_with(id, "second")), Code::MemoryQuarantined);
    refused(world.admit_on("verifier", world.proof(release)), Code::MemoryQuarantined);
    rule(MemoryRuling::Reject);
    refused(recall(Use::Formation), Code::MemoryRejected);
    rule(MemoryRuling::Admit);
    world.wait(HOUR);
    refused(recall(Use::Formation), Code::MemoryExpired);
}

#[test]
fn no_memory_rests_on_a_final_examination_or_serves_another_mission() {
    let world = World::new();
    world.control(Evidence { protected: true, ..world.evidence("finals") }).unwrap();
    refused(world.control(memory(&world, MemoryRuling::Admit, "finals")), Code::ProtectedEvidence);
    let foreign = MemoryAdmission {
        mission: digest("other"),
        ..memory(&world, MemoryRuling::Admit, "workloads")
    };
    refused(world.control(foreign), Code::WrongMission);
}
