//! Runs the serving release on one input, through the gateway.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;
use successor_protocol::fault::{Fault, Party, SandboxStep, ServeFault, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Program, Release};
use successor_protocol::v2::{Extension, is_absent};
use successor_protocol::{Digest, Name, Version, canonical, limits};
use successor_runner::sandbox::{self, Installer, Run, Sandbox};
use successor_runner::serving::Serving;
use successor_runner::{Spool, Workspace, redaction};
use successor_store::{Home, private};

use super::{ACTION, CONTEXT, Error, RUNS, TARGET, TOOL};
use crate::authority::{
    Action, ActionRow, Amounts, Authority, Code, Effect, Gateway, InstitutionReader, LiveGrant,
    Progress, lookup,
};
use crate::examination;
use crate::examination::lock_action;
use crate::examination::mission::FrozenMission;
use crate::journal::RunTerms;
use crate::journal::{OperatorMachine, from_handler, open_blob};

/// What `act` is asked.
#[derive(Default)]
pub(crate) struct Act {
    /// The institution's name, or the start of it.
    pub(crate) institution: String,
    /// With an id, the answer is kept, and asking again returns it without running anything.
    pub(crate) request_id: Option<Name>,
    pub(crate) extension: Option<Extension>,
    /// The file or folder to run it on, in place of stdin.
    pub(crate) input: Option<PathBuf>,
    /// The new file or folder for its answer, in place of stdout.
    pub(crate) output: Option<PathBuf>,
    pub(crate) trusted_code: bool,
    /// Set once the program has run for this action, so that no later error reads as "not run".
    pub(crate) has_run: AtomicBool,
}

/// The serving release, and how it was proved to run.
pub(crate) struct ServingProgram {
    institution: Name,
    pub(crate) release: Digest,
    manifest: Release,
    program: Program,
    environment: Digest,
    isolation: Isolation,
    terms: RunTerms,
}

/// An action's output, as the journal knows it by digest.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    schema_version: Version<1>,
    stop: Option<Stop>,
    stdout: Digest,
    /// Whether the answer is a folder, of which `stdout` is the archive.
    #[serde(default, skip_serializing_if = "is_absent")]
    folder: bool,
}

/// The blob with the output of an action, if its `answer` was kept.
pub(crate) fn kept_output(home: &Home, answer: &Digest) -> Option<Digest> {
    home.blobs().read_json::<Answer>(answer).ok().map(|answer| answer.stdout)
}

impl Act {
    /// Reads `input` to its end, runs the program, and passes on its stdout and stderr. Returns how
    /// the program stopped, or None if it succeeded.
    pub(crate) fn run(
        &self,
        home: &Home,
        input: impl Read,
        mut stdout: impl Write,
        mut stderr: impl Write,
    ) -> Result<Option<Stop>, Error> {
        let workspace = Workspace::new()?;
        if let Some(path) = &self.output {
            private::require_new(path).and_then(|()| private::NewFile::beside(path))?;
        }
        let spool = self.read_input(input, &workspace)?;
        let digest = Digest::of_stream(spool.reopened()?)?.to_string();
        let institution = home
            .journal::<OperatorMachine>()
            .read(|state| lookup::institution(state, &self.institution))?;
        let lock =
            self.request_id.as_ref().map(|id| lock_action(home, &institution, id)).transpose()?;
        if let Some(Answer { stop, stdout: kept, folder, .. }) =
            self.earlier_answer(home, &institution, &digest)?
        {
            drop(lock);
            self.has_run.store(true, Ordering::Relaxed);
            let answer =
                workspace.spool()?.with_extension(folder.then(Extension::folder).as_ref())?;
            io::copy(&mut open_blob(home, &kept)?, &mut answer.rewound()?)?;
            return self.give(&answer, &mut stdout).map(|()| stop);
        }
        let serving = serving(home, institution)?;
        let extension = self.extension.clone().or_else(|| Extension::of(self.input.as_ref()?));
        let spool =
            spool.with_extension(extension.as_ref().or(serving.terms.extension.as_ref()))?;
        let run = self.perform(
            home,
            &serving,
            (&workspace, &spool),
            (digest, &Interrupt::on_signals()?),
        )?;
        drop(lock);
        self.give(&run.stdout, &mut stdout)?;
        pass_on(run.stderr.reopened()?, &mut stderr).map(|()| run.stop)
    }

    fn read_input(&self, stdin: impl Read, workspace: &Workspace) -> Result<Spool, Error> {
        let Some(path) = &self.input else {
            let spool = workspace.spool()?;
            let size =
                io::copy(&mut stdin.take(limits::WORKLOAD_BYTES + 1), &mut spool.rewound()?)?;
            return if size > limits::WORKLOAD_BYTES {
                Err(Error::InputTooLarge)
            } else {
                Ok(spool)
            };
        };
        workspace.spool_of(path, limits::WORKLOAD_BYTES).map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge => Error::InputTooLarge,
            _ => successor_store::Error::io("read", path)(cause).into(),
        })
    }

    /// On stdout, a folder is a tar archive.
    fn give(&self, answer: &Spool, stdout: &mut impl Write) -> Result<(), Error> {
        match &self.output {
            Some(path) => answer.save(path).map_err(Error::OutputLost),
            None => pass_on(answer.reopened()?, stdout),
        }
    }

    fn earlier_answer(
        &self,
        home: &Home,
        institution: &Name,
        input: &str,
    ) -> Result<Option<Answer>, Error> {
        let Some(id) = &self.request_id else { return Ok(None) };
        let row = home.journal::<OperatorMachine>().read(|state| {
            Ok::<_, Error>(InstitutionReader::of(state, institution)?.get::<ActionRow>(id)?)
        })?;
        let Some(ActionRow { action, progress, .. }) = row else { return Ok(None) };
        Code::IdConflict.unless(action.arguments.values().eq([input]), id)?;
        match progress {
            Progress::Finished(answer) if home.blobs().holds(&answer) => {
                Ok(Some(home.blobs().read_json(&answer)?))
            }
            // No answer was kept, so the gateway decides, and says why the action cannot run again.
            _ => Ok(None),
        }
    }

    fn perform(
        &self,
        home: &Home,
        serving: &ServingProgram,
        (workspace, input): (&Workspace, &Spool),
        (digest, interrupt): (String, &Interrupt),
    ) -> Result<Run, Error> {
        if serving.isolation == Isolation::None && !self.trusted_code {
            return Err(examination::Error::Unconfined.into());
        }
        let archive = home.blobs().open_checked(&serving.program.snapshot)?;
        let program = Installer::new(workspace).install_release(&serving.manifest, archive)?;
        let sandbox = Sandbox { isolation: serving.isolation, workspace, interrupt };
        let one_run = || Amounts::from([(Name::fixed(RUNS), 1)]);

        let outcome = Mutex::new(None);
        let mut gateway = Gateway::new(Authority::new(home), serving.institution.clone());
        gateway.install(Name::fixed(TOOL), |_| {
            let RunTerms { limits, serve, .. } = serving.terms;
            let run = match serve {
                // A warm-up could ask a request twice.
                Some(serve) => {
                    Serving { sandbox, serve, limits, warm_up: Some(0), alternates: false }
                        .run_alone(&program, input)
                }
                None => sandbox.run_on(&program, input, &limits),
            };
            let has_run = match &run {
                Err(sandbox::Error::Sandbox(fault)) => fault.step == SandboxStep::Watch,
                Err(sandbox::Error::Serve(fault)) => *fault == ServeFault::OutOfTime,
                _ => true,
            };
            self.has_run.store(has_run, Ordering::Relaxed);
            let effect = match &run {
                Ok(run) => Effect {
                    output: self.answer(home, run, &program.secrets().collect::<Vec<_>>())?,
                    spent: one_run(),
                },
                Err(_) if !has_run => Effect { output: Vec::new(), spent: Amounts::new() },
                // A confined program without network could only print, and its output is thrown
                // away, so the effect is known.
                Err(_)
                    if serving.isolation != Isolation::None && !serving.program.access.network =>
                {
                    Effect { output: Vec::new(), spent: one_run() }
                }
                Err(error) => return Err(Error::from(error.fault(Party::Operator)).into()),
            };
            outcome.lock().map(|mut slot| *slot = Some(run)).map_err(|_| Fault::Interrupted)?;
            Ok(effect)
        });
        let action = Action {
            action_id: self.request_id.clone().unwrap_or(successor_store::new_id()?.into()),
            subject: serving.release,
            action: Name::fixed(ACTION),
            tool: Name::fixed(TOOL),
            target: TARGET.to_owned(),
            context: Name::fixed(CONTEXT),
            environment: serving.environment,
            arguments: [(Name::fixed("input"), digest)].into(),
            cost: one_run(),
        };
        gateway.dispatch(&action, None)?;
        gateway.execute(&action.action_id).map_err(from_handler::<Error>)?;
        drop(gateway);
        Ok(outcome.into_inner().ok().flatten().ok_or(Fault::Interrupted)??)
    }

    /// Encodes the action's answer, and stores it if the request has an id. An output that holds a
    /// secret is not stored, so it cannot be returned again either.
    fn answer(&self, home: &Home, run: &Run, secrets: &[&str]) -> Result<Vec<u8>, Error> {
        let stdout = Digest::of_stream(run.stdout.reopened()?)?;
        let answer = canonical::to_bytes(&Answer {
            schema_version: Version,
            stop: run.stop,
            stdout,
            folder: run.stdout.is_folder(),
        })?;
        if self.request_id.is_some() {
            let blobs = home.blobs();
            let (content, _) =
                redaction::without(secrets, run.stdout.reopened()?, run.stdout.size()?)?;
            if blobs.copy(content)? == stdout {
                blobs.put(&answer)?;
            }
        }
        Ok(answer)
    }
}

/// What an institution has, for work that can also be done without it.
pub(crate) enum Offer {
    Serving(Box<ServingProgram>),
    /// This release was cut over to, and may not run now.
    Lapsed(Digest),
    Nothing,
}

pub(crate) fn offer(home: &Home, institution: &Name) -> Result<Offer, Error> {
    let without = home.journal::<OperatorMachine>().read(|state| {
        let reader = InstitutionReader::or_blank(state, institution)?;
        let Some(release) = reader.institution.serving else { return Ok(Some(Offer::Nothing)) };
        let standing = reader.standing(&release)?;
        Ok::<_, Error>(match reader.predecessor(&release)? {
            _ if standing.serving.is_ok()
                && standing.grants.iter().any(|grant| has_runs(&grant)) =>
            {
                None
            }
            Some(_) => Some(Offer::Lapsed(release)),
            None => Some(Offer::Nothing),
        })
    })?;
    without.map_or_else(|| Ok(Offer::Serving(Box::new(serving(home, institution.clone())?))), Ok)
}

impl ServingProgram {
    /// Runs it on `input` through the gateway, as `act` does.
    pub(crate) fn run_on(
        &self,
        home: &Home,
        (workspace, input): (&Workspace, &Spool),
        interrupt: &Interrupt,
    ) -> Result<Run, Error> {
        let digest = Digest::of_stream(input.reopened()?)?.to_string();
        Act::default().perform(home, self, (workspace, input), (digest, interrupt))
    }
}

fn has_runs(grant: &&LiveGrant) -> bool {
    grant.account.left(&Name::fixed(RUNS)) > 0
}

fn serving(home: &Home, institution: Name) -> Result<ServingProgram, Error> {
    let (mut serving, arrived) = home.journal::<OperatorMachine>().read(|state| {
        let reader = InstitutionReader::of(state, &institution)?;
        let release =
            reader.institution.serving.ok_or_else(|| Code::NothingServes.about(&institution))?;
        let standing = reader.standing(&release)?;
        let program =
            standing.manifest.program().ok_or_else(|| Code::NoHandler.about(release))?.clone();
        // These defaults apply only without a live grant, and then the gateway refuses and
        // journals the denial.
        let (mut environment, mut isolation, mut terms, mut arrived) =
            (reader.last_granted_in(&release)?, Isolation::Namespaces, None, None);
        if let Some((_, proof)) = standing.grants.iter().find(has_runs).map(|grant| &grant.proof) {
            (environment, isolation) = (proof.environment, proof.isolation);
            terms = state.get::<RunTerms>(&proof.mission)?;
            arrived = reader
                .inherited_mission()?
                .filter(|_| terms.is_none())
                .map(|blob| (blob, proof.mission));
        }
        let terms = terms.unwrap_or_default();
        Ok::<_, Error>((
            ServingProgram {
                institution,
                release,
                manifest: standing.manifest.clone(),
                program,
                environment,
                isolation,
                terms,
            },
            arrived,
        ))
    })?;
    // The mission was never examined in this home, but may have come with the institution.
    if let Some((blob, proved_under)) = arrived {
        let mission = FrozenMission::read(home, &blob)?.mission;
        if mission.digest()? == proved_under {
            serving.terms = RunTerms::of(&mission);
        }
    }
    Ok(serving)
}

fn pass_on(mut content: impl Read, sink: &mut impl Write) -> Result<(), Error> {
    match io::copy(&mut content, sink).and_then(|_| sink.flush()) {
        // A broken pipe is no error: a reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::OutputLost(error)),
        _ => Ok(()),
    }
}
