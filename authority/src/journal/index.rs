//! Each institution's examinations in their order, so that they can be read without those of other
//! institutions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::rule::Expectation;
use successor_protocol::v2::{Freeze, Mission, RuleNumber};
use successor_protocol::{Digest, Id, Name, PublicKey};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::ExaminationRow;
use crate::institution::{Bar, Checked, Code, InstitutionReader};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExaminationIndex {
    pub institution: Name,
    examinations: u64,
    bars: u64,
    /// How many failing workloads each custodian has kept.
    kept: BTreeMap<PublicKey, u32>,
}

impl Row for ExaminationIndex {
    const TABLE: &'static str = "examination-index";
    type Key = Name;
}

#[derive(Serialize, Deserialize)]
struct Listed(Id);

impl Row for Listed {
    const TABLE: &'static str = "examination-number";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
struct Barred(Bar);

impl Row for Barred {
    const TABLE: &'static str = "bar-number";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
struct BarredRelease(Digest);

impl Row for BarredRelease {
    const TABLE: &'static str = "barred-release";
    type Key = str;
}

impl ExaminationIndex {
    pub fn of(state: &State<'_>, institution: &Name) -> Result<Self, Error> {
        let blank = || Self {
            institution: institution.clone(),
            examinations: 0,
            bars: 0,
            kept: BTreeMap::new(),
        };
        Ok(state.get(institution)?.unwrap_or_else(blank))
    }

    fn key(&self, number: u64) -> String {
        format!("{}/{number}", self.institution)
    }

    pub(super) fn enter(state: &mut State<'_>, freeze: &Freeze) -> Result<(), Error> {
        let mut index = Self::of(state, &freeze.institution_id)?;
        index.examinations += 1;
        state.put(index.key(index.examinations).as_str(), &Listed(freeze.examination_id))?;
        state.put(&freeze.institution_id, &index)
    }

    /// Bars the candidate of `freeze`, which gave a wrong output.
    pub(super) fn bar(state: &mut State<'_>, freeze: &Freeze) -> Result<(), Error> {
        let (mut index, candidate) =
            (Self::of(state, &freeze.institution_id)?, &freeze.systems.candidate);
        let (rule, isolation) = (freeze.rule_number(), freeze.environment.isolation);
        let terms = Bar::terms(rule, &freeze.mission, &freeze.systems.current, isolation)?;
        let bars = Bar::both(candidate, terms)?;
        for bar in &bars {
            index.bars += 1;
            state.put(index.key(index.bars).as_str(), &Barred(*bar))?;
            let key = format!("{}/{}", index.institution, bar.key());
            if state.get::<BarredRelease>(key.as_str())?.is_none() {
                state.put(key.as_str(), &BarredRelease(candidate.digest()?))?;
            }
        }
        state.put(&freeze.institution_id, &index)
    }

    /// Counts the failing workloads that the custodian of `freeze` kept from that examination.
    pub(super) fn count_kept(
        state: &mut State<'_>,
        freeze: &Freeze,
        kept: u32,
    ) -> Result<(), Error> {
        let mut index = Self::of(state, &freeze.institution_id)?;
        let count = index.kept.entry(freeze.parties.custodian).or_default();
        *count = count.saturating_add(kept);
        state.put(&freeze.institution_id, &index)
    }

    /// The failing workloads that were kept in earlier homes, or by any custodian but `except`.
    pub fn failures_kept(
        &self,
        state: &State<'_>,
        except: Option<PublicKey>,
    ) -> Result<u32, Error> {
        let import = InstitutionReader::or_blank(state, &self.institution)?.import()?;
        let others = self.kept.iter().filter(|(custodian, _)| Some(**custodian) != except);
        Ok(others
            .map(|(_, kept)| *kept)
            .fold(import.map_or(0, |import| import.failures), u32::saturating_add))
    }

    /// The release whose wrong output led to `bar`.
    pub fn barred_release(&self, state: &State<'_>, bar: &Bar) -> Result<Option<Digest>, Error> {
        let key = format!("{}/{}", self.institution, bar.key());
        Ok(state.get(key.as_str())?.map(|BarredRelease(release)| release))
    }

    /// The freeze of each examination, the newest first.
    pub fn freezes(&self, state: &State<'_>) -> impl Iterator<Item = Result<Freeze, Error>> {
        (1..=self.examinations).rev().map(|number| {
            let Listed(id) = state.require(self.key(number).as_str())?;
            Ok(state.require::<ExaminationRow>(&id)?.freeze)
        })
    }

    pub fn bars(&self, state: &State<'_>) -> Result<Vec<Bar>, Error> {
        let bar = |number| state.require(self.key(number).as_str()).map(|Barred(bar)| bar);
        (1..=self.bars).map(bar).collect()
    }
}

impl InstitutionReader<'_> {
    /// Refuses a release under a bar that the custodian cannot know of: a bar from an earlier home,
    /// or a bar on the same program with another origin.
    pub fn not_barred(
        &self,
        release: &Release,
        mission: &Mission,
        current: &Release,
        isolation: Isolation,
    ) -> Checked {
        let (index, own) =
            (ExaminationIndex::of(self.state, &self.institution.id)?, release.digest()?);
        let is_for_proof = mission.rule.expect == Expectation::Advantage;
        let mut bars = Vec::new();
        for rule in [RuleNumber::One, RuleNumber::Two] {
            bars.extend(Bar::both(release, Bar::terms(rule, mission, current, isolation)?)?);
        }
        bars.iter().try_for_each(|bar| {
            let twin = index
                .barred_release(self.state, bar)?
                .filter(|barred| *barred != own && is_for_proof);
            let inherited = self.get::<Bar>(bar.key())?.map(|bar| bar.release);
            twin.or(inherited).map_or(Ok(()), |barred| Err(Code::ReleaseBarred.about(barred)))
        })
    }
}
