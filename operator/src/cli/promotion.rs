//! The commands that take a release from its proof to serving, and back.

use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::ValueEnum;
use serde_json::json;
use successor_protocol::Name;
use successor_protocol::fault::Stop;
use successor_protocol::proof::{Claim, Scope};
use successor_protocol::v2::Extension;
use successor_runner::missions::values::milliseconds;

use super::custodian;
use super::output::Exit;
use super::{Context, Error, values};
use crate::authority::lookup::Wanted;
use crate::journal;
use crate::promotion::acting::Act;
use crate::promotion::status::Status;
use crate::promotion::steps::{self, Controller, StepTaken};
use crate::promotion::{self, gate};
use crate::reports::promotion::{Decided, Overview, StatusReport, gate_page};
use crate::reports::{Line, Page, Step, Tone};

#[derive(clap::Args)]
pub(super) struct Within {
    /// The institution, if the id is found in more than one
    #[arg(long, value_name = "NAME")]
    institution: Option<String>,
}

impl Within {
    pub(super) fn wanted<'a>(&'a self, prefix: &'a str) -> Wanted<'a> {
        Wanted { prefix, within: self.institution.as_deref() }
    }
}

#[derive(clap::Args)]
pub(super) struct Release {
    /// The release's digest, or the start of it
    release: String,
    #[command(flatten)]
    within: Within,
}

impl Release {
    fn wanted(&self) -> Wanted<'_> {
        self.within.wanted(&self.release)
    }
}

#[derive(clap::Args)]
pub(super) struct Why {
    /// Why, for the journal
    #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
    reason: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum GrantScope {
    Sandbox,
    Production,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show what serves, until when, and what is missing for the next step
    Status {
        /// A mission's name, or the start of it [default: all, in brief]
        institution: Option<String>,
    },
    /// Accept a proved release as fit to be granted
    Admit {
        #[command(flatten)]
        release: Release,
        #[command(flatten)]
        why: Why,
        /// Refuse it instead, which also ends an earlier admission
        #[arg(long)]
        refuse: bool,
    },
    /// Let an admitted release act, for a time and within a budget
    Grant {
        #[command(flatten)]
        release: Release,
        /// How long, such as 24h or 30d
        #[arg(long = "for", value_name = "TIME", value_parser = milliseconds)]
        span: u64,
        /// What it may spend, such as runs=1000; `act` spends `runs`
        #[arg(long, value_name = "UNIT=COUNT", value_parser = values::amount, required = true)]
        budget: Vec<(Name, u64)>,
        /// `production` takes an independent proof and an admitted fallback
        #[arg(long, ignore_case = true, default_value = "sandbox")]
        scope: GrantScope,
    },
    /// Make a granted release the one that serves, and the next incumbent
    Cutover {
        #[command(flatten)]
        release: Release,
        /// Why, for the journal
        #[arg(long, value_name = "TEXT", value_parser = journal::sentence, default_value = "It is proved, admitted and granted")]
        reason: String,
    },
    /// Return to the release that the serving one replaced
    Rollback {
        /// A mission's name, or the start of it
        institution: String,
        #[command(flatten)]
        why: Why,
    },
    /// Run the serving release on stdin, and spend one of its grant's `runs`
    #[command(
        after_help = "Exit status: the program's own, 123 if it ran but its output was lost, 124 if it broke a limit, 125 if it was not run."
    )]
    Act {
        /// A mission's name, or the start of it
        institution: String,
        /// Keep the answer. Asking again with this id and input gives it, and runs nothing
        #[arg(long, value_name = "ID")]
        request_id: Option<Name>,
        /// The extension of {input}, such as .c [default: the mission's]
        #[arg(long, value_name = "EXT", value_parser = Extension::typed)]
        extension: Option<Extension>,
        /// Run it on this file or folder, and not on stdin
        #[arg(long, value_name = "PATH")]
        input: Option<std::path::PathBuf>,
        /// Write its answer as this new file or folder; on stdout, a folder is a tar archive
        #[arg(long, value_name = "PATH")]
        output: Option<std::path::PathBuf>,
        /// Allow a release that was proved unconfined, and so runs unconfined
        #[arg(long)]
        trusted_code: bool,
    },
    /// Exit with 0 only while a release is proved, admitted, granted and serving
    Gate {
        /// The release's digest, the start of it, or a copy of a file that its command names
        #[arg(value_name = "RELEASE|FILE")]
        release: String,
        #[command(flatten)]
        within: Within,
    },
    /// End a grant, or void evidence or an evaluator's build, and all that rests on it
    Revoke {
        /// The grant's id, or the digest of evidence, a memory or a build; or the start of one
        #[arg(value_name = "GRANT|EVIDENCE|BUILD")]
        id: String,
        #[command(flatten)]
        within: Within,
        #[command(flatten)]
        why: Why,
    },
    /// Void a release's proofs, and any admission and grant that rests on them
    Impair {
        #[command(flatten)]
        release: Release,
        #[command(flatten)]
        why: Why,
        /// Void only this claim, such as `advantage`; may be repeated [default: all]
        #[arg(long, value_parser = values::word::<Claim>)]
        claim: Vec<Claim>,
    },
    /// Close an action or a job that was cut short, or undo a clock that ran ahead
    Recover {
        /// Its id or the start of it, or `clock`
        id: String,
        #[command(flatten)]
        within: Within,
        /// Why, for the journal. A task needs none
        #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
        reason: Option<String>,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Act { institution, request_id, extension, input, output, trusted_code } => {
                let has_run = Default::default();
                return Ok(act(
                    context,
                    &Act {
                        institution,
                        request_id,
                        extension,
                        input,
                        output,
                        trusted_code,
                        has_run,
                    },
                ));
            }
            Self::Status { institution } => status(context, institution.as_deref()),
            Self::Gate { release, within } => {
                let open = gate::gate(&context.home()?, within.wanted(&release))?;
                context.output.print(&open, &gate_page(&open))
            }
            Self::Admit { release, why, refuse } => take_step(context, |controller| {
                controller.admit(release.wanted(), why.reason, refuse)
            }),
            Self::Grant { release, span, budget, scope } => {
                let scope = match scope {
                    GrantScope::Sandbox => Scope::Sandbox,
                    GrantScope::Production => Scope::Production,
                };
                let (span, budget) = (Duration::from_millis(span), values::amounts(budget)?);
                take_step(context, |controller| {
                    controller.grant(release.wanted(), span, budget, scope)
                })
            }
            Self::Cutover { release, reason } => {
                take_step(context, |controller| controller.cut_over(release.wanted(), reason))
            }
            Self::Rollback { institution, why } => {
                take_step(context, |controller| controller.roll_back(&institution, why.reason))
            }
            Self::Revoke { id, within, why } => revoke(context, within.wanted(&id), why.reason),
            Self::Impair { release, why, claim } => {
                let claims = if claim.is_empty() {
                    <Claim as strum::VariantArray>::VARIANTS
                } else {
                    &claim
                };
                take_step(context, |controller| {
                    controller.impair(
                        release.wanted(),
                        claims.iter().copied().collect(),
                        why.reason,
                    )
                })
            }
            Self::Recover { id, within, reason } => {
                let missing =
                    format!("no task's id starts with `{id}`, and anything else needs --reason");
                recover(context, within.wanted(&id), reason.ok_or(Error::Usage(missing))?)
            }
        }?;
        Ok(Exit::Done)
    }
}

fn take_step(
    context: &Context,
    step: impl FnOnce(&mut Controller<'_, '_, '_>) -> Result<StepTaken, promotion::Error>,
) -> Result<(), Error> {
    let home = context.home()?;
    let taken = steps::take(&home, step)?;
    let decided =
        Decided::new(&Status::of(&home, taken.institution_id.as_str())?, taken, &context.hints);
    context.output.print(&decided, &decided.page())
}

fn revoke(context: &Context, wanted: Wanted<'_>, reason: String) -> Result<(), Error> {
    let unknown = match take_step(context, |controller| controller.revoke(wanted, reason.clone())) {
        Err(error) if error.code() == "UNKNOWN_GRANT" => error,
        done => return done,
    };
    let build = steps::revoke_build(&context.home()?, wanted, reason)?.ok_or(unknown)?;
    let step = Step::run(
        "Install another build before you examine again. For what has lapsed:",
        context.hints.operator(&["status"]),
    );
    let mut page = Page::from(Line::new(Tone::Good, "Revoked: ").then(
        Tone::Plain,
        format!("no proof by the evaluator's build {} counts any more.", build.short()),
    ));
    let record =
        json!({"status": "evaluator_revoked", "evaluator_build": build, "next_steps": [step]});
    page.append(step.page());
    context.output.print(&record, &page)
}

/// An action may be called `clock` too, so that word means the clock only while it needs recovering.
fn recover(context: &Context, wanted: Wanted<'_>, reason: String) -> Result<(), Error> {
    let is_clock = wanted.prefix.trim().eq_ignore_ascii_case("clock") && wanted.within.is_none();
    if is_clock && custodian::recover_clock(context, &reason)? {
        return Ok(());
    }
    match take_step(context, |controller| controller.recover(wanted, reason)) {
        Err(error) if is_clock && error.code() == "UNKNOWN_ACTION" => Err(Error::ClockIsSound),
        done => done,
    }
}

fn status(context: &Context, institution: Option<&str>) -> Result<(), Error> {
    if let Some(prefix) = institution {
        let report = StatusReport::new(&Status::of(&context.home()?, prefix)?, &context.hints);
        return context.output.print_with(&report, StatusReport::page);
    }
    let all = context
        .default_home_if_any()?
        .as_ref()
        .map(Status::of_all)
        .transpose()?
        .unwrap_or_default();
    let overview = Overview::new(&all, &context.hints);
    context.output.print(&overview, &overview.page(&context.hints))
}

fn act(context: &Context, act: &Act) -> Exit {
    let outcome = context.home().and_then(|home| {
        Ok(act.run(&home.kept_open(), io::stdin().lock(), io::stdout().lock(), io::stderr())?)
    });
    match outcome {
        Ok(None) => Exit::Done,
        Ok(Some(Stop::Status(status))) => Exit::Passed(status),
        Ok(Some(Stop::Signal(signal))) => Exit::Passed(signal.saturating_add(128)),
        Ok(Some(limit)) => {
            // If the write fails, the exit status still shows that a limit was broken.
            let _ = writeln!(io::stderr(), "successor: the serving release {limit}");
            Exit::PastLimit
        }
        Err(error) => match context.fail(&error) {
            Exit::Interrupted => Exit::Interrupted,
            _ if act.has_run.load(Ordering::Relaxed) => Exit::OutputLost,
            _ => Exit::NotRun,
        },
    }
}
