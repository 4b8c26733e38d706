//! Imports a package. The package is unpacked into a temporary folder and fully checked before the
//! new home exists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_authority::result::rehearsal::{Restored, RestoredStatus};
use successor_authority::result::{InvalidResult, require};
use successor_ipc::Interrupt;
use successor_protocol::fault::Party;
use successor_protocol::program::Release;
use successor_protocol::trust::Trust;
use successor_protocol::{Digest, Name, PublicKey, canonical};
use successor_store::Home;
use successor_store::journal::Checkpoint;
use successor_store::private::NewFolder;

use super::container::{self, Receiver};
use super::institution::{self, InstitutionFile};
use super::original;
use super::package::{Head, Payload};
use crate::authority::local::LocalPrincipals;
use crate::authority::registry::Setting;
use crate::authority::{
    Active, Allocation, Amounts, ArtifactKind, Authority, Checked, CheckedTransaction, Fact,
    Import, InheritedItem,
};
use crate::continuity::Error;
use crate::continuity::archive_writer::{blob_name, blob_named};
use crate::continuity::extractor::{ArchiveExtractor, unsound};
use crate::continuity::manifest::{
    self, Exclusion, Manifest, Operation, Requirement, Scope, Tally,
};
use crate::examination;
use crate::examination::documents::{self, Document};
use crate::journal::{Continuity, Event};

/// A package, with the source's key and checkpoint, which the user got separately.
pub(crate) struct IncomingPackage<'a> {
    pub(crate) path: &'a Path,
    pub(crate) source: PublicKey,
    pub(crate) checkpoint: &'a Checkpoint,
    pub(crate) destination: &'a Path,
    pub(crate) interrupt: &'a Interrupt,
}

/// A package that passed every check.
pub(crate) struct CheckedPackage<'a> {
    incoming: &'a IncomingPackage<'a>,
    extractor: ArchiveExtractor<'a>,
    digest: Digest,
    /// The bytes that the new home keeps: the signed head of our own package, or the whole file of
    /// an `alpha-agent` package.
    signed: Vec<u8>,
    named: Option<Name>,
    institutions: BTreeMap<Name, InstitutionFile>,
    /// None for an `alpha-agent` package.
    manifest: Option<Manifest>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum CheckState {
    Passed,
    Unevaluated,
}

#[derive(Serialize)]
struct Validation {
    /// Signatures, digests, references, and any history under the rules.
    structural: CheckState,
    /// Whether the programs work here. An import runs none, so only an examination can say.
    behavioural: CheckState,
}

#[derive(Serialize)]
pub(crate) struct Imported {
    #[serde(flatten)]
    pub(crate) restored: Restored,
    pub(crate) institutions: Vec<Name>,
    pub(crate) scope: Option<Scope>,
    /// The principals of `--trust`.
    pub(crate) trusted: Vec<Name>,
    /// Whether every signature in its history was checked.
    pub(crate) history_replayed: bool,
    pub(crate) source_retired: bool,
    validation: Validation,
    requires: &'static [Requirement],
    /// The interpreters that this host lacks, or has in another build.
    pub(crate) other_interpreters: BTreeSet<PathBuf>,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

/// Checks a package's head and extracts its files, as the package is read.
struct PackageReceiver<'a> {
    incoming: &'a IncomingPackage<'a>,
    extractor: ArchiveExtractor<'a>,
    head: Option<Head>,
}

impl Receiver for PackageReceiver<'_> {
    fn head(&mut self, head: Head) -> Result<(), Error> {
        self.incoming.check_head(&head).map(|()| self.head = Some(head))
    }

    fn file(&mut self, name: &str, size: u64, content: &mut dyn Read) -> Result<(), Error> {
        if blob_named(name).is_none()
            && institution::named(name).is_none()
            && name != manifest::NAME
        {
            return Err(unsound(
                self.incoming.path,
                format_args!("`{name}` is no part of a package"),
            ));
        }
        self.extractor.add(name, size, content)
    }
}

impl IncomingPackage<'_> {
    fn inauthentic(&self) -> impl Fn(InvalidResult) -> Error {
        |flaw| examination::Error::flawed(self.path, flaw).into()
    }

    /// Checks all that the head alone shows.
    fn check_head(&self, head: &Head) -> Result<(), Error> {
        let (urn, payload) = (self.source.urn(), &head.payload);
        if payload["source_identity"].as_str().is_some_and(|stated| stated != urn) {
            return Err(Error::WrongSource(self.path.to_owned()));
        }
        let own_checkpoint = || {
            head.check_seal(&self.source)?;
            let own: Checkpoint = canonical::from_value(&payload["checkpoint"])?;
            require(own.identity == urn, "it names another source than its signer")?;
            let is_empty = |key| payload[key].as_array().is_some_and(Vec::is_empty);
            require(
                is_empty("active_proofs") && is_empty("active_grants"),
                "it claims an active proof or grant, and neither can travel",
            )?;
            Ok(own)
        };
        let own = own_checkpoint().map_err(self.inauthentic())?;
        Err(Error::WrongCheckpoint(match self.checkpoint {
            given if *given == own => return Ok(()),
            given if given.identity != urn => "is of another home",
            given if given.sequence > own.sequence => "is later, so the package is out of date",
            given if given.sequence < own.sequence => "is earlier",
            _ => "has another entry at the same place",
        }))
    }

    pub(crate) fn check(&self) -> Result<CheckedPackage<'_>, Error> {
        documents::require_kind(self.path, Document::Package)?;
        let extractor = ArchiveExtractor::new(self.path, self.destination, self.interrupt)?;
        let mut receiver = PackageReceiver { incoming: self, extractor, head: None };
        container::read(self.path, &mut receiver)?;
        let PackageReceiver { mut extractor, head, .. } = receiver;
        let head = head.ok_or_else(|| unsound(self.path, "it has no signed head"))?;
        if head.payload["kind"] == original::KIND {
            return self.check_original(&head, extractor);
        }
        let payload: Payload = canonical::from_value(&head.payload)
            .map_err(|cause| self.inauthentic()(cause.into()))?;
        let manifest = extractor.check(Operation::Portable)?;
        let named = payload.institution.map(|identity| identity.id);
        let institutions = (self.check_contents(
            extractor.folder.path(),
            &manifest,
            payload.manifest,
            named.as_ref(),
        ))
        .map_err(self.inauthentic())?;
        let (signed, manifest) = (canonical::to_bytes(&head)?, Some(manifest));
        Ok(CheckedPackage {
            incoming: self,
            extractor,
            digest: head.digest,
            signed,
            named,
            institutions,
            manifest,
        })
    }

    fn check_original<'a>(
        &'a self,
        head: &Head,
        extractor: ArchiveExtractor<'a>,
    ) -> Result<CheckedPackage<'a>, Error> {
        let signed = documents::read_bytes(self.path, Document::Package)?;
        let again: Head = documents::parse(self.path, &signed, Document::Package)?;
        let check = || {
            require(again.payload == head.payload, "it changed while it was read")?;
            let theirs: original::Payload = canonical::from_value(&head.payload)?;
            Ok((theirs.check()?, theirs.institution.id))
        };
        let (lineage, id) = check().map_err(self.inauthentic())?;
        let inherited_items = lineage.into_iter().map(InheritedItem::Succession).collect();
        let institutions =
            [(id.clone(), InstitutionFile { attempts: 0, failures: 0, inherited_items })].into();
        let (digest, named) = (head.digest, Some(id));
        Ok(CheckedPackage {
            incoming: self,
            extractor,
            digest,
            signed,
            named,
            institutions,
            manifest: None,
        })
    }

    fn check_contents(
        &self,
        folder: &Path,
        manifest: &Manifest,
        signed: Digest,
        named: Option<&Name>,
    ) -> Result<BTreeMap<Name, InstitutionFile>, InvalidResult> {
        let header = &manifest.header;
        require(
            manifest.sha256 == signed && header.checkpoint == *self.checkpoint,
            "its manifest is not the one that it signs",
        )?;
        let mut institutions = BTreeMap::new();
        for (name, content) in &manifest.included {
            let Some(id) = institution::named(name) else {
                require(*name == blob_name(&content.sha256), "a blob does not match its name")?;
                continue;
            };
            let file = File::open(folder.join(name))
                .map_err(|_| InvalidResult::binding("it cannot be read"))?;
            let has_history = header.scope.has_history();
            let institution_file = InstitutionFile::check(
                BufReader::new(file),
                &id,
                self.source,
                self.checkpoint,
                has_history,
            )?;
            for item in &institution_file.inherited_items {
                require(
                    manifest.accounts_for(item),
                    "it refers to a blob that its manifest does not account for",
                )?;
            }
            institutions.insert(id, institution_file);
        }
        let is_in_scope = match &header.scope {
            Scope::Home => {
                !institutions.is_empty() && named.is_none_or(|id| institutions.contains_key(id))
            }
            Scope::Institution(id) | Scope::Artifacts(id, _) => {
                named == Some(id) && institutions.keys().eq([id])
            }
        };
        require(is_in_scope, "its institutions are not those of its scope").map(|()| institutions)
    }
}

impl Manifest {
    fn accounts_for(&self, item: &InheritedItem) -> bool {
        let has = |digest| self.included.contains_key(&blob_name(digest));
        match item {
            InheritedItem::Artifact { digest, .. } => {
                has(digest) || self.absent.get(digest) == Some(&Exclusion::Erased)
            }
            InheritedItem::Release(inherited) => {
                (inherited.release.program()).is_none_or(|program| {
                    has(&program.snapshot) || self.absent.contains_key(&program.snapshot)
                })
            }
            _ => true,
        }
    }

    fn other_interpreters(&self) -> BTreeSet<PathBuf> {
        let files = self.external.iter().filter_map(|(name, digest)| {
            Some((Path::new(name.strip_prefix("file:")?), digest.parse::<Digest>().ok()?))
        });
        // Only regular files are hashed, since reading a device or a pipe might never end.
        let own = |path: &Path| {
            path.is_file().then(|| File::open(path).and_then(Digest::of_stream).ok())?
        };
        files
            .filter(|(path, digest)| own(path) != Some(*digest))
            .map(|file| file.0.to_owned())
            .collect()
    }
}

impl CheckedPackage<'_> {
    pub(crate) fn release(&self, digest: Digest) -> Option<&Release> {
        self.institutions.values().flat_map(|file| &file.inherited_items).find_map(
            |item| match item {
                InheritedItem::Release(inherited) if inherited.release.digest() == Ok(digest) => {
                    Some(&inherited.release)
                }
                _ => None,
            },
        )
    }

    /// Makes the new home, whole or not at all.
    pub(crate) fn create_home(self, budget: &Amounts, trust: Trust) -> Result<Imported, Error> {
        let staging = NewFolder::at(self.incoming.destination)?;
        let home = Home::open_or_create(staging.path(), Party::Operator)?;
        let (principals, package) = (LocalPrincipals::of(&home)?, home.blobs().put(&self.signed)?);
        if let Some(manifest) = &self.manifest {
            let files =
                manifest.included.iter().map(|(name, content)| (name.as_str(), content.sha256));
            let files = files.chain([(manifest::NAME, manifest.sha256)]);
            home.blobs().adopt(
                files.map(|(name, digest)| (self.extractor.folder.path().join(name), digest)),
            )?;
        }
        let trusted = trust.principals.keys().cloned().collect();
        let restored = Authority::new(&home).commit(|transaction| -> Checked<_> {
            principals.install(transaction, None)?;
            self.institutions
                .iter()
                .try_for_each(|(id, file)| self.enter(transaction, id, file, package))?;
            // Trust comes after the inherited items, so that a key which an earlier home withdrew
            // is refused.
            for (name, anchor) in trust.principals {
                transaction.set(Setting::Trusted { name, anchor })?;
            }
            let erased = self.manifest.iter().flat_map(|manifest| &manifest.absent);
            for (&digest, _) in erased.filter(|(_, reason)| **reason == Exclusion::Erased) {
                let reason = "it was erased in an earlier home".to_owned();
                transaction
                    .journal
                    .append(Event::Continuity(Continuity::Erased { digest, reason }))?;
            }
            for id in self.institutions.keys().filter(|_| !budget.is_empty()) {
                let allocation = Allocation { budget: budget.clone(), ..Allocation::default() };
                principals.controller.decide(
                    transaction,
                    id,
                    Name::fixed("import-budget"),
                    allocation,
                )?;
            }
            self.read_back(transaction)
        })?;
        staging.finish()?;
        let (history_replayed, source_retired) = self.assurances();
        let manifest = self.manifest;
        Ok(Imported {
            restored,
            institutions: self.institutions.into_keys().collect(),
            scope: manifest.as_ref().map(|manifest| manifest.header.scope.clone()),
            trusted,
            history_replayed,
            source_retired,
            validation: Validation {
                structural: CheckState::Passed,
                behavioural: CheckState::Unevaluated,
            },
            requires: Operation::Portable.requirements(),
            other_interpreters: manifest
                .as_ref()
                .map(Manifest::other_interpreters)
                .unwrap_or_default(),
            tally: manifest.map(|manifest| manifest.tally).unwrap_or_default(),
        })
    }

    /// Whether the history was replayed, and whether the source was retired.
    fn assurances(&self) -> (bool, bool) {
        let header = self.manifest.as_ref().map(|manifest| &manifest.header);
        header.map_or((false, false), |header| (header.scope.has_history(), header.source_retired))
    }

    /// Journals the import of one institution, and all that it inherits. `package` is the blob with
    /// the signed head.
    fn enter(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        id: &Name,
        institution_file: &InstitutionFile,
        package: Digest,
    ) -> Checked {
        let mut import =
            Import::new(self.digest, self.incoming.checkpoint.clone(), institution_file.attempts);
        import.failures = institution_file.failures;
        (import.history_replayed, import.source_retired) = self.assurances();
        transaction.enter(id, Fact::Imported(Box::new(import)))?;
        let mut records = vec![(package, ArtifactKind::Package)];
        if let Some(manifest) = &self.manifest {
            records.push((manifest.sha256, ArtifactKind::Manifest));
            let history = manifest.included.get(&institution::name(id));
            records.extend(history.map(|content| (content.sha256, ArtifactKind::History)));
        }
        let producer = self.incoming.source;
        let records = records.into_iter().map(|(digest, kind)| InheritedItem::Artifact {
            digest,
            kind,
            producer,
        });
        let mut inherited_items = institution_file.inherited_items.iter().cloned().chain(records);
        inherited_items.try_for_each(|item| transaction.enter(id, Fact::Inherited(item)))
    }

    fn read_back(&self, transaction: &CheckedTransaction<'_, '_>) -> Checked<Restored> {
        let mut restored = Restored {
            institution_id: self.named.clone(),
            status: RestoredStatus::RestoredStopped,
            active_proofs: Vec::new(),
            active_grants: Vec::new(),
            serving_release: None,
            budget: Amounts::new(),
            public_key: transaction.operator,
        };
        for id in self.institutions.keys() {
            let reader = transaction.reader(id)?;
            let (Active { proofs, grants }, institution) = (reader.active()?, reader.institution);
            restored.active_proofs.extend(proofs);
            restored.active_grants.extend(grants);
            restored.serving_release = restored.serving_release.or(institution.serving);
            restored.budget = institution.budget.allowed;
            if institution.stopped.is_none() {
                restored.status = RestoredStatus::Restored;
            }
        }
        Ok(restored)
    }
}
