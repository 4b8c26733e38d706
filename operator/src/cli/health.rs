//! `inspect` and `doctor`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::PublicKey;
use successor_protocol::fault::Party;

use super::output::{Exit, Output};
use super::{Context, Error, doctor, values};
use crate::continuity::inspection::{Finding, Inspection};
use crate::reports::continuity::{Check, Health};
use crate::reports::{Page, continuity as reports, shell_words};

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// The home's own key as you kept it: 64 hex digits, or a file that holds them
    #[arg(long, value_name = "KEY")]
    expected_authority: Option<String>,
}

#[derive(Serialize)]
struct Inspected {
    status: &'static str,
    kind: Option<Party>,
    identities: BTreeMap<String, PublicKey>,
    authority_pinned: bool,
    paused: Option<bool>,
    liveness: &'static str,
    findings: BTreeSet<Finding>,
    /// The command that starts each role. Empty unless the home is ready.
    commands: BTreeMap<String, String>,
}

impl Inspect {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let expected = self.expected_authority.as_deref().map(values::public_key).transpose()?;
        let root = std::path::absolute(context.home_path()?)?;
        let Inspection { kind, identities, paused, findings, .. } = Inspection::of(&root, expected);
        let (is_ready, mut commands) = (findings.is_empty(), BTreeMap::new());
        // Only the home's own party is listed, because that party starts the nested ones.
        if let Some(party) = kind.filter(|_| is_ready) {
            let (name, argument) = match party {
                Party::Operator => ("successor".to_owned(), "status"),
                _ => (format!("successor-{party}"), "--stdio"),
            };
            let (program, home) = (successor_ipc::sibling(&name)?, root.to_string_lossy());
            let command = shell_words([&*program.to_string_lossy(), "--home", &home, argument]);
            commands.insert(party.to_string(), command);
        }
        let inspected = Inspected {
            status: if is_ready { "READY" } else { "OWNER_ACTION_REQUIRED" },
            kind,
            identities,
            authority_pinned: is_ready && expected.is_some(),
            paused,
            liveness: "NOT_CHECKED",
            findings,
            commands,
        };
        Output { json: true }.print(&inspected, &Page::default())?;
        Ok(if is_ready { Exit::Done } else { Exit::Error })
    }
}

pub(super) fn doctor(context: &Context) -> Result<Exit, Error> {
    #[derive(Serialize)]
    struct Report<'a> {
        healthy: bool,
        checks: &'a [Check],
    }
    let checks =
        &doctor::run_checks(context.home_if_any(), &context.hints, &Interrupt::on_signals()?)?;
    let healthy = checks.iter().all(|check| check.health != Health::Problem);
    context.output.print(&Report { healthy, checks }, &reports::checks(checks))?;
    Ok(if healthy { Exit::Done } else { Exit::Error })
}
