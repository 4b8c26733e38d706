//! Importing a package. Every check comes before the new home exists.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::fault::Party;
use successor_protocol::program::Release;
use successor_protocol::trust::Trust;
use successor_protocol::{Digest, Name, PublicKey, canonical};
use successor_store::Home;
use successor_store::journal::Checkpoint;
use successor_store::private::NewFolder;

use super::original;
use super::package::{Package, Payload};
use crate::authority::local::LocalPrincipals;
use crate::authority::refusal::Checked;
use crate::authority::registry::Setting;
use crate::authority::{Active, Allocation, Amounts, Authority, Fact, Import, Succession};
use crate::error::Error;
use crate::lifecycle::documents::{self, Document, Flaw, require};

/// A package that passed every check.
pub(crate) struct Arrival {
    bytes: Vec<u8>,
    institution: Name,
    checkpoint: Checkpoint,
    lineage: Vec<Succession>,
    attempts: u32,
    /// Those that are in our format.
    pub(crate) releases: BTreeMap<Digest, Release>,
    /// Whether its history was replayed, with every signature in it.
    pub(crate) was_replayed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Status {
    RestoredStopped,
    Restored,
}

/// How an institution stands in its new home, as read back from there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Restored {
    pub(crate) institution_id: Name,
    status: Status,
    active_proofs: Vec<Name>,
    active_grants: Vec<Name>,
    serving_release: Option<Digest>,
    pub(crate) budget: Amounts,
    /// The new home's journal key.
    pub(crate) public_key: PublicKey,
}

impl Restored {
    pub(crate) fn has_no_authority(&self) -> bool {
        self.status == Status::RestoredStopped
            && self.active_proofs.is_empty()
            && self.active_grants.is_empty()
            && self.serving_release.is_none()
    }
}

impl Arrival {
    /// Checks the `bytes` of the file at `path` against a key and a checkpoint that came another way.
    pub(crate) fn check(
        path: &Path,
        bytes: Vec<u8>,
        source: &PublicKey,
        checkpoint: &Checkpoint,
    ) -> Result<Self, Error> {
        let package: Package = documents::parse(path, &bytes, Document::Package)?;
        let urn = source.urn();
        if package.payload["source_identity"].as_str().is_some_and(|stated| stated != urn) {
            return Err(Error::WrongSource(path.to_owned()));
        }
        let arrival = Self::open(&package, bytes, source)
            .map_err(|cause| Error::NotAuthentic { path: path.to_owned(), cause })?;
        let mismatch = match checkpoint {
            given if *given == arrival.checkpoint => return Ok(arrival),
            given if given.identity != urn => "is of another home",
            given if given.sequence > arrival.checkpoint.sequence => {
                "is later, so the package is out of date"
            }
            given if given.sequence < arrival.checkpoint.sequence => "is earlier",
            _ => "has another entry at the same place",
        };
        Err(Error::WrongCheckpoint(mismatch))
    }

    fn open(package: &Package, bytes: Vec<u8>, source: &PublicKey) -> Result<Self, Flaw> {
        package.check_seal(source)?;
        let require_inert = |identities: [&String; 2], active: usize| {
            require(identities == [&source.urn(); 2], "it names another source than its signer")?;
            require(active == 0, "it claims an active proof or grant, and neither can travel")
        };
        if package.payload["kind"] == original::KIND {
            let theirs: original::Payload = canonical::from_value(&package.payload)?;
            let active = theirs.active_proofs.len() + theirs.active_grants.len();
            require_inert([&theirs.source_identity, &theirs.checkpoint.identity], active)?;
            let (lineage, institution, checkpoint) =
                (theirs.check()?, theirs.institution.id, theirs.checkpoint);
            let releases = BTreeMap::new();
            return Ok(Self {
                bytes,
                institution,
                checkpoint,
                lineage,
                attempts: 0,
                releases,
                was_replayed: false,
            });
        }
        let ours: Payload = canonical::from_value(&package.payload)?;
        let active = ours.active_proofs.len() + ours.active_grants.len();
        require_inert([&ours.source_identity, &ours.checkpoint.identity], active)?;
        ours.check(*source)?;
        let Payload { institution, checkpoint, lineage, attempts, releases, .. } = ours;
        Ok(Self {
            bytes,
            institution: institution.id,
            checkpoint,
            lineage,
            attempts,
            releases,
            was_replayed: true,
        })
    }

    /// Makes a new home at `destination`, whole or not at all.
    pub(crate) fn settle(
        &self,
        destination: &Path,
        budget: Amounts,
        trust: Trust,
    ) -> Result<Restored, Error> {
        let staging = NewFolder::at(destination)?;
        let home = Home::open_or_create(staging.path(), Party::Operator)?;
        let (principals, id) = (LocalPrincipals::of(&home)?, &self.institution);
        let import = Import {
            package: home.blobs().put(&self.bytes)?,
            checkpoint: self.checkpoint.clone(),
            lineage: self.lineage.clone(),
            attempts: self.attempts,
        };
        let restored = Authority::new(&home).commit(|desk| -> Checked<_> {
            principals.install(desk, None)?;
            for (name, anchor) in trust.principals {
                desk.set(Setting::Trusted { name, anchor })?;
            }
            desk.enter(id, Fact::Imported(Box::new(import)))?;
            if !budget.is_empty() {
                let allocation = Allocation { budget, ..Allocation::default() };
                principals.controller.decide(desk, id, Name::fixed("import-budget"), allocation)?;
            }
            let books = desk.books(id)?;
            let (Active { proofs, grants }, institution) = (books.active()?, books.institution);
            Ok(Restored {
                institution_id: institution.id,
                status: institution.stopped.map_or(Status::Restored, |_| Status::RestoredStopped),
                active_proofs: proofs,
                active_grants: grants,
                serving_release: institution.serving,
                budget: institution.budget.allowed,
                public_key: desk.operator,
            })
        })?;
        staging.finish()?;
        Ok(restored)
    }
}
