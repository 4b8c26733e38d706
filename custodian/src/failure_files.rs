//! What the custodian keeps of a draw outside its ledger: the entropy and, after a failure, the
//! last workload with the programs' outputs on it.

use std::path::{Path, PathBuf};

use successor_protocol::v2::drawing::FailureFile;
use successor_protocol::{Id, printable};
use successor_store::private::{self, NewFile};
use successor_store::{Error, Home};

use crate::source::Workload;

pub(crate) const NOTES: &str = "NOTES.txt";
/// The file with the number of the failed private case. A reveal retires that case.
const CASE: &str = ".case";

fn draw_folder(home: &Home, examination: Id) -> PathBuf {
    home.path().join("draws").join(examination.to_string())
}

pub(crate) fn entropy_path(home: &Home, examination: Id) -> PathBuf {
    draw_folder(home, examination).with_extension("entropy")
}

/// The files that explain one failure.
pub(crate) struct FailureFiles {
    folder: PathBuf,
    notes: Vec<String>,
}

impl FailureFiles {
    pub(crate) fn of(home: &Home, examination: Id) -> Self {
        Self { folder: draw_folder(home, examination), notes: Vec::new() }
    }

    /// The folder of the files, which exists only after a failure.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The number of the private case on which the failure happened.
    pub(crate) fn case(&self) -> Result<Option<u32>, Error> {
        let path = self.folder.join(CASE);
        path.exists().then(|| private::read_json(&path)).transpose()
    }

    pub(crate) fn note(&mut self, sentence: String) {
        self.notes.push(sentence);
    }

    /// Starts a file for an output that the evaluator sends. Returns the file and its final path.
    pub(crate) fn incoming(&mut self, kind: FailureFile) -> Result<(NewFile, PathBuf), Error> {
        let name = match kind {
            FailureFile::Output(system) => format!("{system}.stdout"),
            FailureFile::Checker(system) => format!("checker-on-{system}.txt"),
            FailureFile::Errors { system, stop } => {
                self.notes.extend(stop.map(|stop| format!("{system} {stop}.")));
                format!("{system}.stderr")
            }
        };
        private::ensure_folder(&self.folder)?;
        let path = self.folder.join(name);
        Ok((NewFile::beside(&path)?, path))
    }

    /// Adds the last workload, if anything went wrong on it.
    pub(crate) fn finish(mut self, last: &Workload) -> Result<(), Error> {
        if last.stop.is_none() && !self.folder.exists() {
            return Ok(());
        }
        private::ensure_folder(&self.folder)?;
        let (content, _) = last.open().map_err(Error::io("keep", &self.folder))?;
        if let Some(stop) = last.stop {
            private::copy(content, &self.folder.join("generator.stderr"))?;
            self.notes.insert(0, format!("The generator {stop} on {}.", last.origin));
        } else {
            // The number is written before the input, so that a reveal can always retire the case.
            last.case
                .map(|case| private::write_json(&self.folder.join(CASE), &case))
                .transpose()?;
            private::copy(content, &self.folder.join("input"))?;
            if let Some((label, _)) = last.label().map_err(Error::io("keep", &self.folder))? {
                private::copy(label, &self.folder.join("label"))?;
            }
            self.notes.insert(0, format!("`input` is {}.", last.origin));
        }
        let notes: String = self.notes.iter().map(|note| printable(note) + "\n").collect();
        private::write(&self.folder.join(NOTES), notes.as_bytes())
    }
}
