//! Freezes a mission's programs and public cases.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use successor_protocol::mission::{Case, Workloads};
use successor_protocol::program::{Program, Release};
use successor_protocol::v2::spec::{CheckSpec, DatasetSpec, ProgramSpec, TermsSpec, WorkloadSpec};
use successor_protocol::v2::{Check, Mission, Serve, Setup};
use successor_protocol::{Digest, Hasher, System, limits};

use crate::building::{self, Builder};
use crate::freezing::{Error, Freezer, Links, Purpose, SnapshotFiles, Source, check_command};
use crate::{datasets, folders};

/// Writes the bytes of one snapshot or case.
pub type BlobWriter<'a> = &'a dyn Fn(&mut dyn Write) -> Result<(), Error>;

/// Where snapshots and cases are kept.
pub trait BlobSink {
    /// Keeps what `write` writes, and gives its SHA-256.
    fn keep(&self, write: BlobWriter<'_>) -> Result<Digest, Error>;
}

/// Keeps nothing, for when only digests are wanted.
#[derive(Debug)]
pub struct Discard;

impl BlobSink for Discard {
    fn keep(&self, write: BlobWriter<'_>) -> Result<Digest, Error> {
        let mut hasher = Hasher::default();
        write(&mut hasher).map(|()| hasher.finish())
    }
}

/// A part of a mission that cannot be frozen.
#[derive(Debug, thiserror::Error)]
#[error("the {part}: {cause}")]
pub struct Unfreezable {
    /// Which part.
    pub part: String,
    /// Why the part cannot be frozen.
    pub cause: Error,
}

impl Unfreezable {
    /// Whether the part is the command of `system`.
    pub fn is_about(&self, system: System) -> bool {
        self.part == command_of(system)
    }
}

fn command_of(system: System) -> String {
    format!("{system} command")
}

fn blame(part: &str) -> impl Fn(Error) -> Unfreezable {
    move |cause| Unfreezable { part: part.to_owned(), cause }
}

/// Freezes the parts of one mission.
pub struct MissionFreezer<'a> {
    freezer: Freezer<'a>,
    secrets: Vec<PathBuf>,
    builder: Option<Builder<'a>>,
}

impl<'a> MissionFreezer<'a> {
    /// Paths start at `folder`. No snapshot takes anything from a folder that `is_private`, and no
    /// program may be able to read any of `secrets`.
    pub fn new(
        folder: &Path,
        is_private: &'a dyn Fn(&Path) -> bool,
        secrets: Vec<PathBuf>,
    ) -> Result<Self, Unfreezable> {
        Ok(Self {
            freezer: Freezer::new(folder, is_private).map_err(blame("working folder"))?,
            secrets,
            builder: None,
        })
    }

    /// The same freezer, which can also take systems from git and build them.
    #[doc(hidden)]
    #[must_use]
    pub fn building(self, builder: Builder<'a>) -> Self {
        Self { builder: Some(builder), ..self }
    }

    /// The same freezer, which keeps a mission's own `workloads` from its programs.
    #[doc(hidden)]
    pub fn hiding(mut self, workloads: &WorkloadSpec) -> Result<Self, Unfreezable> {
        let (part, path) = match workloads {
            WorkloadSpec::Files(path) => ("folder of workloads", path),
            WorkloadSpec::Dataset(spec) => ("dataset", &spec.path),
            _ => return Ok(self),
        };
        let real = self.freezer.real(path).map_err(blame(part))?;
        self.freezer.refuse_private(&real).map_err(blame(part))?;
        // Only confined programs have secrets.
        self.secrets.extend((!self.secrets.is_empty()).then(|| real.clone()));
        Ok(Self { freezer: self.freezer.hiding(real), ..self })
    }

    /// Like [`Self::new`], with paths that start in the folder of the mission's `file`.
    pub fn beside(
        file: &Path,
        is_private: &'a dyn Fn(&Path) -> bool,
        secrets: Vec<PathBuf>,
    ) -> Result<Self, Unfreezable> {
        Self::new(&Path::new(".").join(file).with_file_name(""), is_private, secrets)
    }

    /// Freezes a system. With a `start`, its command's paths and its root start there.
    #[doc(hidden)]
    pub fn freeze_system(
        &self,
        system: System,
        part: &ProgramSpec,
        start: Option<&Path>,
        blobs: &dyn BlobSink,
    ) -> Result<Release, Unfreezable> {
        let freeze = || {
            if part.build.is_none() && part.revision.is_none() {
                let mut setup = Setup::default();
                setup.prepare.clone_from(&part.prepare);
                return Ok(Release::with_setup(
                    self.program(part, Purpose::System, start, &[], blobs)?,
                    setup,
                ));
            }
            let builder = self.builder.ok_or(building::Error::NoBuilder)?;
            check_command(&part.run, Purpose::System)?;
            let here = self.freezer.folder_of(start, part.root.as_deref())?;
            let release =
                builder.freeze((&self.freezer, &self.secrets), (system, part), &here, blobs)?;
            release.program().map(|program| self.refuse_exposure(program)).transpose()?;
            Ok(release)
        };
        freeze().map_err(blame(&command_of(system)))
    }

    /// The digest against which a comparison's attempts are counted, given its `current` system and
    /// the `release` that it was frozen as. Whatever a user could add to any command is left out,
    /// or including a file would buy a new error budget.
    #[doc(hidden)]
    pub fn identify(
        &self,
        current: &ProgramSpec,
        release: &Release,
    ) -> Result<Digest, Unfreezable> {
        let mut bare = current.clone();
        (bare.include, bare.access, bare.prepare) = Default::default();
        let identify = || {
            if bare.build.is_some() || bare.revision.is_some() {
                return Builder::identify(
                    &self.freezer,
                    &bare,
                    &self.freezer.folder_of(None, bare.root.as_deref())?,
                );
            }
            let refrozen = (bare != *current)
                .then(|| self.program(&bare, Purpose::System, None, &[], &Discard));
            let release = refrozen.transpose()?.map_or_else(|| release.clone(), Release::from);
            release.digest().map_err(|cause| Error::Unstored(cause.into()))
        };
        identify().map_err(blame("current command"))
    }

    /// Freezes the command that is to edit a candidate whose files are `editable`.
    #[doc(hidden)]
    pub fn freeze_supplier(
        &self,
        part: &ProgramSpec,
        editable: &[PathBuf],
        blobs: &dyn BlobSink,
    ) -> Result<Program, Unfreezable> {
        self.program(part, Purpose::Supplier, None, editable, blobs).map_err(blame("supplier"))
    }

    /// Freezes everything but the systems.
    #[doc(hidden)]
    pub fn freeze_mission(
        &self,
        terms: &TermsSpec,
        blobs: &dyn BlobSink,
    ) -> Result<Mission, Unfreezable> {
        let tool = |part, purpose, name| {
            self.program(part, purpose, None, &[], blobs).map_err(blame(name))
        };
        let workloads = match &terms.workloads {
            WorkloadSpec::Empty => Workloads::Empty,
            WorkloadSpec::Folder(path) => Workloads::Folder { path: path.display().to_string() },
            WorkloadSpec::Corpus(name) => Workloads::Corpus(name.clone()),
            WorkloadSpec::Generate(part, families) => Workloads::Generator {
                program: tool(part, Purpose::Generator, "generator")?,
                families: families.clone(),
            },
            WorkloadSpec::Files(path) => {
                self.files(path, blobs).map_err(blame("folder of workloads"))?
            }
            WorkloadSpec::Dataset(spec) => {
                self.dataset(spec, terms.options.serve, blobs).map_err(blame("dataset"))?
            }
            _ => unreachable!("a source of workloads cannot be frozen"),
        };
        let check = match &terms.check {
            CheckSpec::Equal(equality) => Check::Equal(equality.clone()),
            CheckSpec::Run(part) => Check::Program(tool(part, Purpose::Checker, "checker")?),
            CheckSpec::None => Check::None,
            _ => unreachable!("a kind of check cannot be frozen"),
        };
        let folders = terms.options.folders;
        let mut cases =
            self.cases(&terms.edge_cases, (false, folders), blobs).map_err(blame("edge cases"))?;
        cases.extend(
            self.cases(&terms.malformed, (true, folders), blobs)
                .map_err(blame("malformed cases"))?,
        );
        let mut mission = Mission::new(workloads, check, terms.rule, terms.limits);
        mission.cases = cases;
        mission.extension.clone_from(&terms.extension);
        mission.options.clone_from(&terms.options);
        mission.valid_for_ms = terms.valid_for_ms;
        Ok(mission)
    }

    fn files(&self, path: &Path, blobs: &dyn BlobSink) -> Result<Workloads, Error> {
        let real = self.freezer.real(path)?;
        real.read_dir().map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
        let is_private = |path: &Path| path != real && self.freezer.is_private(path);
        let mut files = SnapshotFiles::new(&is_private, Vec::new());
        files.links = Links::Followed;
        files.add(&real, Path::new(""))?;
        blobs.keep(&|sink| files.pack(sink)).map(Workloads::Files)
    }

    fn dataset(
        &self,
        spec: &DatasetSpec,
        serve: Option<Serve>,
        blobs: &dyn BlobSink,
    ) -> Result<Workloads, Error> {
        let (path, rows) = (self.freezer.real(&spec.path)?, Cell::new(0));
        let content = blobs.keep(&|sink| {
            rows.set(datasets::import(&path, spec, serve, sink)?.rows);
            Ok(())
        })?;
        Ok(Workloads::Dataset { content, rows: rows.get(), has_labels: spec.label_field.is_some() })
    }

    /// Freezes the public workloads that match `patterns`.
    pub fn samples(
        &self,
        patterns: &[String],
        blobs: &dyn BlobSink,
    ) -> Result<Vec<Case>, Unfreezable> {
        self.freeze_samples(patterns, false, blobs)
    }

    /// Like [`Self::samples`]. With `folders`, each folder is one workload.
    #[doc(hidden)]
    pub fn freeze_samples(
        &self,
        patterns: &[String],
        folders: bool,
        blobs: &dyn BlobSink,
    ) -> Result<Vec<Case>, Unfreezable> {
        self.cases(patterns, (false, folders), blobs).map_err(blame("samples"))
    }

    fn program(
        &self,
        part: &ProgramSpec,
        purpose: Purpose,
        start: Option<&Path>,
        editable: &[PathBuf],
        blobs: &dyn BlobSink,
    ) -> Result<Program, Error> {
        let ProgramSpec { run, root, include, exclude, access, .. } = part;
        let draft = self.freezer.draft(&Source {
            command: run,
            purpose,
            root: root.as_deref(),
            include,
            exclude,
            start,
            editable,
            prepare: part.prepare.as_deref(),
            project: None,
        })?;
        let program = draft.keep(access.clone(), blobs)?;
        self.refuse_exposure(&program).map(|()| program)
    }

    fn refuse_exposure(&self, program: &Program) -> Result<(), Error> {
        let exposed = self.secrets.iter().find(|secret| self.freezer.exposes(program, secret));
        exposed.map_or(Ok(()), |exposed| Err(Error::Exposed(exposed.clone())))
    }

    fn cases(
        &self,
        patterns: &[String],
        (malformed, folders): (bool, bool),
        blobs: &dyn BlobSink,
    ) -> Result<Vec<Case>, Error> {
        let mut files = std::collections::BTreeSet::new();
        for pattern in patterns {
            files.extend(self.matching(pattern, folders)?);
        }
        let case = |path: PathBuf| {
            let failed = |cause| Error::Io { path: path.clone(), cause };
            self.freezer.refuse_private(&path.canonicalize().map_err(failed)?)?;
            let content = blobs.keep(&|sink| {
                if folders {
                    return folders::pack(&path, sink, limits::WORKLOAD_BYTES).map_err(failed);
                }
                let mut file = File::open(&path).map_err(failed)?.take(limits::WORKLOAD_BYTES + 1);
                let size = io::copy(&mut file, sink).map_err(failed)?;
                if size > limits::WORKLOAD_BYTES {
                    Err(failed(io::ErrorKind::FileTooLarge.into()))
                } else {
                    Ok(())
                }
            })?;
            let name =
                path.strip_prefix(self.freezer.folder()).unwrap_or(&path).display().to_string();
            Ok(Case { name: if folders { name + "/" } else { name }, content, malformed })
        };
        files.into_iter().map(case).collect()
    }

    /// The files that match `pattern`, or that lie in the folder that it names. Hidden ones are
    /// left out. With `folders`, it is the folders in their place.
    fn matching(&self, pattern: &str, folders: bool) -> Result<Vec<PathBuf>, Error> {
        let folder = self.freezer.folder();
        let within = match (folder.join(pattern).is_dir(), folders) {
            (false, _) => "",
            (_, true) => "/*",
            _ => "/**/*",
        };
        let escaped = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()))
            .join(pattern.trim_end_matches('/'));
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let found = glob::glob_with(&format!("{}{within}", escaped.display()), options)
            .map_err(|cause| Error::Pattern(pattern.to_owned(), cause.msg))?;
        let found = found
            .filter(|path| {
                path.as_ref()
                    .map_or(true, |path| if folders { path.is_dir() } else { path.is_file() })
            })
            .take(limits::CASES + 1);
        let unreadable = |error: glob::GlobError| Error::Io {
            path: error.path().to_owned(),
            cause: error.into(),
        };
        match found.collect::<Result<Vec<_>, _>>().map_err(unreadable)? {
            files if files.is_empty() => Err(Error::NoMatch(pattern.to_owned())),
            files if files.len() > limits::CASES => Err(Error::TooManyCases),
            files => Ok(files),
        }
    }
}
