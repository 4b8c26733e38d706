//! Institutions, their releases and their grants.

use askama::Template;
use successor_protocol::Digest;
use successor_store::journal::State;

use super::{Pager, Search, text};
use crate::authority::{
    GrantSummary, InstitutionReader, ReleaseStatus, Succession, listings, lookup,
};
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::journal::OperatorMachine;
use crate::promotion::status::Status;
use crate::reports::promotion::StatusReport;
use crate::reports::promotion::formations::FormationBrief;
use crate::reports::{Step, Tone};
use successor_authority::request::frozen_label;

/// How many cutovers an institution's page lists.
const LINEAGE: usize = 100;

#[derive(Template)]
#[template(path = "console/institutions.html")]
pub(in crate::console) struct Institutions {
    rows: Vec<Status>,
    examine: String,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/institution.html")]
pub(in crate::console) struct Institution {
    status: Status,
    /// The newest first.
    lineage: Vec<Succession>,
    grants: Vec<GrantSummary>,
    formations: Vec<FormationBrief>,
    steps: Vec<Step>,
}

#[derive(Template)]
#[template(path = "console/grants.html")]
pub(in crate::console) struct Grants {
    grants: Vec<GrantSummary>,
    pager: Pager,
}

/// Users' own missions come before rehearsals.
pub(in crate::console) fn institutions(
    console: &Console,
    call: &Call,
) -> Result<Institutions, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let mut names = lookup::institutions(state)?;
        names.sort_by_key(|name| name.as_str().starts_with("rehearsal-"));
        let read = |skipped, most| {
            names
                .iter()
                .skip(skipped)
                .take(most)
                .map(|name| Status::read(&console.home, state, name))
                .collect()
        };
        let describe = |status: &Status| {
            (status.service().1.to_owned(), format!("{} {}", status.institution.id, status.goal()))
        };
        let search =
            Search::new("institutions", &["serving", "may not act", "nothing serves"], call);
        let (rows, pager) = search.page(call, names.len(), read, describe)?;
        Ok(Institutions { rows, pager, examine: console.hints.operator(&["examine"]) })
    })
}

pub(in crate::console) fn institution(
    console: &Console,
    call: &Call,
) -> Result<Institution, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let status = Status::read(&console.home, state, &lookup::institution(state, &call.id)?)?;
        let reader = InstitutionReader::of(state, &status.institution.id)?;
        let live = status.releases.iter().flat_map(|standing| &standing.grants);
        let StatusReport { formations, next_steps, .. } =
            StatusReport::new(&status, &console.hints);
        Ok(Institution {
            lineage: reader.latest_lineage(LINEAGE as u64)?.into_iter().rev().collect(),
            grants: live.map(|grant| reader.grant_summary(&grant.id)).collect::<Result<_, _>>()?,
            formations,
            steps: next_steps,
            status,
        })
    })
}

pub(in crate::console) fn grants(console: &Console, call: &Call) -> Result<Grants, Error> {
    console.home.journal::<OperatorMachine>().read(|state: &State<'_>| {
        let summary = |granted: listings::Granted| {
            InstitutionReader::of(state, &granted.institution)?.grant_summary(&granted.grant)
        };
        let read = |skipped, most| {
            listings::latest(state, skipped, most)?.into_iter().map(summary).collect()
        };
        let describe = |grant: &GrantSummary| {
            let GrantSummary { institution, id, terms, .. } = grant;
            (grant.state().1, format!("{institution} {id} {} {}", terms.subject, terms.scope))
        };
        let search = Search::new("grants", &["live", "expired", "revoked"], call);
        let (grants, pager) =
            search.page(call, listings::count::<listings::Granted>(state)?, read, describe)?;
        Ok(Grants { grants, pager })
    })
}

impl Status {
    fn goal(&self) -> &str {
        self.constitution.as_ref().map_or("", |constitution| &constitution.goal)
    }

    fn service(&self) -> (Tone, &'static str) {
        match self.standing(self.institution.serving) {
            None => (Tone::Plain, "nothing serves"),
            Some(standing) if standing.serving.is_ok() => (Tone::Good, "serving"),
            Some(_) => (Tone::Doubtful, "may not act"),
        }
    }

    /// A release's command. Empty for a release that the status does not list.
    fn label(&self, release: &Digest) -> String {
        self.standing(Some(*release))
            .map(|standing| frozen_label(&standing.manifest))
            .unwrap_or_default()
    }
}

/// What a page shows of a release's standing.
trait PromotionSteps {
    /// The four steps of promotion, each with whether the release has passed it.
    fn facts(&self) -> [(&'static str, bool); 4];
}

impl PromotionSteps for ReleaseStatus {
    fn facts(&self) -> [(&'static str, bool); 4] {
        [
            ("proved", self.proved.is_ok() || self.admitted.is_ok()),
            ("admitted", self.admitted.is_ok()),
            ("granted", !self.grants.is_empty()),
            ("serving", self.serving.is_ok()),
        ]
    }
}

/// What a page says of a grant.
trait GrantWords {
    fn state(&self) -> (Tone, String);

    fn left(&self) -> String;
}

impl GrantWords for GrantSummary {
    fn state(&self) -> (Tone, String) {
        match self.lapse.map(<&str>::from) {
            None => (Tone::Good, "live".to_owned()),
            Some(code) => {
                (Tone::Plain, code.trim_start_matches("GRANT_").replace('_', " ").to_lowercase())
            }
        }
    }

    fn left(&self) -> String {
        let left = |(unit, all)| format!("{} of {all} {unit}", self.account.left(unit));
        self.account.allowed.iter().map(left).collect::<Vec<_>>().join(", ")
    }
}
