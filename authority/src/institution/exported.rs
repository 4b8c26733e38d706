//! An institution's history outside its journal, and its replay under the rules.

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::trust::Trust;
use successor_protocol::{Name, PublicKey};
use successor_store::journal::State;

use super::history::Fact;
use super::history::HistoryEntry;
use super::refusal::{Checked, Code, Stored};
use super::registry::{self, Setting, Withdrawal};
use super::tables::InstitutionReader;

/// An institution's whole history, with the public keys that signed it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
#[schemars(rename = "Chronicle")]
pub struct ExportedHistory {
    /// The keys that check this history's signatures. Importing it never installs them as trust.
    signers: Trust,
    /// The signers in whom trust was withdrawn, the earliest first.
    withdrawals: Vec<Withdrawal>,
    pub history: Vec<HistoryEntry>,
}

/// The principals of a history.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct Signers {
    /// The keys that check the history's signatures. Importing it never installs them as trust.
    anchors: Trust,
    /// The signers in whom trust was withdrawn, the earliest first.
    withdrawals: Vec<Withdrawal>,
}

impl Signers {
    pub fn named(state: &State<'_>, names: BTreeSet<&Name>) -> Stored<Self> {
        let anchor = |name: &Name| Ok((name.clone(), registry::required_anchor(state, name)?));
        let anchors: Trust = names.into_iter().map(anchor).collect::<Stored<_>>()?;
        let mut withdrawals = Vec::new();
        for (name, anchor) in &anchors.principals {
            let withdrawal = registry::withdrawal(state, &anchor.public_key)?;
            withdrawals.extend(
                withdrawal.map(|withdrawal| Withdrawal { name: name.clone(), ..withdrawal }),
            );
        }
        withdrawals.sort_by_key(|withdrawal| withdrawal.sequence);
        Ok(Self { anchors, withdrawals })
    }

    pub fn retain(&mut self, names: &BTreeSet<Name>) {
        self.anchors.principals.retain(|name, _| names.contains(name));
        self.withdrawals.retain(|withdrawal| names.contains(&withdrawal.name));
    }
}

/// Puts the facts of one institution through the rules again, one by one.
#[doc(hidden)]
pub struct Replay {
    state: State<'static>,
    operator: PublicKey,
    id: Name,
    /// The withdrawals that the replay has not reached yet, the earliest last.
    withdrawals: Vec<Withdrawal>,
}

impl Replay {
    pub fn new(operator: PublicKey, id: &Name, signers: Signers) -> Checked<Self> {
        let Signers { anchors, mut withdrawals } = signers;
        withdrawals.reverse();
        let state = State::detached(Path::new("the history"));
        let mut replay = Self { state, operator, id: id.clone(), withdrawals };
        for (name, anchor) in anchors.principals {
            replay.set(&Setting::Trusted { name, anchor }, 0)?;
        }
        Ok(replay)
    }

    fn set(&mut self, setting: &Setting, sequence: u64) -> Checked {
        setting.check(&self.state)?;
        Ok(setting.apply(&mut self.state, sequence)?)
    }

    fn withdraw_before(&mut self, end: u64) -> Checked {
        while let Some(withdrawal) = self.withdrawals.pop_if(|next| next.sequence < end) {
            self.set(&Setting::Withdrawn(withdrawal.name), withdrawal.sequence)?;
        }
        Ok(())
    }

    pub fn step(&mut self, HistoryEntry { sequence, time, fact }: &HistoryEntry) -> Checked {
        self.withdraw_before(*sequence)?;
        self.state.advance_to(*time);
        let is_new = fact.check(&self.state, self.operator, &self.id)?;
        Code::IdConflict.unless(is_new, format_args!("entry {sequence}"))?;
        fact.apply(&mut self.state, &self.id, *sequence)?;
        if let Fact::ClockSetBack(to) = fact {
            self.state.set_back_to(*to);
        }
        Ok(())
    }

    /// Applies the remaining withdrawals, and lets `look` see the final state.
    pub fn finish<T>(
        mut self,
        look: impl FnOnce(&InstitutionReader<'_>) -> Checked<T>,
    ) -> Checked<T> {
        self.withdraw_before(u64::MAX)?;
        look(&InstitutionReader::or_blank(&self.state, &self.id)?)
    }
}

impl InstitutionReader<'_> {
    pub fn export_history(&self) -> Stored<ExportedHistory> {
        let history = self.history()?;
        let names = history.iter().flat_map(|entry| entry.fact.principals()).collect();
        let Signers { anchors, withdrawals } = Signers::named(self.state, names)?;
        Ok(ExportedHistory { signers: anchors, withdrawals, history })
    }
}

impl ExportedHistory {
    /// Puts every fact through the rules again, and lets `look` see the final state.
    pub(crate) fn replay<T>(
        &self,
        operator: PublicKey,
        id: &Name,
        look: impl FnOnce(&InstitutionReader<'_>) -> Checked<T>,
    ) -> Checked<T> {
        let (anchors, withdrawals) = (self.signers.clone(), self.withdrawals.clone());
        let mut replay = Replay::new(operator, id, Signers { anchors, withdrawals })?;
        self.history.iter().try_for_each(|entry| replay.step(entry))?;
        replay
            .finish(|reader| Code::UnknownInstitution.unless(reader.exists(), id).and(look(reader)))
    }
}
