//! An action's way from dispatch to its end, and the one grant that carries it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::decision::Decision;
use successor_protocol::{Digest, Name, PublicKey, Signed, canonical, limits};

use super::budget::{Amounts, exceeds};
use super::command::{Signer, Transition, authenticate, require_text, signed_as};
use super::grants::{Grant, GrantRow};
use super::refusal::{Checked, Code, Stored, first_passing};
use super::registry;
use super::releases::ReleaseRow;
use super::tables::{InstitutionReader, InstitutionWriter, Stop, row};

/// Something that a release wants to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Chosen by the caller. Dispatching the same action again under this id is harmless.
    pub action_id: Name,
    /// The release that acts.
    pub subject: Digest,
    /// What it does.
    pub action: Name,
    /// The handler that does it.
    pub tool: Name,
    /// What the action is done to.
    pub target: String,
    /// On whose behalf, or for which occasion.
    pub context: Name,
    /// The digest of the environment.
    pub environment: Digest,
    /// Whatever else the handler needs. It is journalled, so it must hold no secret.
    pub arguments: BTreeMap<Name, String>,
    /// The most that the action will spend, which must be more than nothing.
    pub cost: Amounts,
}

impl Action {
    /// H(`action`, action).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("action", self)
    }

    /// For each part of the action: the code that refuses it, and whether `grant` covers it.
    fn parts_within(&self, grant: &Grant) -> [(Code, bool); 5] {
        [
            (Code::WrongAction, grant.actions.contains(&self.action)),
            (Code::WrongTool, grant.tools.contains(&self.tool)),
            (Code::WrongTarget, grant.targets.contains(&self.target)),
            (Code::WrongContext, grant.context == self.context),
            (Code::WrongEnvironment, grant.environment == self.environment),
        ]
    }

    fn is_within(&self, grant: &Grant) -> bool {
        grant.subject == self.subject && self.parts_within(grant).iter().all(|(_, fits)| *fits)
    }

    /// Why none of `grants` covers the whole action.
    fn why_not_covered(&self, grants: &[GrantRow]) -> Code {
        let parts = grants.iter().map(|grant| self.parts_within(&grant.terms));
        let by_any = parts.reduce(|so_far, more| {
            std::array::from_fn(|part| (more[part].0, so_far[part].1 || more[part].1))
        });
        let Some(by_any) = by_any else { return Code::WrongSubject };
        by_any.iter().find(|(_, fits)| !fits).map_or(Code::SplitGrant, |(code, _)| *code)
    }
}

/// Approves one action, under a grant that asks for that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// The action's digest, which covers its id.
    pub action: Digest,
}
signed_as!(Approval, "action-approval", Authority);

/// An action, queued under one grant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Dispatch {
    /// The action.
    pub action: Action,
    /// The grant.
    pub grant_id: Name,
    /// The approval that came with the action.
    pub approval: Option<Signed<Decision<Approval>>>,
}

/// How far an action has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Progress {
    /// Its cost is reserved.
    Queued,
    /// Its handler was called, and has not returned.
    Started,
    /// Its handler gave the output with this SHA-256.
    Finished(Digest),
    /// It never ran, for this reason.
    Cancelled(Code),
    /// It started, and was recovered.
    Uncertain,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct ActionRow {
    pub action: Action,
    pub grant_id: Name,
    approver: Option<PublicKey>,
    pub progress: Progress,
}
row!(ActionRow, "action", UnknownAction);

impl ActionRow {
    /// Refuses unless the action's progress is `wanted`. The code says what became of the action.
    pub(super) fn require(&self, wanted: Progress) -> Checked {
        let otherwise = match self.progress {
            Progress::Queued | Progress::Started => Code::ActionInFlight,
            Progress::Finished(_) => Code::ActionFinished,
            Progress::Cancelled(reason) => reason,
            Progress::Uncertain => Code::ActionUncertain,
        };
        otherwise.unless(self.progress == wanted, &self.action.action_id)
    }
}

impl InstitutionReader<'_> {
    /// The newest grant under which the whole of `action` can be queued now.
    pub fn choose_grant(
        &self,
        action: &Action,
        approval: Option<&Signed<Decision<Approval>>>,
        operator: PublicKey,
    ) -> Checked<Dispatch> {
        let release = self.get::<ReleaseRow>(action.subject)?;
        let grants = release.map_or(Ok(Vec::new()), |release| self.grants_of(&release))?;
        let covering = grants.iter().filter(|grant| action.is_within(&grant.terms));
        let dispatches = covering.map(|grant| {
            let (action, grant_id) = (action.clone(), grant.id.clone());
            let dispatch = Dispatch { action, grant_id, approval: approval.cloned() };
            dispatch.check(self, operator).map(|()| dispatch)
        });
        first_passing(dispatches)?
            .ok_or_else(|| action.why_not_covered(&grants).about(&action.action_id))
    }

    /// What is checked at dispatch, and again just before the handler runs.
    fn may_act(&self, action: &Action, grant: &GrantRow) -> Checked {
        self.not_paused()?;
        self.require_live(grant)?;
        self.require_serving(&action.subject)
    }

    pub(super) fn check_start(&self, action_id: &Name) -> Checked {
        let row: ActionRow = self.find(action_id)?;
        row.require(Progress::Queued)?;
        self.may_act(&row.action, &self.find(&row.grant_id)?)?;
        row.approver.map_or(Ok(()), |approver| self.still_trusted(&approver))
    }
}

impl Dispatch {
    pub(super) fn check(&self, reader: &InstitutionReader<'_>, operator: PublicKey) -> Checked {
        let (action, id) = (&self.action, &self.action.action_id);
        Code::IdConflict.unless(reader.get::<ActionRow>(id)?.is_none(), id)?;
        // An action that costs nothing would be out of every ceiling's reach.
        Code::Incomplete.unless(action.cost.values().any(|count| *count > 0), "cost")?;
        let grant: GrantRow = reader.find(&self.grant_id)?;
        if !action.is_within(&grant.terms) {
            return Err(action.why_not_covered(&[grant]).about(id));
        }
        reader.may_act(action, &grant)?;
        match &self.approval {
            None => Code::NeedsApproval.unless(!grant.terms.needs_approval, id)?,
            Some(approval) => {
                let by = authenticate(approval, reader, operator)?;
                reader.find::<ReleaseRow>(action.subject)?.not_produced_by(&by)?;
                Code::ReplayedApproval
                    .unless(approval.unverified().terms.action == action.digest()?, id)?;
            }
        }
        grant.account.affords(&action.cost, Code::GrantExhausted)?;
        reader.institution.budget.affords(&action.cost, Code::BudgetExhausted)?;
        let has_room = reader.institution.open_actions.len() < limits::OPEN_ACTIONS;
        Code::TooLarge.unless(has_room, "open actions")
    }

    pub(super) fn apply(&self, writer: &mut InstitutionWriter<'_, '_>) -> Stored {
        let Self { action, grant_id, approval } = self.clone();
        let approver =
            approval.map(|signed| registry::required_anchor(writer.state, signed.principal()));
        let approver = approver.transpose()?.map(|anchor| anchor.public_key);
        writer.change(&grant_id, |grant: &mut GrantRow| grant.account.reserve(&action.cost))?;
        writer.institution.budget.reserve(&action.cost);
        writer.institution.open_actions.insert(action.action_id.clone());
        let row = ActionRow { action, grant_id, approver, progress: Progress::Queued };
        writer.put(&self.action.action_id, &row)
    }
}

impl InstitutionWriter<'_, '_> {
    /// Frees the action's reservation, and charges `spent` to its grant and to the institution.
    pub(super) fn end_action(&mut self, id: &Name, progress: Progress, spent: &Amounts) -> Stored {
        let row = ActionRow { progress, ..self.row(id)? };
        let reserved = &row.action.cost;
        self.change(&row.grant_id, |grant: &mut GrantRow| grant.account.settle(reserved, spent))?;
        self.institution.budget.settle(reserved, spent);
        self.institution.open_actions.remove(id);
        if exceeds(spent, reserved) {
            (self.institution.stopped, self.institution.has_overrun) = (Some(Stop::Overrun), true);
        }
        self.put(id, &row)
    }

    pub(super) fn cancel_queued_under(&mut self, grant_id: &Name, reason: Code) -> Stored {
        for id in self.institution.open_actions.clone() {
            let row: ActionRow = self.row(&id)?;
            if row.grant_id == *grant_id && row.progress == Progress::Queued {
                self.end_action(&id, Progress::Cancelled(reason), &Amounts::new())?;
            }
        }
        Ok(())
    }
}

/// Closes an action that started and never finished. It becomes uncertain, is charged what it
/// reserved, and is never run again. The institution stops.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recovery {
    /// The action.
    pub action_id: Name,
    /// What the controller found.
    pub reason: String,
}
signed_as!(Recovery, "recovery", Controller);

impl Transition for Recovery {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        let has_started = reader.find::<ActionRow>(&self.action_id)?.progress == Progress::Started;
        Code::NothingToRecover.unless(has_started, &self.action_id)?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        let reserved = writer.row::<ActionRow>(&self.action_id)?.action.cost;
        writer.institution.stopped = Some(Stop::Recovered);
        writer.end_action(&self.action_id, Progress::Uncertain, &reserved)
    }
}
