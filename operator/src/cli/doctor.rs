//! `doctor`: tries all that an operator's home relies on.

use std::io;
use std::process::Command;

use successor_ipc::Interrupt;
use successor_protocol::Name;
use successor_protocol::count;
use successor_protocol::fault::Fault;
use successor_protocol::freeze::Isolation;
use successor_runner::host::{self, Restrictions};
use successor_runner::{Workspace, sandbox};
use successor_store::journal::State;
use successor_store::{Error as StoreError, Home};

use super::Error;
use super::explain::Explain;
use crate::authority::registry;
use crate::continuity::keyset;
use crate::examination::{PinnedEvaluator, Unwatched, soundness};
use crate::journal;
use crate::journal::{Drill, LastDrill, OperatorMachine, RemoteVerifier, Retirement};
use crate::reports::continuity::{Check, Health};
use crate::reports::remedy;
use crate::reports::{Explanation, Hints, Step, to_enable};

const UNMASK: &str = "Part of /proc is masked. Start the container with --security-opt \
                      unmask='/proc/*' in Podman, or systempaths=unconfined in Docker.";
const UNFILTER: &str = "A seccomp filter is in force. Start the container with a profile that \
                        allows new namespaces and mounts, or with --security-opt seccomp=unconfined.";

/// How to make a level work, by what is in its way on this host.
pub(super) fn to_enable_here(level: Isolation) -> String {
    let Restrictions { filters_calls, masks_proc } = Restrictions::current();
    let causes = [filters_calls.then_some(UNFILTER), masks_proc.then_some(UNMASK)];
    let causes: Vec<_> = causes.into_iter().flatten().collect();
    match level {
        Isolation::Namespaces if !causes.is_empty() => causes.join(" "),
        _ => to_enable(level).to_owned(),
    }
}

struct Checks<'a> {
    found: Vec<Check>,
    hints: &'a Hints,
    interrupt: &'a Interrupt,
}

/// Runs every check. Without a `home`, only this host and the installation are checked.
pub(super) fn run_checks(
    home: Result<Option<Home>, Error>,
    hints: &Hints,
    interrupt: &Interrupt,
) -> Result<Vec<Check>, Error> {
    let mut checks = Checks { found: Vec::new(), hints, interrupt };
    checks.isolation()?;
    ["successor-evaluator", "successor-custodian"]
        .into_iter()
        .for_each(|name| checks.sibling(name));
    match home {
        Ok(Some(home)) => checks.home(&home)?,
        Ok(None) => {
            let fix = Step::run("To make one:", hints.operator(&["init"]));
            checks.add("home", Health::Note, "there is none yet", Some(fix));
        }
        Err(error) => drop(checks.outcome("home", Err(error))),
    }
    if interrupt.is_raised() { Err(Fault::Interrupted.into()) } else { Ok(checks.found) }
}

impl Checks<'_> {
    fn add(&mut self, component: &str, health: Health, message: impl ToString, fix: Option<Step>) {
        let (component, message) = (component.to_owned(), message.to_string());
        self.found.push(Check { component, health, message, fix });
    }

    /// Records the `outcome` of checking `component`, and returns whether the check passed.
    fn outcome(&mut self, component: &str, outcome: Result<String, Error>) -> bool {
        match &outcome {
            Ok(message) => self.add(component, Health::Ok, message, None),
            Err(error) => {
                let Explanation { excerpt, step, .. } = error.explain(self.hints);
                let said = excerpt.lines().next();
                let message = said.map_or(error.to_string(), |said| format!("{error}: {said}"));
                let fix = step.unwrap_or_else(|| {
                    Step::run("For more, see:", self.hints.operator(&["inspect"]))
                });
                self.add(component, Health::Problem, message, Some(fix));
            }
        }
        outcome.is_ok()
    }

    fn isolation(&mut self) -> Result<(), Error> {
        let levels = sandbox::probe(&Workspace::new()?, self.interrupt)?;
        let strongest = levels.iter().find(|probe| probe.fault.is_none());
        let health = if strongest.is_some() { Health::Note } else { Health::Problem };
        for probe in &levels {
            let component = format!("isolation {}", probe.isolation);
            match probe.fault {
                None => self.add(&component, Health::Ok, "a program ran in it", None),
                Some(why) => {
                    let fix = Step::say(to_enable_here(probe.isolation));
                    self.add(&component, health, why, Some(fix));
                }
            }
        }
        if let Some(probe) = strongest {
            let message = format!("programs get `{}`, the strongest that works", probe.isolation);
            self.add("isolation", Health::Ok, message, None);
        }
        // Every examination records these two.
        if let Err(error) = host::fingerprint().and_then(|_| host::seat()) {
            self.add("host", Health::Problem, error, Some(Step::say(UNMASK)));
        }
        Ok(())
    }

    fn sibling(&mut self, name: &str) {
        let expected = format!("{name} {}", env!("CARGO_PKG_VERSION"));
        let output = successor_ipc::sibling(name)
            .and_then(|program| Command::new(program).arg("--version").output());
        let problem = match output {
            Ok(output) if output.stdout.trim_ascii() == expected.as_bytes() => {
                return self.add(
                    name,
                    Health::Ok,
                    "it is beside `successor`, in its version",
                    None,
                );
            }
            Ok(_) => "it is of another version".to_owned(),
            Err(error) => format!("it cannot be started: {error}"),
        };
        let fix = Step::say("Install all three executables, from one build, into one folder.");
        self.add(name, Health::Problem, problem, Some(fix));
    }

    fn home(&mut self, home: &Home) -> Result<(), Error> {
        let verified = soundness::verify(home, None).map(|soundness| {
            format!(
                "{} and {} verify",
                count(soundness.position.sequence, "entry"),
                count(soundness.receipts, "receipt")
            )
        });
        if !self.outcome("journal", verified.map_err(Error::from)) {
            return Ok(());
        }
        let look = |state: &State<'_>| Ok::<_, StoreError>(journal::time_ahead(state));
        if let Some(time) = home.journal::<OperatorMachine>().read(look)? {
            let message = format!(
                "the journal has an entry dated {}, so a clock was ahead, or this one is behind",
                time.to_utc()
            );
            self.add("clock", Health::Problem, message, Some(remedy::recover_clock(self.hints)));
        }
        let whole = keyset::require_complete(home).map(|()| "each is the trusted one".to_owned());
        let has_keys = self.outcome("keys", whole.map_err(Error::from));
        let (is_paused, retirement, drill, remotes) =
            home.journal::<OperatorMachine>().read(|state| {
                let mut remotes = RemoteVerifier::all(state)?;
                remotes.retain(|remote| {
                    registry::required_anchor(state, &remote.name).is_ok_and(|anchor| {
                        registry::still_trusted(state, &anchor.public_key).is_ok()
                    })
                });
                let drill = LastDrill::load(state)?;
                Ok::<_, StoreError>((
                    registry::is_paused(state)?,
                    Retirement::load(state)?,
                    drill,
                    remotes,
                ))
            })?;
        match (retirement, is_paused) {
            (Some(reason), _) => {
                self.outcome("state", Err(StoreError::Retired(reason).into()));
                return Ok(());
            }
            (_, true) => {
                let fix = Step::run("To go on:", self.hints.operator(&["resume"]));
                self.add("state", Health::Note, "paused", Some(fix));
            }
            _ => self.add("state", Health::Ok, "not paused", None),
        }
        // If a key is lost, starting the evaluator would create a new one in its place.
        if has_keys {
            self.verifier("evaluator", home, None);
        }
        for RemoteVerifier { name, .. } in &remotes {
            self.verifier(&format!("verifier {name}"), home, Some(name));
        }
        // No drill can pass without the keys.
        if has_keys {
            self.drill(drill);
        }
        Ok(())
    }

    fn verifier(&mut self, component: &str, home: &Home, name: Option<&Name>) {
        let tried = PinnedEvaluator::start(home, name, self.interrupt, &Unwatched)
            .and_then(|mut evaluator| evaluator.ledger(io::sink()))
            .map(|()| {
                "it answers with the pinned keys, and its custodian's ledger verifies".to_owned()
            });
        self.outcome(component, tried.map_err(Error::from));
    }

    fn drill(&mut self, last: Option<LastDrill>) {
        let again = |advice| Some(Step::run(advice, self.hints.operator(&["pack", "drill"])));
        let (health, message, fix) = match last.map(|last| (last.drill, last.time.to_utc())) {
            None => (Health::Note, "there has been none".to_owned(), again("To try a recovery:")),
            Some((Drill::Passed(_), time)) => (Health::Ok, format!("passed at {time}"), None),
            Some((Drill::Failed(code), time)) => {
                (Health::Problem, format!("failed at {time}, with {code}"), again("To see why:"))
            }
        };
        self.add("drill", health, message, fix);
    }
}
