//! What the custodian keeps of a draw outside its ledger: the entropy and, after a failure, the
//! last workload with the programs' outputs on it.

use std::path::{Path, PathBuf};

use successor_protocol::v2::drawing::FailureFile;
use successor_protocol::v2::{DrawTerms, Extension};
use successor_protocol::{Id, printable};
use successor_protocol::{System, limits};
use successor_runner::Workspace;
use successor_store::private::{self, NewFile};
use successor_store::{Error, Home};

use crate::channel::{Channel, FOREIGN};
use crate::error::CommonError;
use crate::source::Content;
use crate::source::Workload;

pub(crate) const NOTES: &str = "NOTES.txt";
/// The file with the number of the failed private case. A reveal retires that case.
const CASE: &str = ".case";
/// The same for a workload of several rows.
const CASES: &str = ".cases";

fn draw_folder(home: &Home, examination: Id) -> PathBuf {
    home.path().join("draws").join(examination.to_string())
}

pub(crate) fn entropy_path(home: &Home, examination: Id) -> PathBuf {
    draw_folder(home, examination).with_extension("entropy")
}

/// The note that says that `system` gave a wrong output.
pub(crate) fn wrong_output(system: System) -> String {
    format!("{system} gave a wrong output.")
}

/// The files that explain one failure.
pub(crate) struct FailureFiles {
    folder: PathBuf,
    notes: Vec<String>,
    /// The input that the systems were last given.
    pub(crate) last: Option<Workload>,
    /// The systems whose output the checker did not accept.
    objected_to: Vec<System>,
}

impl FailureFiles {
    pub(crate) fn of(home: &Home, examination: Id) -> Self {
        Self {
            folder: draw_folder(home, examination),
            notes: Vec::new(),
            last: None,
            objected_to: Vec::new(),
        }
    }

    /// The folder of the files, which exists only after a failure.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The numbers of the private cases in the workload on which the failure happened.
    pub(crate) fn cases(&self) -> Result<Vec<u32>, Error> {
        match [CASE, CASES].map(|name| self.folder.join(name)) {
            [one, _] if one.exists() => Ok(vec![private::read_json(&one)?]),
            [_, several] if several.exists() => private::read_json(&several),
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn note(&mut self, sentence: String) {
        self.notes.push(sentence);
    }

    /// Receives an output that the evaluator has announced.
    pub(crate) fn receive_output(
        &mut self,
        channel: &mut Channel,
        (kind, is_folder): (FailureFile, bool),
        size: u64,
    ) -> Result<(), CommonError> {
        let name = match kind {
            FailureFile::Output(system) if is_folder => format!("{system}.output.tar"),
            FailureFile::Output(system) => format!("{system}.stdout"),
            FailureFile::Checker(system) => {
                self.objected_to.push(system);
                format!("checker-on-{system}.txt")
            }
            FailureFile::Errors { system, stop } => {
                self.notes.extend(stop.map(|stop| format!("{system} {stop}.")));
                format!("{system}.stderr")
            }
        };
        private::ensure_folder(&self.folder)?;
        let path = self.folder.join(name);
        let new = NewFile::beside(&path)?;
        channel.receive_blob(new.file(), size, limits::OUTPUT_BYTES)?;
        Ok(new.finish(&path)?)
    }

    /// Receives the public case that the evaluator has announced, as the input that failed.
    pub(crate) fn receive_case(
        &mut self,
        channel: &mut Channel,
        terms: &DrawTerms,
        (number, size): (u32, u64),
        workspace: &Workspace,
    ) -> Result<(), CommonError> {
        let (case, spool) =
            (terms.mission.cases.get(number as usize).ok_or(FOREIGN)?, workspace.spool()?);
        if channel.receive_blob(spool.rewound()?, size, limits::WORKLOAD_BYTES)? != case.content {
            return Err(FOREIGN.into());
        }
        let plain =
            Workload::plain(format!("the public case {}", case.name), Content::Spooled(spool));
        self.last = Some(Workload { extension: terms.mission.extension_of(case), ..plain });
        Ok(())
    }

    /// Whether the checker objected to the candidate's output, and not to Current's.
    pub(crate) fn blames_candidate(&self) -> bool {
        self.objected_to.contains(&System::Candidate)
            && !self.objected_to.contains(&System::Current)
    }

    /// Adds the last workload, if anything went wrong on it.
    pub(crate) fn finish(&mut self, terms: &DrawTerms) -> Result<(), Error> {
        let has_failed = |last: &&Workload| last.stop.is_some() || self.folder.exists();
        let Some(last) = self.last.as_ref().filter(has_failed) else { return Ok(()) };
        private::ensure_folder(&self.folder)?;
        let (content, _) = last.open().map_err(Error::io("keep", &self.folder))?;
        if let Some(stop) = last.stop {
            private::copy(content, &self.folder.join("generator.stderr"))?;
            self.notes.insert(0, format!("The generator {stop} on {}.", last.origin));
        } else {
            // The number is written before the input, so that a reveal can always retire the case.
            match last.cases() {
                [case] if terms.mission.is_private() => {
                    private::write_json(&self.folder.join(CASE), case)?
                }
                cases if terms.mission.is_private() && !cases.is_empty() => {
                    private::write_json(&self.folder.join(CASES), &cases)?
                }
                _ => {}
            }
            let is_folder = last.extension.as_ref().is_some_and(Extension::is_folder);
            private::copy(
                content,
                &self.folder.join(if is_folder { "input.tar" } else { "input" }),
            )?;
            if let Some((label, _)) = last.label().map_err(Error::io("keep", &self.folder))? {
                private::copy(label, &self.folder.join("label"))?;
            }
            self.notes.insert(0, format!("`input` is {}.", last.origin));
            if let Some(extension) = last.extension_under(terms).map(|own| own.to_string()) {
                private::write(&self.folder.join("input.extension"), extension.as_bytes())?;
                if last.is_rows() {
                    self.notes.push("Each line of it is one row, as JSON. A program was sent only the row's `input`.".into());
                } else if !is_folder {
                    self.notes.push(format!("As `{{input}}`, its name ended in `{extension}`."));
                }
            }
        }
        let notes: String = self.notes.iter().map(|note| printable(note) + "\n").collect();
        private::write(&self.folder.join(NOTES), notes.as_bytes())
    }
}
