//! `portable.json`: an institution's public history, signed with the journal's key.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::program::Release;
use successor_protocol::{Digest, Name, PublicKey, Signature, Version, canonical};
use successor_store::Home;
use successor_store::journal::Checkpoint;

use crate::authority::books::Books;
use crate::authority::{Chronicle, Command, Fact, Succession};
use crate::error::Error;
use crate::journal::{Attempts, Operations};
use crate::lifecycle::documents::{Flaw, require};
use crate::promotion::lookup;

const DOMAIN: &str = "portable";
const PREDECESSORS: &str = "predecessors";

/// A payload with its digest, H(`portable`, payload), and the signature of that.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Package")]
pub(crate) struct Package<T = Value> {
    pub(super) payload: T,
    pub(crate) digest: Digest,
    signature: Signature,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Kind {
    #[serde(rename = "successor-institution")]
    Institution,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Identity {
    pub(crate) id: Name,
}

/// One institution, from one consistent look at its journal.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Payload {
    schema_version: Version<1>,
    kind: Kind,
    pub(crate) institution: Identity,
    /// The URN of the key that signs.
    pub(super) source_identity: String,
    pub(crate) checkpoint: Checkpoint,
    /// Always empty: neither travels.
    pub(super) active_proofs: Vec<Name>,
    pub(super) active_grants: Vec<Name>,
    /// Those that were registered in the source home.
    pub(super) releases: BTreeMap<Digest, Release>,
    pub(super) lineage: Vec<Succession>,
    /// The examination attempts that it has spent.
    pub(super) attempts: u32,
    pub(crate) chronicle: Chronicle,
    /// The packages that brought it to earlier homes, the oldest first. Each has its own
    /// `predecessors` emptied, since those are the ones before it.
    predecessors: Vec<Package>,
}

impl Package {
    pub(super) fn check_seal(&self, source: &PublicKey) -> Result<(), Flaw> {
        require(
            Digest::of(DOMAIN, &self.payload)? == self.digest,
            "the payload does not match `digest`",
        )?;
        require(
            source.signed(&self.digest, &self.signature),
            "the signature does not match the payload",
        )
    }

    /// Its predecessors, and then itself without them.
    fn flatten(mut self) -> Result<Vec<Self>, canonical::Error> {
        let own = self
            .payload
            .get_mut(PREDECESSORS)
            .map(|list| std::mem::replace(list, Value::Array(vec![])));
        let mut packages: Vec<Self> =
            own.as_ref().map(canonical::from_value).transpose()?.unwrap_or_default();
        packages.push(self);
        Ok(packages)
    }
}

fn releases(chronicle: &Chronicle) -> Result<BTreeMap<Digest, Release>, canonical::Error> {
    let manifests = chronicle.history.iter().filter_map(|each| match &each.fact {
        Fact::Decided(Command::Nomination(signed)) => Some(&signed.unverified().terms.release),
        _ => None,
    });
    manifests.map(|release| Ok((release.digest()?, release.clone()))).collect()
}

impl Payload {
    /// Replays the history, and checks that the rest follows from it.
    pub(super) fn check(&self, source: PublicKey) -> Result<(), Flaw> {
        let (lineage, import) = (self.chronicle).replay(source, &self.institution.id, |books| {
            Ok((books.lineage()?, books.import()?))
        })?;
        require(
            self.releases == releases(&self.chronicle)? && self.lineage == lineage,
            "its releases or its lineage are not those of its history",
        )?;
        require(
            self.chronicle.history.iter().all(|each| each.sequence <= self.checkpoint.sequence),
            "its history goes on after its checkpoint",
        )?;
        require(
            import.is_some() != self.predecessors.is_empty()
                && import.is_none_or(|import| import.attempts <= self.attempts),
            "it leaves out what it brought from an earlier home",
        )
    }
}

/// The package of an institution, with its payload. Its id may be shortened.
pub(crate) fn export(home: &Home, institution: &str) -> Result<(Package, Payload), Error> {
    let (seen, checkpoint) = home.journal::<Operations>().read_checkpointed(|state| {
        let books = Books::of(state, &lookup::institution(state, institution)?)?;
        let attempts = Attempts::spent(state, &books.institution.id)?;
        Ok::<_, Error>((
            books.chronicle()?,
            books.lineage()?,
            books.import()?,
            attempts,
            books.institution.id,
        ))
    })?;
    let (chronicle, lineage, import, attempts, id) = seen;
    let predecessors = match import {
        Some(import) => home.blobs().read_json::<Package>(&import.package)?.flatten()?,
        None => Vec::new(),
    };
    let payload = Payload {
        schema_version: Version,
        kind: Kind::Institution,
        institution: Identity { id },
        source_identity: home.key().public().urn(),
        checkpoint,
        active_proofs: Vec::new(),
        active_grants: Vec::new(),
        releases: releases(&chronicle)?,
        lineage,
        attempts,
        chronicle,
        predecessors,
    };
    let value = canonical::to_value(&payload)?;
    let digest = Digest::of(DOMAIN, &value)?;
    Ok((Package { payload: value, digest, signature: home.key().sign(&digest) }, payload))
}
