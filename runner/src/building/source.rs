//! From a system's description to its release, by way of its source.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use successor_protocol::program::Release;
use successor_protocol::v2::spec::ProgramSpec;
use successor_protocol::v2::{Build, Setup};
use successor_protocol::{Digest, System};

use super::git::{self, Repository};
use super::run::Job;
use super::{Builder, Error as BuildError, Notice, Project};
use crate::freezing::{self, Error, Freezer, Links, Purpose, SnapshotFiles, Source};
use crate::missions::{BlobSink, Discard};
use crate::snapshot::{self, command_names};
use crate::{Spool, Workspace};

struct PackedSource {
    archive: Spool,
    /// All of the set-up but the build.
    setup: Setup,
    /// The real path of the user's own folder or working tree.
    top: PathBuf,
}

fn keep(archive: &Spool, blobs: &dyn BlobSink) -> Result<Digest, Error> {
    blobs.keep(&|sink| {
        let copied = archive.reopened().and_then(|mut file| io::copy(&mut file, sink));
        Ok(copied.map(drop).map_err(BuildError::Io)?)
    })
}

fn unpacked(archive: impl Read, workspace: &Workspace) -> Result<PathBuf, BuildError> {
    let folder = workspace.folder()?;
    snapshot::unpack(archive, &folder)?;
    Ok(folder)
}

/// Whether the command of `arguments`, run in `start`, names one of the `kept` binaries.
fn runs_any(arguments: &[String], start: &Path, kept: &[String]) -> bool {
    let mut paths = kept.iter().filter_map(|path| freezing::relative_path(start, Path::new(path)));
    paths.any(|path| command_names(arguments, &path))
}

impl Builder<'_> {
    /// The source of `spec`, which has a revision or a build. `here` is where the user would run it.
    fn source(
        &self,
        freezer: &Freezer<'_>,
        (system, spec): (System, &ProgramSpec),
        here: &Path,
        workspace: &Workspace,
    ) -> Result<PackedSource, Error> {
        let repository = spec.revision.as_ref().map(|_| Repository::at(here)).transpose()?;
        let top = repository.as_ref().map_or(here, |repository| &repository.top);
        let project = Project { top, start: here.strip_prefix(top).unwrap_or(Path::new("")) };
        let mut setup = Setup::default();
        setup.prepare.clone_from(&spec.prepare);
        setup.folder =
            Some(project.start.display().to_string()).filter(|folder| !folder.is_empty());

        let exported = workspace.folder().map_err(BuildError::Io)?;
        let is_private = |path: &Path| {
            freezer.is_private(
                &path.strip_prefix(&exported).map_or(path.to_owned(), |own| top.join(own)),
            )
        };
        let mut files = SnapshotFiles::new(&is_private, freezing::patterns(&spec.exclude)?);
        if let Some((repository, revision)) = repository.as_ref().zip(spec.revision.as_ref()) {
            // The corpus and the user's own tools are often untracked, and rightly left out.
            let tell = |notice: Notice<'_>| match notice {
                Notice::Untracked(paths) => {
                    let is_included = |path: &Path| {
                        spec.include
                            .iter()
                            .any(|own| freezer.real(own).is_ok_and(|own| path.starts_with(own)))
                    };
                    let is_missed = |path: &&PathBuf| {
                        !files.leaves_out(path, path.is_dir()) && !is_included(path)
                    };
                    let missed: Vec<_> = paths
                        .iter()
                        .filter(is_missed)
                        .flat_map(|path| path.strip_prefix(top))
                        .map(Path::to_owned)
                        .collect();
                    if !missed.is_empty() {
                        self.host.tell(Notice::Untracked(&missed));
                    }
                }
                // Edits are expected to be missing from the base.
                _ if system != System::Candidate => {}
                notice => self.host.tell(notice),
            };
            setup.revision = Some(repository.export(revision, &exported, workspace, &tell)?);
            if !exported.join(project.start).is_dir() {
                let (revision, folder) = (revision.clone(), project.start.to_owned());
                return Err(BuildError::NoFolder { revision, folder }.into());
            }
            files.links = Links::Dropped;
            files.add(&exported, Path::new(""))?;
        } else if spec.root.is_some() || spec.include.is_empty() {
            files.left_out = git::ignored(top, workspace)?;
            files.add(top, Path::new(""))?;
        }
        files.left_out.clear();
        files.keeps_first = true;
        freezer.include(&mut files, &spec.include, top)?;
        let source = workspace.spool().map_err(BuildError::Io)?;
        files.pack(source.file())?;
        Ok(PackedSource { archive: source, setup, top: top.to_owned() })
    }

    /// The digest of the source, the build and the command of `spec`. Nothing is built.
    pub(crate) fn identify(
        freezer: &Freezer<'_>,
        spec: &ProgramSpec,
        here: &Path,
    ) -> Result<Digest, Error> {
        let (workspace, interrupt) =
            (Workspace::new().map_err(BuildError::Io)?, successor_ipc::Interrupt::NEVER);
        let PackedSource { archive, setup, .. } = Builder::plain(&interrupt).source(
            freezer,
            (System::Current, spec),
            here,
            &workspace,
        )?;
        let words =
            |command: &str| command.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let facts = (
            keep(&archive, &Discard)?,
            setup.folder,
            words(&spec.run),
            spec.build.as_deref().map(words),
        );
        Ok(Digest::of("source", &facts).map_err(|cause| BuildError::Io(io::Error::other(cause)))?)
    }

    /// Freezes a `system` that has a revision or a build.
    pub(crate) fn freeze(
        &self,
        (freezer, secrets): (&Freezer<'_>, &[PathBuf]),
        (system, spec): (System, &ProgramSpec),
        here: &Path,
        blobs: &dyn BlobSink,
    ) -> Result<Release, Error> {
        let workspace = Workspace::new().map_err(BuildError::Io)?;
        let PackedSource { archive: source, mut setup, top } =
            self.source(freezer, (system, spec), here, &workspace)?;
        let project =
            Project { top: &top, start: here.strip_prefix(&top).unwrap_or(Path::new("")) };
        let archive = source.reopened().map_err(BuildError::Io)?;
        let (tree, kept) = match &spec.build {
            Some(command) => {
                let build = setup.build.insert(Build::new(
                    command.clone(),
                    keep(&source, blobs)?,
                    spec.build_network,
                ));
                let job = Job { system, build, project, secrets, workspace: &workspace };
                self.built(&job, archive)?
            }
            None => (unpacked(archive, &workspace)?, Vec::new()),
        };
        let source = Source {
            command: &spec.run,
            prepare: spec.prepare.as_deref(),
            purpose: Purpose::System,
            root: Some(&tree),
            project: Some(project),
            ..Source::default()
        };
        let program = freezer.draft(&source)?.keep(spec.access.clone(), blobs)?;
        if let Some(build) = &mut setup.build {
            build.kept_executable = runs_any(&program.arguments, project.start, &kept);
        }
        Ok(Release::with_setup(program, setup))
    }

    /// `release` with its build done on the `edited` source, whose snapshot is stored already.
    /// `own` is the release's snapshot, and `here` the folder in which tools are looked up.
    pub fn rebuild(
        &self,
        (release, own): (&Release, File),
        (edited, archive): (Digest, File),
        (here, secrets): (&Path, &[PathBuf]),
        blobs: &dyn BlobSink,
    ) -> Result<Release, Error> {
        let mut setup = release.setup().clone();
        let (Some(mut program), Some(build)) = (release.program().cloned(), &mut setup.build)
        else {
            return Err(BuildError::NoBuilder.into());
        };
        build.source = edited;
        let workspace = Workspace::new().map_err(BuildError::Io)?;
        let project =
            Project { top: here, start: Path::new(setup.folder.as_deref().unwrap_or_default()) };
        let job = Job { system: System::Candidate, build, project, secrets, workspace: &workspace };
        let (tree, kept) = self.built(&job, archive)?;
        build.kept_executable = runs_any(&program.arguments, project.start, &kept);
        let mut files = SnapshotFiles::new(&|_| false, Vec::new());
        (files.links, files.keeps_first) = (Links::Dropped, true);
        files.add(&tree, Path::new(""))?;
        // The tools and the outside files that freezing found for the command.
        let found = unpacked(own, &workspace)?;
        for part in [snapshot::TOOLS, snapshot::OUTSIDE]
            .into_iter()
            .filter(|part| found.join(part).exists())
        {
            files.add(&found.join(part), Path::new(part))?;
        }
        program.snapshot = blobs.keep(&|sink| files.pack(sink))?;
        Ok(Release::with_setup(program, setup))
    }

    /// A folder with the outcome of `job` on the source in `archive`, and the binaries that it
    /// left as they were.
    fn built(&self, job: &Job<'_>, archive: File) -> Result<(PathBuf, Vec<String>), Error> {
        let (toolchain, key) = job.toolchain()?;
        if let Some((built, snapshot)) = self.host.find(&key) {
            self.host.tell(Notice::Reused(job.system));
            return Ok((unpacked(snapshot, job.workspace)?, built.kept));
        }
        let tree = unpacked(archive, job.workspace)?;
        let kept = self.run(job, &toolchain, &tree)?;
        if let Some(blobs) = self.host.kept_snapshots() {
            let mut files = SnapshotFiles::new(&|_| false, Vec::new());
            files.links = Links::Dropped;
            files.add(&tree, Path::new(""))?;
            let snapshot = blobs.keep(&|sink| files.pack(sink))?;
            let built = super::Built {
                schema_version: successor_protocol::Version,
                snapshot,
                kept: kept.clone(),
            };
            self.host.remember(&key, &built);
        }
        Ok((tree, kept))
    }
}
