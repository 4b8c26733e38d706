//! Starting an evaluator, and checking that a freeze was made for it.

use std::path::Path;
use std::{panic, thread};

use successor_ipc::Interrupt;
use successor_protocol::Version;
use successor_protocol::fault::{Fault, FreezeDifference, Party};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::InvalidTerms;
use successor_protocol::v2::evaluation::Hello;
use successor_protocol::v2::{Format, Freeze};
use successor_runner::{Workspace, host, sandbox};
use successor_store::Home;

use crate::connection::{self, ConnectError};
use crate::custodian::Custodian;
use crate::error::CommonError;

/// Opens the home and starts its custodian, and meanwhile finds out what this host can do.
///
/// A custodian's fault that protocol 1 cannot name is returned in the custodian's place. The
/// operator can then be greeted, and told the fault once its protocol is known.
pub(crate) fn start(
    home_path: &Path,
    workspace: &Workspace,
    interrupt: &Interrupt,
) -> Result<(Home, Result<Custodian, Fault>, Hello), ConnectError> {
    thread::scope(|scope| {
        let survey = thread::Builder::new().spawn_scoped(scope, || -> Result<_, CommonError> {
            Ok((
                host::implementation()?,
                host::fingerprint()?,
                sandbox::probe(workspace, interrupt)?,
            ))
        })?;
        let home = Home::open_or_create(home_path, Party::Evaluator)?;
        let (custodian_key, custodian) = match connection::connect(&home, interrupt) {
            Ok(custodian) => (custodian.key, Ok(custodian)),
            Err(ConnectError::Unusable { fault, key })
                if fault.in_protocol(Format::One) != fault =>
            {
                (key, Err(fault))
            }
            Err(error) => return Err(error),
        };
        let (implementation, host, levels) =
            survey.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        let verifier = home.key().public();
        let hello = Hello {
            protocol: Version,
            implementation,
            host,
            levels,
            verifier,
            custodian: custodian_key,
        };
        Ok((home, custodian, hello))
    })
}

/// Refuses a freeze that is out of bounds, that describes another evaluator than this one, or that
/// the custodian could not read.
pub(crate) fn require_match(
    freeze: &Freeze,
    hello: &Hello,
    custodian: &Custodian,
) -> Result<(), Fault> {
    freeze.validate().map_err(|invalid| match invalid {
        InvalidTerms::NotBuiltIn => Fault::FreezeOutdated(FreezeDifference::Rules),
        _ => Fault::InvalidFreeze,
    })?;
    if freeze.format() > custodian.protocol {
        return Err(Fault::PeerOutdated(Party::Custodian));
    }
    let Freeze { environment, parties, .. } = freeze;
    let level_works = environment.isolation == Isolation::None
        || (hello.levels.iter())
            .any(|level| level.isolation == environment.isolation && level.fault.is_none());
    let parts = [
        (FreezeDifference::Implementation, environment.implementation == hello.implementation),
        (FreezeDifference::Host, environment.host == hello.host),
        (FreezeDifference::Isolation, level_works),
        (
            FreezeDifference::Key,
            (parties.verifier, parties.custodian) == (hello.verifier, hello.custodian),
        ),
    ];
    let changed = parts.into_iter().find(|(_, is_same)| !is_same);
    changed.map_or(Ok(()), |(part, _)| Err(Fault::FreezeOutdated(part)))
}
