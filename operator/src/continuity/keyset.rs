//! Whether an operator's home has every key that its journal relies on.

use successor_protocol::{Name, SecretKey};
use successor_store::{Error as StoreError, Home, private};

use crate::authority::registry::{self, CONTROLLER, PRODUCER};
use crate::journal::{LocalVerifier, Operations};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Gap {
    #[strum(to_string = "is missing")]
    Missing,
    #[strum(to_string = "is not the key that the journal trusts")]
    Mismatch,
}

/// Each key that is wrong, by its path in the home.
pub(super) fn gaps(home: &Home) -> Result<Vec<(String, Gap)>, StoreError> {
    let expected = home.journal::<Operations>().read(|state| {
        let mut expected = Vec::new();
        for name in [CONTROLLER, PRODUCER] {
            let anchor = registry::anchor_if_any(state, &Name::fixed(name))?;
            expected.extend(anchor.map(|it| (format!("principals/{name}.key"), it.public_key)));
        }
        if let Some(LocalVerifier { verifier, custodian }) = LocalVerifier::load(state)? {
            expected.push(("evaluator/identity.key".to_owned(), verifier));
            expected.push(("custodian/identity.key".to_owned(), custodian));
        }
        Ok::<_, StoreError>(expected)
    })?;
    let gap = |(name, trusted): (String, _)| {
        let path = home.path().join(&name);
        if !path.is_file() {
            return Some((name, Gap::Missing));
        }
        let found = private::read_secret(&path).map(|seed| SecretKey::from_seed(&seed).public());
        (found.ok() != Some(trusted)).then_some((name, Gap::Mismatch))
    };
    Ok(expected.into_iter().filter_map(gap).collect())
}

pub(crate) fn require_whole(home: &Home) -> Result<(), StoreError> {
    gaps(home)?.first().map_or(Ok(()), |(name, gap)| {
        Err(StoreError::damaged(
            home.path(),
            format_args!("its key set is partial: `{name}` {gap}"),
        ))
    })
}
