//! Qualification is computed from the proofs, and grants nothing.

use successor_operator::authority::*;
use successor_protocol::proof::ComparatorFamily::{Human, Incumbent};
use successor_protocol::proof::{Claim, ComparatorFamily, Finding, Proof};
use successor_protocol::trust::Provenance;

use crate::support::*;

#[test]
fn each_lack_is_named_until_it_is_met() {
    let world = World::new();
    let release = world.register(manifest("first")).unwrap();
    let lacks = || world.authority().lacks(&world.id, &release).unwrap();
    let prove = |by, provenance, is_replicated, against: &[ComparatorFamily]| {
        let mut proof = Proof { provenance, ..world.proof(release) };
        proof.claims.insert(Claim::Advantage, Finding::Passed);
        proof.comparators.extend(against.iter().map(|family| (*family, digest("rival"))));
        proof.disclosure.externally_replicated = is_replicated;
        world.decide(by, proof).unwrap();
    };
    assert_eq!(lacks(), [Lack::Policy]);
    world
        .control(Designation {
            claim: Claim::Advantage,
            verifiers: 2,
            comparators: [Incumbent, Human].into(),
        })
        .unwrap();
    assert_eq!(lacks()[0], Lack::Proof(Claim::Advantage));

    ["one", "two"].iter().for_each(|outsider| world.trust_as_independent(outsider));
    prove("verifier", Provenance::Local, true, &[Incumbent, Human]);
    assert_eq!(lacks()[0], Lack::IndependentVerifiers { have: 0, need: 2 });
    (0..2).for_each(|_| prove("one", Provenance::Independent, true, &[Incumbent, Human]));
    assert_eq!(lacks()[0], Lack::IndependentVerifiers { have: 1, need: 2 });
    prove("two", Provenance::Independent, false, &[Incumbent, Human]);
    assert_eq!(lacks(), [Lack::Replication, Lack::Comparator(Incumbent), Lack::Comparator(Human)]);
    prove("two", Provenance::Independent, true, &[Incumbent]);
    assert_eq!(lacks(), [Lack::Comparator(Human)]);
    assert_eq!(Qualification::of(&lacks()), Qualification::Hold);
    prove("two", Provenance::Independent, true, &[Human]);
    assert_eq!(Qualification::of(&lacks()), Qualification::Qualified);

    refused(world.control(world.grant(release)), Code::NotAdmitted);
    world.authority().withdraw_trust(name("two")).unwrap();
    assert_eq!(Qualification::of(&lacks()), Qualification::Hold);
}
