//! The values that a user gives beside a task's file.

use serde::Deserialize;

use crate::task::{Kind, Task, Work};

/// What a table or a folder does not say. Beside JSON, each takes the place of the file's value.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "flags", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(
    feature = "flags",
    command(next_help_heading = "For a table or a folder, or in place of the JSON's own values")
)]
pub struct Settings {
    /// What the task is for. For a folder of sources, the question
    #[cfg_attr(feature = "flags", arg(long, value_name = "TEXT"))]
    pub goal: Option<String>,
    /// What a table is: allocation, schedule or forecast [default: by its columns]
    #[cfg_attr(feature = "flags", arg(long))]
    pub kind: Option<Kind>,
    /// Allocation: the most that the chosen items may cost
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    pub budget: Option<u64>,
    /// Allocation: the most that their risks may add up to
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    pub max_risk: Option<u64>,
    /// Forecast: the column that has the series
    #[cfg_attr(feature = "flags", arg(long, value_name = "NAME"))]
    pub column: Option<String>,
    /// Forecast: how many values to forecast [default: 3]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    horizon: Option<usize>,
    /// Forecast: how many of the latest values to test the method on [default: 4]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    holdout: Option<usize>,
    /// Forecast: after how many values a pattern repeats, such as 12 for months [default: 1]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    season: Option<usize>,
    /// What the values or times are counted in
    #[cfg_attr(feature = "flags", arg(long, value_name = "TEXT"))]
    unit: Option<String>,
    /// The seed of the search [default: 42]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    seed: Option<u64>,
    /// The effort of the search, from 1 to 50 [default: 12]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N"))]
    generations: Option<u64>,
}

impl Settings {
    /// Puts the settings into `task`, and refuses those that are for another kind.
    pub(super) fn apply(&self, task: &mut Task) -> Result<(), String> {
        let kind = task.kind();
        let unit = match &mut task.work {
            Work::Allocation(input) => {
                input.budget = self.budget.unwrap_or(input.budget);
                input.max_risk = self.max_risk.or(input.max_risk);
                Some(&mut input.unit)
            }
            Work::Forecast(input) => {
                input.horizon = self.horizon.unwrap_or(input.horizon);
                input.holdout = self.holdout.unwrap_or(input.holdout);
                input.season = self.season.unwrap_or(input.season);
                Some(&mut input.unit)
            }
            Work::Schedule(input) => Some(&mut input.unit),
            _ => None,
        };
        let is_for_forecast =
            self.horizon.or(self.holdout).or(self.season).is_some() || self.column.is_some();
        let strays = [
            (
                "--budget or --max-risk",
                kind != Kind::Allocation && self.budget.or(self.max_risk).is_some(),
            ),
            (
                "--horizon, --holdout, --season or --column",
                kind != Kind::Forecast && is_for_forecast,
            ),
            ("--unit", unit.is_none() && self.unit.is_some()),
            ("other --kind", self.kind.is_some_and(|named| named != kind)),
        ];
        if let Some((flags, _)) = strays.iter().find(|(_, is_stray)| *is_stray) {
            return Err(format!("its kind is {kind}, which takes no {flags}"));
        }
        unit.into_iter().zip(&self.unit).for_each(|(unit, given)| unit.clone_from(given));
        task.goal = self.goal.clone().unwrap_or(std::mem::take(&mut task.goal));
        task.seed = self.seed.unwrap_or(task.seed);
        task.generations = self.generations.unwrap_or(task.generations);
        Ok(())
    }

    /// The kind that only a table of that kind would be given these settings for.
    pub(super) fn implied_kind(&self) -> Option<Kind> {
        let is_forecast =
            self.horizon.or(self.holdout).or(self.season).is_some() || self.column.is_some();
        let allocation = self.budget.or(self.max_risk).map(|_| Kind::Allocation);
        self.kind.or(allocation).or(is_forecast.then_some(Kind::Forecast))
    }
}
