//! `verifier add` and `verifier list`.

use serde::Serialize;
use successor_protocol::trust::{Provenance, Role};
use successor_protocol::{Name, PublicKey, limits};

use super::{Context, Error, values};
use crate::authority::registry;
use crate::examination::verifiers;
use crate::journal::{Launcher, OperatorMachine, RemoteVerifier};
use crate::reports::{Page, Step};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Pin a verifier's key, and say how it is reached. Run it again to change that, or to attest
    Add {
        /// What `examine --verifier` will call it
        name: Name,
        /// A shell command that ends in its `successor-evaluator --stdio`, by sudo, ssh or srun
        #[arg(long, value_name = "COMMAND", value_parser = launcher)]
        via: String,
        /// 64 hex digits or a file that holds them, which you got from the verifier itself
        #[arg(long, value_name = "KEY")]
        public_key: String,
        /// Its custodian's key [default: pinned at first sight]
        #[arg(long, value_name = "KEY")]
        custodian_key: Option<String>,
        /// Your grounds for holding it independent of you. Production takes such a verifier
        #[arg(long, value_name = "TEXT")]
        attestation: Option<String>,
        /// How long it may take to answer at first, as in a cluster's queue [default: 5min]
        #[arg(long, value_name = "TIME", value_parser = values::time_within::<{ limits::EXAMINATION_MS }>)]
        wait: Option<u64>,
    },
    /// List the verifiers. `trust revoke NAME` ends one
    List,
}

fn launcher(text: &str) -> Result<String, &'static str> {
    (1..=limits::COMMAND_BYTES)
        .contains(&text.trim().len())
        .then(|| text.trim().to_owned())
        .ok_or("expected a command of up to 16 KiB")
}

#[derive(Serialize)]
struct Listing {
    verifiers: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: Name,
    via: String,
    public_key: PublicKey,
    custodian_key: Option<PublicKey>,
    provenance: Provenance,
    trusted: bool,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (home, added) = match self {
            Self::List => (context.home()?, None),
            Self::Add { name, via, public_key, custodian_key, attestation, wait } => {
                let anchor = values::anchor(&public_key, [Role::Verifier], attestation)?;
                let (custodian, home) = (
                    custodian_key.as_deref().map(values::public_key).transpose()?,
                    context.home_or_new()?,
                );
                verifiers::add(&home, name.clone(), anchor, custodian, (via, wait))?;
                (home, Some(name))
            }
        };
        let (remotes, principals) = home.journal::<OperatorMachine>().read(|state| {
            Ok::<_, Error>((RemoteVerifier::all(state)?, registry::principals(state)?))
        })?;
        let mut listing = Listing { verifiers: Vec::new() };
        for (name, anchor, trusted) in principals
            .into_iter()
            .filter(|(name, ..)| added.as_ref().is_none_or(|added| added == name))
        {
            if let Some(remote) = remotes.iter().find(|remote| remote.name == name) {
                let Launcher { via, .. } = home.blobs().read_json(&remote.launcher)?;
                listing.verifiers.push(Row {
                    name,
                    via,
                    public_key: anchor.public_key,
                    custodian_key: remote.custodian,
                    provenance: anchor.provenance,
                    trusted,
                });
            }
        }
        let mut page = listing.page();
        if let Some(name) = added {
            let examine = context.hints.operator(&[
                "examine",
                "MISSION.toml",
                "CANDIDATE",
                "--verifier",
                name.as_str(),
            ]);
            page.gap();
            page.append(
                Step::run("Send it your mission's folder. Once it has approved that:", examine)
                    .page(),
            );
        }
        context.output.print(&listing, &page)
    }
}

impl Listing {
    fn page(&self) -> Page {
        let mut page = if self.verifiers.is_empty() {
            Page::from("No verifier has been added.".to_owned())
        } else {
            Page::default()
        };
        for row in &self.verifiers {
            page.gap();
            page.fact(
                "Verifier",
                format!(
                    "{}, {}",
                    row.name,
                    match (row.trusted, row.provenance) {
                        (false, _) => "REVOKED",
                        (_, Provenance::Independent) => "attested as independent",
                        _ => "with no attestation, so not independent",
                    }
                ),
            );
            page.fact("Via", &row.via);
            page.fact("Key", row.public_key);
            page.fact(
                "Custodian key",
                row.custodian_key
                    .map_or("to be pinned at first sight".to_owned(), |key| key.to_string()),
            );
        }
        page
    }
}
