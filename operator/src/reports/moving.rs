//! The reports of `portable` and `import`.

use std::path::Path;

use successor_protocol::Name;

use super::continuity::{headline, list_contents};
use super::figures::count;
use super::{Hints, Line, Page, Step, Tone};
use crate::continuity::manifest::Scope;
use crate::continuity::portable::{Exported, Imported};

fn scope(scope: Option<&Scope>, institutions: &[Name]) -> String {
    match (scope, institutions) {
        (Some(Scope::Artifacts(id, listed)), _) => {
            format!("{} of `{id}`, without its history", count(listed.len(), "artifact"))
        }
        (Some(Scope::Institution(_)) | None, [id]) => format!("the institution `{id}`"),
        _ => format!("a whole home, with {}", count(institutions.len(), "institution")),
    }
}

pub(crate) fn exported(package: &Exported, files: [&Path; 2]) -> Page {
    let ([file, checkpoint], entry) = (files.map(Path::display), package.checkpoint.sequence);
    let rest = format!("{file} and {checkpoint}, at entry {entry}.");
    let mut page = headline("Exported", rest, &package.tally);
    page.fact("Scope", scope(Some(&package.scope), &package.institutions));
    page.fact("Public key", package.public_key);
    page.gap();
    page.push("It has your programs' files, unencrypted. `import` needs that key and the checkpoint; send those another way.".to_owned());
    page
}

pub(crate) fn imported(arrived: &Imported, home: &Path, hints: &Hints) -> Page {
    let state = "it is stopped, with new keys and no proof, admission or grant.";
    let mut page = Page::from(Line::new(Tone::Good, "Imported: ").then(Tone::Plain, state));
    page.fact("Scope", scope(arrived.scope.as_ref(), &arrived.institutions));
    page.fact("Home", home.display());
    page.fact("Public key", arrived.restored.public_key);
    let budget = super::promotion::amounts(&arrived.restored.budget);
    page.fact("Budget", if budget.is_empty() { "none" } else { &budget });
    arrived.trusted.iter().for_each(|principal| page.fact("Trusted", principal));
    if arrived.scope.is_some() {
        list_contents(&mut page, &arrived.tally);
    }
    page.fact("Structure", match (arrived.history_replayed, &arrived.scope) {
        (true, _) => "passed: every digest and reference, and its history under the rules",
        (_, Some(_)) => "passed: every digest and reference",
        (_, None) => "passed its digests; another program made it, so its inner signatures were not checked",
    });
    page.fact("Behaviour", "not evaluated: no program has run here");
    for path in &arrived.other_interpreters {
        page.fact("This host", format!("lacks {}, or has another build of it", path.display()));
    }
    page.gap();
    if !arrived.source_retired {
        let doubt = "The old home can still act. Keep it until this one serves, then `retire` it.";
        page.push(Line::new(Tone::Doubtful, doubt));
    }
    let advice = "To serve, it needs an examination, an admission, a grant and a cutover. For each next step:";
    page.append(Step::run(advice, hints.operator(&["status"])).page());
    page
}
