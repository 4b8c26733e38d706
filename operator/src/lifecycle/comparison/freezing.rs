//! Snapshots the programs of a request. From then on only the snapshots run.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::Name;
use successor_protocol::fault::Fault;
use successor_protocol::freeze::{Costs, Isolation};
use successor_protocol::mission::{Check, Mission, Workloads};
use successor_protocol::program::{Program, Release};
use successor_runner::freezing::{self, Draft, Freezer, Purpose, Source};
use successor_store::Home;

use super::request::{CheckSource, Request, SystemSource, WorkloadSource};
use crate::error::Error;
use crate::lifecycle::examiner::Subject;

pub(super) fn snapshot(
    request: &Request,
    home: &Home,
    interrupt: &Interrupt,
) -> Result<Subject, Error> {
    let corpus = match &request.workloads {
        WorkloadSource::Corpus(folder) => Some(locate_corpus(folder)?),
        _ => None,
    };
    let is_private = |path: &Path| Home::exists_at(path) || Some(path) == corpus.as_deref();
    let freezer = Freezer::new(Path::new("."), &is_private).map_err(blame("current folder"))?;
    let is_confined = request.isolation != Some(Isolation::None);
    let secrets = [Some(home.path()), corpus.as_deref()].into_iter().flatten();
    let secrets = secrets.filter(|_| is_confined).collect();
    let packer = Packer { freezer, home, interrupt, include: &request.include, secrets };

    let systems = request.systems.try_map(|system, source| {
        packer.pack(&format!("{system} command"), system_source(source)).map(Release::from)
    })?;
    let workloads = match (&request.workloads, &corpus) {
        (WorkloadSource::Generate { run, families }, _) => Workloads::Generator {
            program: packer.pack("generator", tool_source(run, Purpose::Generator))?,
            families: families.clone(),
        },
        (_, Some(folder)) => Workloads::Folder { path: folder.display().to_string() },
        _ => Workloads::Empty,
    };
    let check = match &request.check {
        CheckSource::Equal(equality) => Check::Equal(equality.clone()),
        CheckSource::Run(run) => {
            Check::Program(packer.pack("checker", tool_source(run, Purpose::Checker))?)
        }
    };
    Ok(Subject {
        institution_id: packer.institution(&request.systems.current, &systems.current)?,
        mission: Mission {
            workloads,
            check,
            rule: request.rule,
            limits: request.limits,
            valid_for_ms: Mission::USUAL_VALIDITY_MS,
        },
        systems,
        costs: Costs::default(),
    })
}

/// Only the path is looked at: the files are the custodian's to open.
fn locate_corpus(folder: &Path) -> Result<PathBuf, Error> {
    // The dot makes a plain file fail here too.
    let real = folder.join(".").canonicalize();
    real.map_err(|cause| Error::NoCorpus { path: folder.to_owned(), cause })
}

fn system_source(SystemSource { run, root }: &SystemSource) -> Source<'_> {
    Source { command: run, purpose: Purpose::System, root: root.as_deref(), include: &[] }
}

fn tool_source(command: &str, purpose: Purpose) -> Source<'_> {
    Source { command, purpose, root: None, include: &[] }
}

fn blame(part: &str) -> impl Fn(freezing::Error) -> Error {
    move |cause| Error::Unfreezable { part: part.to_owned(), cause }
}

struct Packer<'a> {
    freezer: Freezer<'a>,
    home: &'a Home,
    interrupt: &'a Interrupt,
    include: &'a [PathBuf],
    /// Folders that no confined program may be able to read.
    secrets: Vec<&'a Path>,
}

impl Packer<'_> {
    fn pack(&self, part: &str, source: Source<'_>) -> Result<Program, Error> {
        let source = Source { include: self.include, ..source };
        let draft = self.freezer.draft(&source).map_err(blame(part))?;
        let blobs = self.home.blobs();
        let mut blob = blobs.incoming()?;
        let packed = draft.pack(Interruptible { sink: &mut blob, interrupt: self.interrupt });
        if self.interrupt.is_raised() {
            return Err(Fault::Interrupted.into());
        }
        packed.map_err(blame(part))?;

        let program = draft.into_program(blob.finish()?);
        match self.secrets.iter().find(|secret| self.freezer.exposes(&program, secret)) {
            Some(exposed) => Err(Error::Exposed(exposed.to_path_buf())),
            None => Ok(program),
        }
    }

    /// Attempts are counted against the incumbent. `--include` is left out of its identity here,
    /// or including any file would buy a new budget.
    fn institution(&self, source: &SystemSource, release: &Release) -> Result<Name, Error> {
        let digest = if self.include.is_empty() {
            release.digest()?
        } else {
            let bare = self.freezer.draft(&system_source(source)).and_then(Draft::identify);
            Release::from(bare.map_err(blame("current command"))?).digest()?
        };
        Ok(Name::of_digest("compare", &digest))
    }
}

/// Lets Ctrl+C end the copying of a large snapshot.
struct Interruptible<'a, W> {
    sink: W,
    interrupt: &'a Interrupt,
}

impl<W: Write> Write for Interruptible<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.interrupt.is_raised() {
            return Err(io::Error::other(Fault::Interrupted));
        }
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
