//! Runs one build, in a sandbox.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use successor_protocol::freeze::Isolation;

use successor_protocol::mission::Limits;
use successor_protocol::v2::Build;
use successor_protocol::{Digest, System, limits};
use walkdir::WalkDir;

use super::{Builder, Error, Notice, Project, environment};
use crate::sandbox::{self, Installed, Invocation, Sandbox};
use crate::toolchain::Toolchain;
use crate::workspace::open_up;
use crate::{Spool, Workspace, freezing};

const LIMITS: Limits = Limits {
    time_ms: 4 * 3_600_000,
    memory_bytes: 32 << 30,
    output_bytes: Some(limits::SNAPSHOT_BYTES),
    processes: 8192,
    examination_ms: limits::EXAMINATION_MS,
};
const LOG_BYTES: u64 = 32 << 10;
const LOG_LINES: usize = 60;
/// What package managers say when they miss a download.
const OFFLINE_WORDS: [&str; 6] = [
    "offline mode",
    "--offline",
    "ENOTCACHED",
    "cache/download/",
    "connectivity is disabled",
    "NewConnectionError",
];

/// One build.
pub(super) struct Job<'a> {
    pub(super) system: System,
    pub(super) build: &'a Build,
    pub(super) project: Project<'a>,
    /// Folders that the build must not be able to read.
    pub(super) secrets: &'a [PathBuf],
    pub(super) workspace: &'a Workspace,
}

impl Job<'_> {
    /// The toolchain, and the key under which the build is kept.
    pub(super) fn toolchain(&self) -> Result<(Toolchain, Digest), freezing::Error> {
        let Build { command, source, network, .. } = self.build;
        let toolchain = Toolchain::find(self.project.top, command, *network);
        if let Some(exposed) = self.secrets.iter().find(|secret| toolchain.view.shows(secret)) {
            return Err(freezing::Error::Exposed(exposed.clone()));
        }
        let facts = (
            source,
            command,
            network,
            self.project.start.to_string_lossy(),
            toolchain.fingerprint(),
        );
        let key =
            Digest::of("build", &facts).map_err(|cause| Error::Io(io::Error::other(cause)))?;
        Ok((toolchain, key))
    }
}

/// The date of the compiled files in a source. Every other file is from the year 2000, so `make`
/// finds these out of date.
fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(631_152_000)
}

/// Dates the compiled files in `tree` back, and returns those that can be executed.
fn date_back(tree: &Path) -> io::Result<Vec<PathBuf>> {
    let mut executables = Vec::new();
    for entry in
        WalkDir::new(tree).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let (file, mut start) = (File::open(entry.path())?, Vec::new());
        (&file).take(4).read_to_end(&mut start)?;
        // ELF files, archives of objects, and Java's classes and jars.
        let is_jar = entry.path().extension().is_some_and(|end| end == "jar");
        if is_jar || [b"\x7fELF", b"!<ar", b"\xca\xfe\xba\xbe"].iter().any(|magic| start == **magic)
        {
            file.set_modified(long_ago())?;
            executables.extend(
                (is_jar || file.metadata()?.mode() & 0o111 != 0).then(|| entry.into_path()),
            );
        }
    }
    Ok(executables)
}

fn last_lines(log: &Spool) -> io::Result<String> {
    let (mut file, mut bytes) = (log.reopened()?, Vec::new());
    file.seek(SeekFrom::Start(log.size()?.saturating_sub(LOG_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    Ok(lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"))
}

impl Builder<'_> {
    /// Builds in `tree`. Returns the executable binaries that the build left as they were.
    pub(super) fn run(
        &self,
        job: &Job<'_>,
        toolchain: &Toolchain,
        tree: &Path,
    ) -> Result<Vec<String>, Error> {
        let (workspace, interrupt, command) = (job.workspace, self.interrupt, &job.build.command);
        let isolation = match self.isolation {
            Some(level) => level,
            None => {
                let mut levels = sandbox::probe(workspace, interrupt)?.into_iter();
                levels.find(|level| level.fault.is_none()).ok_or(Error::NoSandbox)?.isolation
            }
        };
        self.host.tell(Notice::Building(job.system, command));
        let executables = date_back(tree)?;
        let program = Installed::build(command, tree, job.project.start, toolchain)?;
        let run = Sandbox { isolation, workspace, interrupt }.run(
            &program,
            &Invocation::default(),
            &LIMITS,
        )?;
        if let Some(stop) = run.stop {
            let log = last_lines(if run.stdout.size()? > 0 { &run.stdout } else { &run.stderr })?;
            let wanted_network = !toolchain.network
                && (sandbox::tells_of_no_network(&log)
                    || OFFLINE_WORDS.iter().any(|words| log.contains(words)));
            return Err(Error::Failed { stop, log, wanted_network });
        }
        open_up(tree);
        let start = tree.join(job.project.start);
        // The build may have put a link to the host's files in its place.
        if !start.canonicalize()?.starts_with(tree) {
            return Err(sandbox::Error::InvalidSnapshot.into());
        }
        let seen_as =
            if isolation == Isolation::Namespaces { sandbox::OWN_FOLDER.as_ref() } else { tree };
        environment::relocate(tree, seen_as, &start, &toolchain.view)?;
        let is_kept = |path: &PathBuf| {
            path.symlink_metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|date| date == long_ago())
        };
        let kept = executables
            .iter()
            .filter(|path| is_kept(path))
            .flat_map(|path| path.strip_prefix(tree));
        Ok(kept.take(limits::CASES).map(|path| path.display().to_string()).collect())
    }
}
