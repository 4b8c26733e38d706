//! Builds for this home. A finished one is kept in `builds/`, under the digest of all that went
//! into it, and its snapshot is a blob.

use std::fs::{self, File};
use std::path::PathBuf;

use successor_ipc::Interrupt;
use successor_protocol::Digest;
use successor_protocol::freeze::Isolation;
use successor_runner::building::{BuildHost, Builder, Built, Notice};
use successor_runner::missions::BlobSink;
use successor_store::{Home, private};

use super::{SnapshotWriter, Watcher};

const FOLDER: &str = "builds";

pub(crate) struct Builds<'a> {
    /// The home in which builds are kept, if any, with its blobs.
    kept: Option<(&'a Home, SnapshotWriter<'a>)>,
    interrupt: &'a Interrupt,
    watcher: &'a dyn Watcher,
}

impl<'a> Builds<'a> {
    pub(crate) fn new(
        home: Option<&'a Home>,
        interrupt: &'a Interrupt,
        watcher: &'a dyn Watcher,
    ) -> Self {
        let kept = home.map(|home| (home, SnapshotWriter { blobs: home.blobs(), interrupt }));
        Self { kept, interrupt, watcher }
    }

    pub(crate) fn builder(&self, isolation: Option<Isolation>) -> Builder<'_> {
        Builder { isolation, interrupt: self.interrupt, host: self }
    }

    fn record(&self, key: &Digest) -> Option<PathBuf> {
        Some(self.kept.as_ref()?.0.path().join(FOLDER).join(key.to_string()))
    }
}

/// The file of each kept build, with the snapshot that it names.
pub(crate) fn kept_builds(home: &Home) -> Vec<(PathBuf, Digest)> {
    let files = fs::read_dir(home.path().join(FOLDER)).into_iter().flatten().flatten();
    let read =
        |path: PathBuf| private::read_json(&path).ok().map(|built: Built| (path, built.snapshot));
    files.filter_map(|file| read(file.path())).collect()
}

/// A record that cannot be read or written only costs another build.
impl BuildHost for Builds<'_> {
    fn find(&self, key: &Digest) -> Option<(Built, File)> {
        let built: Built = private::read_json(&self.record(key)?).ok()?;
        let snapshot = self.kept.as_ref()?.1.blobs.open_checked(&built.snapshot).ok()?;
        Some((built, snapshot))
    }

    fn kept_snapshots(&self) -> Option<&dyn BlobSink> {
        Some(&self.kept.as_ref()?.1)
    }

    fn remember(&self, key: &Digest, built: &Built) {
        let Some(path) = self.record(key) else { return };
        let _ = fs::remove_file(&path);
        let _ = private::ensure_folder(&path.with_file_name(""))
            .and_then(|()| private::write_json(&path, built));
    }

    fn tell(&self, notice: Notice<'_>) {
        self.watcher.notice(notice);
    }
}
