//! Where an institution and its releases stand, from one look at the journal.

use successor_authority::formation::edits::Round;
use successor_protocol::Timestamp;
use successor_protocol::{Digest, Name};
use successor_store::Home;
use successor_store::journal::State;

use super::Error;
use crate::authority::{
    ActionRow, Constitution, Import, InheritedRelease, Institution, InstitutionReader, Lack,
    Progress, ReleaseRow, ReleaseStatus, lookup, passes, registry,
};
use crate::examination::is_running;
use crate::journal::{
    Attempts, MissionFormations, OperatorMachine, Run, first_formation, time_ahead,
};

/// How many of the latest releases are shown, beside the serving release and its predecessor.
const LATEST: u64 = 10;

pub(crate) struct Status {
    pub(crate) institution: Institution,
    /// None for an imported institution, until it is examined again.
    pub(crate) constitution: Option<Constitution>,
    pub(crate) is_paused: bool,
    /// The journal's time, if it lies ahead of the clock.
    pub(crate) time_ahead: Option<Timestamp>,
    /// The attempts that were spent against Current.
    pub(crate) attempts: u32,
    pub(crate) predecessor: Option<Digest>,
    /// What the serving release lacks to qualify.
    pub(crate) lacks: Vec<Lack>,
    pub(crate) open_actions: Vec<(Name, Progress)>,
    /// The releases, the newest first.
    pub(crate) releases: Vec<ReleaseStatus>,
    /// The listed releases that another institution has too.
    pub(crate) shared: Vec<Digest>,
    pub(crate) import: Option<Import>,
    /// The release that served in the home that this institution came from. None once a release
    /// serves here.
    pub(crate) source_release: Option<Digest>,
    /// How often `form` was run under the mission.
    pub(crate) formation_count: u64,
    /// The latest of those runs, the newest first.
    pub(crate) formations: Vec<FormationRun>,
}

pub(crate) struct FormationRun {
    pub(crate) run: Run,
    pub(crate) rounds: Vec<Round>,
    pub(crate) is_running: bool,
}

impl Status {
    /// The status of the institution whose id starts with `prefix`.
    pub(crate) fn of(home: &Home, prefix: &str) -> Result<Self, Error> {
        home.journal::<OperatorMachine>()
            .read(|state| Self::read(home, state, &lookup::institution(state, prefix)?))
    }

    pub(crate) fn of_all(home: &Home) -> Result<Vec<Self>, Error> {
        home.journal::<OperatorMachine>().read(|state| {
            lookup::institutions(state)?.iter().map(|id| Self::read(home, state, id)).collect()
        })
    }

    pub(crate) fn read(home: &Home, state: &State<'_>, id: &Name) -> Result<Self, Error> {
        let reader = InstitutionReader::of(state, id)?;
        let serving = reader.institution.serving;
        let predecessor = reader.predecessor_of_serving()?;
        let mut digests = reader.latest_releases(LATEST)?;
        for digest in serving.into_iter().chain(predecessor) {
            // A proof can name a comparator that was never registered.
            if !digests.contains(&digest) && reader.get::<ReleaseRow>(digest)?.is_some() {
                digests.push(digest);
            }
        }
        let action = |id: &Name| Ok((id.clone(), reader.find::<ActionRow>(id)?.progress));
        let mut shared = Vec::new();
        for digest in &digests {
            let places = state.keys_with_prefix::<ReleaseRow>(&digest.to_string(), 2)?;
            shared.extend((places.len() > 1).then_some(*digest));
        }
        let last =
            reader.latest_lineage(1)?.pop().map(|cutover| cutover.to).filter(|_| serving.is_none());
        let can_run = reader.inherited_mission()?.is_some()
            && last
                .map(|last| reader.get::<InheritedRelease>(last))
                .transpose()?
                .flatten()
                .is_some();
        let has_constitution = passes(reader.constitution())?;
        let formations: MissionFormations = state.get(id)?.unwrap_or_default();
        let formation = |request| {
            let rounds = first_formation(state, request)?.map(|row| row.formation.rounds);
            let run: Run = state.require(&request)?;
            let is_running = run.outcome.is_none() && is_running(home, request);
            Ok(FormationRun { run, rounds: rounds.unwrap_or_default(), is_running })
        };
        Ok(Self {
            formation_count: formations.count,
            formations: formations
                .latest
                .into_iter()
                .map(formation)
                .collect::<Result<_, Error>>()?,
            constitution: has_constitution.then(|| reader.constitution()).transpose()?,
            is_paused: registry::is_paused(state)?,
            time_ahead: time_ahead(state),
            attempts: Attempts::spent(state, id)?,
            predecessor,
            shared,
            import: reader.import()?,
            source_release: last.filter(|_| can_run),
            lacks: serving
                .filter(|_| has_constitution)
                .map_or(Ok(vec![Lack::Policy]), |serving| reader.lacks(&serving))?,
            open_actions: reader
                .institution
                .open_actions
                .iter()
                .map(action)
                .collect::<Result<_, Error>>()?,
            releases: digests
                .iter()
                .map(|digest| reader.standing(digest))
                .collect::<Result<_, _>>()?,
            institution: reader.institution,
        })
    }

    pub(crate) fn standing(&self, release: Option<Digest>) -> Option<&ReleaseStatus> {
        self.releases.iter().find(|standing| Some(standing.release) == release)
    }
}
