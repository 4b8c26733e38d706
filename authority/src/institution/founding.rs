//! An institution's constitution and its budget.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::{Claim, Scope};
use successor_protocol::{Digest, Name};

use super::budget::Amounts;
use super::command::{Signer, Transition, require_text, signed_as};
use super::refusal::{Checked, Code, Stored, passes};
use super::tables::{InForce, InstitutionReader, InstitutionWriter, SOLE, row};

/// Founds an institution. An imported institution needs a new constitution too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Constitution {
    /// What the institution is for.
    pub goal: String,
    /// The digest of the mission that its proofs and memory must be for.
    pub mission: Digest,
    /// The widest scope of any grant.
    pub ceiling: Scope,
    /// What must be proved of a release before it is admitted. At least one.
    pub required_claims: BTreeSet<Claim>,
    /// Whether a release must have beaten the one that serves, to take its place.
    #[serde(default)]
    pub demands_advantage: bool,
    /// Its first budget.
    pub budget: Amounts,
    /// Costs that nobody has measured. Each blocks a claim of alpha until it is settled.
    pub unknown_costs: BTreeSet<Name>,
}
signed_as!(Constitution, "constitution", Controller);

impl Transition for Constitution {
    const FOUNDS: bool = true;

    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        Code::InstitutionExists.unless(!passes(reader.constitution())?, &reader.institution.id)?;
        require_text(&self.goal, "goal")?;
        Code::Incomplete.unless(!self.required_claims.is_empty(), "required_claims")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        writer.institution.budget.allow(&self.budget);
        writer.put(SOLE, &InForce { terms: self.clone(), signer: by.key })
    }
}

/// Changes an institution's terms. What was admitted under the earlier terms stays admitted. A
/// grant above the ceiling is not usable while the ceiling stays that low.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    /// What the institution is for.
    pub goal: String,
    /// The digest of the mission that proofs must be for, to support a new admission.
    pub mission: Digest,
    /// The widest scope of any grant.
    pub ceiling: Scope,
}
signed_as!(Amendment, "amendment", Controller);

/// A mission that was in force once.
#[derive(Clone, Serialize, Deserialize)]
struct Superseded;
row!(Superseded, "superseded");

impl InstitutionReader<'_> {
    /// Whether `mission` is in force, or was once.
    pub fn has_adopted(&self, mission: &Digest) -> Checked<bool> {
        Ok(self.constitution()?.mission == *mission || self.get::<Superseded>(mission)?.is_some())
    }
}

impl Transition for Amendment {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.constitution()?;
        require_text(&self.goal, "goal")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        let (Self { goal, mission, ceiling }, earlier) =
            (self.clone(), writer.row::<InForce<Constitution>>(SOLE)?.terms);
        writer.put(earlier.mission, &Superseded)?;
        writer.put(
            SOLE,
            &InForce { terms: Constitution { goal, mission, ceiling, ..earlier }, signer: by.key },
        )
    }
}

/// Adds to the budget, or gives an unknown cost its figure.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allocation {
    /// What is added.
    pub budget: Amounts,
    /// Each cost that is now known, with its figure and unit.
    pub settles: BTreeMap<Name, String>,
}
signed_as!(Allocation, "allocation", Controller);

impl Transition for Allocation {
    fn check(&self, _: &InstitutionReader<'_>, _: &Signer) -> Checked {
        self.settles.iter().try_for_each(|(cost, figure)| require_text(figure, cost.as_str()))
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        writer.institution.budget.allow(&self.budget);
        writer.institution.settled_costs.extend(self.settles.keys().cloned());
        Ok(())
    }
}
