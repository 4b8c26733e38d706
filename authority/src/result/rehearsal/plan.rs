//! Everything about a rehearsal that follows from its request alone.

use serde::Serialize;
use successor_protocol::envelope::request_hash;
use successor_protocol::proof::{Claim, ComparatorFamily, Scope, unmeasured_costs};
use successor_protocol::rule::Expectation;
use successor_protocol::v2::Mission;
use successor_protocol::{Digest, Name, canonical};

use crate::formation::grammar::{SearchTerms, Supplier};
use crate::formation::plan::{Arm, Names, Plan, Slot};
use crate::institution::jobs::Graph;
use crate::institution::registry::VERIFIER;
use crate::institution::{Constitution, Designation};
use crate::request::RehearsalRequest;

/// What a second generation may take from the first.
#[derive(Clone, Copy, Serialize)]
pub struct Ancestry {
    pub parent: Digest,
    pub memory: Digest,
}

impl RehearsalRequest {
    pub fn institution(&self) -> Name {
        Name::fixed("rehearsal").and(self.request_id)
    }

    pub fn trials(&self) -> std::ops::RangeInclusive<u32> {
        1..=self.formation_trials.get()
    }

    /// The mission for `slot`. Trials only describe, so their examinations spend no attempt and
    /// prove nothing.
    pub fn terms(&self, slot: Slot) -> Mission {
        let expect = match slot {
            Slot::First => Expectation::Advantage,
            Slot::Renewal(..) => Expectation::NoRegression,
        };
        Mission::built_in(self.max_events.get(), expect)
    }

    /// The terms of the search in `slot`. Both arms of a trial have the same seed, supplier and
    /// budget.
    pub fn search_terms(
        &self,
        slot: Slot,
        ancestry: Option<Ancestry>,
    ) -> Result<SearchTerms, canonical::Error> {
        let (trial, supplier, memory) = match slot {
            Slot::First => (0, Supplier::Sweep, None),
            Slot::Renewal(trial, arm) => {
                (trial, Supplier::Climber, ancestry.filter(|_| arm == Arm::Memory))
            }
        };
        Ok(SearchTerms {
            supplier: self.supplier.map_or(supplier, |_| Supplier::Model),
            seed: Digest::of("development-seed", &[self.seed.get(), trial])?,
            budget: self.max_candidates.get(),
            parent: ancestry.map(|ancestry| ancestry.parent),
            memory: memory.map(|ancestry| ancestry.memory),
        })
    }

    /// Every slot of renewal, in the order in which they run.
    pub fn renewal(&self) -> impl Iterator<Item = Slot> {
        Slot::renewal(self.formation_trials.get())
    }

    /// The digest that preregisters `slots`: their order, seeds, allowances and terms.
    pub fn preregistration(
        &self,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Result<Digest, canonical::Error> {
        let entry =
            |slot: Slot| Ok((slot.to_string(), self.search_terms(slot, None)?, self.terms(slot)));
        let entries = slots.into_iter().map(entry).collect::<Result<Vec<_>, canonical::Error>>()?;
        Digest::of("preregistration", &entries)
    }

    pub fn constitution(&self) -> Result<Constitution, canonical::Error> {
        Ok(Constitution {
            goal: "Total streaming metrics by day and service, exactly, in less time".into(),
            mission: self.terms(Slot::First).digest()?,
            ceiling: Scope::Sandbox,
            required_claims: [Claim::Correctness].into(),
            demands_advantage: false,
            budget: self.plan().budget(),
            unknown_costs: unmeasured_costs(),
        })
    }

    fn plan(&self) -> Plan {
        let (candidates, trials) = (self.max_candidates.get(), self.formation_trials.get());
        Plan { names: Names::Plain, candidates, trials }
    }

    pub fn graph(&self) -> Result<Graph, canonical::Error> {
        Ok(self.plan().graph(request_hash(self)?, &Name::fixed(VERIFIER)))
    }
}

/// A rehearsal's designation policy: alpha, shown by two independent verifiers against every kind
/// of comparator.
pub fn designation() -> Designation {
    use ComparatorFamily::{General, Human, Hybrid, Incumbent, Simple, Specialist};
    let comparators = [Incumbent, Simple, Specialist, General, Human, Hybrid].into();
    Designation { claim: Claim::Alpha, verifiers: 2, comparators }
}
