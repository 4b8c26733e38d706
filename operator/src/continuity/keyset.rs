//! Whether an operator's home has every key that its journal relies on.

use successor_protocol::{Name, SecretKey};
use successor_store::{Error as StoreError, Home, private};

use crate::authority::registry::{self, CONTROLLER, PRODUCER};
use crate::journal::{LocalVerifier, OperatorMachine};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum KeyProblem {
    #[strum(to_string = "is missing")]
    Missing,
    #[strum(to_string = "is not the key that the journal trusts")]
    Mismatch,
}

/// Each key that is missing or is not the trusted one, by its path in the home.
pub(super) fn problems(home: &Home) -> Result<Vec<(String, KeyProblem)>, StoreError> {
    let expected = home.journal::<OperatorMachine>().read(|state| {
        let mut expected = Vec::new();
        for name in [CONTROLLER, PRODUCER] {
            let anchor = registry::anchor_if_any(state, &Name::fixed(name))?;
            expected
                .extend(anchor.map(|anchor| (format!("principals/{name}.key"), anchor.public_key)));
        }
        if let Some(LocalVerifier { verifier, custodian }) = LocalVerifier::load(state)? {
            expected.push(("evaluator/identity.key".to_owned(), verifier));
            expected.push(("custodian/identity.key".to_owned(), custodian));
        }
        Ok::<_, StoreError>(expected)
    })?;
    let problem = |(name, trusted): (String, _)| {
        let path = home.path().join(&name);
        if !path.is_file() {
            return Some((name, KeyProblem::Missing));
        }
        let found = private::read_secret(&path).map(|seed| SecretKey::from_seed(&seed).public());
        (found.ok() != Some(trusted)).then_some((name, KeyProblem::Mismatch))
    };
    Ok(expected.into_iter().filter_map(problem).collect())
}

pub(crate) fn require_complete(home: &Home) -> Result<(), StoreError> {
    problems(home)?.first().map_or(Ok(()), |(name, problem)| {
        Err(StoreError::damaged(
            home.path(),
            format_args!("its key set is partial: `{name}` {problem}"),
        ))
    })
}
