//! `{work}` and `{output}`: the files or folders in which a program gives its answer.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use successor_protocol::v2::{OUTPUT, WORK};

use super::Installed;
use crate::workspace::{Temporary, fix_metadata, open_up};
use crate::{Spool, Workspace};

/// The folder that holds them for one run.
pub(super) struct Answers {
    folder: Temporary,
    /// Each placeholder, with its path within the folder. The last one is the answer.
    places: Vec<(&'static str, PathBuf)>,
}

/// A program may write its paths into its answer, so they must be the same for every system.
fn own_name() -> String {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|number| format!("run-{number}"))
}

impl Answers {
    /// Makes what `program` needs to answer for `input`. None if it answers on stdout.
    pub(super) fn prepare(
        program: &Installed,
        input: Option<&Spool>,
        workspace: &Workspace,
    ) -> io::Result<Option<Self>> {
        let work = input.filter(|_| program.uses(WORK));
        if work.is_none() && !program.uses(OUTPUT) {
            return Ok(None);
        }
        let mut answers =
            Self { folder: Temporary(workspace.path().join(own_name())), places: Vec::new() };
        if let Some(input) = work {
            let copy = answers.add(WORK, format!("work/work{}", input.extension()))?;
            input.save(&copy)?;
            if !input.is_folder() {
                fix_metadata(&File::open(copy)?, 0o644)?;
            }
        }
        if program.uses(OUTPUT) {
            let output = answers.add(OUTPUT, "output/output".into())?;
            if program.uses(&format!("{OUTPUT}/")) {
                fs::create_dir(output)?;
            }
        }
        Ok(Some(answers))
    }

    /// Each place has a folder of its own, since many programs replace a file by renaming another.
    fn add(&mut self, placeholder: &'static str, place: String) -> io::Result<PathBuf> {
        let path = self.path().join(&place);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        self.places.push((placeholder, place.into()));
        Ok(path)
    }

    pub(super) fn path(&self) -> &Path {
        &self.folder.0
    }

    /// The name and the value of each placeholder, given where the program sees the folder.
    pub(super) fn values(&self, inside: &Path) -> impl Iterator<Item = (&'static str, String)> {
        self.places.iter().map(move |(placeholder, place)| {
            (placeholder.trim_matches(['{', '}']), inside.join(place).display().to_string())
        })
    }

    /// The answer, once none of the program's processes is left. None if it is past a limit.
    ///
    /// If nothing has the placeholder's name, the answer is what stands in its place, as after
    /// `gzip {work}` or with `{output}.png`.
    pub(super) fn collect(
        self,
        workspace: &Workspace,
        most_bytes: u64,
    ) -> io::Result<Option<Spool>> {
        open_up(self.path());
        let named = self.path().join(self.places.last().map_or(Path::new(""), |(_, place)| place));
        // The program may have put a link to the host's files in place of any of these.
        let is_real = |path: &Path| {
            path.symlink_metadata().is_ok_and(|found| found.is_file() || found.is_dir())
        };
        let Some(parent) = named.parent().filter(|parent| is_real(parent) && parent.is_dir())
        else {
            return workspace.spool().map(Some);
        };
        let entries: Vec<_> =
            fs::read_dir(parent)?.flatten().take(2).map(|entry| entry.path()).collect();
        let answer = match entries.as_slice() {
            [] => return workspace.spool().map(Some),
            _ if is_real(&named) => &named,
            [only] if is_real(only) => only,
            _ => parent,
        };
        match workspace.spool_of(answer, most_bytes) {
            Err(error) if error.kind() == ErrorKind::FileTooLarge => Ok(None),
            spool => spool.map(Some),
        }
    }
}
