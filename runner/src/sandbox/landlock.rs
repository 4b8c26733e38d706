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

/// Restricts this process, and returns the version of Landlock that does so.
pub(super) fn restrict(plan: &Plan) -> io::Result<ABI> {
    let older = [ABI::V1, ABI::V2, ABI::V3, ABI::V4, ABI::V5].into_iter().zip(1..);
    let mut wanted = older.filter(|(_, number)| Some(*number) == plan.landlock_abi);
    let abi = wanted.next().map_or(NEWEST, |(abi, _)| abi);
    Ok(enforced(apply(plan, abi))?.min(abi))
}

pub(super) fn refuse_every_file() -> io::Result<()> {
    enforced(without_rules(NEWEST).and_then(RulesetCreated::restrict_self)).map(drop)
}

fn without_rules(abi: ABI) -> Result<RulesetCreated, RulesetError> {
    let files = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if abi < ABI::V6 { files } else { files.scope(Scope::from_all(abi))? }.create()
}

fn enforced(outcome: Result<landlock::RestrictionStatus, RulesetError>) -> io::Result<ABI> {
    let status =
        outcome.map_err(|error| io::Error::from_raw_os_error(*landlock::Errno::from(error)))?;
    match status.landlock {
        LandlockStatus::Available { effective_abi, .. }
            if status.ruleset != RulesetStatus::NotEnforced =>
        {
            Ok(effective_abi)
        }
        _ => Err(Errno::EOPNOTSUPP.into()),
    }
}

fn apply(plan: &Plan, abi: ABI) -> Result<landlock::RestrictionStatus, RulesetError> {
    let readable = (plan.view.paths.iter().chain([&plan.snapshot]))
        .chain(plan.files.iter().map(|(file, _)| file))
        .map(PathBuf::as_path)
        .chain(PROCESS_FILES.into_iter().chain(["/etc/hosts"]).map(Path::new));
    let streams = DEVICES.map(Path::new).into_iter().chain([&*plan.stdout, &*plan.stderr]);
    let everything = AccessFs::from_all(abi);
    let stream_rights =
        everything & (AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate);
    without_rules(abi)?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(streams, stream_rights))?
        .add_rules(path_beneath_rules(plan.writable().map(|(folder, _)| folder), everything))?
        .restrict_self()
}
