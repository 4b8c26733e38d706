//! `agreement inspect`: whether a set-up's hosts are fit to start. It writes nothing and starts nothing.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::de::DeserializeOwned;
use strum::VariantArray;
use successor_authority::agreements::{Opening, Role};
use successor_protocol::fault::Party;
use successor_protocol::{PublicKey, canonical};
use successor_store::{Home, private};
use zeroize::Zeroizing;

use super::inspection::{Code, Finding, Inspection, flaws};
use super::layout::Part;
use crate::agreements::setup::{
    AUTHORITY, Clock, FORMAT, HOST_VERSION, MANIFEST, MODE, Manifest, PROFILE, RoleFile,
};
use crate::journal::OperatorMachine;

const FILE_BYTES: usize = 1 << 16;
const DATABASE_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub(crate) struct SetupInspection {
    pub(crate) manifest: Option<Manifest>,
    pub(crate) findings: BTreeSet<Finding>,
}

impl SetupInspection {
    /// `root` must be absolute.
    pub(crate) fn of(root: &Path, expected: Option<PublicKey>) -> Self {
        let mut inspection = Self::default();
        if root.ancestors().any(Path::is_symlink) {
            inspection.report("directory", Code::SymlinkInPath);
        } else if inspection.is_openable("directory", root, Part::Home) {
            let before = marks(root);
            inspection.check_files(root, expected);
            if marks(root) != before {
                inspection.report("snapshot", Code::ChangedDuringInspection);
            }
        }
        inspection
    }

    fn report(&mut self, component: &str, code: Code) {
        self.findings.insert(Finding::new(component, code));
    }

    /// Reports each flaw of the file at `path`, and says whether opening it is safe.
    fn is_openable(&mut self, component: &str, path: &Path, like: Part) -> bool {
        let found = match path.symlink_metadata() {
            Ok(metadata) => flaws(&metadata, Some(like)),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                vec![Code::Unreadable]
            }
            Err(_) => vec![Code::SetupFileMissing],
        };
        found.iter().for_each(|code| self.report(component, *code));
        found.iter().all(|code| matches!(code, Code::ModeTooOpen | Code::HardLink))
    }

    fn read<T: DeserializeOwned>(
        &mut self,
        component: &str,
        path: &Path,
        invalid: Code,
    ) -> Option<T> {
        let bytes = self
            .is_openable(component, path, Part::Key)
            .then(|| private::read_up_to(path, FILE_BYTES))?;
        let read = bytes
            .ok()
            .map(Zeroizing::new)
            .and_then(|bytes| canonical::from_file_bytes(&bytes).ok());
        if read.is_none() {
            self.report(component, invalid);
        }
        read
    }

    fn check_files(&mut self, root: &Path, expected: Option<PublicKey>) {
        let known: Vec<_> = Role::VARIANTS
            .iter()
            .map(|role| RoleFile::name(*role))
            .chain([MANIFEST, AUTHORITY].map(String::from))
            .collect();
        if fs::read_dir(root)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| !known.iter().any(|name| entry.file_name() == **name))
        {
            self.report("directory", Code::UnknownFile);
        }
        let Some(manifest) =
            self.read::<Manifest>("manifest", &root.join(MANIFEST), Code::ManifestInvalid)
        else {
            return;
        };
        let keys: BTreeSet<_> = Role::VARIANTS
            .iter()
            .map(|role| manifest.identities.key(*role))
            .chain([manifest.authority])
            .collect();
        self.report_each(
            "manifest",
            [
                (manifest.kind != FORMAT, Code::ManifestInvalid),
                (
                    Some(&manifest.directory) != root.canonicalize().ok().as_ref(),
                    Code::DirectoryMoved,
                ),
                (keys.len() < 5, Code::IdentitiesNotDistinct),
            ],
        );
        for role in Role::VARIANTS {
            let component = role.to_string();
            let Some(file) = self.read::<RoleFile>(
                &component,
                &root.join(RoleFile::name(*role)),
                Code::ConfigurationFields,
            ) else {
                continue;
            };
            let is_its_key =
                file.key().is_some_and(|key| key.public() == manifest.identities.key(*role));
            self.report_each(
                &component,
                [
                    (file.host_version != HOST_VERSION, Code::HostVersion),
                    (file.profile != PROFILE, Code::ProfileMismatch),
                    (file.mode != MODE, Code::ModeMismatch),
                    (
                        file.database != manifest.directory.join(AUTHORITY),
                        Code::DatabasePathMismatch,
                    ),
                    (
                        file.role != *role || !is_its_key || file.identities != manifest.identities,
                        Code::IdentityMismatch,
                    ),
                    (file.authority != manifest.authority, Code::AuthorityMismatch),
                    (file.clock != manifest.clock, Code::ClockMismatch),
                ],
            );
        }
        self.check_authority(&root.join(AUTHORITY), &manifest);
        self.report_each(
            AUTHORITY,
            [(expected.is_some_and(|key| key != manifest.authority), Code::AuthorityMismatch)],
        );
        self.manifest = Some(manifest);
    }

    fn report_each<const N: usize>(&mut self, component: &str, checks: [(bool, Code); N]) {
        checks
            .into_iter()
            .filter(|(fails, _)| *fails)
            .for_each(|(_, code)| self.report(component, code));
    }

    fn check_authority(&mut self, path: &Path, manifest: &Manifest) {
        if !self.is_openable(AUTHORITY, path, Part::Home) {
            return;
        } else if path
            .join("journal.redb")
            .symlink_metadata()
            .is_ok_and(|file| file.len() > DATABASE_BYTES)
        {
            return self.report(AUTHORITY, Code::DatabaseTooLarge);
        } else if Home::has_writer(path) {
            return self.report(AUTHORITY, Code::JournalLocked);
        }
        let found = Inspection::of(path, Some(manifest.authority)).findings;
        found.iter().for_each(|finding| self.report(AUTHORITY, finding.code));
        if found.is_empty() {
            let opening = Home::open(path, Party::Operator)
                .and_then(|home| home.unaltered().journal::<OperatorMachine>().read(Opening::load));
            let clock = opening.ok().flatten().map(|opening| Clock::from(opening.fixed_at));
            self.report_each(
                AUTHORITY,
                [
                    (clock.is_none(), Code::StorageShape),
                    (clock.is_some_and(|own| own != manifest.clock), Code::ClockMismatch),
                ],
            );
        }
    }
}

/// What changes if the folder or anything directly in it does. The authority's own inspection looks deeper.
fn marks(root: &Path) -> Vec<Option<(u64, u64, i64, i64)>> {
    let paths = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
    let mark = |file: fs::Metadata| (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
    paths.chain([root.to_owned()]).map(|path| path.symlink_metadata().ok().map(mark)).collect()
}
