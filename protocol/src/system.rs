use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The part that a program plays in an examination.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum System {
    /// The program that is in place.
    Current,
    /// A second comparator.
    Beta,
    /// The program that claims to be better.
    Candidate,
}

/// One value for each system of an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PerSystem<T> {
    /// Current's value.
    pub current: T,
    /// Beta's value, if there is a Beta.
    pub beta: Option<T>,
    /// The candidate's value.
    pub candidate: T,
}

impl<T> PerSystem<T> {
    /// The value of `system`.
    pub fn get(&self, system: System) -> Option<&T> {
        match system {
            System::Current => Some(&self.current),
            System::Beta => self.beta.as_ref(),
            System::Candidate => Some(&self.candidate),
        }
    }

    /// Each system with its value, comparators first.
    pub fn iter(&self) -> impl Iterator<Item = (System, &T)> {
        [System::Current, System::Beta, System::Candidate]
            .into_iter()
            .filter_map(|system| Some((system, self.get(system)?)))
    }

    /// Converts each value, comparators first, stopping at the first error.
    pub fn try_map<'a, U, E>(
        &'a self,
        mut convert: impl FnMut(System, &'a T) -> Result<U, E>,
    ) -> Result<PerSystem<U>, E> {
        Ok(PerSystem {
            current: convert(System::Current, &self.current)?,
            beta: self.beta.as_ref().map(|beta| convert(System::Beta, beta)).transpose()?,
            candidate: convert(System::Candidate, &self.candidate)?,
        })
    }

    /// Converts each value.
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(System, &'a T) -> U) -> PerSystem<U> {
        let Ok(converted) =
            self.try_map(|system, value| Ok::<_, std::convert::Infallible>(convert(system, value)));
        converted
    }
}
