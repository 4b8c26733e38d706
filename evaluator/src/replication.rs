//! `--input`: measuring a freeze again, with fresh entropy and throw-away keys.

use std::io;
use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::custody::Nonce;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::freeze::{Isolation, Parties};
use successor_protocol::proof::Disclosure;
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::v2::{Commitment, Freeze, Replication};
use successor_protocol::{Digest, SecretKey, Signed, Verified, Version, canonical, limits};
use successor_runner::sandbox::Sandbox;
use successor_runner::{Workspace, host};
use successor_store::{Blobs, Home, private};

use crate::bundle::{self, Bundle};
use crate::connection::ConnectError;
use crate::error::CommonError;
use crate::examination::{Client, Examiner};
use crate::startup;

/// Why a freeze could not be measured again.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error(transparent)]
    Bundle(#[from] bundle::Error),
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("{} is larger than 1 MiB, which no freeze is", .0.display())]
    FreezeTooLarge(PathBuf),
    #[error("{} is a whole result", .0.display())]
    WholeResult(PathBuf),
    #[error("the snapshot {} is not in this home", .0.short())]
    NoSnapshot(Digest),
    #[error("this freeze would run its commands unconfined, which a replication never does")]
    Unconfined,
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

pub(crate) struct Replicator<'a> {
    /// The evaluator's home, in which nothing is changed.
    pub(crate) home: &'a Path,
    /// Where the snapshots are, if not in the home.
    pub(crate) bundle: Option<Bundle>,
    pub(crate) allows_access: bool,
}

impl Replicator<'_> {
    pub(crate) fn replicate(&self, input: &Path, output: &Path) -> Result<Replication, Error> {
        let given = read_freeze(input)?;
        if given.environment.isolation == Isolation::None && given.programs().next().is_some() {
            return Err(Error::Unconfined);
        }
        bundle::require_no_access(&given, self.allows_access)?;
        let blobs = match &self.bundle {
            Some(bundle) => Some(bundle.blobs(&given)?),
            None => match Home::open(self.home, Party::Evaluator) {
                Err(error) if error.is_newer() => return Err(error.into()),
                opened => opened.ok().map(|home| home.blobs()),
            },
        };
        private::require_new(output)?;
        let record = private::NewFile::beside(output)?;

        let (interrupt, workspace) = (Interrupt::on_signals()?, Workspace::new()?);
        let (own, custodian, hello) = startup::start(&workspace.folder()?, &workspace, &interrupt)?;
        let mut custodian = custodian?;
        let mut client =
            LocalOperator { key: SecretKey::from_seed(&successor_store::random()?), blobs };
        let mut freeze = given.clone();
        freeze.examination_id = successor_store::new_id()?;
        freeze.parties = Parties {
            operator: client.key.public(),
            verifier: hello.verifier,
            custodian: hello.custodian,
        };
        freeze.operator_seat = host::seat()?;
        startup::require_match(&freeze, &hello, &custodian)?;
        let is_kept = |blob: &Digest| client.blobs.as_ref().is_some_and(|kept| kept.holds(blob));
        if let Some(missing) = freeze.blobs().find(|blob| !is_kept(blob)) {
            return Err(Error::NoSnapshot(missing));
        }

        let isolation = freeze.environment.isolation;
        let sandbox = Sandbox { isolation, workspace: &workspace, interrupt: &interrupt };
        let receipt = Examiner {
            home: &own,
            freeze: &freeze,
            sandbox,
            disclosure: Disclosure::same_operator(),
        }
        .conduct(&mut client, &mut custodian)?;
        let replication = Replication::new(&given, receipt.unverified().clone())?;
        io::Write::write_all(&mut record.file(), &canonical::to_bytes(&replication)?)?;
        record.finish(output)?;
        Ok(replication)
    }
}

fn read_freeze(path: &Path) -> Result<Freeze, Error> {
    let bytes = private::read_up_to(path, limits::FRAME_BYTES)?;
    if bytes.len() > limits::FRAME_BYTES {
        return Err(Error::FreezeTooLarge(path.to_owned()));
    }
    let malformed = |cause| successor_store::Error::Malformed { path: path.to_owned(), cause };
    let value = canonical::parse(&bytes).map_err(malformed)?;
    if value.get("evidence_hash").is_some() {
        return Err(Error::WholeResult(path.to_owned()));
    }
    Ok(canonical::from_value(&value).map_err(malformed)?)
}

/// Plays the operator's part in this process, with a throw-away key.
struct LocalOperator {
    key: SecretKey,
    blobs: Option<Blobs>,
}

impl Client for LocalOperator {
    fn working<T>(
        &mut self,
        _: Progress,
        work: impl FnOnce() -> Result<T, CommonError>,
    ) -> Result<T, CommonError> {
        work()
    }

    fn supply(&mut self, snapshot: Digest, blobs: &Blobs) -> Result<(), CommonError> {
        let kept = self.blobs.as_ref().ok_or(Fault::InvalidFreeze)?;
        Ok(blobs.copy(kept.open(&snapshot)?.0).map(drop)?)
    }

    fn answer(&mut self, commitment: &Verified<Commitment>) -> Result<Signed<Nonce>, CommonError> {
        let value = Digest::from_bytes(successor_store::random()?);
        let nonce = Nonce { schema_version: Version, commitment: commitment.digest(), value };
        Ok(Signed::by_party(nonce, &self.key)?)
    }

    fn proceed(&mut self, _: Progress) -> Result<(), CommonError> {
        Ok(())
    }
}
