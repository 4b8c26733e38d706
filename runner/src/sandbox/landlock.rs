//! The `landlock` level: the host's own file tree, of which the program can open only its part.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use nix::errno::Errno;

use super::plan::{DEVICES, Plan};

/// The newest rights that we ask for. An older kernel enforces those that it knows, and the
/// seccomp filter closes what they leave open.
const NEWEST: ABI = ABI::V6;
/// The parts of `/proc` that runtimes need. The rest would show our command lines, from which a
/// program could learn its role.
const PROCESS_FILES: [&str; 4] = ["/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"];

/// Whether the kernel keeps the program's signals within its own process tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signals {
    Contained,
    Open,
}

pub(super) fn restrict(plan: &Plan) -> io::Result<Signals> {
    enforced(apply(plan))
}

pub(super) fn refuse_every_file() -> io::Result<()> {
    enforced(without_rules().and_then(RulesetCreated::restrict_self)).map(drop)
}

fn without_rules() -> Result<RulesetCreated, RulesetError> {
    let files = Ruleset::default().handle_access(AccessFs::from_all(NEWEST))?;
    files.scope(Scope::from_all(NEWEST))?.create()
}

fn enforced(outcome: Result<landlock::RestrictionStatus, RulesetError>) -> io::Result<Signals> {
    let status =
        outcome.map_err(|error| io::Error::from_raw_os_error(*landlock::Errno::from(error)))?;
    match status.landlock {
        _ if status.ruleset == RulesetStatus::NotEnforced => Err(Errno::EOPNOTSUPP.into()),
        LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V6 => {
            Ok(Signals::Contained)
        }
        _ => Ok(Signals::Open),
    }
}

fn apply(plan: &Plan) -> Result<landlock::RestrictionStatus, RulesetError> {
    let readable = (plan.view.paths.iter().chain([&plan.snapshot]))
        .chain(plan.files.iter().map(|(file, _)| file))
        .map(PathBuf::as_path)
        .chain(PROCESS_FILES.map(Path::new));
    let streams = DEVICES.map(Path::new).into_iter().chain([&*plan.stdout, &*plan.stderr]);
    let everything = AccessFs::from_all(NEWEST);
    let stream_rights = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
    without_rules()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(streams, stream_rights))?
        .add_rules(path_beneath_rules(plan.working_copy.iter().chain([&plan.scratch]), everything))?
        .restrict_self()
}
