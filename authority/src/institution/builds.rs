//! The builds of the evaluator that this home has used, and which of them were revoked.

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;
use successor_protocol::freeze::Environment;
use successor_store::journal::{Row, State};

use super::refusal::{Checked, Code, Stored};

/// An evaluator's executable, under its SHA-256.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct Build {
    pub(super) is_revoked: bool,
}

impl Row for Build {
    const TABLE: &'static str = "build";
    type Key = Digest;
}

/// The build in an environment. A proof names only the environment's digest.
#[derive(Clone, Serialize, Deserialize)]
struct BuildOf(Digest);

impl Row for BuildOf {
    const TABLE: &'static str = "environment";
    type Key = Digest;
}

impl Build {
    pub(crate) fn note(state: &mut State<'_>, environment: &Environment) -> Stored {
        if state.get::<Self>(&environment.implementation)?.is_none() {
            state.put(&environment.implementation, &Self { is_revoked: false })?;
        }
        state.put(&environment.digest()?, &BuildOf(environment.implementation))
    }

    pub fn not_revoked(state: &State<'_>, build: &Digest) -> Checked {
        let is_revoked = state.get_often::<Self>(build)?.is_some_and(|build| build.is_revoked);
        Code::EvaluatorRevoked.unless(!is_revoked, build)
    }

    pub(super) fn not_revoked_in(state: &State<'_>, environment: &Digest) -> Checked {
        state
            .get_often(environment)?
            .map_or(Ok(()), |BuildOf(build)| Self::not_revoked(state, &build))
    }
}
