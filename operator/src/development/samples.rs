//! The missions that `new` and `examples` write out. Their files are in this crate's `missions/`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use strum::VariantArray;
use successor_engines::ascension::SAMPLE_JOBS;
use successor_engines::task::Kind;
use successor_protocol::Name;
use successor_store::{Error, private};

/// A file's path in its mission's folder, and its text.
type Asset = (&'static str, &'static str);

/// `"to" = "from"` writes a file under a second name.
macro_rules! assets {
    ($folder:literal: $($path:literal $(= $source:literal)?),+) => {
        &[$(($path, assets!(@read $folder, $($source,)? $path))),+]
    };
    (@read $folder:literal, $source:literal $(, $path:literal)?) => {
        include_str!(concat!("../../missions/", $folder, "/", $source))
    };
}

/// A candidate, as it is named from its mission's folder.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct ExampleCandidate {
    pub(crate) command: &'static str,
    pub(crate) root: Option<&'static str>,
}

#[derive(Serialize)]
pub(crate) struct Example {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    /// The command that builds the example. It is run once, in the example's folder.
    pub(crate) build: Option<&'static str>,
    pub(crate) winner: ExampleCandidate,
    pub(crate) wrong: ExampleCandidate,
    #[serde(skip)]
    files: &'static [Asset],
}

const fn command(command: &'static str) -> ExampleCandidate {
    ExampleCandidate { command, root: None }
}

pub(crate) const EXAMPLES: [Example; 5] = [
    Example {
        name: "dedupe",
        about: "a text tool in shell and awk",
        build: None,
        winner: command("awk -f hashed.awk"),
        wrong: command("awk -f prefix.awk"),
        files: assets!("dedupe": "mission.toml", "generate.sh", "current.sh", "hashed.awk",
            "prefix.awk", "cases/twins.txt", "cases/odd-lines.txt"),
    },
    Example {
        name: "bookings",
        about: "a Python package",
        build: None,
        winner: ExampleCandidate { command: "python3 -m bookings", root: Some("sweep") },
        wrong: ExampleCandidate { command: "python3 -m bookings", root: Some("hasty") },
        files: assets!("bookings": "mission.toml", "generate.py",
            "cases/none.json", "cases/touching.json", "bad/backwards.json", "bad/no-end.json",
            "current/bookings/__init__.py", "current/bookings/__main__.py",
            "current/bookings/spans.py", "sweep/bookings/spans.py", "hasty/bookings/spans.py",
            "sweep/bookings/__init__.py" = "current/bookings/__init__.py",
            "sweep/bookings/__main__.py" = "current/bookings/__main__.py",
            "hasty/bookings/__init__.py" = "current/bookings/__init__.py",
            "hasty/bookings/__main__.py" = "current/bookings/__main__.py"),
    },
    Example {
        name: "variance",
        about: "a C program, whose numbers may differ by rounding",
        build: Some("sh build.sh"),
        winner: command("./sliding"),
        wrong: command("./squares"),
        files: assets!("variance": "mission.toml", "generate.sh", "build.sh", "variance.h", "main.c",
            "recount.c", "sliding.c", "squares.c", "bad/word.txt"),
    },
    Example {
        name: "tours",
        about: "an optimisation problem in Python, with a score",
        build: None,
        winner: command("python3 untangle.py"),
        wrong: command("python3 shortcut.py"),
        files: assets!("tours": "mission.toml", "generate.py", "score.py", "nearest.py",
            "untangle.py", "shortcut.py", "cases/one-town.txt", "cases/same-place.txt"),
    },
    Example {
        name: "task-schedule",
        about: "your own solver, against the built-in engine for schedules",
        build: None,
        winner: command("python3 on_time.py"),
        wrong: command("python3 crowded.py"),
        files: assets!("task-schedule": "mission.toml", "generate.py", "on_time.py", "crowded.py"),
    },
];

const TEMPLATE: &[Asset] = assets!("template": "mission.toml", "generate.sh", "current.sh",
    "candidate.sh", "cases/negative.txt");
const TEMPLATE_NAME: &str = "my-mission";

/// `own_command` is how a mission's file is to name this executable.
pub(crate) fn write_examples(folder: &Path, own_command: &str) -> Result<(), Error> {
    // A JSON string is a TOML string too.
    let run = format!("run = {}", serde_json::Value::from(format!("{own_command} task ")));
    let run = run.strip_suffix('"').unwrap_or(&run);
    let missions = EXAMPLES.iter().flat_map(|example| {
        let place = folder.join(example.name);
        example.files.iter().map(move |(path, text)| {
            (place.join(path), text.replace("run = \"successor task ", run))
        })
    });
    let tasks = Kind::VARIANTS
        .iter()
        .map(|kind| (folder.join(format!("{kind}.json")), kind.sample().to_owned()));
    let jobs = (folder.join("ascension-jobs.json"), SAMPLE_JOBS.to_owned());
    write_all(&missions.chain(tasks).chain([jobs]).collect::<Vec<_>>())
}

/// Writes a mission that works as it is, named after its folder. Gives that name.
pub(crate) fn write_template(folder: &Path) -> Result<Name, Error> {
    let whole = std::path::absolute(folder).map_err(Error::io("find", folder))?;
    let label = whole.file_name().unwrap_or_default().to_string_lossy().replace(' ', "-");
    let name = label.parse().unwrap_or(Name::fixed(TEMPLATE_NAME));
    let named =
        |(path, text): &Asset| (folder.join(path), text.replace(TEMPLATE_NAME, name.as_str()));
    write_all(&TEMPLATE.iter().map(named).collect::<Vec<_>>()).map(|()| name)
}

/// Writes `files`, or nothing if any of them exists. Their folder may exist, since it can be the
/// user's project.
fn write_all(files: &[(PathBuf, String)]) -> Result<(), Error> {
    files.iter().try_for_each(|(path, _)| private::require_new(path))?;
    files.iter().try_for_each(|(path, text)| {
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
            .map_err(Error::io("write", path))
    })
}
