//! What an examination enters in its mission's institution: terms and releases before, proofs after.
//! It admits and grants nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use successor_protocol::Signed;
use successor_protocol::decision::Decision;
use successor_protocol::program::Release;
use successor_protocol::proof::Proof;
use successor_protocol::proof::{Claim, unmeasured_costs};
use successor_protocol::rule::Expectation;
use successor_protocol::v2::RuleNumber;
use successor_protocol::v2::spec::MissionSpec;
use successor_protocol::v2::{Examination, Freeze, Mission};
use successor_protocol::{Digest, Name, limits};

use crate::authority::local::LocalPrincipals;
use crate::authority::registry::VERIFIER;
use crate::authority::{
    Amendment, Amounts, Checked, CheckedTransaction, Constitution, Evidence, InstitutionReader,
    Nomination, ReleaseRow, Use, passes,
};

pub(crate) fn enrol(
    transaction: &mut CheckedTransaction<'_, '_>,
    principals: &LocalPrincipals,
    file: &MissionSpec,
    freeze: &Freeze,
) -> Checked {
    principals.install(
        transaction,
        (freeze.verifier_name.as_str() == VERIFIER).then_some(freeze.parties.verifier),
    )?;
    adopt(
        transaction,
        principals,
        file,
        &freeze.mission,
        Name::from(freeze.examination_id).and("terms"),
    )?;
    [&freeze.systems.current, &freeze.systems.candidate]
        .into_iter()
        .try_for_each(|release| nominate(transaction, principals, &file.name, release).map(drop))
}

/// Founds the institution on these terms, or amends the terms that are in force.
pub(crate) fn adopt(
    transaction: &mut CheckedTransaction<'_, '_>,
    principals: &LocalPrincipals,
    file: &MissionSpec,
    terms: &Mission,
    decision_id: Name,
) -> Checked {
    let (id, goal, ceiling) = (&file.name, file.goal.clone(), file.ceiling);
    let mission = terms.asking(Expectation::Advantage).digest()?;
    let reader = InstitutionReader::or_blank(transaction.journal.state(), id)?;
    if !passes(reader.constitution())? {
        let constitution = Constitution {
            goal,
            mission,
            ceiling,
            required_claims: [Claim::Correctness].into(),
            demands_advantage: true,
            budget: Amounts::new(),
            unknown_costs: unmeasured_costs(),
        };
        return principals.controller.decide(transaction, id, decision_id, constitution);
    }
    let in_force = reader.constitution()?;
    let is_in_force =
        (&in_force.goal, in_force.mission, in_force.ceiling) == (&goal, mission, ceiling);
    // A no-regression check may try out other terms, so it leaves the terms in force alone.
    if is_in_force || terms.rule.expect != Expectation::Advantage {
        return Ok(());
    }
    principals.controller.decide(transaction, id, decision_id, Amendment { goal, mission, ceiling })
}

/// Registers `release`, unless it is known, and gives its digest.
pub(crate) fn nominate(
    transaction: &mut CheckedTransaction<'_, '_>,
    principals: &LocalPrincipals,
    institution: &Name,
    release: &Release,
) -> Checked<Digest> {
    let digest = release.digest()?;
    if transaction.reader(institution)?.get::<ReleaseRow>(digest)?.is_none() {
        let (id, release) = (Name::fixed("release").and(digest), release.clone());
        principals.producer.decide(transaction, institution, id, Nomination { release })?;
    }
    Ok(digest)
}

/// Records the proofs, whatever they found, unless the terms were never in force.
pub(crate) fn record(
    transaction: &mut CheckedTransaction<'_, '_>,
    principals: &LocalPrincipals,
    examination: &Examination,
) -> Checked {
    let (freeze, receipt) = (examination.freeze(), examination.receipt());
    let (id, terms) =
        (&freeze.institution_id, freeze.mission.asking(Expectation::Advantage).digest()?);
    if receipt.proofs.is_empty() || !transaction.reader(id)?.has_adopted(&terms)? {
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
        // The longest validity is safe here, because the proofs carry their own, earlier expiry.
        valid_until: receipt.issued_at.after(Duration::from_millis(limits::VALIDITY_MS)),
    };
    principals.controller.decide(
        transaction,
        id,
        Name::from(freeze.examination_id).and("evidence"),
        evidence,
    )?;
    // An evaluator of release 0.1.0 signs a crash in a free check as a failed claim, which would
    // stop the release that serves.
    let counts = |proof: &&Signed<Decision<Proof>>| {
        examination.releases().iter().any(|(system, release)| {
            *release == proof.unverified().terms.release
                && !receipt.claims_of(system, RuleNumber::LATEST).is_empty()
        })
    };
    receipt
        .proofs
        .iter()
        .filter(counts)
        .try_for_each(|proof| transaction.decide(proof.clone().into()))
}
