//! Turns a program and what it is given into the supervisor's plan, with paths as the program
//! will see them.

use std::io;
use std::path::Path;

use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Limits;
use successor_protocol::v2::Serve;

use super::answers::Answers;
use super::plan::{Plan, Writes};
use super::{Installed, Invocation};
use crate::Spool;
use crate::freezing::SUPPLIER_FILES;
use crate::workspace::fix_metadata;

/// Tests set this to a version of Landlock, to see what an older kernel does.
const LANDLOCK_ABI: &str = "SUCCESSOR_LANDLOCK_ABI";

/// Where on the host one run reads and writes.
pub(super) struct Places<'a> {
    /// The program's own folder.
    pub(super) own: (&'a Path, Writes),
    pub(super) scratch: &'a Path,
    pub(super) answers: Option<&'a Answers>,
    pub(super) streams: [&'a Spool; 2],
    pub(super) requests: Option<(Serve, &'a Spool)>,
}

pub(super) fn plan(
    isolation: Isolation,
    program: &Installed,
    invocation: &Invocation<'_>,
    limits: &Limits,
    places: &Places<'_>,
) -> io::Result<Plan> {
    let inputs = invocation.files.iter().map(|(_, file)| *file);
    let inputs = inputs.chain(places.requests.map(|(_, file)| file));
    let input_bytes = inputs.map(Spool::size).sum::<io::Result<u64>>()?;
    let output_bytes = limits.output_for(input_bytes);
    let has_runtime = |name: &str| program.runtimes.iter().any(|runtime| runtime.starts_with(name));
    let mut plan = Plan {
        isolation,
        network: program.network,
        view: program.view.clone(),
        snapshot: places.own.0.to_owned(),
        writes: places.own.1,
        start: program.start.clone(),
        answers: places
            .answers
            .map(|answers| (answers.path().to_owned(), input_bytes + output_bytes)),
        working_copy: invocation.working_copy.map(|copy| copy.path().to_owned()),
        files: Vec::new(),
        scratch: places.scratch.to_owned(),
        stdin: "/dev/null".into(),
        stdout: places.streams[0].path().to_owned(),
        stderr: places.streams[1].path().to_owned(),
        arguments: Vec::new(),
        environment: Vec::new(),
        limits: *limits,
        output_bytes,
        prepare: None,
        precision: program.precision,
        requests: places.requests.map(|(serve, file)| (serve, file.path().to_owned())),
        is_build: program.is_build,
        reads_own_process: program.is_build || has_runtime("node"),
        landlock_abi: std::env::var(LANDLOCK_ABI).ok().and_then(|number| number.parse().ok()),
    };
    let text = |path: &Path| path.display().to_string();
    let mut values: Vec<_> =
        invocation.values.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
    values.extend(invocation.working_copy.map(|_| (SUPPLIER_FILES, text(plan.snapshot_inside()))));
    if let Some((answers, inside)) = places.answers.zip(plan.answers_inside()) {
        values.extend(answers.values(inside).map(|(name, path)| (name as &str, path)));
    }
    for (name, file) in invocation.files {
        fix_metadata(file.file(), 0o444)?;
        let (path, inside) =
            (file.readable()?.to_owned(), format!("/successor/{name}{}", file.extension()));
        let seen_as = if plan.has_private_root() { inside.into() } else { path.clone() };
        if invocation.stdin == Some(name) && !file.is_folder() {
            plan.stdin.clone_from(&seen_as);
        }
        values.push((name, text(&seen_as)));
        plan.files.push((path, seen_as));
    }
    plan.arguments = program.arguments.iter().map(|argument| fill(argument, &values)).collect();
    plan.prepare = program.prepare.as_ref().map(|command| fill(command, &values));
    let search_path =
        program.search_path.iter().map(|entry| text(&plan.snapshot_inside().join(entry)));
    let scratch = text(plan.scratch_inside());
    let java = has_runtime("java")
        .then(|| ("JAVA_TOOL_OPTIONS".to_owned(), java_options(&scratch, limits)));
    let own = [
        ("PATH", search_path.collect::<Vec<_>>().join(":")),
        ("HOME", scratch.clone()),
        ("TMPDIR", scratch),
        ("LANG", "C.UTF-8".to_owned()),
    ];
    let given = invocation.environment.iter().map(|(name, value)| (*name, fill(value, &values)));
    let own = own.into_iter().chain(given).map(|(name, value)| (name.to_owned(), value));
    // The sandbox's own variables come last, so that no passed variable replaces them.
    plan.environment = java.into_iter().chain(program.secrets.iter().cloned()).chain(own).collect();
    Ok(plan)
}

/// A JVM sizes its heap by the host's memory, and reads neither HOME nor TMPDIR. The command's own
/// options come later, and so hold over these.
fn java_options(scratch: &str, limits: &Limits) -> String {
    let memory = format!("-XX:MaxRAM={} -XX:MaxRAMPercentage=65", limits.memory_bytes);
    format!("{memory} -XX:-UsePerfData -Djava.io.tmpdir={scratch} -Duser.home={scratch}")
}

/// Replaces each `{name}`. `${name}` is the shell's, and stays.
fn fill(argument: &str, values: &[(&str, String)]) -> String {
    values.iter().fold(argument.to_owned(), |argument, (name, value)| {
        let variable = format!("${{{name}}}");
        let pieces = argument.split(&variable).map(|piece| piece.replace(&variable[1..], value));
        pieces.collect::<Vec<_>>().join(&variable)
    })
}
