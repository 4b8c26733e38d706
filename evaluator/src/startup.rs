//! Starting an evaluator, and checking that a freeze was made for it.

use std::path::Path;
use std::{panic, thread};

use successor_ipc::Interrupt;
use successor_protocol::Version;
use successor_protocol::fault::{Drift, Fault, Party};
use successor_protocol::freeze::{Freeze, Isolation};
use successor_protocol::messages::evaluation::Hello;
use successor_protocol::mission::InvalidTerms;
use successor_runner::{Workspace, host, sandbox};
use successor_store::Home;

use crate::custodian::{ConnectError, Custodian};
use crate::error::CommonError;

/// Opens the home and starts its custodian, and meanwhile finds out what this host can do.
pub(crate) fn start(
    home_path: &Path,
    workspace: &Workspace,
    interrupt: &Interrupt,
) -> Result<(Home, Custodian, Hello), ConnectError> {
    thread::scope(|scope| {
        let survey = thread::Builder::new().spawn_scoped(scope, || -> Result<_, CommonError> {
            Ok((
                host::implementation()?,
                host::fingerprint()?,
                sandbox::probe(workspace, interrupt)?,
            ))
        })?;
        let home = Home::open_or_create(home_path, Party::Evaluator)?;
        let (custodian, custodian_key) = Custodian::of(&home, interrupt)?;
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

/// Refuses a freeze that is out of bounds, or that describes another evaluator than this one.
pub(crate) fn require_match(freeze: &Freeze, hello: &Hello) -> Result<(), Fault> {
    freeze.validate().map_err(|invalid| match invalid {
        InvalidTerms::NotBuiltIn => Fault::FreezeOutdated(Drift::Rules),
        _ => Fault::InvalidFreeze,
    })?;
    let Freeze { environment, parties, .. } = freeze;
    let level_works = environment.isolation == Isolation::None
        || (hello.levels.iter())
            .any(|level| level.isolation == environment.isolation && level.fault.is_none());
    let parts = [
        (Drift::Implementation, environment.implementation == hello.implementation),
        (Drift::Host, environment.host == hello.host),
        (Drift::Isolation, level_works),
        (Drift::Key, (parties.verifier, parties.custodian) == (hello.verifier, hello.custodian)),
    ];
    let drift = parts.into_iter().find(|(_, is_same)| !is_same);
    drift.map_or(Ok(()), |(part, _)| Err(Fault::FreezeOutdated(part)))
}
