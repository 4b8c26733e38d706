//! What the custodian keeps of a draw outside its ledger: the entropy and, after a failure, the
//! last workload with what the programs made of it.

use std::path::{Path, PathBuf};

use successor_protocol::messages::custody::Exhibit;
use successor_protocol::{Id, printable};
use successor_store::private::{self, NewFile};
use successor_store::{Error, Home};

use crate::source::Workload;

pub(crate) const NOTES: &str = "NOTES.txt";
/// The number of the private case that is kept, which a reveal retires.
const CASE: &str = ".case";

fn draw_folder(home: &Home, examination: Id) -> PathBuf {
    home.path().join("draws").join(examination.to_string())
}

pub(crate) fn entropy_path(home: &Home, examination: Id) -> PathBuf {
    draw_folder(home, examination).with_extension("entropy")
}

/// The files that explain one failure.
pub(crate) struct Exhibits {
    folder: PathBuf,
    notes: Vec<String>,
}

impl Exhibits {
    pub(crate) fn of(home: &Home, examination: Id) -> Self {
        Self { folder: draw_folder(home, examination), notes: Vec::new() }
    }

    /// Where they lie. It exists only if there are any.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The number of the private case that they show.
    pub(crate) fn case(&self) -> Result<Option<u32>, Error> {
        let path = self.folder.join(CASE);
        path.exists().then(|| private::read_json(&path)).transpose()
    }

    pub(crate) fn note(&mut self, sentence: String) {
        self.notes.push(sentence);
    }

    /// Starts the file for `exhibit`, and gives the name that it is to get.
    pub(crate) fn incoming(&mut self, exhibit: Exhibit) -> Result<(NewFile, PathBuf), Error> {
        let name = match exhibit {
            Exhibit::Output(system) => format!("{system}.stdout"),
            Exhibit::Checker(system) => format!("checker-on-{system}.txt"),
            Exhibit::Errors { system, stop } => {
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
            // First, so that no case lies here without it.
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
