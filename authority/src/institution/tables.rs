//! One institution's rows in the journal's state, with a reader for checks and a writer for
//! changes.

use std::collections::BTreeSet;
use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Timestamp};
use successor_store::journal::{Row, State};

use super::budget::Account;
use super::founding::Constitution;
use super::qualification::Designation;
use super::refusal::{Checked, Code, Stored};
use super::registry;

/// Why an institution takes no action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// It came from another home.
    Imported,
    /// An action's effect is uncertain.
    Recovered,
    /// An action spent more than it reserved.
    Overrun,
}

/// Where an institution stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Institution {
    /// Its id.
    pub id: Name,
    /// The number of decisions applied to it. A cutover names the revision that it expects.
    pub revision: u64,
    /// The release of the last cutover. The institution acts only while that release has a live
    /// grant.
    pub serving: Option<Digest>,
    /// Why the institution is stopped. The next cutover clears it.
    pub stopped: Option<Stop>,
    /// Its budget.
    pub budget: Account,
    /// The actions that are queued or have started.
    pub open_actions: BTreeSet<Name>,
    /// Whether any action ever spent more than it reserved.
    pub has_overrun: bool,
    /// The costs that an allocation has given a figure.
    pub settled_costs: BTreeSet<Name>,
    /// The decision that made `serving` serve.
    pub(super) last_cutover: Option<Name>,
    #[doc(hidden)]
    pub history_length: u64,
    /// The number of inherited items.
    pub(super) legacy_length: u64,
    pub(super) lineage_length: u64,
    pub(super) release_count: u64,
}

impl Row for Institution {
    const TABLE: &'static str = "institution";
    type Key = Name;
}

impl Institution {
    fn new(id: &Name) -> Self {
        Self {
            id: id.clone(),
            revision: 0,
            serving: None,
            stopped: None,
            budget: Account::default(),
            open_actions: BTreeSet::new(),
            has_overrun: false,
            settled_costs: BTreeSet::new(),
            last_cutover: None,
            history_length: 0,
            legacy_length: 0,
            lineage_length: 0,
            release_count: 0,
        }
    }
}

/// A decision that is in force for a whole institution, while its signer is trusted.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InForce<T> {
    pub(super) terms: T,
    pub(super) signer: PublicKey,
}

/// The key of a row of which an institution has at most one.
pub(super) const SOLE: &str = "sole";

/// Makes a type a row of an institution. `$unknown` is the code that refuses a look-up of a row
/// that is not there.
macro_rules! row {
    ($type:ty, $table:literal $(, $unknown:ident)?) => {
        impl successor_store::journal::Row for $type {
            const TABLE: &'static str = $table;
            type Key = str;
        }
        $(impl $crate::institution::tables::Named for $type {
            const UNKNOWN: $crate::institution::Code = $crate::institution::Code::$unknown;
        })?
    };
}
pub(crate) use row;

row!(InForce<Constitution>, "constitution");
row!(InForce<Designation>, "designation");

/// A row that is looked up by a caller's id. A missing one is a refusal, and not damage.
pub trait Named: Row<Key = str> + Clone + 'static {
    const UNKNOWN: Code;
}

/// The id comes first, so that a shortened id can be looked up across institutions.
fn row_key(id: impl Display, institution: &Institution) -> String {
    format!("{id}/{}", institution.id)
}

/// Everything that a check may look at.
#[doc(hidden)]
pub struct InstitutionReader<'a> {
    pub state: &'a State<'a>,
    pub institution: Institution,
}

impl<'a> InstitutionReader<'a> {
    pub fn of(state: &'a State<'a>, id: &Name) -> Checked<Self> {
        let reader = Self::or_blank(state, id)?;
        Code::UnknownInstitution.unless(reader.exists(), id).map(|()| reader)
    }

    pub fn or_blank(state: &'a State<'a>, id: &Name) -> Stored<Self> {
        Ok(Self { state, institution: state.get(id)?.unwrap_or_else(|| Institution::new(id)) })
    }

    pub(super) fn exists(&self) -> bool {
        self.institution.history_length > 0
    }

    pub fn now(&self) -> Timestamp {
        self.state.now()
    }

    pub fn get<R: Row<Key = str> + Clone + 'static>(&self, id: impl Display) -> Stored<Option<R>> {
        self.state.get_often(row_key(id, &self.institution).as_str())
    }

    pub fn find<R: Named>(&self, id: impl Display) -> Checked<R> {
        self.get(&id)?.ok_or_else(|| R::UNKNOWN.about(id))
    }

    /// Rows `1..=length` of a numbered table.
    pub(super) fn all<R: Row<Key = str>>(&self, length: u64) -> Stored<Vec<R>> {
        self.numbered(1..=length)
    }

    pub(super) fn numbered<R: Row<Key = str>>(
        &self,
        numbers: impl Iterator<Item = u64>,
    ) -> Stored<Vec<R>> {
        let row = |number| self.state.require(row_key(number, &self.institution).as_str());
        numbers.map(row).collect()
    }

    pub(super) fn still_trusted(&self, signer: &PublicKey) -> Checked {
        registry::still_trusted(self.state, signer)
    }

    pub fn not_paused(&self) -> Checked {
        Code::Paused.unless(!registry::is_paused(self.state)?, &self.institution.id)
    }

    pub fn constitution(&self) -> Checked<Constitution> {
        let InForce { terms, signer } =
            self.get(SOLE)?.ok_or_else(|| Code::NoConstitution.about(&self.institution.id))?;
        self.still_trusted(&signer).map(|()| terms)
    }
}

/// Writes what a checked fact changes. It refuses nothing, so a journal always replays.
pub(crate) struct InstitutionWriter<'s, 'a> {
    pub(crate) state: &'s mut State<'a>,
    pub(crate) institution: Institution,
}

impl<'s, 'a> InstitutionWriter<'s, 'a> {
    pub(super) fn write(
        state: &'s mut State<'a>,
        id: &Name,
        change: impl FnOnce(&mut Self) -> Stored,
    ) -> Stored {
        let institution = state.get(id)?.unwrap_or_else(|| Institution::new(id));
        let mut writer = Self { state, institution };
        change(&mut writer)?;
        writer.state.put(id, &writer.institution)
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.state.now()
    }

    pub(crate) fn row<R: Row<Key = str>>(&self, id: impl Display) -> Stored<R> {
        self.state.require(row_key(id, &self.institution).as_str())
    }

    pub(crate) fn put<R: Row<Key = str>>(&mut self, id: impl Display, row: &R) -> Stored {
        self.state.put(row_key(id, &self.institution).as_str(), row)
    }

    pub(crate) fn change<R: Row<Key = str>>(
        &mut self,
        id: impl Display,
        change: impl FnOnce(&mut R),
    ) -> Stored {
        let mut row = self.row(&id)?;
        change(&mut row);
        self.put(id, &row)
    }
}
