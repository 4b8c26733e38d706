//! What an examination enters in its mission's institution: terms and releases before, proofs after.
//! It admits and grants nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use successor_protocol::examination::Examination;
use successor_protocol::freeze::Freeze;
use successor_protocol::proof::{Claim, unmeasured_costs};
use successor_protocol::rule::Expectation;
use successor_protocol::{Name, limits};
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
    let (id, decision_id) = (&file.name, Name::from(freeze.examination_id).and("terms"));
    let (goal, ceiling, mission) =
        (file.goal.clone(), file.ceiling, freeze.mission.asking(Expectation::Advantage).digest()?);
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
        principals.controller.decide(desk, id, decision_id, constitution)?;
    } else if freeze.mission.rule.expect == Expectation::Advantage {
        // A daily check may try out other terms, and leaves those in force alone.
        let in_force = books.constitution()?;
        if (&in_force.goal, in_force.mission, in_force.ceiling) != (&goal, mission, ceiling) {
            principals.controller.decide(
                desk,
                id,
                decision_id,
                Amendment { goal, mission, ceiling },
            )?;
        }
    }
    for release in [&freeze.systems.current, &freeze.systems.candidate] {
        let digest = release.digest()?;
        if desk.books(id)?.get::<ReleaseRow>(digest)?.is_none() {
            principals.producer.decide(
                desk,
                id,
                Name::fixed("release").and(digest),
                Nomination { release: release.clone() },
            )?;
        }
    }
    Ok(())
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
