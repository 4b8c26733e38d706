//! `successor verify`.

use std::path::{Path, PathBuf};

use successor_protocol::fault::Party;

use super::{Context, Error, values};
use crate::examination::documents::{self, Document};
use crate::examination::{results, soundness};
use crate::reports::soundness::HomeVerified;
use crate::reports::verification::ResultVerified;
use crate::tasks::files;

#[derive(clap::Args)]
#[command(after_help = "A KEY is 64 hex digits, or a file that holds them.")]
pub(super) struct Arguments {
    /// A result to check, which needs no home [default: check the home's journal]
    #[arg(value_name = "RESULT.json")]
    result: Option<PathBuf>,
    /// Demand that the result answers this request
    #[arg(long, value_name = "FILE", requires = "result")]
    request: Option<PathBuf>,
    /// Demand that this operator signed the result
    #[arg(long, value_name = "KEY", requires = "result")]
    public_key: Option<String>,
    /// Demand that this verifier signed its receipt
    #[arg(long, value_name = "KEY", requires = "result")]
    verifier_key: Option<String>,
    /// Demand that this custodian drew its workloads
    #[arg(long, value_name = "KEY", requires = "result")]
    custodian_key: Option<String>,
    /// Demand that the journal has only grown since this checkpoint
    #[arg(long, value_name = "FILE", conflicts_with = "result")]
    checkpoint: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        match &self.result {
            Some(path) => self.verify_result(path, context),
            None => self.verify_home(context),
        }
    }

    fn verify_result(&self, path: &Path, context: &Context) -> Result<(), Error> {
        let given = [
            (Party::Operator, &self.public_key),
            (Party::Evaluator, &self.verifier_key),
            (Party::Custodian, &self.custodian_key),
        ];
        let mut pins = Vec::new();
        for (party, key) in given {
            pins.extend(
                key.as_deref().map(values::public_key).transpose()?.map(|key| (party, key)),
            );
        }
        let checked = results::check_file(path).map_err(|error| match files::recognise(path) {
            Some(other) => Error::Usage(other.where_to_verify().into()),
            None => error.into(),
        })?;
        let signers = checked.signers(&pins)?;
        self.request
            .as_deref()
            .map(|request| results::require_request(&checked, request))
            .transpose()?;
        let verified = ResultVerified::new(&checked, &signers, self.request.is_some());
        context.output.print_with(&verified, ResultVerified::page)
    }

    fn verify_home(&self, context: &Context) -> Result<(), Error> {
        let earlier = self.checkpoint.as_deref();
        let earlier =
            earlier.map(|path| documents::read(path, Document::Checkpoint)).transpose()?;
        let found = soundness::verify(&context.home()?, earlier.as_ref())?;
        let verified = HomeVerified::new(found, earlier.is_some());
        context.output.print(&verified, &verified.page())
    }
}
