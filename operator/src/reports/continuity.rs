//! The reports of backups, packs, consents and `doctor`.

use serde::Serialize;
use successor_protocol::Digest;
use successor_protocol::fault::Party;

use super::figures::{count, size};
use super::{Hints, Line, Page, Step, Tone};
use crate::continuity::backup::{BackedUp, RestoredBackup};
use crate::continuity::consent::{ConsentStatus, ListedConsent};
use crate::continuity::manifest::Tally;
use crate::continuity::pack::{Briefing, Opened, Packed};
use crate::continuity::pruning::Pruned;

pub(super) fn headline(word: &str, rest: String, tally: &Tally) -> Page {
    let mut page = Page::from(Line::new(Tone::Good, format!("{word}: ")).then(Tone::Plain, rest));
    list_contents(&mut page, tally);
    page
}

pub(super) fn list_contents(page: &mut Page, tally: &Tally) {
    page.fact("Holds", format!("{}, {}", count(tally.included, "file"), size(tally.bytes)));
    for (exclusion, number) in &tally.excluded {
        page.fact("Left out", format!("{}. {}", count(*number, "item"), exclusion.degrades()));
    }
}

pub(crate) fn backed_up(backup: &BackedUp, hints: &Hints) -> Page {
    let (file, entry) = (backup.output.display(), backup.checkpoint.sequence);
    let mut page = headline("Backed up", format!("{file}, at entry {entry}."), &backup.tally);
    page.fact("Home of", format!("the {}", backup.party));
    page.fact("SHA-256", backup.sha256);
    page.gap();
    let advice =
        "It holds your keys unencrypted, so store it privately. Keep a checkpoint elsewhere:";
    page.append(Step::run(advice, hints.operator(&["checkpoint", "--output", "FILE"])).page());
    page
}

pub(crate) fn restored(home: &RestoredBackup, hints: &Hints) -> Page {
    let (entry, time) = (home.checkpoint.sequence, home.backed_up_at.to_utc());
    let is_operators = home.party == Party::Operator;
    let state =
        if is_operators { "paused".to_owned() } else { format!("the {}'s home", home.party) };
    let mut page =
        headline("Restored", format!("entry {entry}, of {time}. It is {state}."), &home.tally);
    page.fact("Public key", home.public_key);
    page.fact("Host", if home.same_host { "that of the backup" } else { "another" });
    page.gap();
    if !home.checkpoint_matched {
        let doubt = match is_operators {
            true => "With no --checkpoint, a later revocation or attempt may be missing from it.",
            false => {
                "With no --checkpoint, a later draw or reveal may be missing from it. An operator whose draw is missing can pass no audit."
            }
        };
        page.push(Line::new(Tone::Doubtful, doubt));
    }
    if !is_operators {
        let doubt = "The old home has the same keys. If it still exists, never use it again.";
        page.push(Line::new(Tone::Doubtful, doubt));
        let advice = "Its launcher or socket must now lead here. To check its files:";
        page.append(Step::run(advice, hints.operator(&["inspect"])).page());
        return page;
    }
    if !home.source_retired {
        let doubt = "The old home has the same keys. If it still exists, `retire` it first.";
        page.push(Line::new(Tone::Doubtful, doubt));
    }
    let advice = "Look over its grants with `status`, and try this host with `doctor`. Then:";
    page.append(Step::run(advice, hints.operator(&["resume"])).page());
    page
}

pub(crate) fn erased(blobs: &[Digest], tasks: &[successor_protocol::Id]) -> Page {
    let rest = "the journal keeps the digest, and still verifies.";
    let mut page = Page::from(Line::new(Tone::Good, "Erased: ").then(Tone::Plain, rest));
    blobs.iter().for_each(|blob| page.fact("Blob", blob));
    tasks.iter().for_each(|task| page.fact("In the task", task));
    let copies = "Earlier backups, packs, packages and bundles still have it, as may a verifier. \
                  It comes back if the same bytes are stored again.";
    page.push(Line::new(Tone::Doubtful, copies));
    page
}

pub(crate) fn pruned(Pruned { dry_run, snapshots, freed_bytes, kept_snapshots }: &Pruned) -> Page {
    let verb = if *dry_run { "Would remove: " } else { "Removed: " };
    let (removed, freed) = (count(snapshots.len(), "snapshot"), size(*freed_bytes));
    let mut page = Page::from(
        Line::new(Tone::Good, verb)
            .then(Tone::Plain, format!("{removed}, {freed}. Kept: {kept_snapshots}.")),
    );
    if !snapshots.is_empty() {
        page.push(
            "Their results still verify, but can no longer be bundled for a replay.".to_owned(),
        );
    }
    page
}

pub(crate) fn packed(pack: &Packed, hints: &Hints) -> Page {
    let (path, entry) = (pack.path.display().to_string(), pack.checkpoint.sequence);
    let mut page = headline("Packed", format!("{path}, at entry {entry}."), &pack.tally);
    pack.skipped.iter().for_each(|why| page.fact("Passed over", why));
    page.gap();
    let open = hints.operator(&["pack", "open", &path, "--output", "workspace"]);
    page.append(Step::run("With the recovery key, it opens like this:", open).page());
    page
}

pub(crate) fn opened(pack: &Opened) -> Page {
    let (folder, time) = (pack.workspace.display(), pack.created_at.to_utc());
    let rest = format!("{folder} is read-only, and nothing was started.");
    let mut page = headline("Opened", rest, &pack.tally);
    page.fact("Public key", pack.public_key);
    page.gap();
    page.push(Line::new(
        Tone::Strong,
        format!("At entry {}, of {time}:", pack.checkpoint.sequence),
    ));
    let Briefing {
        paused,
        unfinished_requests,
        serving,
        open_actions,
        open_jobs,
        pending_consents,
        open_tasks,
        ..
    } = &pack.briefing;
    page.fact("Home", if *paused { "paused" } else { "not paused" });
    serving
        .iter()
        .for_each(|(id, release)| page.fact("Incumbent", format!("{} in `{id}`", release.short())));
    unfinished_requests.iter().for_each(|id| page.fact("Unfinished", format!("request {id}")));
    open_actions.iter().for_each(|id| page.fact("Open action", id));
    open_jobs.iter().for_each(|id| page.fact("Open job", id));
    pending_consents.iter().for_each(|hash| page.fact("Undecided", format!("consent {hash}")));
    open_tasks.iter().for_each(|id| page.fact("Open task", id));
    if open_tasks.len()
        + unfinished_requests.len()
        + open_actions.len()
        + open_jobs.len()
        + pending_consents.len()
        == 0
    {
        page.push("Nothing was in progress.".to_owned());
    }
    page
}

pub(crate) fn consents(all: &[ListedConsent], hints: &Hints) -> Page {
    let mut page = if all.is_empty() {
        Page::from("Nothing has been proposed.".to_owned())
    } else {
        Page::default()
    };
    for ListedConsent { hash, status, manifest, ruling } in all {
        page.gap();
        page.fact("Manifest", hash);
        let unsigned = ruling
            .as_ref()
            .filter(|ruling| ruling.signature.is_none())
            .map_or("", |_| ", unsigned");
        page.fact("Status", format!("{status}; for `{}` to decide{unsigned}", manifest.approver));
        page.fact("Target", &manifest.target);
        page.fact("Reason", &manifest.reason);
        page.fact("Expires", manifest.expires_at.to_utc());
        for file in &manifest.files {
            page.fact(
                "File",
                format!("{}  {}, {}", file.sha256.short(), file.name, size(file.size)),
            );
        }
        manifest.redactions.iter().for_each(|redaction| page.fact("Redacted", redaction));
        for improvement in &manifest.improvements {
            page.fact(
                "Improvement",
                format!(
                    "{} × {} {}. {}",
                    improvement.count, improvement.source, improvement.code, improvement.change
                ),
            );
        }
        if *status == ConsentStatus::Pending {
            let approve =
                ["consent", "approve", &hash.to_string(), "--approver", manifest.approver.as_str()];
            page.append(Step::run("To accept exactly this:", hints.operator(&approve)).page());
        }
    }
    page
}

pub(crate) fn checks(checks: &[Check]) -> Page {
    let mut page = Page::default();
    for Check { component, health, message, fix } in checks {
        let (tone, word) = match health {
            Health::Ok => (Tone::Good, "ok"),
            Health::Note => (Tone::Doubtful, "note"),
            Health::Problem => (Tone::Bad, "PROBLEM"),
        };
        let line = Line::new(tone, format!("{word:<9}"));
        page.push(line.then(Tone::Plain, format!("{component}: {message}")));
        if let Some(Step { advice, command }) = fix {
            let command = command.as_ref().map(|command| format!(" {command}")).unwrap_or_default();
            page.push(
                Line::new(Tone::Faint, format!("{:9}{advice}", "")).then(Tone::Command, command),
            );
        }
    }
    page
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Health {
    Ok,
    /// It keeps nothing from working.
    Note,
    Problem,
}

#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) component: String,
    pub(crate) health: Health,
    pub(crate) message: String,
    pub(crate) fix: Option<Step>,
}
