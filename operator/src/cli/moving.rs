//! `portable`, `import` and `reexamine`: an institution's way from one home to another.

use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::Name;
use successor_store::{Home, private};

use super::examining::{Confinement, Outputs, Question};
use super::output::Exit;
use super::{Context, Error, values};
use crate::authority::lookup::Wanted;
use crate::continuity::portable::{self, Exported, IncomingPackage, Selection};
use crate::examination::documents::{self, Document};
use crate::examination::mission::Reexamination;
use crate::reports::moving as reports;

#[derive(clap::Args)]
pub(super) struct Portable {
    /// The institution's id, or the start of it. The whole home needs none
    institution: Option<String>,
    /// The new file for the package
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// The new file for the matching checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint_output: PathBuf,
    /// What goes into it [default: institution, or artifacts if any are listed]
    #[arg(long, ignore_case = true)]
    scope: Option<Scope>,
    /// A release, a request, a blob's digest, or the word `mission`; may be repeated
    #[arg(long = "artifact", value_name = "ID", value_delimiter = ',')]
    artifacts: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scope {
    /// Every institution
    #[value(alias = "full-binding")]
    Home,
    /// One, with its history, its mission, its releases and its results
    #[value(alias = "protocol-scoped")]
    Institution,
    /// Only what --artifact lists, and no history
    #[value(alias = "artifact-scoped")]
    Artifacts,
}

pub(super) fn write_package(
    home: &Home,
    selection: Selection<'_>,
    [package, checkpoint]: [&Path; 2],
    interrupt: &Interrupt,
) -> Result<Exported, Error> {
    let exported = portable::export(home, selection, package, interrupt)?;
    // If this fails, the package is removed: it is useless without its checkpoint, and its file
    // would block another try.
    private::write_json(checkpoint, &exported.checkpoint)
        .inspect_err(|_| drop(std::fs::remove_file(package)))?;
    Ok(exported)
}

impl Portable {
    fn selection(&self) -> Result<Selection<'_>, Error> {
        let usage = |text: &str| Err(Error::Usage(text.to_owned()));
        match (self.scope, self.institution.as_deref(), &self.artifacts[..]) {
            (Some(Scope::Home), named, []) => Ok(Selection::Home(named)),
            (Some(Scope::Home | Scope::Institution), _, [_, ..]) => {
                usage("--artifact goes with --scope artifacts")
            }
            (_, None, _) => usage("name an institution, or give --scope home"),
            (Some(Scope::Artifacts), _, []) => usage("list the artifacts with --artifact"),
            (_, Some(id), []) => Ok(Selection::Institution(id)),
            (_, Some(id), listed) => Ok(Selection::Artifacts(id, listed)),
        }
    }

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (selection, files) = (self.selection()?, [&*self.output, &*self.checkpoint_output]);
        if std::path::absolute(files[0])? == std::path::absolute(files[1])? {
            return Err(Error::Usage("--output and --checkpoint-output must be two files".into()));
        }
        files.into_iter().try_for_each(|file| values::prepare_file(file, None))?;
        let exported =
            write_package(&context.home()?, selection, files, &Interrupt::on_signals()?)?;
        context.output.print(&exported, &reports::exported(&exported, files))
    }
}

#[derive(clap::Args)]
#[command(after_help = "The home must be new. A KEY is 64 hex digits, or a file that holds them.")]
pub(super) struct Import {
    /// A `portable.json`
    #[arg(value_name = "FILE")]
    package: PathBuf,
    /// The source home's key, which you got another way than the package
    #[arg(long, value_name = "KEY")]
    source_public_key: String,
    /// The matching checkpoint, which you got another way too
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
    /// Allocate this to each institution; may be repeated
    #[arg(long, value_name = "UNIT=COUNT", value_parser = values::amount)]
    budget: Vec<(Name, u64)>,
    /// Trust the principals in this file. Never build it from the package
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
}

impl Import {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let budget = values::amounts(self.budget)?;
        let destination = &context.vacant_home_path()?;
        let source = values::public_key(&self.source_public_key)?;
        let checkpoint = &documents::read(&self.checkpoint, Document::Checkpoint)?;
        let trust = self.trust.as_deref().map(documents::read_trust).transpose()?;
        let (path, interrupt) = (&self.package, &Interrupt::on_signals()?);
        let incoming = IncomingPackage { path, source, checkpoint, destination, interrupt };
        let imported = incoming.check()?.create_home(&budget, trust.unwrap_or_default())?;
        context.output.print(&imported, &reports::imported(&imported, destination, &context.hints))
    }
}

const REEXAMINE: &str = "\
It runs under the mission's terms as they were last frozen, with this host's interpreters, and needs
none of their files. Its exit status is that of `examine`.";

#[derive(clap::Args)]
#[command(after_help = REEXAMINE)]
pub(super) struct Reexamine {
    /// The release's digest, or the start of it
    release: String,
    /// Where to look, if several institutions have it
    #[arg(long, value_name = "ID")]
    institution: Option<String>,
    /// The incumbent, while nothing serves [default: the one whose place it won]
    #[arg(long, value_name = "RELEASE")]
    against: Option<String>,
    /// Have this verifier examine it, and not the home's own evaluator
    #[arg(long, value_name = "NAME")]
    pub(super) verifier: Option<Name>,
    /// Give the programs the network and the variables that they were frozen with
    #[arg(long)]
    allow_access: bool,
    #[command(flatten)]
    confinement: Confinement,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    pub(super) outputs: Outputs,
}

impl Reexamine {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let reexamination = Reexamination {
            release: Wanted { prefix: &self.release, within: self.institution.as_deref() },
            against: self.against.as_deref(),
            expect: self.question.expectation(),
            isolation: self.confinement.level()?,
            verifier: self.verifier,
            allows_access: self.allow_access,
        };
        let (request, subject) = reexamination.freeze(&context.home()?)?;
        self.outputs.run_and_report(&request, Some(subject), context)
    }
}
