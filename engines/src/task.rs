//! A task: one job with an answer that can be checked.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use successor_protocol::Digest;
use successor_protocol::limits::JSON_INTEGER;

use crate::checking::{Verification, require};
use crate::input::{Id, Mistake, counted, within};
use crate::search::{Search, Stopped};
use crate::{allocation, code, forecast, json, research, schedule};

/// The largest file of a task.
pub const MOST_BYTES: usize = 32 << 20;
/// The largest result, and the largest `work` of any kind but research.
pub const MOST_PART_BYTES: usize = 12 << 20;

/// What a task asks for.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Mistake, parse_err_fn = no_kind)]
#[expect(missing_docs, reason = "each has a module of its name")]
pub enum Kind {
    Research,
    Allocation,
    Schedule,
    Forecast,
    Code,
}

fn no_kind(_: &str) -> Mistake {
    Mistake::new("", "expected research, allocation, schedule, forecast or code")
}

impl Kind {
    /// A small task of this kind, to start from.
    pub fn sample(self) -> &'static str {
        match self {
            Self::Research => include_str!("../samples/research.json"),
            Self::Allocation => include_str!("../samples/allocation.json"),
            Self::Schedule => include_str!("../samples/schedule.json"),
            Self::Forecast => include_str!("../samples/forecast.json"),
            Self::Code => include_str!("../samples/code.json"),
        }
    }
}

/// The input of a task's kind.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(missing_docs, reason = "each has a module of its name")]
pub enum Work {
    Research(research::Input),
    Allocation(allocation::Input),
    Schedule(schedule::Input),
    Forecast(forecast::Input),
    Code(code::Input),
    /// Only an export has this.
    #[serde(rename = "code")]
    WithheldCode(code::Withheld),
}

/// A task, with its defaults filled in.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a task, with `goal` and `work`")]
pub struct Task<W = Work> {
    /// What it is for. A research task looks for these words.
    pub goal: String,
    /// What there is to do.
    pub work: W,
    /// The seed of the search.
    #[serde(default = "number::<42>")]
    pub seed: u64,
    /// With `generations`, by which it is multiplied, the effort of the search.
    #[serde(default = "number::<20>")]
    pub population: u64,
    /// See `population`.
    #[serde(default = "number::<12>")]
    pub generations: u64,
}

fn number<const N: u64>() -> u64 {
    N
}

/// Why an engine gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Unsolved {
    /// The caller ended the search.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The task is not one that an engine can solve alone.
    #[error(transparent)]
    Unfit(#[from] Mistake),
}

/// Which figure of a result is its score.
#[derive(Clone, Copy, Default)]
pub struct Scoring<'a> {
    /// For a schedule, the tardiness in place of the makespan.
    pub by_tardiness: bool,
    /// What the solver could not see: a forecast's true values, or the passages to be quoted.
    pub expected: Option<&'a str>,
}

impl Work {
    fn parse(work: &RawValue, may_be_withheld: bool) -> Result<Self, Mistake> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `kind`")]
        struct Outline<'a> {
            kind: String,
            /// Counted before any is kept.
            #[serde(default)]
            sources: Vec<IgnoredAny>,
            #[serde(borrow)]
            heldout: Option<&'a RawValue>,
        }
        let Outline { kind, sources, heldout } = json::parse(work.get())?;
        let kind = kind.trim().parse::<Kind>().map_err(|mistake| mistake.under("kind"))?;
        counted("sources", (sources.len(), "sources"), 0..=research::MOST_SOURCES)?;
        let fits = kind == Kind::Research || work.get().len() <= MOST_PART_BYTES;
        require(fits, "", "it is larger than 12 MiB")?;
        let fields = json::without_key(work, "kind")?;
        let is_withheld =
            may_be_withheld && heldout.is_some_and(|cases| cases.get().starts_with('{'));
        Ok(match kind {
            Kind::Research => Self::Research(json::parse(&fields)?),
            Kind::Allocation => Self::Allocation(json::parse(&fields)?),
            Kind::Schedule => Self::Schedule(json::parse(&fields)?),
            Kind::Forecast => Self::Forecast(json::parse(&fields)?),
            Kind::Code if is_withheld => Self::WithheldCode(json::parse(&fields)?),
            Kind::Code => Self::Code(json::parse(&fields)?),
        })
    }
}

impl Task {
    /// A task with the default seed and effort. It is not yet validated.
    pub fn new(goal: String, work: Work) -> Self {
        Self { goal, work, seed: 42, population: 20, generations: 12 }
    }

    /// Whether `text` is meant as a task, however wrong it is.
    pub fn is_meant(text: &str) -> bool {
        #[derive(Deserialize)]
        struct Outline {
            goal: Option<IgnoredAny>,
            work: Option<IgnoredAny>,
        }
        json::parse(text).is_ok_and(|Outline { goal, work }| goal.or(work).is_some())
    }

    /// Reads and validates a new task.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let task = Self::read(text)?;
        task.validate().map(|()| task)
    }

    /// Reads a new task that is yet to be changed and validated.
    pub fn read(text: &str) -> Result<Self, Mistake> {
        Self::from_text(text, false)
    }

    /// Reads the task of a record, which may be an export's.
    pub fn recorded(request: &RawValue) -> Result<Self, Mistake> {
        let task = Self::from_text(request.get(), true)?;
        task.require_bounds().map(|()| task)
    }

    fn from_text(text: &str, may_be_withheld: bool) -> Result<Self, Mistake> {
        require(text.len() <= MOST_BYTES, "", "it is larger than 32 MiB")?;
        let Task::<&RawValue> { goal, work, seed, population, generations } = json::parse(text)?;
        let work = Work::parse(work, may_be_withheld).map_err(|mistake| mistake.under("work"))?;
        Ok(Self { goal, work, seed, population, generations })
    }

    /// Refuses a new task that is out of bounds or ambiguous.
    pub fn validate(&self) -> Result<(), Mistake> {
        self.require_bounds()?;
        let Work::Schedule(input) = &self.work else { return Ok(()) };
        input.require_one_spelling().map_err(|mistake| mistake.under("work"))
    }

    fn require_bounds(&self) -> Result<(), Mistake> {
        counted("goal", (self.goal.chars().count(), "characters"), 3..=2000)?;
        within("seed", self.seed, 0..=JSON_INTEGER)?;
        within("population", self.population, 4..=50)?;
        within("generations", self.generations, 1..=50)?;
        match &self.work {
            Work::Research(input) => input.validate(),
            Work::Allocation(input) => input.validate(),
            Work::Schedule(input) => input.validate(),
            Work::Forecast(input) => input.validate(),
            Work::Code(input) => input.validate(),
            Work::WithheldCode(_) => Ok(()),
        }
        .map_err(|mistake| mistake.under("work"))
    }

    /// The bytes that are stored and hashed.
    pub fn encode(&self) -> Result<Box<RawValue>, Mistake> {
        let text = json::sorted(self)?;
        // The defaults and the escapes that were added must not make it too large to read again.
        let most = if self.kind() == Kind::Research { MOST_BYTES } else { MOST_PART_BYTES };
        require(
            text.get().len() <= most,
            "",
            format_args!("it is larger than {} MiB", most >> 20),
        )?;
        Ok(text)
    }

    /// What it asks for.
    pub fn kind(&self) -> Kind {
        match self.work {
            Work::Research(_) => Kind::Research,
            Work::Allocation(_) => Kind::Allocation,
            Work::Schedule(_) => Kind::Schedule,
            Work::Forecast(_) => Kind::Forecast,
            Work::Code(_) | Work::WithheldCode(_) => Kind::Code,
        }
    }

    /// A search with the task's seed and effort.
    pub fn search(&self) -> Search<'static> {
        Search::new(self.seed, self.population * self.generations)
    }

    /// Equal for tasks of one kind with the same ids, where one's result can start another's search.
    pub fn likeness(&self) -> Option<Digest> {
        let mut ids: Vec<_> = match &self.work {
            Work::Allocation(input) => input.items.iter().map(|item| &item.id).collect(),
            Work::Schedule(input) => input.jobs.iter().map(|job| &job.id).collect(),
            _ => return None,
        };
        ids.sort_unstable();
        json::digest(&(self.kind(), ids)).ok()
    }

    /// Where the `result` of a like task would start this one's search.
    pub fn start_from(&self, result: &RawValue) -> Result<Vec<Id>, Mistake> {
        if self.kind() == Kind::Allocation {
            return Ok(json::parse::<allocation::checker::Claims>(result.get())?.selected);
        }
        let mut slots = json::parse::<schedule::checker::Claims>(result.get())?.operations;
        slots.sort_by_key(|slot| slot.start);
        Ok(slots.into_iter().map(|slot| slot.job).collect())
    }

    /// The result of the kind's own engine.
    pub fn solve(&self, search: Search<'_>) -> Result<Box<RawValue>, Unsolved> {
        Ok(match &self.work {
            Work::Research(input) => {
                json::sorted(&research::engine::solve(&self.goal, input, search)?)
            }
            Work::Allocation(input) => json::sorted(&allocation::engine::solve(input, search)?),
            Work::Schedule(input) => json::sorted(&schedule::engine::solve(input, search)?),
            Work::Forecast(input) => json::sorted(&forecast::engine::solve(input, search)?),
            Work::Code(_) | Work::WithheldCode(_) => Err(needs_sandbox()),
        }?)
    }

    /// Runs the kind's checker on `result`. Code is not run.
    pub fn check(&self, result: &RawValue) -> Result<Verification, Mistake> {
        let text = result.get();
        require(text.len() <= MOST_PART_BYTES, "", "the result is larger than 12 MiB")?;
        let checks = match &self.work {
            Work::Research(input) => research::checker::check(input, &json::parse(text)?),
            Work::Allocation(input) => allocation::checker::check(input, &json::parse(text)?),
            Work::Schedule(input) => schedule::checker::check(input, &json::parse(text)?),
            Work::Forecast(input) => forecast::checker::check(input, &json::parse(text)?),
            Work::Code(input) => input.check(&json::parse(text)?),
            Work::WithheldCode(input) => input.check(&json::parse(text)?),
        }?;
        Ok(Verification {
            passed: true,
            checks: checks.into_iter().map(str::to_owned).collect(),
            result_hash: json::digest(result)?,
            semantic_review_required: self.kind() == Kind::Research,
        })
    }

    /// The score of a `result` that has passed its check. None where a solver could make up its
    /// own, as with the error on a holdout that it can read.
    pub fn score(&self, result: &RawValue, scoring: Scoring<'_>) -> Result<Option<f64>, Mistake> {
        let text = result.get();
        Ok(match (&self.work, scoring.expected) {
            (Work::Allocation(input), _) => {
                let claims: allocation::checker::Claims = json::parse(text)?;
                Some(allocation::checker::totals(input, &claims.selected)?.value as f64)
            }
            (Work::Schedule(input), _) => {
                let claims: schedule::checker::Claims = json::parse(text)?;
                let totals = schedule::checker::totals(input, &claims.operations)?;
                Some(if scoring.by_tardiness { totals.tardiness } else { totals.makespan } as f64)
            }
            (Work::Forecast(input), Some(expected)) => {
                let claims: forecast::checker::Claims = json::parse(text)?;
                let future: Vec<f64> = json::parse(expected)?;
                counted("", (future.len(), "values"), input.horizon..=input.horizon)?;
                Some(forecast::checker::mean_error(&future, &claims.forecast))
            }
            (Work::Research(_), Some(expected)) => {
                research::checker::share_quoted(&json::parse(text)?, expected)
            }
            (Work::Research(_) | Work::Forecast(_), None) => None,
            (Work::Code(_) | Work::WithheldCode(_), _) => return Err(needs_sandbox()),
        })
    }

    /// The full result around what another `solver` answers. Its own claims of a bound or of being
    /// the best are dropped, since nothing could check them.
    pub fn solve_with<E>(
        &self,
        method: String,
        mut solver: impl FnMut(&Self) -> Result<String, E>,
        wrong: fn(Mistake) -> E,
    ) -> Result<Box<RawValue>, E> {
        let text = solver(self)?;
        json::parse(&text).and_then(|result| self.check(result)).map_err(wrong)?;
        if let Work::Forecast(input) = &self.work {
            // The solver is given the holdout, so it is asked again with other values there.
            for place in BTreeSet::from([0, input.holdout - 1]) {
                let work = Work::Forecast(input.with_other_holdout(place));
                let again = solver(&Self { work, goal: self.goal.clone(), ..*self })?;
                forecast::checker::require_blind(&text, &again, place).map_err(wrong)?;
            }
        }
        self.complete(&text, method).map_err(wrong)
    }

    fn complete(&self, text: &str, method: String) -> Result<Box<RawValue>, Mistake> {
        match &self.work {
            Work::Research(input) => {
                let claims: research::checker::Claims = json::parse(text)?;
                json::sorted(&research::engine::describe(input, claims.findings, method))
            }
            Work::Allocation(input) => {
                let claims: allocation::checker::Claims = json::parse(text)?;
                json::sorted(&allocation::engine::describe(input, &claims.selected, method))
            }
            Work::Schedule(input) => {
                let claims: schedule::checker::Claims = json::parse(text)?;
                json::sorted(&schedule::engine::describe(input, claims.operations, method))
            }
            Work::Forecast(input) => {
                let claims: forecast::checker::Claims = json::parse(text)?;
                json::sorted(&claims.complete(input, method))
            }
            Work::Code(_) | Work::WithheldCode(_) => Err(needs_sandbox()),
        }
    }
}

fn needs_sandbox() -> Mistake {
    Mistake::new("work.kind", "code is solved and checked in a sandbox, by `successor task run`")
}
