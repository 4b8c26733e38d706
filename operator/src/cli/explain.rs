//! The one place where errors get their advice.

use std::fmt::Display;

use successor_protocol::fault::{ChannelFault, DeclineReason, Fault, Party};
use successor_runner::building::Error::Failed;
use successor_runner::freezing;
use successor_runner::freezing::Error::Build;
use successor_runner::missions::Unfreezable;
use successor_store::Error as StoreError;

use super::Error;
use crate::formation::Details;
use crate::journal::tasks::{Conflict, TaskState};
use crate::reports::formation::round_line;
use crate::reports::remedy::{
    BUG, CORPUS, LOCKED, NEWER, RESTORE, after_fault, after_formation, after_refusal, resume,
};
use crate::reports::{Explanation, Hints, Step, to_enable};
use crate::{
    auditing, console, continuity, development, examination, formation, journal, promotion, tasks,
};

mod trade;

/// How many of a formation's last rounds are shown when none was any good.
const SHOWN_ROUNDS: usize = 10;

/// An error that can be put into words for the user.
pub(super) trait Explain: Display {
    fn explain(&self, hints: &Hints) -> Explanation;
}

fn explained(
    error: &dyn Display,
    code: &'static str,
    step: Option<Step>,
    excerpt: &str,
) -> Explanation {
    Explanation { code, message: error.to_string(), excerpt: excerpt.to_owned(), step }
}

fn say(advice: &str) -> Option<Step> {
    Some(Step::say(advice))
}

impl Explain for Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Examination(error) => return error.explain(hints),
            Self::Development(error) => return error.explain(hints),
            Self::Formation(error) => return error.explain(hints),
            Self::Promotion(error) => return error.explain(hints),
            Self::Task(error) => return error.explain(hints),
            Self::Auditing(error) => return error.explain(hints),
            Self::Continuity(error) => return error.explain(hints),
            Self::Console(error) => return error.explain(hints),
            Self::Payment(error) => return error.explain(hints),
            Self::Agreement(error) => return error.explain(hints),
            Self::HomeNotNew(_) => say("Give --home a folder that does not exist yet."),
            Self::OtherHome(_) => {
                say("Name that home with --home, or leave out --resume to run it afresh here.")
            }
            Self::CutShort(error) => say(match error.code() {
                "PAUSED" => "After `resume`, give the same command again to go on.",
                "RUNNING" => "Wait for it, or interrupt it there.",
                _ => "Give the same command again to go on.",
            }),
            Self::Bug(_) => say(BUG),
            Self::Usage(_)
            | Self::InvalidKey { .. }
            | Self::InvalidSecret(_)
            | Self::InvalidPlan(_)
            | Self::ClockIsSound => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for console::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Examination(error) => return error.explain(hints),
            Self::Formation(error) => return error.explain(hints),
            Self::Promotion(error) => return error.explain(hints),
            Self::Task(error) => return error.explain(hints),
            Self::Continuity(error) => return error.explain(hints),
            Self::PortUnavailable { .. } => {
                say("Give a free port with --port, or with --listen an address of this host.")
            }
            Self::Bug(_) => say(BUG),
            Self::Usage(_) | Self::InvalidKey(_) => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for tasks::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Home(error) => return error.explain(hints),
            Self::Formation(error) => return error.explain(hints),
            Self::Promotion(error) => return error.explain(hints),
            Self::Failed { id, failure } => {
                let (cause, said) =
                    failure.message.split_once(":\n").unwrap_or((&failure.message, ""));
                let advice = match failure.code == Self::CodeNotAllowed.code() {
                    true => {
                        "Set that with `pause`, `configure FILE` and `resume`. Then queue it again:"
                    }
                    false => "If the cause is not in its input, put that right and queue it again:",
                };
                let step = Step::run(advice, hints.operator(&["recover", &id.to_string()]));
                return explained(
                    &format_args!("task {} failed: {cause}", id.short()),
                    self.code(),
                    Some(step),
                    said,
                );
            }
            Self::Conflict { conflict: Conflict::Paused, verb: "started", .. } => Some(Step::run(
                "It stays queued, for `task execute`. First:",
                hints.operator(&["resume"]),
            )),
            Self::Conflict { conflict: Conflict::Paused, .. } => {
                Some(Step::run("First:", hints.operator(&["resume"])))
            }
            Self::Conflict { conflict: Conflict::SettingsChanged, .. } => {
                say("Start the command or the console again.")
            }
            Self::Conflict {
                id,
                conflict: Conflict::OtherState(TaskState::Failed),
                verb: "started",
            } => Some(Step::run(
                "Queue it again with:",
                hints.operator(&["recover", &id.to_string()]),
            )),
            Self::Conflict { id, .. } => Some(Step::run(
                "See where it stands with:",
                hints.operator(&["task", "show", &id.to_string()]),
            )),
            Self::File(error) => return error.into(),
            Self::IdTaken(_) => say("Give the changed task a new id."),
            _ => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for auditing::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let advice = match self {
            Self::Source(error) => return error.explain(hints),
            Self::AttemptsKeptBeginning => {
                "Try again when fewer examinations are starting, or `pause` first."
            }
        };
        explained(self, self.code(), say(advice), "")
    }
}

impl Explain for continuity::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Home(error) => return error.explain(hints),
            Self::UnsoundArchive { .. } => say("Nothing was made from it. Try another copy."),
            Self::InUse { .. } => say("Put something else in its place first."),
            Self::NotPaused => Some(Step::run("First:", hints.operator(&["pause"]))),
            Self::RecoveryKey(_) => say(
                "Put 64 random hex digits into SUCCESSOR_RECOVERY_KEY_HEX, or `configure` a `recovery_key_command` that prints them.",
            ),
            Self::NoTarget(_) => say("Mount or make one of them, or give --output."),
            Self::WrongSource(_) => {
                say("Do not take the key from the package. Check which one you kept.")
            }
            Self::WrongCheckpoint(_) => {
                say("Ask for a package and a checkpoint from one `portable` command.")
            }
            _ => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for promotion::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        match self {
            Self::Home(error) => error.explain(hints),
            Self::OutputLost(_) => {
                let advice = "With --request-id the answer is kept, and asking again runs nothing.";
                explained(self, self.code(), say(advice), "")
            }
            _ => explained(self, self.code(), None, ""),
        }
    }
}

impl Explain for formation::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Run(error) => return error.explain(hints),
            Self::NoCandidate { request_id, cause, details } => {
                let step = request_id.and_then(|id| after_formation(*cause, id, hints));
                let excerpt = match details {
                    Details::Text(text) => text.clone(),
                    Details::Rounds(rounds) => {
                        let last = &rounds[rounds.len().saturating_sub(SHOWN_ROUNDS)..];
                        last.iter().map(round_line).collect::<Vec<_>>().join("\n")
                    }
                };
                return explained(self, self.code(), step, &excerpt);
            }
            Self::NoModel => say("Pause it, and `configure` it with `llm_url` and `llm_model`."),
            Self::NoSources => {
                say("Under [systems.current], choose them with `include` and `exclude`.")
            }
            _ => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for development::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let (step, excerpt) = match self {
            Self::Setup(error) => return error.explain(hints),
            Self::GeneratorFailed { said, .. } => (
                say("It sees only the files that its command, `include` or `root` names."),
                &**said,
            ),
            Self::CheckerFailed { said, .. } => {
                (say("A checker exits with 0 to accept and 1 to reject."), &**said)
            }
            Self::NoDevelopmentWorkloads => {
                (say("Under [workloads], add samples = [\"samples/*\"]."), "")
            }
            Self::NothingToCalibrate => (None, ""),
        };
        explained(self, self.code(), step, excerpt)
    }
}

impl Explain for examination::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Home(error) => after_home_error(error, hints),
            Self::Stopped { request_id, fault } => after_fault(*fault, Some(*request_id), hints),
            Self::KeyChanged(_) => say(RESTORE),
            Self::Document(error) => return error.into(),
            Self::NoMission(_) => say("Use `examine`, with the mission's file."),
            Self::NoInterpreter(_) => {
                say("Install it there, or use `examine` with the mission's file.")
            }
            Self::AccessNotAllowed(_) => say("If you trust them with that, add --allow-access."),
            Self::UnknownVerifier(_) => {
                let list = hints.operator(&["verifier", "list"]);
                Some(Step::run("See those that were added with:", list))
            }
            Self::Unreached { fault, .. } => say(after_failed_greeting(*fault)),
            Self::OtherKey { .. } => say(
                "Do not go on until the verifier has confirmed that key another way. Then add it under a new name, and give `record` the old one as --without.",
            ),
            Self::VariableUnset(_) => say("Export it, or do not ask for it."),
            Self::NoCorpus { .. } => say(CORPUS),
            Self::Unfreezable(Unfreezable { cause: freezing::Error::Exposed(_), .. }) => {
                say("Move it out of the system folders and the interpreter's own.")
            }
            Self::Unfreezable(Unfreezable {
                cause: Build(Failed { log, wanted_network, .. }),
                ..
            }) => {
                let advice = match wanted_network {
                    true => {
                        "No attempt was spent. A build has no network: download its packages first, as with `cargo fetch`, `go mod download` or `npm ci`, or add --build-network (in a mission, build_network = true)."
                    }
                    false => {
                        "No attempt was spent. A build gets only the source, without what git ignores or does not track."
                    }
                };
                return explained(self, self.code(), say(advice), log);
            }
            Self::Unfreezable(_) if hints.may_lack_quotes => say(
                "Each argument is a command of its own. Put one of several words in quotes, as in 'gzip -9'.",
            ),
            Self::IsolationUnavailable { level, .. } => say(to_enable(*level)),
            Self::NoIsolation(_) => say(
                "Use a kernel with user namespaces or Landlock. For code that you trust, add --trusted-code.",
            ),
            Self::Unconfined => say("If you trust them with your account, add --trusted-code."),
            Self::Running(_) => say("Wait for it, or interrupt it there."),
            Self::RequestChanged(_) => say("Give the changed request a new `request_id`."),
            _ => None,
        };
        let excerpt = match self {
            Self::Mission { mistake, .. } => &mistake.excerpt,
            Self::Unreached { said, .. } => said,
            _ => "",
        };
        explained(self, self.code(), step, excerpt)
    }
}

fn after_home_error(error: &journal::Error, hints: &Hints) -> Option<Step> {
    match error {
        journal::Error::Store(error) => after_store_error(error),
        journal::Error::Fault(fault) => after_fault(*fault, None, hints),
        journal::Error::Refused(refusal) => after_refusal(refusal.code, hints),
        journal::Error::UnknownId(_) | journal::Error::AmbiguousId(_) => {
            Some(Step::run("See the ids with:", hints.operator(&["list"])))
        }
        journal::Error::SeveralInstitutions(..) => say("Name one with --institution."),
        journal::Error::Unfinished(id) => Some(resume(*id, hints)),
        journal::Error::Erased { .. } => say("Its digest is all that is left of it here."),
    }
}

fn after_store_error(error: &StoreError) -> Option<Step> {
    say(match error {
        _ if error.is_newer() => NEWER,
        StoreError::Locked(_) => LOCKED,
        StoreError::Exists(_) => "Choose a new name, or move that out of the way.",
        StoreError::NoHome(_) => "Name yours with --home or SUCCESSOR_HOME.",
        StoreError::NotAHome(_) | StoreError::WrongHome { .. } => {
            "Give --home an operator's home, or a folder that is new or empty."
        }
        StoreError::Damaged { .. } => RESTORE,
        StoreError::Retired(_) => "Use the home that took its place.",
        _ => return None,
    })
}

fn after_failed_greeting(fault: Fault) -> &'static str {
    match fault {
        Fault::PeerFailed(Party::Evaluator, ChannelFault::Text) => {
            "Nothing but the evaluator may write to stdout. Silence the account's login scripts, and use `ssh -T`, or `srun` with --ntasks=1 and without --label."
        }
        Fault::PeerFailed(Party::Evaluator, ChannelFault::Silent) => {
            "`srun` needs --ntasks=1 and --unbuffered. If it was still in a queue, add the verifier again with a longer --wait."
        }
        Fault::PeerFailed(Party::Evaluator, _) => {
            "Try its --via command by hand. It must run `successor-evaluator --stdio`."
        }
        Fault::Declined(Party::Evaluator, DeclineReason::Account) => {
            "Its home is an operator's. A verifier needs one of its own, named with --home."
        }
        _ => "Tell the verifier, who can see why with `successor-evaluator init`.",
    }
}
