//! The missions that `improve` was given, and each one's share of the rounds.

use std::cmp::Reverse;
use std::path::Path;

use successor_authority::formation::edits::Terms;
use successor_authority::request::{Request, Source};
use successor_protocol::freeze::Isolation;
use successor_protocol::{Digest, Name};
use successor_store::journal::State;

use super::Improve;
use crate::cli::Error;
use crate::cli::form::Recipe;
use crate::examination::{self, mission};
use crate::journal::improvement::{Focus, Plan, Share, Tier, share_out};

const MOST_MISSIONS: usize = 100;

/// A mission whose file has all that forming it takes.
pub(super) struct Mission {
    source: Source,
    isolation: Option<Isolation>,
    recipe: Recipe,
    terms: Terms,
}

/// The missions of one command, which is known again by their names and its number of rounds.
pub(super) struct Missions {
    all: Vec<Mission>,
    rounds: u32,
    pub(super) command: Digest,
}

impl Mission {
    fn read(path: &Path, given: &Improve) -> Result<Self, Error> {
        let (source, table) = mission::read_with_form(path)?;
        let invalid = |problem: &dyn std::fmt::Display| {
            Error::Usage(format!("{}: [form]: {problem}", source.path.display()))
        };
        let recipe = Recipe::of_table(table).ok_or_else(|| {
            invalid(&"`improve` needs this table, with a line such as `supplier = \"sh agent.sh\"`")
        })?;
        let terms = Terms {
            starts_beside_mission: true,
            ..recipe.terms().map_err(|error| invalid(&error))?
        };
        // A mission's file can come from anyone, and its supplier sees the program's source.
        if terms.access().is_open() && !given.allow_access {
            let asked =
                format!("{}, in the [form] table of {}", terms.access(), source.path.display());
            return Err(examination::Error::AccessNotAllowed(asked).into());
        }
        let isolation = mission::isolation(&source, given.confinement.level()?)?;
        Ok(Self { source, isolation, recipe, terms })
    }

    fn name(&self) -> &Name {
        &self.source.file.name
    }

    pub(super) fn path(&self) -> &Path {
        &self.source.path
    }

    pub(super) fn request(&self, share: &Share) -> Request {
        let terms = Terms { rounds: share.rounds, ..self.terms.clone() };
        self.recipe.request(share.request_id, terms, (self.source.clone(), self.isolation))
    }
}

impl Missions {
    /// Reads them all first, so that a mistake in the last is not found in the morning.
    pub(super) fn read(given: &Improve) -> Result<Self, Error> {
        if given.missions.len() > MOST_MISSIONS {
            return Err(Error::Usage(format!("`improve` takes {MOST_MISSIONS} missions at most")));
        }
        let all: Vec<_> = given
            .missions
            .iter()
            .map(|path| Mission::read(path, given))
            .collect::<Result<_, _>>()?;
        let mut names: Vec<_> = all.iter().map(Mission::name).collect();
        names.sort();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::Usage(format!("two of these missions are called `{}`", pair[0])));
        }
        Ok(Self {
            command: Digest::of("improve", &(names, given.rounds))?,
            all,
            rounds: given.rounds,
        })
    }

    pub(super) fn find(&self, share: &Share) -> Option<&Mission> {
        self.all.iter().find(|mission| *mission.name() == share.institution_id)
    }

    /// The shares, with the heaviest tier first, and whether they are those of an unfinished plan.
    pub(super) fn shares(&self, state: Option<&State<'_>>) -> Result<(Vec<Share>, bool), Error> {
        if let Some(shares) =
            state.map(|state| Plan::unfinished(state, &self.command)).transpose()?.flatten()
        {
            return Ok((shares, true));
        }
        let mut claims = Vec::new();
        for mission in &self.all {
            let focus = state.map(|state| Focus::of(state, mission.name())).transpose()?;
            claims.push((focus.map_or(Tier::Normal, |focus| focus.tier), mission.terms.rounds));
        }
        let mut shares = Vec::new();
        for ((mission, (tier, _)), rounds) in
            self.all.iter().zip(&claims).zip(share_out(self.rounds, &claims))
        {
            shares.push(Share {
                institution_id: mission.name().clone(),
                tier: *tier,
                rounds,
                request_id: successor_store::new_id()?,
            });
        }
        shares.sort_by_key(|share| Reverse(share.tier.weight()));
        Ok((shares, false))
    }
}
