//! Finding the executable behind a name: the search path, shims and `#!` lines.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Error;
use crate::installation::is_executable;

/// How much of a script is read to find the tools it uses.
const SCRIPT_BYTES: u64 = 1 << 20;

/// A runtime's name without its version: `python3.12` is `python`.
fn family(name: &str) -> &str {
    let name = name.rsplit('/').next().unwrap_or(name);
    name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
}

/// Whether `name` is an interpreter that version managers and environments put on the path.
pub(super) fn is_runtime(name: &str) -> bool {
    ["java", "node", "perl", "pypy", "python", "ruby"].contains(&family(name))
}

pub(crate) fn is_python(name: &str) -> bool {
    ["pypy", "python"].contains(&family(name))
}

pub(super) fn is_shell(name: &str) -> bool {
    ["ash", "bash", "dash", "ksh", "sh", "zsh"].contains(&family(name))
}

/// The first executable called `name` on the user's search path.
pub(super) fn on_path(name: &str, folder: &Path) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH")?;
    let found = std::env::split_paths(&search_path).map(|entry| folder.join(entry).join(name));
    found.into_iter().find(|path| is_executable(path))
}

/// The start of a file, as text.
pub(super) fn script_text(path: &Path) -> String {
    let mut bytes = Vec::new();
    // A file that cannot be read is reported when the snapshot is packed.
    let _ = File::open(path).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The interpreter on a script's `#!` line, looking through `env`.
pub(super) fn shebang(script: &str) -> Option<&str> {
    let mut words = script.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let first = words.next()?;
    if !first.ends_with("/env") {
        return Some(first);
    }
    words.find(|word| !word.starts_with('-') && !word.contains('='))
}

/// If `path` is a shim of pyenv, rbenv, nodenv or asdf, what it would run in `folder`.
///
/// Only the manager is asked. The interpreter is not started, since that could run the
/// candidate's code outside the sandbox.
pub(crate) fn behind_shim(path: &Path, folder: &Path) -> Result<Option<PathBuf>, Error> {
    let (Some(name), Some(shims)) = (path.file_name(), path.parent()) else { return Ok(None) };
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    // A `shims` folder that the user has not put on the search path could be anybody's.
    if !shims.ends_with("shims") || !std::env::split_paths(&search_path).any(|dir| dir == shims) {
        return Ok(None);
    }
    let lines: Vec<_> = script_text(path).lines().filter_map(shlex::split).collect();
    let Some(manager) = lines.iter().find_map(|words| match words.as_slice() {
        [first, manager, verb, ..] if first == "exec" && verb == "exec" => Some(manager),
        _ => None,
    }) else {
        return Ok(None);
    };
    let exported = lines.iter().filter_map(|words| match words.as_slice() {
        [first, setting] if first == "export" && !setting.contains('$') => setting.split_once('='),
        _ => None,
    });
    let mut question = Command::new(manager);
    question.arg("which").arg(name).envs(exported).current_dir(folder).stdin(Stdio::null());
    let answer = question.output().map_err(Error::io(Path::new(manager)))?;
    let real = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim_end());
    if !answer.status.success() || !real.is_absolute() {
        let said = String::from_utf8_lossy(&answer.stderr).lines().next().unwrap_or("").to_owned();
        return Err(Error::Shim { shim: path.to_owned(), said });
    }
    Ok(Some(real))
}
