//! What holds for a whole home: whom it trusts, and whether it is paused.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::trust::{Anchor, Provenance};
use successor_protocol::{Name, PublicKey};
use successor_store::journal::{Row, State};

use super::refusal::{Checked, Code, Stored};

/// A change that the home's owner makes directly. No signed record can make one.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Setting {
    Trusted { name: Name, anchor: Anchor },
    Withdrawn(Name),
    Paused(bool),
}

/// A name keeps its key for good, so that old signatures can always be checked.
#[derive(Serialize, Deserialize)]
struct Principal(Anchor);

impl Row for Principal {
    const TABLE: &'static str = "principal";
    type Key = Name;
}

/// What holds for a key under all of its names.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    provenance: Provenance,
    withdrawal: Option<Withdrawal>,
}

/// The end of trust in a key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Withdrawal {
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
    /// Whether it would change anything.
    pub(crate) fn check(&self, state: &State<'_>) -> Checked<bool> {
        match self {
            Self::Trusted { name, anchor } => {
                still_trusted(state, &anchor.public_key)?;
                if let Some(Principal(known)) = state.get(name)? {
                    return Code::PrincipalExists.unless(known == *anchor, name).map(|()| false);
                }
                Code::Incomplete
                    .unless(!anchor.roles.is_empty(), format_args!("the roles of {name}"))?;
                let known = state.get::<Key>(&anchor.public_key)?;
                let is_attested = anchor.provenance == Provenance::Local
                    || !anchor.independence_attestation.trim().is_empty();
                let is_consistent = known.is_none_or(|key| key.provenance == anchor.provenance);
                Code::Unattested.unless(is_attested && is_consistent, name).map(|()| true)
            }
            Self::Withdrawn(name) => {
                Ok(withdrawal(state, &anchor(state, name)?.public_key)?.is_none())
            }
            Self::Paused(paused) => Ok(is_paused(state)? != *paused),
        }
    }

    pub(crate) fn apply(&self, state: &mut State<'_>, sequence: u64) -> Stored {
        match self {
            Self::Trusted { name, anchor } => {
                state.put(name, &Principal(anchor.clone()))?;
                let key = Key { provenance: anchor.provenance, withdrawal: None };
                state.put(&anchor.public_key, &key)
            }
            Self::Withdrawn(name) => {
                let Anchor { public_key, provenance, .. } = required_anchor(state, name)?;
                let withdrawal = Some(Withdrawal { sequence, name: name.clone() });
                state.put(&public_key, &Key { provenance, withdrawal })
            }
            Self::Paused(paused) => state.put("home", &Paused(*paused)),
        }
    }
}

/// The anchor that was installed under `name`, even if trust in it has been withdrawn since.
pub(crate) fn anchor(state: &State<'_>, name: &Name) -> Checked<Anchor> {
    let principal = state.get(name)?.map(|Principal(anchor)| anchor);
    principal.ok_or_else(|| Code::UnknownPrincipal.about(name))
}

/// The anchor of a principal that a journalled fact names.
pub(crate) fn required_anchor(state: &State<'_>, name: &Name) -> Stored<Anchor> {
    state.require(name).map(|Principal(anchor)| anchor)
}

pub(super) fn withdrawal(state: &State<'_>, key: &PublicKey) -> Stored<Option<Withdrawal>> {
    Ok(state.get::<Key>(key)?.and_then(|key| key.withdrawal))
}

pub(crate) fn still_trusted(state: &State<'_>, key: &PublicKey) -> Checked {
    withdrawal(state, key)?.map_or(Ok(()), |it| Err(Code::TrustWithdrawn.about(it.name)))
}

/// Every principal, with whether it is still trusted.
pub(crate) fn principals(state: &State<'_>) -> Stored<Vec<(Name, Anchor, bool)>> {
    let names = state.keys_with_prefix::<Principal>("", usize::MAX)?;
    let describe = |name: Name| {
        let anchor = required_anchor(state, &name)?;
        let is_trusted = withdrawal(state, &anchor.public_key)?.is_none();
        Ok((name, anchor, is_trusted))
    };
    names.iter().filter_map(|name| name.parse().ok()).map(describe).collect()
}

pub(crate) fn is_paused(state: &State<'_>) -> Stored<bool> {
    Ok(state.get("home")?.is_some_and(|Paused(paused)| paused))
}
