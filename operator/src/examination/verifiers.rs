//! Adding a verifier, and holding an evaluator to the keys that were pinned for it.

use successor_protocol::fault::Party;
use successor_protocol::trust::{Anchor, Provenance};
use successor_protocol::v2::evaluation::Hello;
use successor_protocol::{Digest, Name, PublicKey, Version, canonical};
use successor_store::Home;

use super::Error;
use crate::authority::Authority;
use crate::authority::registry::{self, Setting, VERIFIER};
use crate::journal::{Event, Launcher, LocalVerifier, OperatorMachine, RemoteVerifier};

/// Whose evaluator examines.
pub(super) enum Verifier {
    Own,
    Other(RemoteVerifier, Anchor),
}

/// Trusts a verifier, and stores how to reach it. Adding it again with the same key changes how it
/// is reached, and can add an attestation.
pub(crate) fn add(
    home: &Home,
    name: Name,
    anchor: Anchor,
    custodian: Option<PublicKey>,
    (via, wait_ms): (String, Option<u64>),
) -> Result<(), Error> {
    if name.as_str().starts_with(registry::OWN_PREFIX) {
        return Err(Error::Usage(
            "names that start with `local-` are this home's own; choose another".into(),
        ));
    }
    let salt = Digest::from_bytes(successor_store::random()?);
    let launcher = home.blobs().put(&canonical::to_bytes(&Launcher {
        schema_version: Version,
        via,
        wait_ms,
        salt,
    })?)?;
    Authority::new(home).commit(|transaction| {
        let pinned = transaction
            .journal
            .state()
            .get::<RemoteVerifier>(&name)?
            .and_then(|known| known.custodian);
        if let Some(pinned) =
            pinned.filter(|pinned| custodian.is_some_and(|given| given != *pinned))
        {
            return Err(Error::Usage(format!(
                "`{name}` is pinned to the custodian {pinned}; another one needs a new name"
            )));
        }
        let known = registry::anchor_if_any(transaction.journal.state(), &name)?
            .filter(|known| anchor == Anchor::local(known.public_key, known.roles.iter().copied()));
        transaction
            .set(Setting::Trusted { name: name.clone(), anchor: known.unwrap_or(anchor) })?;
        Ok(transaction.journal.append(Event::VerifierSet(RemoteVerifier {
            name,
            custodian: pinned.or(custodian),
            launcher,
        }))?)
    })
}

impl Verifier {
    /// The verifier with this `name`, or the home's own if `name` is None.
    pub(super) fn find(home: &Home, name: Option<&Name>) -> Result<Self, Error> {
        let Some(name) = name else { return Ok(Self::Own) };
        home.journal::<OperatorMachine>().read(|state| {
            let remote = state.get(name)?.ok_or_else(|| Error::UnknownVerifier(name.clone()))?;
            let anchor = registry::required_anchor(state, name)?;
            registry::still_trusted(state, &anchor.public_key)?;
            Ok(Self::Other(remote, anchor))
        })
    }

    pub(super) fn name(&self) -> Name {
        if let Self::Other(remote, _) = self { remote.name.clone() } else { Name::fixed(VERIFIER) }
    }

    pub(super) fn provenance(&self) -> Provenance {
        if let Self::Other(_, anchor) = self { anchor.provenance } else { Provenance::Local }
    }

    /// Refuses a `hello` whose keys differ from the pinned keys, and pins any key that is seen for
    /// the first time.
    pub(super) fn recognise(&self, home: &Home, hello: &Hello) -> Result<(), Error> {
        let Self::Other(RemoteVerifier { name, .. }, anchor) = self else {
            return recognise_own(home, hello);
        };
        let other = |party, found| Error::OtherKey { verifier: name.clone(), party, found };
        if hello.verifier != anchor.public_key {
            return Err(other(Party::Evaluator, hello.verifier));
        }
        home.journal::<OperatorMachine>().commit(|journal| match journal.state().require(name)? {
            RemoteVerifier { custodian: Some(pinned), .. } if pinned == hello.custodian => Ok(()),
            RemoteVerifier { custodian: Some(_), .. } => {
                Err(other(Party::Custodian, hello.custodian))
            }
            unseen => Ok(journal.append(Event::VerifierSet(RemoteVerifier {
                custodian: Some(hello.custodian),
                ..unseen
            }))?),
        })
    }
}

fn recognise_own(home: &Home, hello: &Hello) -> Result<(), Error> {
    let (journal, seen) = (
        home.journal::<OperatorMachine>(),
        LocalVerifier { verifier: hello.verifier, custodian: hello.custodian },
    );
    let pinned = match journal.read(LocalVerifier::load)? {
        Some(pinned) => pinned,
        None => journal.commit(|journal| match LocalVerifier::load(journal.state())? {
            Some(pinned_meanwhile) => Ok(pinned_meanwhile),
            None => journal.append(Event::VerifierPinned(seen)).map(|()| seen),
        })?,
    };
    if pinned.verifier != seen.verifier {
        return Err(Error::KeyChanged(Party::Evaluator));
    }
    if pinned.custodian != seen.custodian {
        return Err(Error::KeyChanged(Party::Custodian));
    }
    Ok(())
}
