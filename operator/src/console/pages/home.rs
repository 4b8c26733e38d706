//! The home as a whole: its consents, its journal and its tools.

use std::cmp::Reverse;

use askama::Template;
use successor_protocol::{Digest, PublicKey};

use super::{Pager, Search, text};
use crate::authority::registry;
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::continuity::consent::{self, ConsentStatus, ListedConsent};
use crate::journal::{Drill, LastDrill, OperatorMachine};
use crate::reports::Language;
use crate::reports::timeline::Moment;

/// Entries on one page of the journal. Most are routine, so this is more than other lists show.
const ENTRIES: usize = 100;
/// Entries that one page of a search goes through.
const SEARCHED_ENTRIES: usize = 2000;

#[derive(Template)]
#[template(path = "console/consents.html")]
pub(in crate::console) struct Consents {
    /// Each consent, with the command that approves it if its approver has a key, and so must sign.
    consents: Vec<(ListedConsent, Option<String>)>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/journal.html")]
pub(in crate::console) struct Journal {
    search: Search,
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

/// Pending consents come first, and the oldest of them first, so that a new one moves no other.
pub(in crate::console) fn consents(console: &Console, call: &Call) -> Result<Consents, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let mut all = consent::all(state)?;
        all.sort_by_key(|consent| {
            let (is_pending, time) =
                (consent.status == ConsentStatus::Pending, consent.manifest.proposed_at);
            (!is_pending, is_pending.then_some(time), Reverse(time))
        });
        let total = all.len();
        let entry = |consent: ListedConsent| {
            let (hash, approver) = (consent.hash.short(), &consent.manifest.approver);
            let words =
                ["consent", "approve", &hash, "--approver", approver.as_str(), "--key", "FILE"];
            let command =
                registry::anchor_if_any(state, approver)?.map(|_| console.hints.operator(&words));
            Ok::<_, Error>((consent, command))
        };
        let read = |skipped, most| all.into_iter().skip(skipped).take(most).map(entry).collect();
        let describe = |(ListedConsent { hash, status, manifest, .. }, _): &_| {
            let files: String = manifest.files.iter().flat_map(|file| [" ", &file.name]).collect();
            (
                status.to_string(),
                format!(
                    "{hash} {} {} {}{files}",
                    manifest.approver, manifest.target, manifest.reason
                ),
            )
        };
        let search = Search::new("consents", &["pending", "approved", "rejected", "expired"], call);
        let (consents, pager) = search.page(call, total, read, describe)?;
        Ok(Consents { consents, pager })
    })
}

pub(in crate::console) fn journal(console: &Console, call: &Call) -> Result<Journal, Error> {
    let (from, search) = (
        call.options.entry.zip(call.options.hash),
        Search::new("journal", &["notable", "routine"], call),
    );
    let most = if search.is_active() { SEARCHED_ENTRIES } else { ENTRIES };
    let (mut moments, mut older) = (Vec::new(), None);
    for entry in console.home.journal::<OperatorMachine>().back_from(from, most)? {
        if moments.len() == ENTRIES {
            break;
        }
        let notable = Moment::of(&entry, Language::En);
        let (is_notable, moment) =
            (notable.is_some(), notable.unwrap_or_else(|| Moment::in_brief(&entry)));
        let text = format!("{} {} {}", moment.sequence, moment.time.to_utc(), moment.words);
        if search.finds(if is_notable { "notable" } else { "routine" }, &text) {
            moments.push((moment, is_notable));
        }
        older = Some((entry.sequence - 1, entry.previous)).filter(|older| older.0 > 0);
    }
    Ok(Journal { search, moments, older })
}

pub(in crate::console) fn tools(console: &Console, _: &Call) -> Result<Tools, Error> {
    let last_drill = console.home.journal::<OperatorMachine>().read(LastDrill::load)?;
    Ok(Tools { public_key: console.home.key().public(), last_drill })
}
