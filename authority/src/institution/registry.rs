//! What holds for a whole home: whom it trusts, and whether it is paused.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::trust::{Anchor, Provenance};
use successor_protocol::{Digest, Name, PublicKey};
use successor_store::journal::{Row, State};

use super::builds::Build;
use super::refusal::{Checked, Code, Stored, passes};

/// The names of a home's own principals start with this.
pub const OWN_PREFIX: &str = "local-";
pub const OPERATOR: &str = "local-operator";
pub const CONTROLLER: &str = "local-controller";
pub const PRODUCER: &str = "local-producer";
pub const VERIFIER: &str = "local-verifier";

/// A change that the home's owner makes directly. No signed record can make such a change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Setting {
    Trusted {
        name: Name,
        anchor: Anchor,
    },
    Withdrawn(Name),
    Paused(bool),
    /// No proof by this build of the evaluator counts any more, whichever verifier ran it.
    EvaluatorRevoked {
        build: Digest,
        reason: String,
    },
}

/// The anchor under a principal's name. A name keeps its key for good, so that old signatures can
/// always be checked.
#[derive(Serialize, Deserialize)]
struct Principal(Anchor);

impl Row for Principal {
    const TABLE: &'static str = "principal";
    type Key = Name;
}

/// What holds for a key under all of its names.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    provenance: Provenance,
    /// The key's name. None if it has several.
    sole_name: Option<Name>,
    withdrawal: Option<Withdrawal>,
}

/// The end of trust in a key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Withdrawal {
    /// The number of its journal entry.
    pub(super) sequence: u64,
    pub(super) name: Name,
}

impl Row for Key {
    const TABLE: &'static str = "key";
    type Key = PublicKey;
}

#[derive(Serialize, Deserialize)]
struct Paused(bool);

impl Row for Paused {
    const TABLE: &'static str = "paused";
    type Key = str;
}

impl Setting {
    /// Refuses a setting that is not allowed, and otherwise says whether it would change anything.
    pub fn check(&self, state: &State<'_>) -> Checked<bool> {
        match self {
            Self::Trusted { name, anchor } => {
                still_trusted(state, &anchor.public_key)?;
                let known = state.get(name)?.map(|Principal(known)| known);
                if known.as_ref() == Some(anchor) {
                    return Ok(false);
                }
                // An attestation can come later, but not for one of the home's own keys.
                let unattested = Anchor::local(anchor.public_key, anchor.roles.iter().copied());
                let is_free = known.is_none_or(|known| {
                    known == unattested && !name.as_str().starts_with(OWN_PREFIX)
                });
                Code::PrincipalExists.unless(is_free, name)?;
                Code::Incomplete
                    .unless(!anchor.roles.is_empty(), format_args!("the roles of {name}"))?;
                let is_attested = anchor.provenance == Provenance::Local
                    || !anchor.independence_attestation.trim().is_empty();
                let is_consistent = state.get::<Key>(&anchor.public_key)?.is_none_or(|key| {
                    key.provenance == anchor.provenance || key.sole_name.as_ref() == Some(name)
                });
                Code::Unattested.unless(is_attested && is_consistent, name).map(|()| true)
            }
            Self::Withdrawn(name) => {
                Ok(withdrawal(state, &anchor(state, name)?.public_key)?.is_none())
            }
            Self::Paused(paused) => Ok(is_paused(state)? != *paused),
            Self::EvaluatorRevoked { build, .. } => passes(Build::not_revoked(state, build)),
        }
    }

    pub fn apply(&self, state: &mut State<'_>, sequence: u64) -> Stored {
        match self {
            Self::Trusted { name, anchor } => {
                state.put(name, &Principal(anchor.clone()))?;
                let known = state.get::<Key>(&anchor.public_key)?;
                let sole_name = known.map_or(Some(name.clone()), |key| key.sole_name);
                let (provenance, sole_name) =
                    (anchor.provenance, sole_name.filter(|sole| sole == name));
                state.put(&anchor.public_key, &Key { provenance, sole_name, withdrawal: None })
            }
            Self::Withdrawn(name) => {
                withdraw(state, name, &required_anchor(state, name)?.public_key, sequence)
            }
            Self::Paused(paused) => state.put("home", &Paused(*paused)),
            Self::EvaluatorRevoked { build, .. } => state.put(build, &Build { is_revoked: true }),
        }
    }
}

/// Records the end of trust in `key`, which need not be known here: trust in it may have been
/// withdrawn in an earlier home.
pub(super) fn withdraw(
    state: &mut State<'_>,
    name: &Name,
    key: &PublicKey,
    sequence: u64,
) -> Stored {
    let unknown = Key { provenance: Provenance::Local, sole_name: None, withdrawal: None };
    let withdrawal = Some(Withdrawal { sequence, name: name.clone() });
    state.put(key, &Key { withdrawal, ..state.get(key)?.unwrap_or(unknown) })
}

/// The anchor that was installed under `name`, even if trust in it has been withdrawn since.
pub(crate) fn anchor(state: &State<'_>, name: &Name) -> Checked<Anchor> {
    anchor_if_any(state, name)?.ok_or_else(|| Code::UnknownPrincipal.about(name))
}

pub fn anchor_if_any(state: &State<'_>, name: &Name) -> Stored<Option<Anchor>> {
    Ok(state.get(name)?.map(|Principal(anchor)| anchor))
}

/// The anchor of a principal that a journalled fact names.
pub fn required_anchor(state: &State<'_>, name: &Name) -> Stored<Anchor> {
    state.require(name).map(|Principal(anchor)| anchor)
}

pub(super) fn withdrawal(state: &State<'_>, key: &PublicKey) -> Stored<Option<Withdrawal>> {
    Ok(state.get_often::<Key>(key)?.and_then(|key| key.withdrawal))
}

pub fn still_trusted(state: &State<'_>, key: &PublicKey) -> Checked {
    withdrawal(state, key)?
        .map_or(Ok(()), |withdrawn| Err(Code::TrustWithdrawn.about(withdrawn.name)))
}

/// Every principal, with whether it is still trusted.
pub fn principals(state: &State<'_>) -> Stored<Vec<(Name, Anchor, bool)>> {
    let names = state.keys_with_prefix::<Principal>("", usize::MAX)?;
    let describe = |name: Name| {
        let anchor = required_anchor(state, &name)?;
        let is_trusted = withdrawal(state, &anchor.public_key)?.is_none();
        Ok((name, anchor, is_trusted))
    };
    names.iter().filter_map(|name| name.parse().ok()).map(describe).collect()
}

pub fn is_paused(state: &State<'_>) -> Stored<bool> {
    Ok(state.get("home")?.is_some_and(|Paused(paused)| paused))
}
