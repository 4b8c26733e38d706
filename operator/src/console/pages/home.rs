//! The home as a whole: its consents, its journal and its tools.

use std::cmp::Reverse;

use askama::Template;
use successor_protocol::{Digest, PublicKey};

use super::{Pager, text};
use crate::authority::registry;
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::continuity::consent::{self, ConsentStatus, ListedConsent};
use crate::journal::{Drill, LastDrill, OperatorMachine};
use crate::reports::timeline::Moment;

/// Entries on one page of the journal. Most are routine, so this is more than other lists show.
const ENTRIES: usize = 100;

#[derive(Template)]
#[template(path = "console/consents.html")]
pub(in crate::console) struct Consents {
    /// Each consent, with whether its approver has a key, and so must sign.
    consents: Vec<(ListedConsent, bool)>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/journal.html")]
pub(in crate::console) struct Journal {
    /// The newest first, each with whether it is notable and not routine.
    moments: Vec<(Moment, bool)>,
    /// The number and hash of the entry with which the next page starts.
    older: Option<(u64, Digest)>,
}

#[derive(Template)]
#[template(path = "console/tools.html")]
pub(in crate::console) struct Tools {
    public_key: PublicKey,
    last_drill: Option<LastDrill>,
}

/// Pending consents come first.
pub(in crate::console) fn consents(console: &Console, call: &Call) -> Result<Consents, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let mut all = consent::all(state)?;
        all.sort_by_key(|consent| {
            (consent.status != ConsentStatus::Pending, Reverse(consent.manifest.proposed_at))
        });
        let pager = Pager::new("consents", call, all.len());
        let entry = |consent: ListedConsent| {
            registry::anchor_if_any(state, &consent.manifest.approver)
                .map(|key| (consent, key.is_some()))
        };
        Ok(Consents { consents: pager.part(all).map(entry).collect::<Result<_, _>>()?, pager })
    })
}

pub(in crate::console) fn journal(console: &Console, call: &Call) -> Result<Journal, Error> {
    let from = call.options.entry.zip(call.options.hash);
    let entries = console.home.journal::<OperatorMachine>().back_from(from, ENTRIES)?;
    let moment = |entry| {
        Moment::of(entry).map_or_else(|| (Moment::in_brief(entry), false), |moment| (moment, true))
    };
    Ok(Journal {
        older: entries
            .last()
            .map(|entry| (entry.sequence - 1, entry.previous))
            .filter(|older| older.0 > 0),
        moments: entries.iter().map(moment).collect(),
    })
}

pub(in crate::console) fn tools(console: &Console, _: &Call) -> Result<Tools, Error> {
    let last_drill = console.home.journal::<OperatorMachine>().read(LastDrill::load)?;
    Ok(Tools { public_key: console.home.key().public(), last_drill })
}
