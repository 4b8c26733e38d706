//! Executables that belong to the host: system tools, and language runtimes installed elsewhere.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use successor_protocol::program::Interpreter;
use successor_protocol::{Digest, Hasher};
use walkdir::WalkDir;

use crate::view::View;

const VENV_MARKER: &str = "pyvenv.cfg";
/// What tells a runtime's own folder from any other with a `bin` in it: conda, Node, a JDK, Ruby
/// and Perl. Python's marker has a version in its path.
const MARKERS: [&str; 7] = [
    VENV_MARKER,
    "conda-meta",
    "include/node",
    "lib/node_modules",
    "lib/modules",
    "lib/ruby",
    "lib/perl5",
];

/// Whether `folder` is a Python virtual environment or a conda environment.
pub(crate) fn is_environment(folder: &Path) -> bool {
    folder.join(VENV_MARKER).is_file() || folder.join("conda-meta").is_dir()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
}

/// The installation whose `bin` folder is `bin`, unless that is a system folder.
pub(crate) fn prefix_of(bin: &Path, system: &View) -> Option<PathBuf> {
    let prefix = bin.parent().filter(|_| bin.ends_with("bin"))?;
    let has_python = || {
        let libraries = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
        libraries.into_iter().any(|library| library.path().join("os.py").is_file())
    };
    let is_installation = !system.shows(&bin.canonicalize().ok()?)
        && (MARKERS.iter().any(|marker| prefix.join(marker).exists()) || has_python());
    is_installation.then(|| prefix.to_owned())
}

/// The installations that the executable at `path` needs: its own, the one its links lead to, and
/// the one that a virtual environment was made from.
pub(crate) fn prefixes(path: &Path, system: &View) -> Vec<PathBuf> {
    let own = path.parent().map(Path::to_owned);
    let linked = path.canonicalize().ok().and_then(|real| real.parent().map(Path::to_owned));
    let base = path.ancestors().nth(2).and_then(base_of_venv);
    let mut prefixes = Vec::new();
    for prefix in [own, linked, base].iter().flatten().filter_map(|bin| prefix_of(bin, system)) {
        if !prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    prefixes
}

fn base_of_venv(venv: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(venv.join(VENV_MARKER)).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    pairs.find(|(key, _)| key.trim() == "home").map(|(_, bin)| bin.trim().into())
}

/// Describes the executable at `path` as it is now.
///
/// The evaluator calls this too and compares the result with the freeze, so a freeze cannot gain
/// access to a folder by listing it as a prefix.
pub(crate) fn describe(path: &str, system: &View) -> io::Result<Interpreter> {
    if !Path::new(path).is_absolute() || !is_executable(Path::new(path)) {
        return Err(io::ErrorKind::NotFound.into());
    }
    let prefixes = prefixes(Path::new(path), system);
    Ok(Interpreter {
        path: path.to_owned(),
        digest: Digest::of_stream(File::open(path)?)?,
        packages: prefixes.iter().find(|prefix| is_environment(prefix)).map(|env| packages(env)),
        prefixes: prefixes.iter().map(|prefix| prefix.display().to_string()).collect(),
    })
}

/// Packages can run to gigabytes, so they are known by their files' names, sizes and dates.
pub(crate) fn packages(environment: &Path) -> Digest {
    let mut hasher = Hasher::default();
    let walk = WalkDir::new(environment.join("lib")).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != "__pycache__").flatten() {
        if let Some(file) = entry.path().symlink_metadata().ok().filter(|found| found.is_file()) {
            hasher.update(entry.path().as_os_str().as_encoded_bytes());
            hasher.update(
                format!("\0{} {} {}\0", file.len(), file.mtime(), file.mtime_nsec()).as_bytes(),
            );
        }
    }
    hasher.finish()
}
