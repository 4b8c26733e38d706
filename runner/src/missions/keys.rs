//! The tables and keys of a mission's file.
//!
//! Each key is one field, and hints list the keys in the order of the fields. A field that is
//! renamed to dots stands for a group of keys in the same table.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use serde_spanned::Spanned;
use successor_protocol::freeze::Isolation::{self, Landlock, Namespaces};
use successor_protocol::mission::{self, Equality};
use successor_protocol::proof::Scope;
use successor_protocol::rule::Direction;
use successor_protocol::v2::{self, Metric};
use successor_protocol::{Name, limits};

use super::reader::choose;
use super::values::{self, bytes, milliseconds, variable};

/// An optional key that a later check may blame.
pub(super) type Key<T> = Spanned<Option<T>>;

#[derive(Deserialize)]
pub(super) struct Top {
    #[expect(dead_code, reason = "there is one version, so reading the key is its whole check")]
    version: Option<Version>,
    pub(super) name: Key<MissionName>,
    pub(super) goal: Option<String>,
    pub(super) ceiling: Option<Ceiling>,
    pub(super) workloads: Workloads,
    pub(super) systems: Systems,
    pub(super) check: Check,
    pub(super) measure: Measure,
    pub(super) limits: RunLimits,
    pub(super) form: Form,
}

#[derive(Deserialize)]
pub(super) struct Form {
    pub(super) supplier: Option<String>,
    pub(super) rounds: Option<Count>,
    pub(super) time_budget: Option<Time>,
    pub(super) seed: Option<Count>,
    pub(super) units: Option<Count>,
    pub(super) no_memory: Option<Flag>,
    pub(super) trials: Option<Count>,
    pub(super) verifier: Option<VerifierName>,
    pub(super) include: Vec<PathBuf>,
    pub(super) network: Option<Flag>,
    pub(super) pass_env: Vec<Variable>,
    pub(super) round_time: Option<Time>,
    pub(super) supplier_memory: Option<Size>,
}

#[derive(Deserialize)]
pub(super) struct Workloads {
    pub(super) generate: Key<String>,
    pub(super) corpus: Key<CorpusName>,
    pub(super) folder: Key<PathBuf>,
    pub(super) dataset: Key<PathBuf>,
    pub(super) input_field: Key<String>,
    pub(super) label_field: Key<String>,
    pub(super) family_field: Key<String>,
    pub(super) families: Spanned<Vec<Family>>,
    pub(super) extension: Option<Extension>,
    pub(super) folders: Key<Flag>,
    pub(super) edge_cases: Vec<String>,
    pub(super) malformed: Vec<String>,
    pub(super) samples: Vec<String>,
    #[serde(rename = "..")]
    pub(super) program: Program,
}

#[derive(Deserialize)]
pub(super) struct Systems {
    pub(super) current: System,
    pub(super) beta: Option<System>,
    pub(super) candidate: Candidate,
}

#[derive(Deserialize)]
pub(super) struct Candidate {
    #[serde(rename = "..")]
    pub(super) given: FilesAndAccess,
    #[serde(rename = "...")]
    pub(super) making: Making,
}

/// The keys that say how a system is built, and how a run of it starts.
#[derive(Deserialize)]
pub(super) struct Making {
    pub(super) build: Option<String>,
    pub(super) build_network: Option<Flag>,
    pub(super) prepare: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct System {
    pub(super) run: Key<String>,
    #[serde(rename = "..")]
    pub(super) program: Program,
    pub(super) revision: Option<String>,
    #[serde(rename = "...")]
    pub(super) making: Making,
}

/// The keys that go with any command.
#[derive(Deserialize)]
pub(super) struct Program {
    pub(super) root: Key<PathBuf>,
    #[serde(rename = "..")]
    pub(super) given: FilesAndAccess,
}

#[derive(Deserialize)]
pub(super) struct FilesAndAccess {
    pub(super) include: Key<Vec<PathBuf>>,
    pub(super) exclude: Key<Vec<String>>,
    pub(super) network: Key<Flag>,
    pub(super) pass_env: Key<Vec<Variable>>,
}

#[derive(Deserialize)]
pub(super) struct Check {
    pub(super) equal: Key<Equal>,
    pub(super) tolerance: Key<Tolerance>,
    pub(super) exit: Option<SameStatus>,
    pub(super) keep_going: Option<Flag>,
    pub(super) run: Key<String>,
    #[serde(rename = "..")]
    pub(super) program: Program,
}

#[derive(Deserialize)]
pub(super) struct Measure {
    pub(super) metric: Key<Measured>,
    pub(super) direction: Key<Better>,
    /// A percentage or a score, depending on the metric.
    pub(super) margin: Key<String>,
    pub(super) min_units: Key<Count>,
    pub(super) max_units: Key<Count>,
    pub(super) guard: Spanned<Vec<Guard>>,
    pub(super) warm_up: Key<WarmUp>,
    pub(super) serve: Key<Serve>,
    pub(super) connections: Key<Count>,
    pub(super) valid_for: Option<Validity>,
}

#[derive(Deserialize)]
pub(super) struct RunLimits {
    pub(super) time: Key<Time>,
    pub(super) memory: Key<Size>,
    pub(super) output: Key<Size>,
    pub(super) processes: Key<Count>,
    pub(super) time_budget: Key<Time>,
    pub(super) isolation: Option<Level>,
}

struct Parser<T, E>(fn(&str) -> Result<T, E>);

impl<T, E: Display> Visitor<'_> for Parser<T, E> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("one value")
    }

    fn visit_str<Error: de::Error>(self, text: &str) -> Result<T, Error> {
        self.0(text).map_err(Error::custom)
    }
}

/// Declares each kind of value, with the function that reads its text.
macro_rules! kinds {
    ($($kind:ident($value:ty) = $parse:expr;)+) => {$(
        #[derive(Clone)]
        pub(super) struct $kind(pub(super) $value);

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(Parser($parse)).map(Self)
            }
        }
    )+};
}

kinds! {
    MissionName(Name) = mission_name;
    CorpusName(Name) = corpus_name;
    Family(Name) = Name::from_str;
    VerifierName(Name) = Name::from_str;
    Variable(String) = variable;
    Tolerance(mission::Tolerance) = mission::Tolerance::from_str;
    Extension(v2::Extension) = v2::Extension::typed;
    Count(u32) = count;
    Time(u64) = milliseconds;
    Validity(u64) = validity;
    Size(u64) = bytes;
    Version(()) = |text| choose(text, &[("1", ())]);
    Flag(bool) = |text| choose(text, &[("true", true), ("false", false)]);
    Measured(values::Measured) = values::measured;
    Guard((Metric, u32)) = values::guard;
    WarmUp(v2::WarmUp) = values::warm_up;
    Serve(v2::Serve) = values::serve;
    SameStatus(bool) = |text| choose(text, &[("zero", false), ("same", true)]);
    Better(Direction) = |text| choose(text, &[("min", Direction::Min), ("max", Direction::Max)]);
    Level(Isolation) = |text| choose(text, &[("namespaces", Namespaces), ("landlock", Landlock)]);
    Ceiling(Scope) = |text| choose(text, &[
        ("none", Scope::None), ("sandbox", Scope::Sandbox), ("production", Scope::Production),
    ]);
    Equal(Option<Equality>) = |text| choose(text, &[
        ("bytes", Some(Equality::Bytes)),
        ("lines", Some(Equality::Lines)),
        ("tokens", Some(Equality::Tokens { tolerance: Default::default() })),
        ("json", Some(Equality::Json)),
        ("none", None),
    ]);
}

fn mission_name(value: &str) -> Result<Name, String> {
    let name = Name::from_str(value).map_err(|invalid| invalid.to_string())?;
    // A mission with such a name would share its attempts with a comparison or a rehearsal.
    let is_generated = |prefix| {
        value.strip_prefix(prefix).is_some_and(|rest: &str| {
            rest.len() >= 16 && rest.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        })
    };
    if is_generated("compare-") || is_generated("rehearsal-") {
        return Err("that is the id of a comparison or a rehearsal; choose another".into());
    }
    Ok(name)
}

fn count(value: &str) -> Result<u32, &'static str> {
    value.strip_suffix(".0").unwrap_or(value).parse().map_err(|_| "expected a whole number")
}

fn corpus_name(value: &str) -> Result<Name, &'static str> {
    let expected = "expected the name that `successor-custodian corpus add` gave it, not a path; for a path, write `folder` or `dataset`";
    value.parse().map_err(|_| expected)
}

fn validity(value: &str) -> Result<u64, &'static str> {
    let time = Some(milliseconds(value)?).filter(|time| (1..=limits::VALIDITY_MS).contains(time));
    time.ok_or("expected a time of up to ten years")
}
