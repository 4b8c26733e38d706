//! The principals whose keys lie in the operator's own home.

use successor_protocol::decision::Decision;
use successor_protocol::trust::{Anchor, Role};
use successor_protocol::{Name, PublicKey, Record, SecretKey, Signed, Version};
use successor_store::{Home, private};

use super::registry::{self, CONTROLLER, OPERATOR, PRODUCER, Setting, VERIFIER};
use super::{Checked, CheckedTransaction, Command, Decided, Error, InstitutionReader};
use crate::journal::OperatorMachine;

pub(crate) struct Principal {
    name: Name,
    key: SecretKey,
}

pub(crate) struct LocalPrincipals {
    /// The controller also has the admission, authority and acceptance roles.
    pub(crate) controller: Principal,
    pub(crate) producer: Principal,
}

impl Principal {
    /// Reads the principal's key, and creates it on first use. A lost key that the journal trusts
    /// is an error, and is never made again.
    fn load(home: &Home, name: &'static str) -> Checked<Self> {
        let folder = home.path().join("principals");
        let (path, name) = (folder.join(format!("{name}.key")), Name::fixed(name));
        let anchor = home
            .journal::<OperatorMachine>()
            .read(|state| registry::anchor_if_any(state, &name))?;
        if anchor.is_none() && !path.exists() {
            private::ensure_folder(&folder)?;
            match private::create_secret(&path) {
                // `Exists` means that another process has just created the key.
                Ok(_) | Err(successor_store::Error::Exists(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let damaged = |cause| Error::from(successor_store::Error::damaged(&path, cause));
        if !path.exists() {
            return Err(damaged("it is missing"));
        }
        let key = SecretKey::from_seed(&*private::read_secret(&path)?);
        match anchor {
            Some(anchor) if anchor.public_key != key.public() => {
                Err(damaged("it is not the key that the journal trusts"))
            }
            _ => Ok(Self { name, key }),
        }
    }

    /// Signs and enters `terms`, unless the institution has a decision with this id already.
    pub(crate) fn decide<T: Record>(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        institution: &Name,
        decision_id: Name,
        terms: T,
    ) -> Checked
    where
        Command: From<Signed<Decision<T>>>,
    {
        if InstitutionReader::or_blank(transaction.journal.state(), institution)?
            .get::<Decided>(&decision_id)?
            .is_some()
        {
            return Ok(());
        }
        let (operator, institution_id) = (transaction.operator, institution.clone());
        let decision =
            Decision { schema_version: Version, operator, institution_id, decision_id, terms };
        transaction.decide(Signed::new(decision, self.name.clone(), &self.key)?.into())
    }
}

impl LocalPrincipals {
    pub(crate) fn of(home: &Home) -> Checked<Self> {
        Ok(Self {
            controller: Principal::load(home, CONTROLLER)?,
            producer: Principal::load(home, PRODUCER)?,
        })
    }

    /// Trusts the controller, the producer, the journal's key and the home's own `verifier`, each
    /// in its roles.
    pub(crate) fn install(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        verifier: Option<PublicKey>,
    ) -> Checked {
        let controls = [Role::Controller, Role::Admission, Role::Authority, Role::Acceptance];
        let anchors = [
            (OPERATOR, Anchor::local(transaction.operator, [Role::Operator])),
            (CONTROLLER, Anchor::local(self.controller.key.public(), controls)),
            (PRODUCER, Anchor::local(self.producer.key.public(), [Role::Producer])),
        ];
        let verifier = verifier.map(|key| (VERIFIER, Anchor::local(key, [Role::Verifier])));
        (anchors.into_iter().chain(verifier)).try_for_each(|(name, anchor)| {
            transaction.set(Setting::Trusted { name: Name::fixed(name), anchor })
        })
    }
}
