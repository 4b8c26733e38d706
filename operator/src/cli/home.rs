//! `init`, `pause`, `resume` and `checkpoint`: the home as a whole.

use std::path::PathBuf;

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::PublicKey;
use successor_protocol::fault::Party;
use successor_protocol::freeze::Isolation;
use successor_store::{Home, private};

use super::{Context, Error};
use crate::authority::Authority;
use crate::continuity::checkpoints::HomeCheckpoint;
use crate::continuity::home_view;
use crate::examination::{PinnedEvaluator, Unwatched};
use crate::journal::OperatorMachine;
use crate::reports::{Page, Step};

#[derive(Serialize)]
struct Identity {
    home: String,
    public_key: PublicKey,
    verifier_key: PublicKey,
    custodian_key: PublicKey,
    /// The levels that work on this host.
    isolation_levels: Vec<Isolation>,
}

pub(super) fn init(context: &Context) -> Result<(), Error> {
    let home = context.home_or_new()?;
    let evaluator = PinnedEvaluator::start(&home, None, &Interrupt::on_signals()?, &Unwatched)?;
    let hello = evaluator.hello();
    let working = hello.levels.iter().filter(|probe| probe.fault.is_none());
    let identity = Identity {
        home: home.path().display().to_string(),
        public_key: home.key().public(),
        verifier_key: hello.verifier,
        custodian_key: hello.custodian,
        isolation_levels: working.map(|probe| probe.isolation).collect(),
    };
    let mut page = Page::default();
    page.fact("Home", &identity.home);
    page.fact("Operator key", identity.public_key);
    page.fact("Verifier key", identity.verifier_key);
    page.fact("Custodian key", identity.custodian_key);
    for probe in &hello.levels {
        match probe.fault {
            None => page.fact("Isolation", format!("{} works", probe.isolation)),
            Some(why) => {
                page.fact("Isolation", format!("{} does not work: {why}", probe.isolation));
                page.fact("", super::doctor::to_enable_here(probe.isolation));
            }
        }
    }
    context.output.print(&identity, &page)
}

pub(super) fn set_paused(context: &Context, paused: bool) -> Result<(), Error> {
    #[derive(Serialize)]
    struct State {
        paused: bool,
    }
    // A mistyped home must not be created: the real one would go on running.
    Authority::new(&context.home()?).set_paused(paused)?;
    let step = match paused {
        true => Step::run(
            "Paused. Work stops at its next unit, and an attempt that is cut short stays spent. To go on:",
            context.hints.operator(&["resume"]),
        ),
        false => Step::say(
            "The pause is lifted. A request that was cut short goes on with `run ID --resume`, and a task with `recover ID`.",
        ),
    };
    context.output.print(&State { paused }, &step.page())
}

#[derive(clap::Args)]
pub(super) struct Checkpoint {
    /// The new file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

impl Checkpoint {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let path = context.home_path()?;
        let (checkpoint, reader) = match home_view::owner(&path) {
            Party::Operator => {
                (context.home()?.journal::<OperatorMachine>().checkpoint()?.into(), "verify")
            }
            party => (HomeCheckpoint::of(&Home::open(&path, party)?)?, "restore"),
        };
        private::write_json(&self.output, &checkpoint)?;
        let wrote = format!(
            "Wrote {}, at entry {}. Keep it away from the home, for `{reader} --checkpoint`.",
            self.output.display(),
            checkpoint.sequence
        );
        context.output.print(&checkpoint, &wrote.into())
    }
}
