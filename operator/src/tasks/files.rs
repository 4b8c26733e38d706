//! Reads what users bring: a task as JSON, as a table or as a folder, and the files that they verify.

use std::path::Path;

use serde::Deserialize;
use successor_engines::task::{self, Kind, Task, Work};
use successor_engines::transfer::{self, Run, docket};
use successor_engines::{export, json};
use successor_protocol::PublicKey;
use successor_runner::datasets::{Problem, text_of};
use successor_store::private;

use super::{Error, sources, tables};

/// What a table or a folder does not say. Beside JSON, each takes the place of the file's value.
#[derive(Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "For a table or a folder, or in place of the JSON's own values")]
pub(crate) struct Settings {
    /// What the task is for. For a folder of sources, the question
    #[arg(long, value_name = "TEXT")]
    pub(super) goal: Option<String>,
    /// What a table is: allocation, schedule or forecast [default: by its columns]
    #[arg(long)]
    pub(super) kind: Option<Kind>,
    /// Allocation: the most that the chosen items may cost
    #[arg(long, value_name = "N")]
    pub(super) budget: Option<u64>,
    /// Allocation: the most that their risks may add up to
    #[arg(long, value_name = "N")]
    pub(super) max_risk: Option<u64>,
    /// Forecast: the column that has the series
    #[arg(long, value_name = "NAME")]
    pub(super) column: Option<String>,
    /// Forecast: how many values to forecast [default: 3]
    #[arg(long, value_name = "N")]
    horizon: Option<usize>,
    /// Forecast: how many of the latest values to test the method on [default: 4]
    #[arg(long, value_name = "N")]
    holdout: Option<usize>,
    /// Forecast: after how many values a pattern repeats, such as 12 for months [default: 1]
    #[arg(long, value_name = "N")]
    season: Option<usize>,
    /// What the values or times are counted in
    #[arg(long, value_name = "TEXT")]
    unit: Option<String>,
    /// The seed of the search [default: 42]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The effort of the search, from 1 to 50 [default: 12]
    #[arg(long, value_name = "N")]
    generations: Option<u64>,
}

/// A valid task, and where it came from.
pub(crate) struct Brought {
    pub(crate) task: Task,
    pub(crate) origin: String,
    /// The columns or the files that are not part of the task, in words.
    pub(crate) unread: Option<String>,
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

/// Whether `path` is meant as a task, and not as a request. A pipe is neither read nor a task.
pub(crate) fn is_task(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let looks_like_one = |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(&bytes);
        match text.contains("\"request_id\"") {
            true => Task::is_meant(&text),
            false => {
                ending == "csv"
                    || ending == "tsv"
                    || text.contains("\"work\"")
                    || Task::is_meant(&text)
            }
        }
    };
    path.is_file() && private::read_up_to(path, task::MOST_BYTES).is_ok_and(looks_like_one)
}

fn is_named_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// Reads the task in the file or folder at `path`.
pub(crate) fn read(path: &Path, settings: &Settings) -> Result<Brought, Error> {
    let is_question = match settings.implied_kind() {
        Some(kind) => kind == Kind::Research,
        None => settings.goal.is_some(),
    };
    if path.is_dir() || (is_question && path.is_file() && !is_named_json(path) && !is_task(path)) {
        return sources::read(path, settings);
    }
    from_bytes(path, &private::read_up_to(path, task::MOST_BYTES)?, settings)
}

/// Reads a task from the `bytes` of the file at `path`, which are JSON or a table.
pub(crate) fn from_bytes(path: &Path, bytes: &[u8], settings: &Settings) -> Result<Brought, Error> {
    let text = decode(path, bytes, task::MOST_BYTES)?;
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    if !is_named_json(path) && !text.trim_start().starts_with('{') {
        return tables::read(&name, text, settings).map_err(|mistake| mistake.at(path));
    }
    let invalid = |problem: String| Error::invalid(path.display(), problem);
    let mut task = Task::read(text).map_err(|mistake| invalid(mistake.to_string()))?;
    settings.apply(&mut task).map_err(invalid)?;
    task.validate().map_err(|mistake| invalid(mistake.to_string()))?;
    Ok(Brought { task, origin: format!("the file {name}"), unread: None })
}

/// The text in `bytes`, of which there may be `most`.
pub(crate) fn decode<'a>(path: &Path, bytes: &'a [u8], most: usize) -> Result<&'a str, Error> {
    if bytes.len() > most {
        return Err(Error::invalid(
            path.display(),
            format_args!("it is larger than {} MiB", most >> 20),
        ));
    }
    text_of(bytes).map_err(|(row, problem)| match (row, problem) {
        (_, Problem::NotText) => {
            Error::invalid(path.display(), "it is not text; save it as CSV or JSON")
        }
        (Some(row), problem) => {
            Error::invalid(format_args!("{}, row {row}", path.display()), problem)
        }
        (None, problem) => Error::invalid(path.display(), problem),
    })
}

/// Checks the export in `bytes` against `key`.
pub(crate) fn verify_export(
    path: &Path,
    bytes: &[u8],
    key: PublicKey,
) -> Result<export::Verified, Error> {
    if let Some(run @ Received::Run(_)) = Received::of(bytes) {
        return Err(Error::invalid(path.display(), run.where_to_verify()));
    }
    export::verify(decode(path, bytes, export::MOST_BYTES)?, key)
        .map_err(|refusal| Error::Export { name: path.display().to_string(), refusal })
}

/// Verifies the run or the docket of the transfer lab in `bytes`.
pub(crate) fn verify_run(path: &Path, bytes: &[u8]) -> Result<Run, Error> {
    if let Some(export @ Received::Export(..)) = Received::of(bytes) {
        return Err(Error::invalid(path.display(), export.where_to_verify()));
    }
    let verified = match bytes.starts_with(b"PK") {
        true => docket::verify(bytes),
        false => Run::verify(decode(path, bytes, transfer::MOST_BYTES)?),
    };
    verified.map_err(|mistake| Error::Transfer { name: path.display().to_string(), mistake })
}

/// A file that was passed on.
pub(crate) enum Received<Bytes = Vec<u8>> {
    /// The bytes of a task's export, and the key that it names.
    Export(Bytes, PublicKey),
    /// The bytes of a run of the transfer lab, or of its docket.
    Run(Bytes),
}

impl<Bytes: AsRef<[u8]>> Received<Bytes> {
    /// What `bytes` look like, if they are one of these.
    pub(crate) fn of(bytes: Bytes) -> Option<Self> {
        let text = text_of(bytes.as_ref()).unwrap_or_default();
        match export::signer(text) {
            Some(key) => Some(Self::Export(bytes, key)),
            None => (Run::is_meant(text) || docket::is_meant(bytes.as_ref()))
                .then_some(Self::Run(bytes)),
        }
    }

    /// For whoever gave it to another command.
    pub(crate) fn where_to_verify(&self) -> &'static str {
        match self {
            Self::Export(..) => "this is a task's export, which `task verify` checks",
            Self::Run(_) => "this is from the transfer lab, and `transfer verify` checks it",
        }
    }
}

/// What the file at `path` looks like.
pub(crate) fn recognise(path: &Path) -> Option<Received> {
    Received::of(path.is_file().then(|| private::read_up_to(path, export::MOST_BYTES).ok())??)
}

/// Reads JSON that a user wrote, of at most `most` bytes.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(
    path: &Path,
    most: usize,
) -> Result<T, Error> {
    json::parse(decode(path, &private::read_up_to(path, most)?, most)?)
        .map_err(|mistake| Error::invalid(path.display(), mistake))
}
