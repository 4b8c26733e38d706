//! `inspect`: whether a home of any kind is fit to start. It writes nothing and starts nothing.
//!
//! A finding holds only fixed words, so that it can be handed to anyone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::Serialize;
use strum::EnumMessage;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Hasher, PublicKey};
use successor_store::{Error as StoreError, Home, private};
use walkdir::WalkDir;

use super::keyset::{self, KeyProblem};
use super::layout::Part;
use crate::authority::registry;
use crate::journal::{Configuration, Launcher, OperatorMachine, RemoteVerifier, Retirement};

/// What can be wrong with a home. Each variant's doc comment is printed as the next step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, EnumMessage)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Code {
    /// Name the home with --home. Do not make a new one in the place of one that is lost.
    HomeMissing,
    /// Give a folder that `init` made, or restore its `home.json` from a backup.
    MarkerInvalid,
    /// Give the home by its real path, as `realpath` prints it.
    SymlinkInPath,
    /// Put the file itself there, once you know who made the link.
    Symlink,
    /// Find the other name with `find -samefile`, and remove it.
    HardLink,
    /// Inspect it as its owner, or give it back with `chown -R`.
    WrongOwner,
    /// Run `chmod -R go-rwx` on the home. If others could read a key, treat it as known.
    ModeTooOpen,
    /// Give its owner back the right to read it.
    Unreadable,
    /// A file stands where a folder belongs, or the reverse. Restore the home from a backup.
    WrongFileType,
    /// Look at what is not successor's in there, and move it out. Nothing was removed.
    UnknownFile,
    /// Restore the home from a backup.
    FileMissing,
    /// Restore this key from a backup. Do not make a new one.
    KeyMissing,
    /// This file holds no key. Restore it from a backup.
    KeyInvalid,
    /// This is not the key that the journal trusts. Restore it from a backup.
    KeyMismatch,
    /// The journal is damaged, or is not this key's. Restore the home from a backup.
    JournalDamaged,
    /// Another program has the journal open. Close that, and inspect again.
    JournalLocked,
    /// A newer successor wrote this home. Inspect it with that one.
    NewerVersion,
    /// A writer was cut off. Any ordinary command repairs that; then inspect again.
    JournalNeedsRepair,
    /// Pause, and give the settings again with `configure` or `verifier add`.
    ConfigurationInvalid,
    /// This home's key is not the one that you kept. Do not start it.
    AuthorityMismatch,
    /// This home was retired. Use the one that took its place.
    Retired,
    /// Stop what writes to the home, and inspect again.
    ChangedDuringInspection,
    /// Name the folder that `agreement setup` made, or restore what it lacks from your own copy. Do not set up again in its place.
    SetupFileMissing,
    /// Restore the manifest that `agreement setup` wrote.
    ManifestInvalid,
    /// Move the folder back, or change the absolute paths in its five files yourself.
    DirectoryMoved,
    /// Two roles have one key. Restore the manifest that `agreement setup` wrote.
    IdentitiesNotDistinct,
    /// This role's file lacks a field, or has one more. Look at it yourself, and restore it from your own copy.
    ConfigurationFields,
    /// This role's file is for another version of the host. Start it with that one.
    HostVersion,
    /// This role's file names another profile. Restore it from your own copy.
    ProfileMismatch,
    /// This role's file is not in sandbox mode, and no other mode exists. Restore it from your own copy.
    ModeMismatch,
    /// This role's file names another authority's folder. Restore it from your own copy.
    DatabasePathMismatch,
    /// This role's key, or a key that it names, is not the manifest's. Restore it from your own copy.
    IdentityMismatch,
    /// The clocks differ, which can move deadlines. Find out who changed one, and restore it.
    ClockMismatch,
    /// The authority's journal is larger than 32 MiB. Check it with `verify` instead.
    DatabaseTooLarge,
    /// This home was never opened for agreements. Restore the authority from a backup.
    StorageShape,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Finding {
    component: String,
    pub(super) code: Code,
    next_step: &'static str,
}

impl Finding {
    pub(super) fn new(component: &str, code: Code) -> Self {
        let next_step = code.get_documentation().unwrap_or_default();
        Self { component: component.to_owned(), code, next_step }
    }
}

#[derive(Default)]
pub(crate) struct Inspection {
    pub(crate) kind: Option<Party>,
    pub(crate) identities: BTreeMap<String, PublicKey>,
    pub(crate) paused: Option<bool>,
    pub(crate) findings: BTreeSet<Finding>,
    /// The parties whose homes have a symlink or a file of the wrong type. Their files are not
    /// opened, since opening one could block or lead out of the home.
    unsafe_to_open: Vec<Party>,
}

impl Inspection {
    /// `root` must be absolute.
    pub(crate) fn of(root: &Path, expected: Option<PublicKey>) -> Self {
        let mut inspection = Self::default();
        if let Err(code) = inspection.check_home(root, expected) {
            inspection.report("home", code);
        }
        inspection
    }

    fn report(&mut self, component: &str, code: Code) {
        self.findings.insert(Finding::new(component, code));
    }

    fn check_home(&mut self, root: &Path, expected: Option<PublicKey>) -> Result<(), Code> {
        if root.ancestors().any(Path::is_symlink) {
            return Err(Code::SymlinkInPath);
        }
        let metadata = root.metadata().map_err(|error| match error.kind() {
            std::io::ErrorKind::PermissionDenied => Code::Unreadable,
            _ => Code::HomeMissing,
        })?;
        if !is_own(&metadata) {
            return Err(Code::WrongOwner);
        }
        let kind = match root.join("home.json").is_file().then(|| Home::party_at(root)) {
            Some(Ok(kind)) => *self.kind.insert(kind),
            Some(Err(error)) if error.is_newer() => return Err(Code::NewerVersion),
            _ => return Err(Code::MarkerInvalid),
        };
        let before = self.walk(root, kind);
        let within =
            [Party::Evaluator, Party::Custodian].map(|party| (party, root.join(party.to_string())));
        let within = within.into_iter().filter(|(party, path)| {
            Part::at(kind, &party.to_string()).is_some() && path.symlink_metadata().is_ok()
        });
        for (party, path) in [(kind, root.to_owned())].into_iter().chain(within) {
            if !self.unsafe_to_open.contains(&party) {
                self.open(&path, party);
            }
        }
        let own = self.identities.get(&kind.to_string());
        if expected.zip(own).is_some_and(|(expected, own)| expected != *own) {
            self.report(&format!("{kind}.key"), Code::AuthorityMismatch);
        }
        if Self::default().walk(root, kind) == before {
            Ok(())
        } else {
            Err(Code::ChangedDuringInspection)
        }
    }

    /// Checks each file's type, owner and mode, and returns a digest that changes if any file does.
    fn walk(&mut self, root: &Path, kind: Party) -> Digest {
        let mut state = Hasher::default();
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let Some((metadata, entry)) =
                entry.ok().and_then(|entry| Some((entry.path().symlink_metadata().ok()?, entry)))
            else {
                self.report("home", Code::Unreadable);
                continue;
            };
            let name = entry.path().strip_prefix(root).unwrap_or(root);
            let marks = (metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec());
            state.update(format!("{name:?}{marks:?}").as_bytes());
            let known = Part::at(kind, &name.to_string_lossy());
            // An unknown file's name could hold private text, so the finding names its folder.
            let nearest =
                name.ancestors().find_map(|ancestor| Part::at(kind, &ancestor.to_string_lossy()));
            let (party, part) = nearest.unwrap_or((kind, Part::Home));
            for code in flaws(&metadata, known.map(|(_, part)| part)) {
                self.report(&format!("{party}.{}", <&str>::from(part)), code);
                if known.is_some() && matches!(code, Code::Symlink | Code::WrongFileType) {
                    self.unsafe_to_open.push(party);
                }
            }
            if metadata.is_dir() && known.is_none_or(|(_, part)| !part.is_folder()) {
                entries.skip_current_dir();
            }
        }
        state.finish()
    }

    fn open(&mut self, path: &Path, party: Party) {
        let mut is_whole = true;
        let key = path.join("identity.key");
        let needs = [
            ("marker", Code::MarkerInvalid, Home::party_at(path).is_ok_and(|found| found == party)),
            ("journal", Code::FileMissing, path.join("journal.redb").exists()),
            ("key", Code::KeyMissing, key.exists()),
            ("key", Code::KeyInvalid, !key.exists() || private::read_secret(&key).is_ok()),
        ];
        for (part, code, _) in needs.into_iter().filter(|(.., holds)| !holds) {
            self.report(&format!("{party}.{part}"), code);
            is_whole = false;
        }
        let code = match is_whole.then(|| self.read(path, party)) {
            None | Some(Ok(())) => return,
            Some(Err(StoreError::NeedsRepair(_))) => Code::JournalNeedsRepair,
            Some(Err(StoreError::Locked(_))) => Code::JournalLocked,
            Some(Err(error)) if error.is_newer() => Code::NewerVersion,
            Some(Err(StoreError::Io { .. })) => Code::Unreadable,
            Some(Err(_)) => Code::JournalDamaged,
        };
        self.report(&format!("{party}.journal"), code);
    }

    fn read(&mut self, path: &Path, party: Party) -> Result<(), StoreError> {
        let home = Home::open(path, party)?.unaltered();
        self.identities.insert(party.to_string(), home.key().public());
        // The signed head has the same format for every party, so `OperatorMachine` can read any
        // journal's.
        let journal = home.journal::<OperatorMachine>();
        journal.checkpoint()?;
        if party != Party::Operator {
            return Ok(());
        }
        for (name, problem) in keyset::problems(&home)? {
            let owner = Part::at(party, &name).map_or(party, |(owner, _)| owner);
            let code =
                if problem == KeyProblem::Missing { Code::KeyMissing } else { Code::KeyMismatch };
            self.report(&format!("{owner}.key"), code);
        }
        let (remotes, retirement) = journal.read(|state| {
            self.paused = Some(registry::is_paused(state)?);
            Ok::<_, StoreError>((RemoteVerifier::all(state)?, Retirement::load(state)?))
        })?;
        let has_launcher =
            |remote: &RemoteVerifier| home.blobs().read_json::<Launcher>(&remote.launcher).is_ok();
        if Configuration::of(&home).is_err() || !remotes.iter().all(has_launcher) {
            self.report("operator.configuration", Code::ConfigurationInvalid);
        }
        retirement.iter().for_each(|_| self.report("operator.journal", Code::Retired));
        Ok(())
    }
}

fn is_own(metadata: &Metadata) -> bool {
    metadata.uid() == nix::unistd::geteuid().as_raw()
}

pub(super) fn flaws(metadata: &Metadata, part: Option<Part>) -> Vec<Code> {
    if metadata.is_symlink() {
        return vec![Code::Symlink];
    }
    let fits = |part: Part| match part {
        Part::Unfinished => true,
        _ if part.is_folder() => metadata.is_dir(),
        _ => metadata.is_file(),
    };
    let flaws = [
        (Code::WrongOwner, !is_own(metadata)),
        (Code::ModeTooOpen, metadata.mode() & 0o077 != 0),
        (Code::Unreadable, metadata.mode() & 0o400 == 0),
        (Code::HardLink, metadata.is_file() && metadata.nlink() > 1),
        (Code::UnknownFile, part.is_none()),
        (Code::WrongFileType, part.is_some_and(|part| !fits(part))),
    ];
    flaws.into_iter().filter_map(|(code, holds)| holds.then_some(code)).collect()
}
