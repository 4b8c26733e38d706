//! Python environments that a build made. Each is tied to the folder that it was made in, by a link
//! and by paths in its files, so those are replaced before it is frozen.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::freezing::{is_python, relative_path};
use crate::view::View;

const SETTINGS: &str = "pyvenv.cfg";
/// The setting that names the Python that an environment was made from.
const BASE: &str = "executable = ";
/// A longer file is no launcher that an installer wrote.
const TEXT_BYTES: u64 = 64 << 10;

/// The text of a small file. A link gives none, since it could lead to a file of the host's.
fn text_of(path: &Path) -> Option<String> {
    let mut text = String::new();
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= TEXT_BYTES)?;
    File::open(path).ok()?.read_to_string(&mut text).ok().map(|_| text)
}

/// The Python that the environment of the executable at `path` was made from, if it is in one.
pub(crate) fn base_python(path: &Path) -> Option<PathBuf> {
    let settings = text_of(&path.ancestors().nth(2)?.join(SETTINGS))?;
    settings.lines().rev().find_map(|line| line.strip_prefix(BASE)).map(PathBuf::from)
}

/// Frees each environment in `tree`, which the build saw as `seen_as`. Commands will run in the
/// folder `start`. Only a Python that the build could read, in `view`, is copied in.
pub(super) fn relocate(tree: &Path, seen_as: &Path, start: &Path, view: &View) -> io::Result<()> {
    let files = |folder| WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path());
    let all: Vec<_> = files(tree.to_owned()).filter(|path| path.ends_with(SETTINGS)).collect();
    for (settings, text) in all.iter().filter_map(|path| Some((path, text_of(path)?))) {
        for file in files(settings.with_file_name("")) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_launcher = file.parent() == Some(&settings.with_file_name("bin"));
            if is_launcher && is_python(&name) {
                let is_outward = fs::read_link(&file).is_ok_and(|target| target.is_absolute());
                let base = file.canonicalize().ok().filter(|real| is_outward && view.shows(real));
                if let Some(base) =
                    base.filter(|real| real.is_file() && is_python(&real.to_string_lossy()))
                {
                    fs::remove_file(&file)?;
                    fs::copy(&base, &file)?;
                    fs::write(
                        settings,
                        format!("{}\n{BASE}{}\n", text.trim_end(), base.display()),
                    )?;
                }
            } else if is_launcher || name.ends_with(".pth") {
                // A `#!` line's path starts in the working folder, and a `.pth` file's beside it.
                let from = if is_launcher { start } else { file.parent().unwrap_or(tree) };
                let top = relative_path(from, tree).unwrap_or_default();
                let [old, new] = [seen_as, &top].map(|path| path.display().to_string());
                if let Some(tied) = text_of(&file).filter(|text| text.contains(&old)) {
                    fs::write(&file, tied.replace(&old, &new))?;
                }
            }
        }
    }
    Ok(())
}
