//! The folder of a synthetic set-up: a manifest, one private file for each role, and the authority.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use successor_authority::agreements::{AgreementStep, Opening, Parties, Role};
use successor_protocol::fault::Party;
use successor_protocol::{PublicKey, SecretKey, Timestamp, Version};
use successor_store::{Error as StoreError, Home, private};
use zeroize::Zeroizing;

use super::Error;
use crate::journal::{Event, OperatorMachine};

pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const AUTHORITY: &str = "authority";
pub(crate) const FORMAT: &str = "successor-agreement-setup";
pub(crate) const PROFILE: &str = "bilateral/0.2";
/// The only mode: no real money.
pub(crate) const MODE: &str = "sandbox";
pub(crate) const HOST_VERSION: u64 = 1;

/// By what the authority judges deadlines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "SCREAMING_SNAKE_CASE", deny_unknown_fields)]
pub(crate) enum Clock {
    RealLocalTime {},
    SandboxFixed { at: Timestamp },
}

/// What anyone may know of a set-up.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    schema_version: Version<1>,
    pub(crate) kind: String,
    pub(crate) directory: PathBuf,
    pub(crate) authority: PublicKey,
    pub(crate) identities: Parties,
    pub(crate) clock: Clock,
}

/// One role's file, with its one secret key.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoleFile {
    pub(crate) host_version: u64,
    pub(crate) profile: String,
    pub(crate) mode: String,
    pub(crate) role: Role,
    secret_key: Zeroizing<String>,
    /// The keys of all four roles, for the terms of an offer.
    pub(crate) identities: Parties,
    /// The authority's home, and its key.
    pub(crate) database: PathBuf,
    pub(crate) authority: PublicKey,
    pub(crate) clock: Clock,
}

impl From<Option<Timestamp>> for Clock {
    fn from(fixed_at: Option<Timestamp>) -> Self {
        fixed_at.map_or(Self::RealLocalTime {}, |at| Self::SandboxFixed { at })
    }
}

impl RoleFile {
    pub(crate) fn name(role: Role) -> String {
        format!("{role}.json")
    }

    pub(crate) fn key(&self) -> Option<SecretKey> {
        let mut seed = Zeroizing::new([0; 32]);
        hex::decode_to_slice(&*self.secret_key, &mut *seed)
            .ok()
            .map(|()| SecretKey::from_seed(&seed))
    }
}

/// Makes the new `directory`, whole or not at all, and gives its buyer `balance`.
pub(crate) fn create(
    directory: &Path,
    balance: u64,
    fixed_at: Option<Timestamp>,
) -> Result<Manifest, Error> {
    let given = std::path::absolute(directory)?;
    // The inspector refuses a path with a link in it, so the real one is recorded.
    let parent = given.parent().unwrap_or(&given);
    let directory = parent
        .canonicalize()
        .map_err(StoreError::io("open", parent))?
        .join(given.file_name().unwrap_or_default());
    let folder = private::NewFolder::at(&directory)?;
    let seed = || successor_store::random::<32>().map(Zeroizing::new);
    let seeds = [seed()?, seed()?, seed()?, seed()?];
    let [buyer, seller, resolver, appeal] =
        seeds.each_ref().map(|seed| SecretKey::from_seed(seed).public());
    let (identities, clock) = (Parties { buyer, seller, resolver, appeal }, Clock::from(fixed_at));

    let home = Home::open_or_create(&folder.path().join(AUTHORITY), Party::Operator)?;
    let authority = home.key().public();
    let opened = AgreementStep::Opened(Opening { authority, funded: buyer, balance, fixed_at });
    home.journal::<OperatorMachine>().commit(|journal| journal.append(Event::Agreement(opened)))?;
    drop(home);
    for (role, seed) in Role::VARIANTS.iter().zip(&seeds) {
        let file = RoleFile {
            host_version: HOST_VERSION,
            profile: PROFILE.into(),
            mode: MODE.into(),
            role: *role,
            secret_key: Zeroizing::new(hex::encode(**seed)),
            identities,
            database: directory.join(AUTHORITY),
            authority,
            clock,
        };
        private::write_json(&folder.path().join(RoleFile::name(*role)), &file)?;
    }
    let manifest = Manifest {
        schema_version: Version,
        kind: FORMAT.into(),
        directory,
        authority,
        identities,
        clock,
    };
    private::write_json(&folder.path().join(MANIFEST), &manifest)?;
    Ok(folder.finish().map(|()| manifest)?)
}
