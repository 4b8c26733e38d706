//! Approving a mission from its file.

use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::ledger::Approval;
use successor_protocol::mission::Workloads;
use successor_protocol::{Digest, Name, limits};
use successor_runner::building::Builder;
use successor_runner::missions::{
    self, Discard, MissionFreezer, MissionReview, Mistake, Unfreezable,
};
use successor_store::{Home, private};

use crate::corpora::Corpus;
use crate::error::CommonError;
use crate::ledger::{Event, Ledger};

/// Why a mission was not approved.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error("{}, line {}: {}", .0.display(), .1.line, .1)]
    Mission(PathBuf, Mistake),
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
    #[error("there is no corpus `{0}`")]
    UnknownCorpus(Name),
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

/// Approves the mission in the file at `path`, with its programs as they are now. Nothing is run but
/// its builds. `current` stands in for the digest of the first Current.
pub(crate) fn approve(
    home: &Home,
    path: &Path,
    current: Option<Digest>,
) -> Result<(MissionReview, Approval), Error> {
    let path = missions::locate(path);
    let spec = missions::parse(&private::read_up_to(&path, limits::MISSION_BYTES)?)
        .map_err(|mistake| Error::Mission(path.clone(), mistake))?;
    let interrupt = Interrupt::on_signals()?;
    let freezer = MissionFreezer::beside(&path, &Home::exists_at, Vec::new())?
        .hiding(&spec.terms.workloads)?
        .building(Builder::plain(&interrupt));
    let review = MissionReview::new(spec, &freezer, &Discard)?;
    let (name, mut approval) = (review.spec.name.clone(), review.approval()?);
    approval.incumbent = current.unwrap_or(approval.incumbent);
    home.journal::<Ledger>().commit(|transaction| {
        if let Workloads::Corpus(corpus) = &review.mission.workloads {
            transaction
                .state()
                .get::<Corpus>(corpus)?
                .ok_or_else(|| Error::UnknownCorpus(corpus.clone()))?;
        }
        Ok::<_, Error>(transaction.append(Event::Approved { name, approval })?)
    })?;
    Ok((review, approval))
}
