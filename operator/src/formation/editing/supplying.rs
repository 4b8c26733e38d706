//! Calls the supplier on a working copy.

use std::time::{Duration, Instant};

use successor_authority::formation::edits::Outcome;
use successor_protocol::Version;
use successor_protocol::fault::Stop;
use successor_protocol::program::Program;
use successor_runner::WorkingCopy;
use successor_runner::sandbox::{Installer, Invocation};

use super::brief::{self, Brief, OfferedMemory};
use super::round::OpenRound;
use super::{Contents, EditSession, Task, round_reports, sources};
use crate::development::failure::last_lines;
use crate::formation::Error;
use crate::formation::conversation::{Feedback, Proposal};
use crate::formation::process::{Exchange, OUT_OF_TURN, Process};
use crate::formation::slots::SlotJournal;
use crate::formation::strategy::Question;
use crate::journal::EditStep;
use successor_authority::request::frozen_label;

/// How many of the latest rounds have their text in a command's brief, and in a model's.
const TOLD_TO_A_COMMAND: usize = 20;
const TOLD_TO_A_MODEL: usize = 3;
const BRIEF: &str = "supplier-brief";

impl OpenRound<'_> {
    /// Has the supplier edit `copy`, whose files are `given`. Returns an outcome if the supplier's
    /// failure ends the round.
    pub(super) fn supply(
        &mut self,
        given: &Contents,
        copy: &WorkingCopy,
        journal: &SlotJournal<'_>,
    ) -> Result<Option<Outcome>, Error> {
        match &self.session.inputs.supplier {
            Some(program) => self.run_command(program, copy),
            None => self.ask_model(given, copy, journal),
        }
    }

    fn brief(&self, latest: usize) -> Brief {
        let EditSession { terms, inputs, goal, memory, home, .. } = self.session;
        Brief {
            schema_version: Version,
            task: brief::task(&inputs.mission),
            goal: (*goal).to_owned(),
            run: frozen_label(&inputs.systems.current),
            build: self.base().setup().build.as_ref().map(|build| build.command.clone()),
            folder: self.base().setup().folder.clone(),
            round: self.formation.rounds.len() + 1,
            max_rounds: terms.rounds,
            best_round: self.formation.leader().map(|(number, _)| number),
            earlier_rounds: round_reports(&self.formation.rounds, latest, &home.blobs()),
            memory: memory
                .as_ref()
                .map(|knowledge| OfferedMemory::of(knowledge, latest, &home.blobs())),
        }
    }

    fn run_command(
        &mut self,
        program: &Program,
        copy: &WorkingCopy,
    ) -> Result<Option<Outcome>, Error> {
        let (workspace, terms) = (self.sandbox.workspace, self.session.terms);
        let brief = workspace.spool()?;
        let text = serde_json::to_vec_pretty(&self.brief(TOLD_TO_A_COMMAND));
        std::io::Write::write_all(&mut brief.rewound()?, &text.map_err(std::io::Error::from)?)?;
        let workloads = self.runner(self.base(), |runner| {
            runner.workloads(self.formation.seed, terms.units.into())
        })?;
        let names: Vec<_> =
            (1..=workloads.len()).map(|number| format!("workload-{number}")).collect();
        let paths = names.iter().map(|name| format!("{{{name}}}")).collect::<Vec<_>>().join(" ");
        let files = names.iter().map(String::as_str).zip(&workloads).chain([(BRIEF, &brief)]);
        let invocation = Invocation {
            files: &files.collect::<Vec<_>>(),
            stdin: Some(BRIEF),
            environment: &[("SUCCESSOR_WORKLOADS", &paths)],
            working_copy: Some(copy),
            ..Invocation::default()
        };
        let installed =
            Installer::new(workspace).install(program, self.archive(&program.snapshot)?)?;
        let limits = terms.limits(self.session.left_ms(self.formation));
        let run = self.sandbox.run(&installed, &invocation, &limits)?;
        self.notes.supplier_stdout = last_lines(&run.stdout)?;
        self.notes.supplier_stderr = last_lines(&run.stderr)?;
        Ok(run.stop.map(|stop| {
            let outcome =
                if stop == Stop::Time { Outcome::TimedOut } else { Outcome::SupplierFailed };
            self.failed(outcome, format!("the supplier {stop}."))
        }))
    }

    fn ask_model(
        &mut self,
        given: &Contents,
        copy: &WorkingCopy,
        journal: &SlotJournal<'_>,
    ) -> Result<Option<Outcome>, Error> {
        let Some(files) = sources(given)? else {
            let problem = "the files have grown past what a model is shown.";
            return Ok(Some(self.failed(Outcome::SupplierFailed, problem)));
        };
        let task = Feedback::Task(Box::new(Task::new(self.brief(TOLD_TO_A_MODEL), files)));
        let deadline = Instant::now() + Duration::from_millis(self.session.left_ms(self.formation));
        let ask = |question: &Question| {
            let provider = self.session.provider.ok_or(OUT_OF_TURN)?;
            let record = |retry| journal.record_edit(EditStep::Waited(retry));
            provider.ask_patiently(question, journal.flow, Some(deadline), record)
        };
        let Exchange { consultation, proposal } =
            Process::start(Some(self.sandbox.isolation), self.sandbox.interrupt)?
                .exchange(&task, ask)?;
        self.round.consultation = consultation;
        Ok(match proposal {
            Ok(Proposal::Edits(edits)) => {
                self.notes.supplier_stdout.clone_from(&edits.comment);
                let applied = edits.apply(given, copy.path());
                applied.err().map(|problem| self.failed(Outcome::Unusable, problem))
            }
            Ok(_) => return Err(OUT_OF_TURN.into()),
            Err((fault, said)) => {
                self.notes.supplier_stderr = said;
                Some(if Instant::now() < deadline {
                    self.failed(Outcome::SupplierFailed, format!("{fault}."))
                } else {
                    self.failed(
                        Outcome::TimedOut,
                        "the time budget ran out before the model answered.",
                    )
                })
            }
        })
    }
}
