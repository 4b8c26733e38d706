//! `trust`, `keygen`, `sign` and `apply`: decisions by keys that are not the home's own.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use successor_protocol::trust::Role;
use successor_protocol::{Name, PublicKey, SecretKey};
use successor_store::private;

use super::{Context, Error, values};
use crate::authority::{self, Authority, registry};
use crate::examination::documents::{self, Document};
use crate::journal::OperatorMachine;
use crate::reports::principals::Principals;
use crate::reports::{Page, Step};

const SIGN: &str = "\
The payload has `schema_version`, `operator` (the home's key, which `init` shows), `institution_id`,
a new `decision_id` and the `terms`. `successor schemas` gives the terms of each domain.";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List, add and revoke the keys whose decisions this home accepts
    #[command(subcommand)]
    Trust(Trust),
    /// Write a new secret key for `sign`, and show its public key
    Keygen {
        /// The new file. Its name, less the extension, is the principal's
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Sign a decision with a key of your own. This needs no home
    #[command(after_help = SIGN)]
    Sign(Sign),
    /// Check a signed decision, and enter it in the journal
    Apply {
        /// What `sign` wrote
        #[arg(value_name = "SIGNED.json")]
        signed: PathBuf,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum Trust {
    /// List every principal, with its roles
    List,
    /// Trust a key in some roles, under a name that it keeps for good
    Add {
        /// The principal's name
        name: Name,
        /// 64 hex digits or a file that holds them, which you got from its owner
        #[arg(long, value_name = "KEY")]
        public_key: String,
        /// producer, verifier, admission, authority, controller or acceptance; may be repeated
        #[arg(long, required = true, value_delimiter = ',', value_parser = values::word::<Role>)]
        role: Vec<Role>,
        /// Your grounds for holding it independent of you
        #[arg(long, value_name = "TEXT")]
        attestation: Option<String>,
    },
    /// Withdraw trust in a key for good. All that rests on its signatures lapses
    Revoke {
        /// The principal's name
        name: Name,
    },
}

#[derive(clap::Args)]
pub(super) struct Sign {
    /// The kind of decision
    #[arg(value_parser = authority::Command::DOMAINS.to_vec(), ignore_case = true)]
    domain: String,
    /// The decision
    #[arg(value_name = "PAYLOAD.json")]
    payload: PathBuf,
    /// The secret key, as `keygen` writes it
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The name under which the key is trusted [default: the key file's, less the extension]
    #[arg(long, value_name = "NAME")]
    principal: Option<Name>,
    /// The new file for the signed decision
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Written<'a> {
    output: &'a Path,
    public_key: PublicKey,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Trust(trust) => trust.run(context),
            Self::Keygen { output } => keygen(context, &output),
            Self::Sign(sign) => sign.run(context),
            Self::Apply { signed } => apply(context, &signed),
        }
    }
}

impl Trust {
    fn run(self, context: &Context) -> Result<(), Error> {
        let (home, changed) = match self {
            Self::List => (context.home()?, None),
            Self::Add { name, public_key, role, attestation } => {
                let anchor = values::anchor(&public_key, role, attestation)?;
                let home = context.home_or_new()?;
                Authority::new(&home).trust(name.clone(), anchor)?;
                (home, Some(name))
            }
            Self::Revoke { name } => {
                let home = context.home()?;
                Authority::new(&home).withdraw_trust(name.clone())?;
                (home, Some(name))
            }
        };
        let mut all = home.journal::<OperatorMachine>().read(registry::principals)?;
        all.retain(|(name, ..)| changed.as_ref().is_none_or(|changed| changed == name));
        let principals = Principals::new(all);
        context.output.print(&principals, &principals.page())
    }
}

fn principal_of(key_file: &Path) -> Option<Name> {
    key_file.file_stem()?.to_str()?.parse().ok()
}

fn keygen(context: &Context, output: &Path) -> Result<(), Error> {
    let public_key = SecretKey::from_seed(&*private::create_secret(output)?).public();
    let (name, key) = (principal_of(output).unwrap_or(Name::fixed("NAME")), public_key.to_string());
    let advice = format!(
        "Wrote {}, which must stay secret. An operator trusts it like this:",
        output.display()
    );
    let trust = context.hints.homeless(&[
        "trust",
        "add",
        name.as_str(),
        "--public-key",
        &key,
        "--role",
        "ROLE",
    ]);
    context.output.print(&Written { output, public_key }, &Step::run(advice, trust).page())
}

impl Sign {
    fn run(self, context: &Context) -> Result<(), Error> {
        let usage = |message: &str| Error::Usage(message.to_owned());
        let principal = self.principal.or_else(|| principal_of(&self.key));
        let principal = principal
            .ok_or_else(|| usage("the key file's name is no principal's; give --principal"))?;
        let key = values::secret_key(self.key)?;
        let payload: Value = documents::read(&self.payload, Document::Decision)?;
        let signed = authority::Command::sign(
            &self.domain.to_lowercase(),
            &payload,
            principal.clone(),
            &key,
        )
        .ok_or_else(|| usage("there is no such domain"))?
        .map_err(|cause| successor_store::Error::Malformed { path: self.payload, cause })?;
        private::write_json(&self.output, &signed)?;
        let output = self.output.display().to_string();
        let advice =
            format!("Wrote {output}, signed as `{principal}`. Its operator enters it like this:");
        let page = Step::run(advice, context.hints.homeless(&["apply", &output])).page();
        context.output.print(&Written { output: &self.output, public_key: key.public() }, &page)
    }
}

fn apply(context: &Context, file: &Path) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Applied<'a> {
        institution_id: &'a Name,
        decision_id: &'a Name,
        revision: u64,
    }
    let signed: authority::Command = documents::read(file, Document::Decision)?;
    let (home, institution_id, decision_id) =
        (context.home()?, signed.institution_id(), signed.decision_id());
    let authority = Authority::new(&home);
    authority.apply(signed.clone())?;
    let applied = Applied {
        institution_id,
        decision_id,
        revision: authority.institution(institution_id)?.revision,
    };
    let page = Page::from(format!(
        "Applied `{decision_id}` to `{institution_id}`, which is at revision {}.",
        applied.revision
    ));
    context.output.print(&applied, &page)
}
