//! The rules of an institution, applied to a home's journal.

use serde_json::Value;
use successor_protocol::decision::Decision;
use successor_protocol::trust::Anchor;
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::Home;
use successor_store::journal::Transaction;

use super::registry::{self, Setting};
use super::{
    ActionRow, Checked, Command, Error, Fact, HistoryEntry, Institution, InstitutionReader, Lack,
    Progress, Succession, Use,
};
use crate::journal::{Event, OperatorMachine};

/// The institutions of an operator's home.
///
/// Each call is one durable transaction, and sees what other threads and processes have committed.
#[derive(Clone, Copy)]
pub struct Authority<'a> {
    home: &'a Home,
}

/// A journal transaction that checks each new fact or setting against all earlier ones.
pub(crate) struct CheckedTransaction<'t, 'a> {
    pub(crate) journal: &'t mut Transaction<'a, OperatorMachine>,
    pub(crate) operator: PublicKey,
}

impl CheckedTransaction<'_, '_> {
    pub(crate) fn reader(&self, institution: &Name) -> Checked<InstitutionReader<'_>> {
        InstitutionReader::of(self.journal.state(), institution)
    }

    pub(crate) fn set(&mut self, setting: Setting) -> Checked {
        if setting.check(self.journal.state())? {
            self.journal.append(Event::Set(Box::new(setting)))?;
        }
        Ok(())
    }

    pub(crate) fn enter(&mut self, institution: &Name, fact: Fact) -> Checked {
        if fact.check(self.journal.state(), self.operator, institution)? {
            if let Fact::Decided(Command::Cutover(signed)) = &fact {
                self.reader(institution)?.check_failures(&signed.unverified().terms, true)?;
            }
            self.journal.append(Event::Institution { id: institution.clone(), fact })?;
        }
        Ok(())
    }

    pub(crate) fn decide(&mut self, command: Command) -> Checked {
        let institution = command.institution_id().clone();
        self.enter(&institution, Fact::Decided(command))
    }
}

impl<'a> Authority<'a> {
    /// `home` must have been opened as an operator's.
    pub fn new(home: &'a Home) -> Self {
        Self { home }
    }

    pub(crate) fn commit<T, E: From<successor_store::Error>>(
        &self,
        work: impl FnOnce(&mut CheckedTransaction<'_, '_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let operator = self.home.key().public();
        self.home
            .journal::<OperatorMachine>()
            .commit(|journal| work(&mut CheckedTransaction { journal, operator }))
    }

    pub(crate) fn read<T>(
        &self,
        institution: &Name,
        look: impl FnOnce(&InstitutionReader<'_>) -> Checked<T>,
    ) -> Checked<T> {
        self.home
            .journal::<OperatorMachine>()
            .read(|state| look(&InstitutionReader::of(state, institution)?))
    }

    /// Trusts `anchor` under `name`. The name stays bound to that key for good.
    pub fn trust(&self, name: Name, anchor: Anchor) -> Result<(), Error> {
        self.commit(|transaction| transaction.set(Setting::Trusted { name, anchor }))
    }

    /// Withdraws trust in this principal's key, under every name and for good. All that rests on
    /// its signatures lapses.
    pub fn withdraw_trust(&self, name: Name) -> Result<(), Error> {
        self.commit(|transaction| transaction.set(Setting::Withdrawn(name)))
    }

    /// While paused, no action, job or measurement starts. Decisions such as a revocation still apply.
    pub fn set_paused(&self, paused: bool) -> Result<(), Error> {
        self.commit(|transaction| transaction.set(Setting::Paused(paused)))
    }

    /// Whether the home is paused.
    pub fn is_paused(&self) -> Result<bool, Error> {
        Ok(self.home.journal::<OperatorMachine>().read(registry::is_paused)?)
    }

    /// `terms`, addressed to an institution of this home and ready to be signed.
    pub fn decision<T>(&self, institution_id: Name, decision_id: Name, terms: T) -> Decision<T> {
        let operator = self.home.key().public();
        Decision { schema_version: Version, operator, institution_id, decision_id, terms }
    }

    /// Applies a signed decision, or refuses it and changes nothing.
    pub fn apply(&self, command: impl Into<Command>) -> Result<(), Error> {
        self.commit(|transaction| transaction.decide(command.into()))
    }

    /// Applies several decisions in order, in one commit. If one is refused, none is applied.
    pub fn apply_all(&self, commands: impl IntoIterator<Item: Into<Command>>) -> Result<(), Error> {
        self.commit(|transaction| {
            commands.into_iter().try_for_each(|command| transaction.decide(command.into()))
        })
    }

    /// Where an institution stands.
    pub fn institution(&self, id: &Name) -> Result<Institution, Error> {
        self.read(id, |reader| Ok(reader.institution.clone()))
    }

    /// Refuses unless `release` is proved, admitted, granted and serving at this moment, in a home
    /// that is not paused.
    pub fn require_serving(&self, institution: &Name, release: &Digest) -> Result<(), Error> {
        self.read(institution, |reader| {
            reader.require_granted(release)?;
            reader.require_serving(release)?;
            reader.not_paused()
        })
    }

    /// What `release` lacks to qualify. See [`Qualification::of`](super::Qualification::of).
    pub fn lacks(&self, institution: &Name, release: &Digest) -> Result<Vec<Lack>, Error> {
        self.read(institution, |reader| reader.lacks(release))
    }

    /// The knowledge in a memory, if it may serve `purpose` at this moment.
    pub fn memory(
        &self,
        institution: &Name,
        memory: &Digest,
        purpose: Use,
    ) -> Result<Value, Error> {
        self.read(institution, |reader| reader.memory_for(memory, purpose))
    }

    /// How far an action has come.
    pub fn progress(&self, institution: &Name, action_id: &Name) -> Result<Progress, Error> {
        self.read(institution, |reader| Ok(reader.find::<ActionRow>(action_id)?.progress))
    }

    /// Every cutover, the oldest first.
    pub fn lineage(&self, institution: &Name) -> Result<Vec<Succession>, Error> {
        self.read(institution, |reader| Ok(reader.lineage()?))
    }

    /// Everything that happened to an institution in this home, denials included.
    pub fn history(&self, institution: &Name) -> Result<Vec<HistoryEntry>, Error> {
        self.read(institution, |reader| Ok(reader.history()?))
    }
}
