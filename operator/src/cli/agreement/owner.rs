//! `agreement setup`, `inspect` and `handoff`: what the owner of the keys does.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde_json::json;
use strum::VariantArray;
use successor_authority::agreements::Role;
use successor_protocol::{Timestamp, limits};

use crate::agreements::setup::{self, RoleFile};
use crate::cli::output::{Exit, Output};
use crate::cli::{Context, Error, values};
use crate::continuity::agreement_inspection::SetupInspection;
use crate::reports::{Page, Step};

const AS_JSON: Output = Output { json: true };

#[derive(clap::Args)]
pub(in crate::cli) struct Setup {
    /// The new folder
    #[arg(long, value_name = "DIR")]
    directory: PathBuf,
    /// The buyer's units. No more can ever be made
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(..=limits::JSON_INTEGER))]
    balance: u64,
    /// Keep the authority's clock at this time for good, such as 2031-04-05T06:07:08Z. No deadline then passes
    #[arg(long, value_name = "TIME")]
    fixed_clock: Option<Timestamp>,
}

/// What the owner gives to `successor agreement inspect`.
#[derive(clap::Args, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(in crate::cli) struct Inspect {
    /// The folder that `setup` made, where it made it
    #[arg(long, value_name = "DIR")]
    directory: PathBuf,
    /// The authority's key as you kept it elsewhere: 64 hex digits, or a file that holds them
    #[arg(long, value_name = "KEY")]
    expected_authority: Option<String>,
}

impl Setup {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let manifest = setup::create(&self.directory, self.balance, self.fixed_clock)?;
        let directory = manifest.directory.display().to_string();
        let mut page = Page::from(format!(
            "Wrote {directory}. Its buyer has a balance of {}, which is no real money.",
            self.balance
        ));
        page.push("Each role's file holds its key, unencrypted: buyer.json, seller.json, resolver.json and appeal.json.".to_owned());
        page.fact("Authority", manifest.authority);
        let inspect = context.hints.homeless(&["agreement", "inspect", "--directory", &directory]);
        page.append(Step::run("Keep that key elsewhere too. To check the folder:", inspect).page());
        context.output.print(&manifest, &page)
    }
}

impl Inspect {
    pub(super) fn run(self) -> Result<Exit, Error> {
        let expected = self.expected_authority.as_deref().map(values::public_key).transpose()?;
        let SetupInspection { manifest, findings } =
            SetupInspection::of(&std::path::absolute(&self.directory)?, expected);
        let (ready, program) =
            (manifest.as_ref().filter(|_| findings.is_empty()), std::env::current_exe()?);
        let hosts = ready
            .into_iter()
            .flat_map(|manifest| Role::VARIANTS.iter().map(move |role| (manifest, role)));
        let host = |(manifest, role): (&setup::Manifest, &Role)| {
            let config = manifest.directory.join(RoleFile::name(*role));
            let arguments = ["agreement", "host", &config.to_string_lossy()];
            json!({"role": role, "identity": manifest.identities.key(*role), "command": program.to_string_lossy(), "args": arguments})
        };
        let inspected = json!({
            "status": if ready.is_some() { "READY_FOR_SYNTHETIC_HOST_LAUNCH" } else { "OWNER_ACTION_REQUIRED" },
            "findings": findings,
            "hosts": hosts.map(host).collect::<Vec<_>>(),
            "authority": ready.map(|manifest| manifest.authority),
            "authority_pinned": ready.is_some() && expected.is_some(),
            "clock": ready.map(|manifest| manifest.clock),
            "host_liveness": "NOT_CHECKED",
            "payment_verified": false,
        });
        AS_JSON.print(&inspected, &Page::default())?;
        Ok(if ready.is_some() { Exit::Done } else { Exit::Error })
    }
}

pub(super) fn handoff() -> Result<(), Error> {
    let handoff = json!({
        "schema_version": 1,
        "request_schema": schemars::schema_for!(Inspect),
        "owner_command": ["successor", "agreement", "inspect", "--directory", "DIR"],
        "checked_components": ["directory", "manifest", "buyer", "seller", "resolver", "appeal", "authority", "snapshot"],
        "owner_choices": [
            "Which folder to inspect. An agent cannot choose it, or read it.",
            "Which key of the authority to trust, from a copy that is kept elsewhere.",
            "Which roles to start, and for which agent.",
            "How real parties would keep their keys and be paid. This set-up does neither.",
        ],
    });
    AS_JSON.print(&handoff, &Page::default())
}
