//! Builds what a round's supplier left, so that an edit to compiled source is what is measured.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use successor_authority::formation::edits::Outcome;
use successor_protocol::Digest;
use successor_protocol::fault::Fault;
use successor_protocol::freeze::Isolation;
use successor_runner::building::{self, Builder};
use successor_runner::missions::Unfreezable;
use successor_runner::{WorkingCopy, freezing, named_files, snapshot_files};

use super::Contents;
use super::round::OpenRound;
use crate::formation::Error;

/// The extensions of files that do nothing until they are compiled.
const COMPILED: [&str; 12] =
    ["c", "cc", "cpp", "cxx", "f90", "go", "h", "hpp", "hs", "java", "rs", "zig"];
/// A compiler's first errors say the most, and a round's notes keep only the start of a text.
const LINES_BEFORE_ERROR: usize = 3;

impl OpenRound<'_> {
    /// What a supplier leaves in `copy` by running the build itself. It is no part of the source.
    pub(super) fn build_products(
        &self,
        given: &Contents,
        copy: &WorkingCopy,
    ) -> Result<BTreeSet<PathBuf>, Error> {
        let Some((program, _)) = self.base().program().zip(self.base().setup().build.as_ref())
        else {
            return Ok(BTreeSet::new());
        };
        let mut products =
            building::ignored(copy.path(), self.sandbox.workspace).unwrap_or_default();
        products.extend(
            snapshot_files(self.archive(&program.snapshot)?)?.into_iter().map(|(path, _)| path),
        );
        let sources: BTreeSet<_> = given.files.keys().flat_map(|file| file.ancestors()).collect();
        products.retain(|path| !sources.contains(path.as_path()));
        Ok(products)
    }

    /// Builds the `edited` source, if Current has a build. Returns an outcome if that fails.
    pub(super) fn build(&mut self, edited: Digest) -> Result<Option<Outcome>, Error> {
        let base = self.base();
        let Some((program, _)) = base.program().zip(base.setup().build.as_ref()) else {
            return Ok(None);
        };
        let isolation = self.sandbox.isolation;
        let builder =
            Builder { isolation: Some(isolation), ..Builder::plain(self.sandbox.interrupt) };
        let guarded_home =
            (isolation != Isolation::None).then(|| self.session.home.path().to_owned());
        let (own, source) = (self.archive(&program.snapshot)?, self.archive(&edited)?);
        match builder.rebuild(
            (base, own),
            (edited, source),
            (&std::env::current_dir()?, guarded_home.as_slice()),
            &self.snapshots,
        ) {
            Ok(release) => {
                self.round.built = Some(release.program().ok_or(Fault::InvalidSnapshot)?.snapshot);
                self.round.kept_executable =
                    release.setup().build.as_ref().is_some_and(|own| own.kept_executable);
                Ok(None)
            }
            Err(freezing::Error::Build(building::Error::Failed { stop, log, .. })) => {
                let first = log.lines().position(|line| line.contains("error")).unwrap_or(0);
                let lines: Vec<_> =
                    log.lines().skip(first.saturating_sub(LINES_BEFORE_ERROR)).collect();
                self.notes.stderr = lines.join("\n");
                Ok(Some(self.failed(Outcome::Broken, format!("the build {stop}."))))
            }
            Err(cause @ freezing::Error::TooLarge) => {
                Ok(Some(self.failed(Outcome::Unusable, cause)))
            }
            Err(cause) => Err(Unfreezable { part: "candidate's build".into(), cause }.into()),
        }
    }

    /// Why `changes` cannot show in a run, if they are to the source of a binary that nothing builds.
    pub(super) fn never_compiled(
        &self,
        left: &Contents,
        changes: &BTreeSet<&Path>,
    ) -> io::Result<Option<String>> {
        let is_compiled = |path: &&&Path| {
            path.extension().is_some_and(|end| COMPILED.iter().any(|known| end == *known))
        };
        let program = self.base().program().filter(|_| self.base().setup().build.is_none());
        let Some((program, source)) = program.zip(changes.iter().find(is_compiled)) else {
            return Ok(None);
        };
        let mut stale = None;
        for (named, _) in named_files(program, self.archive(&program.snapshot)?)? {
            if left.is_binary_program(&named)? {
                if changes.contains(named.as_path()) {
                    return Ok(None);
                }
                stale = Some(named);
            }
        }
        Ok(stale.map(|binary| {
            let [source, binary] = [source, binary.as_path()].map(Path::display);
            format!("`{source}` changed, but nothing compiles it into `{binary}`; give [systems.current] a `build`.")
        }))
    }
}
