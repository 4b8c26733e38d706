//! The only way from a grant to an effect.

use std::collections::BTreeMap;

use successor_protocol::decision::Decision;
use successor_protocol::{Hasher, Name, Signed, limits};

use super::{
    Action, ActionRow, Amounts, Approval, Authority, Checked, CheckedTransaction, Code, Error,
    Fact, Progress,
};

/// What a handler did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Effect {
    /// The handler's answer. Only its SHA-256 is journalled.
    pub output: Vec<u8>,
    /// What the handler spent. More than the action reserved is an overrun, and stops the
    /// institution.
    pub spent: Amounts,
}

/// Why a handler or a job's tool did not finish.
pub type HandlerError = Box<dyn std::error::Error + Send + Sync>;

type Handler<'a> = Box<dyn Fn(&Action) -> Result<Effect, HandlerError> + Send + Sync + 'a>;

/// Queues and runs one institution's actions, through the handlers that were installed.
///
/// The gateway only decides whether a handler is called. Each handler must itself keep to the
/// action's target.
pub struct Gateway<'a> {
    authority: Authority<'a>,
    institution: Name,
    handlers: BTreeMap<Name, Handler<'a>>,
}

impl<'a> Gateway<'a> {
    /// A gateway with no handler.
    pub fn new(authority: Authority<'a>, institution: Name) -> Self {
        Self { authority, institution, handlers: BTreeMap::new() }
    }

    /// Installs the handler for `tool`. It is called outside any lock.
    ///
    /// A handler's error means that nobody knows what the handler did: the action then stays
    /// started until a [`Recovery`](super::Recovery). A failure whose cost is known is an
    /// [`Effect`] like any other.
    pub fn install(
        &mut self,
        tool: Name,
        handler: impl Fn(&Action) -> Result<Effect, HandlerError> + Send + Sync + 'a,
    ) {
        self.handlers.insert(tool, Box::new(handler));
    }

    /// Queues `action` under one grant that covers all of it, and gives that grant's id. Its cost is
    /// reserved against the grant and the institution at once.
    pub fn dispatch(
        &self,
        action: &Action,
        approval: Option<&Signed<Decision<Approval>>>,
    ) -> Result<Name, Error> {
        self.authority.commit(|transaction| {
            let queued = self.queue(transaction, action, approval);
            self.note_denial(transaction, action, queued)
        })?
    }

    fn queue(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        action: &Action,
        approval: Option<&Signed<Decision<Approval>>>,
    ) -> Checked<Name> {
        let reader = transaction.reader(&self.institution)?;
        if let Some(earlier) = reader.get::<ActionRow>(&action.action_id)? {
            Code::IdConflict.unless(earlier.action == *action, &action.action_id)?;
            return Ok(earlier.grant_id);
        }
        let dispatch = reader.choose_grant(action, approval, transaction.operator)?;
        self.handler(action)?;
        let grant_id = dispatch.grant_id.clone();
        transaction
            .enter(&self.institution, Fact::Dispatched(Box::new(dispatch)))
            .map(|()| grant_id)
    }

    /// Checks the action's grant again, journals the intent, calls the handler, and journals the
    /// result. No action's handler is ever called twice.
    pub fn execute(&self, action_id: &Name) -> Result<Effect, Error> {
        let action = self.authority.commit(|transaction| self.start(transaction, action_id))??;
        let mut effect = self.handler(&action)?(&action).map_err(Error::Handler)?;
        effect.spent.values_mut().for_each(|count| *count = limits::JSON_INTEGER.min(*count));
        let mut output = Hasher::default();
        output.update(&effect.output);
        let finished = Fact::Finished {
            action_id: action.action_id,
            output: output.finish(),
            spent: effect.spent.clone(),
        };
        self.authority
            .commit(|transaction| transaction.enter(&self.institution, finished))
            .map(|()| effect)
    }

    fn start(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        action_id: &Name,
    ) -> Checked<Checked<Action>> {
        let ActionRow { action, progress, .. } =
            transaction.reader(&self.institution)?.find(action_id)?;
        let started = (self.handler(&action))
            .and_then(|_| transaction.enter(&self.institution, Fact::Started(action_id.clone())));
        // Any other refusal cancels the action. These two leave it queued, because a pause can be
        // lifted, and another process may have the handler.
        let lasting = started.as_ref().err().and_then(Error::code);
        let lasting = lasting.filter(|code| !matches!(code, Code::Paused | Code::NoHandler));
        if let (Progress::Queued, Some(reason)) = (progress, lasting) {
            transaction.enter(
                &self.institution,
                Fact::Cancelled { action_id: action_id.clone(), reason },
            )?;
        }
        Ok(self.note_denial(transaction, &action, started)?.map(|()| action))
    }

    /// Drops a queued action, and frees its reservation.
    pub fn cancel(&self, action_id: &Name) -> Result<(), Error> {
        let fact = Fact::Cancelled { action_id: action_id.clone(), reason: Code::ActionCancelled };
        self.authority.commit(|transaction| transaction.enter(&self.institution, fact))
    }

    fn handler(&self, action: &Action) -> Checked<&Handler<'a>> {
        self.handlers.get(&action.tool).ok_or_else(|| Code::NoHandler.about(&action.tool))
    }

    /// Turns a refusal into an inner error, so that the transaction still commits its denial.
    fn note_denial<T>(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        action: &Action,
        outcome: Checked<T>,
    ) -> Checked<Checked<T>> {
        let Some(reason) = outcome.as_ref().err().and_then(Error::code) else {
            return outcome.map(Ok);
        };
        transaction
            .enter(&self.institution, Fact::Denied { action: Box::new(action.clone()), reason })?;
        Ok(outcome)
    }
}
