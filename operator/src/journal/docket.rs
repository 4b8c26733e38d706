//! Each institution's examinations in their order, so that they can be read without the others'.

use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Freeze;
use successor_protocol::{Digest, Id, Name};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::Sitting;
use crate::authority::Bar;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Docket {
    pub(crate) institution: Name,
    examinations: u64,
    bars: u64,
}

impl Row for Docket {
    const TABLE: &'static str = "docket";
    type Key = Name;
}

#[derive(Serialize, Deserialize)]
struct Listed(Id);

impl Row for Listed {
    const TABLE: &'static str = "docket-examination";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
struct Barred(Bar);

impl Row for Barred {
    const TABLE: &'static str = "docket-bar";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
struct Culprit(Digest);

impl Row for Culprit {
    const TABLE: &'static str = "docket-culprit";
    type Key = str;
}

impl Docket {
    pub(crate) fn of(state: &State<'_>, institution: &Name) -> Result<Self, Error> {
        let blank = || Self { institution: institution.clone(), examinations: 0, bars: 0 };
        Ok(state.get(institution)?.unwrap_or_else(blank))
    }

    fn key(&self, number: u64) -> String {
        format!("{}/{number}", self.institution)
    }

    pub(super) fn enter(state: &mut State<'_>, freeze: &Freeze) -> Result<(), Error> {
        let mut docket = Self::of(state, &freeze.institution_id)?;
        docket.examinations += 1;
        state.put(docket.key(docket.examinations).as_str(), &Listed(freeze.examination_id))?;
        state.put(&freeze.institution_id, &docket)
    }

    /// The candidate of `freeze` gave a wrong output.
    pub(super) fn bar(state: &mut State<'_>, freeze: &Freeze) -> Result<(), Error> {
        let (mut docket, candidate) =
            (Self::of(state, &freeze.institution_id)?, &freeze.systems.candidate);
        let bars = Bar::both(candidate, &freeze.mission.check)?;
        for bar in &bars {
            docket.bars += 1;
            state.put(docket.key(docket.bars).as_str(), &Barred(*bar))?;
            let key = format!("{}/{}", docket.institution, bar.key());
            if state.get::<Culprit>(key.as_str())?.is_none() {
                state.put(key.as_str(), &Culprit(candidate.digest()?))?;
            }
        }
        state.put(&freeze.institution_id, &docket)
    }

    /// The release whose wrong output led to `bar`.
    pub(crate) fn culprit(&self, state: &State<'_>, bar: &Bar) -> Result<Option<Digest>, Error> {
        let key = format!("{}/{}", self.institution, bar.key());
        Ok(state.get(key.as_str())?.map(|Culprit(release)| release))
    }

    /// The newest first.
    pub(crate) fn freezes(&self, state: &State<'_>) -> impl Iterator<Item = Result<Freeze, Error>> {
        (1..=self.examinations).rev().map(|number| {
            let Listed(id) = state.require(self.key(number).as_str())?;
            Ok(state.require::<Sitting>(&id)?.freeze)
        })
    }

    pub(crate) fn bars(&self, state: &State<'_>) -> Result<Vec<Bar>, Error> {
        let bar = |number| state.require(self.key(number).as_str()).map(|Barred(bar)| bar);
        (1..=self.bars).map(bar).collect()
    }
}
