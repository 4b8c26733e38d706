//! The data and the costs of an experiment.

use serde::{Deserialize, Serialize};

use crate::checking::confirm;
use crate::input::{self, Id, Mistake, counted, within};

const SCHEMA: &str = "agialpha.transfer.v1.spec";
/// The seed of the built-in data, unless another is given.
pub const DEFAULT_SEED: u32 = 37;
/// The cycle in the built-in data.
const PATTERN: [i64; 5] = [6, 21, -8, 32, -17];
/// With values and costs up to this, every figure is exact in JSON.
const LARGEST: i64 = 1_000_000_000;

/// The built-in data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Mistake, parse_err_fn = no_scenario)]
pub enum Scenario {
    /// The later series have the cycle of the first.
    Seasonal,
    /// The later series are straight lines.
    Shift,
    /// As `Seasonal`, but nothing that was learned is kept.
    Ablation,
}

fn no_scenario(_: &str) -> Mistake {
    Mistake::new("", "expected seasonal, shift or ablation")
}

/// A later series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    /// Its name.
    pub id: Id,
    /// The values that a policy sees.
    pub observed: Vec<i64>,
    /// Those that it must predict.
    pub heldout: Vec<i64>,
}

/// An experiment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a spec of the transfer lab")]
pub struct Spec {
    schema: String,
    /// A label for the data.
    pub scenario: Id,
    /// The seed that made them, if they are built in.
    pub seed: u32,
    /// The first series.
    pub training: Vec<i64>,
    /// The later ones.
    pub tasks: Vec<Series>,
    /// Whether the policy that was learned on `training` is used later.
    pub archive_enabled: bool,
    /// What one prediction costs.
    pub call_cost_milli: i64,
    /// What keeping a policy costs, once.
    pub coordination_cost_milli: i64,
    /// What a second of a reviewer's time costs.
    pub human_cost_milli_per_second: i64,
    /// The largest single error that the kept policy may make.
    pub risk_limit_milli: i64,
}

impl Spec {
    /// The built-in data of `scenario`.
    pub fn built_in(scenario: Scenario, seed: u32) -> Result<Self, Mistake> {
        let cycle = |step: i64| PATTERN[usize::try_from(step % 5).unwrap_or(0)];
        let offset = i64::from(seed);
        let series = |number: i64| {
            let value = |step: i64| match scenario {
                Scenario::Shift => 80 + 11 * number + step * (number + 3),
                _ => 120 + offset % 17 + 11 * number + (number + 1) * cycle(step + offset + number),
            };
            let id = format!("future-{seed}-{}", number + 1).parse()?;
            Ok(Series {
                id,
                observed: (0..6).map(value).collect(),
                heldout: (6..14).map(value).collect(),
            })
        };
        Ok(Self {
            schema: SCHEMA.into(),
            scenario: scenario.to_string().parse()?,
            seed,
            training: (0..40).map(|step| 80 + 2 * cycle(step)).collect(),
            tasks: (0..4).map(series).collect::<Result<_, Mistake>>()?,
            archive_enabled: scenario != Scenario::Ablation,
            call_cost_milli: 20,
            coordination_cost_milli: 1000,
            human_cost_milli_per_second: 10,
            risk_limit_milli: 100_000,
        })
    }

    /// The scenario whose series these are, whatever the label says.
    pub fn made_by(&self) -> Option<Scenario> {
        let cyclic = if self.archive_enabled { Scenario::Seasonal } else { Scenario::Ablation };
        [cyclic, Scenario::Shift].into_iter().find(|scenario| {
            Self::built_in(*scenario, self.seed)
                .is_ok_and(|own| (&own.training, &own.tasks) == (&self.training, &self.tasks))
        })
    }

    pub(super) fn validate(&self) -> Result<(), Mistake> {
        confirm("schema", &*self.schema, SCHEMA)?;
        let values = |place: String, values: &[i64], lengths| {
            counted(&place, (values.len(), "values"), lengths)?;
            values.iter().try_for_each(|value| within(&place, *value, -LARGEST..=LARGEST))
        };
        values("training".into(), &self.training, 20..=64)?;
        counted("tasks", (self.tasks.len(), "tasks"), 2..=8)?;
        for (at, series) in self.tasks.iter().enumerate() {
            values(format!("tasks[{at}].observed"), &series.observed, 6..=16)?;
            values(format!("tasks[{at}].heldout"), &series.heldout, 4..=16)?;
        }
        input::unique("tasks", self.tasks.iter().map(|series| &series.id))?;
        within("call_cost_milli", self.call_cost_milli, 0..=LARGEST)?;
        within("coordination_cost_milli", self.coordination_cost_milli, 0..=LARGEST)?;
        within("human_cost_milli_per_second", self.human_cost_milli_per_second, 0..=LARGEST)?;
        within("risk_limit_milli", self.risk_limit_milli, 0..=1000 * LARGEST)
    }
}
