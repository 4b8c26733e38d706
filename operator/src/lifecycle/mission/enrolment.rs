//! What an examination enters in its mission's institution: terms and releases before, proofs after.
//! It admits and grants nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use successor_protocol::examination::Examination;
use successor_protocol::freeze::Freeze;
use successor_protocol::mission::Mission;
use successor_protocol::program::Release;
use successor_protocol::proof::{Claim, unmeasured_costs};
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Name, limits};
use successor_runner::missions::MissionFile;

use crate::authority::books::Books;
use crate::authority::local::{LocalPrincipals, VERIFIER};
use crate::authority::refusal::{Checked, passes};
use crate::authority::{
    Amendment, Amounts, Constitution, Desk, Evidence, Nomination, ReleaseRow, Use,
};

pub(in crate::lifecycle) fn enrol(
    desk: &mut Desk<'_, '_>,
    principals: &LocalPrincipals,
    file: &MissionFile,
    freeze: &Freeze,
) -> Checked {
    principals.install(
        desk,
        (freeze.verifier_name.as_str() == VERIFIER).then_some(freeze.parties.verifier),
    )?;
    adopt(desk, principals, file, &freeze.mission, Name::from(freeze.examination_id).and("terms"))?;
    [&freeze.systems.current, &freeze.systems.candidate]
        .into_iter()
        .try_for_each(|release| nominate(desk, principals, &file.name, release).map(drop))
}

/// Founds the institution on these terms, or amends those in force.
pub(in crate::lifecycle) fn adopt(
    desk: &mut Desk<'_, '_>,
    principals: &LocalPrincipals,
    file: &MissionFile,
    terms: &Mission,
    decision_id: Name,
) -> Checked {
    let (id, goal, ceiling) = (&file.name, file.goal.clone(), file.ceiling);
    let mission = terms.asking(Expectation::Advantage).digest()?;
    let books = Books::or_blank(desk.journal.state(), id)?;
    if !passes(books.constitution())? {
        let constitution = Constitution {
            goal,
            mission,
            ceiling,
            required_claims: [Claim::Correctness].into(),
            demands_advantage: true,
            budget: Amounts::new(),
            unknown_costs: unmeasured_costs(),
        };
        return principals.controller.decide(desk, id, decision_id, constitution);
    }
    let in_force = books.constitution()?;
    let is_in_force =
        (&in_force.goal, in_force.mission, in_force.ceiling) == (&goal, mission, ceiling);
    // A daily check may try out other terms, and leaves those in force alone.
    if is_in_force || terms.rule.expect != Expectation::Advantage {
        return Ok(());
    }
    principals.controller.decide(desk, id, decision_id, Amendment { goal, mission, ceiling })
}

/// Registers `release`, unless it is known, and gives its digest.
pub(in crate::lifecycle) fn nominate(
    desk: &mut Desk<'_, '_>,
    principals: &LocalPrincipals,
    institution: &Name,
    release: &Release,
) -> Checked<Digest> {
    let digest = release.digest()?;
    if desk.books(institution)?.get::<ReleaseRow>(digest)?.is_none() {
        let (id, release) = (Name::fixed("release").and(digest), release.clone());
        principals.producer.decide(desk, institution, id, Nomination { release })?;
    }
    Ok(digest)
}

/// Records the proofs, whatever they found, unless the terms were never in force.
pub(in crate::lifecycle) fn record(
    desk: &mut Desk<'_, '_>,
    principals: &LocalPrincipals,
    examination: &Examination,
) -> Checked {
    let (freeze, receipt) = (examination.freeze(), examination.receipt());
    let (id, terms) =
        (&freeze.institution_id, freeze.mission.asking(Expectation::Advantage).digest()?);
    if receipt.proofs.is_empty() || !desk.books(id)?.has_adopted(&terms)? {
        return Ok(());
    }
    let evidence = Evidence {
        digest: receipt.freeze,
        description: format!("Examination {}", freeze.examination_id),
        scope: id.clone(),
        uses: [Use::Proof].into(),
        restrictions: BTreeSet::new(),
        protected: true,
        parents: BTreeSet::new(),
        // Its proofs have their own, earlier end.
        valid_until: receipt.issued_at.after(Duration::from_millis(limits::VALIDITY_MS)),
    };
    principals.controller.decide(
        desk,
        id,
        Name::from(freeze.examination_id).and("evidence"),
        evidence,
    )?;
    receipt.proofs.iter().try_for_each(|proof| desk.decide(proof.clone().into()))
}
