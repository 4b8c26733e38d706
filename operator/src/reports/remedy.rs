//! What to do about an error.

use successor_protocol::Id;
use successor_protocol::fault::{Breach, CorpusFault, Drift, Fault, Objection, Party, Stop};
use successor_protocol::freeze::Isolation;
use successor_runner::freezing;
use successor_runner::missions::Unfreezable;
use successor_store::Error as Stored;

use super::advice::reveal;
use super::{Hints, Step};
use crate::authority::Code;
use crate::error::{Error, is_passing};
use crate::formation::Unformed;
use crate::formation::model::ProviderFault;
use crate::lifecycle::documents::Document;

const RESTORE: &str = "Restore the home from a backup, or use a new one with --home. \
                       Results that were written out still verify without it.";
const CORPUS: &str = "--corpus takes a folder with one workload in each file.";

/// The error, its next step and the lines that it is about, as one text.
pub(crate) fn explanation(error: &Error, hints: &Hints) -> String {
    let mut message = error.to_string();
    if let Some(Step { advice, command }) = remedy(error, hints) {
        message = format!("{}. {advice}", message.trim_end_matches('.'));
        message.extend(command.map(|command| format!(" {command}")));
    }
    message.extend(error.excerpt().filter(|it| !it.is_empty()).map(|it| format!("\n{it}")));
    message
}

/// The next step, unless the message itself gives it.
pub(crate) fn remedy(error: &Error, hints: &Hints) -> Option<Step> {
    let advice = match error {
        Error::Stopped { request_id, fault } => {
            return after_fault(*fault, Some(*request_id), hints);
        }
        Error::Fault(fault) => return after_fault(*fault, None, hints),
        Error::Unformed { request_id, cause, .. } => {
            return after_formation(*cause, (*request_id)?, hints);
        }
        Error::PortUnavailable { .. } => "Give another with --port.",
        Error::NoModel => "Pause it, and `configure` it with `llm_url` and `llm_model`.",
        Error::NoSources => "Under [systems.current], choose them with `include` and `exclude`.",
        Error::Unfinished(id) => return Some(resume(*id, hints)),
        Error::UnknownId(_) | Error::AmbiguousId(_) => {
            return Some(Step::run("See the ids with:", hints.operator(&["list"])));
        }
        Error::Store(Stored::Exists(_)) => "Choose a new name, or move that out of the way.",
        Error::Store(Stored::NoHome(_)) => "Name yours with --home or SUCCESSOR_HOME.",
        Error::Store(Stored::NotAHome(_) | Stored::WrongHome { .. }) => {
            "Give --home an operator's home, or a folder that is new or empty."
        }
        Error::Store(Stored::Damaged { .. }) | Error::KeyChanged(_) => RESTORE,
        Error::WrongDocument { found: Document::Backup, .. } => {
            "It holds a home's keys, and goes to `successor restore`."
        }
        Error::WrongDocument { found: Document::Package, wanted: Document::Backup, .. } => {
            "It holds no keys, and goes to `successor import`."
        }
        Error::UnsoundArchive { .. } => "Nothing was made from it. Try another copy.",
        Error::Store(Stored::Retired(_)) => "Use the home that took its place.",
        Error::Erased { .. } => "Its digest is all that is left of it here.",
        Error::InUse { .. } => "Put something else in its place first.",
        Error::NoMission(_) => "Use `examine`, with the mission's file.",
        Error::NoInterpreter(_) => "Install it there, or use `examine` with the mission's file.",
        Error::AccessNotAllowed(_) => "If you trust them with that, add --allow-access.",
        Error::NotPaused => return Some(Step::run("First:", hints.operator(&["pause"]))),
        Error::RecoveryKey(_) => {
            "Put 64 random hex digits into SUCCESSOR_RECOVERY_KEY_HEX, or `configure` a `recovery_key_command` that prints them."
        }
        Error::NoTarget(_) => "Mount or make one of them, or give --output.",
        Error::WrongDocument { wanted, .. } => {
            return wanted
                .file_name()
                .map(|name| Step::say(format!("In an evidence folder, that is `{name}`.")));
        }
        Error::Refused(refusal) => return after_refusal(refusal.code, hints),
        Error::UnknownVerifier(_) => {
            return Some(Step::run(
                "See those that were added with:",
                hints.operator(&["verifier", "list"]),
            ));
        }
        Error::Unreached { fault: Fault::PeerFailed(Party::Evaluator, breach), .. } => match breach
        {
            Breach::Text => {
                "Nothing but the evaluator may write to stdout. Silence the account's login scripts, and use `ssh -T`, or `srun` without --label."
            }
            Breach::Silent => {
                "`srun` needs --unbuffered. If it was still in a queue, add the verifier again with a longer --wait."
            }
            _ => {
                "Try its --via command by hand. It must run the same version of `successor-evaluator --stdio`."
            }
        },
        Error::Unreached {
            fault: Fault::Declined(Party::Evaluator, Objection::Account), ..
        } => "Its home is an operator's. A verifier needs one of its own, named with --home.",
        Error::Unreached { .. } => {
            "Tell the verifier, who can see why with `successor-evaluator init`."
        }
        Error::OtherKey { .. } => {
            "Do not go on until the verifier has confirmed that key another way. Then add it under a new name, and give `record` the old one as --without."
        }
        Error::NeverStill => "Try again when fewer examinations are starting, or `pause` first.",
        Error::BadEntry { .. } => "Do not rely on any of it. Ask its operator to explain.",
        Error::SeveralInstitutions(..) => "Name one with --institution.",
        Error::OtherHome(_) => {
            "Name that home with --home, or leave out --resume to run it afresh here."
        }
        Error::VariableUnset(_) => "Export it, or do not ask for it.",
        Error::GeneratorFailed { .. } => {
            "It sees only the files that its command, `include` or `root` names."
        }
        Error::CheckerFailed { .. } => "A checker exits with 0 to accept and 1 to reject.",
        Error::NoDevelopmentWorkloads => "Under [workloads], add samples = [\"samples/*\"].",
        Error::HomeNotNew(_) => "Give --home a folder that does not exist yet.",
        Error::WrongSource(_) => "Do not take the key from the package. Check which one you kept.",
        Error::WrongCheckpoint(_) => {
            "Ask for a package and a checkpoint from one `portable` command."
        }
        Error::NoCorpus { .. } => CORPUS,
        Error::Unfreezable(Unfreezable { cause: freezing::Error::Exposed(_), .. }) => {
            "Move it out of the system folders and the interpreter's own."
        }
        Error::IsolationUnavailable { level, .. } => return Some(Step::say(to_enable(*level))),
        Error::NoIsolation(_) => {
            "Use a kernel with user namespaces or Landlock. For code that you trust, add --trusted-code."
        }
        Error::Unconfined => "If you trust them with your account, add --trusted-code.",
        Error::Running(_) => "Wait for it, or interrupt it there.",
        Error::RequestChanged(_) => "Give the changed request a new `request_id`.",
        Error::NotAuthentic { .. } => "Do not rely on it. Ask its operator for a new export.",
        Error::WrongSigner { .. } => "Do not rely on it, unless you gave the wrong key.",
        _ => return None,
    };
    Some(Step::say(advice))
}

/// How to make a level work on a host where it does not.
pub(crate) fn to_enable(level: Isolation) -> &'static str {
    match level {
        Isolation::Namespaces => {
            "Demand no level, or allow user namespaces: on Ubuntu with the sysctl \
             kernel.apparmor_restrict_unprivileged_userns=0, in Docker with a seccomp profile that permits them."
        }
        _ => {
            "Landlock takes Linux 5.14 or later with `landlock` in its lsm= list. gVisor has none."
        }
    }
}

pub(super) fn after_refusal(code: Code, hints: &Hints) -> Option<Step> {
    Some(Step::say(match code {
        Code::UnknownInstitution
        | Code::UnknownRelease
        | Code::UnknownGrant
        | Code::UnknownAction => {
            let advice = "Requests and `compare` have no such id. For those of institutions, releases and grants:";
            return Some(Step::run(advice, hints.operator(&["status"])));
        }
        Code::NotAdmitted
        | Code::NoGrant
        | Code::NothingServes
        | Code::NotServing
        | Code::GrantExpired
        | Code::GrantRevoked
        | Code::GrantExhausted
        | Code::Stopped
        | Code::ActionInFlight => {
            return Some(Step::run("For the step that is missing:", hints.operator(&["status"])));
        }
        Code::NeedsIndependentProof => {
            "Have a verifier examine it that was added with --attestation, has disclosed, and runs under another account. Then admit it again."
        }
        Code::NeedsRollback => {
            let advice = "Admit the incumbent that it beat, which is listed by:";
            return Some(Step::run(advice, hints.operator(&["status"])));
        }
        Code::AboveCeiling => "Only a mission with ceiling = \"production\" allows that scope.",
        Code::WrongEnvironment => {
            "The evaluator's executable or its host has changed since this request began. Start a new one."
        }
        Code::AuthorizationExpired
        | Code::EvidenceExpired
        | Code::MemoryExpired
        | Code::AttemptsExhausted => "Resuming cannot override that. Start a new request.",
        _ => return None,
    }))
}

pub(super) fn after_formation(cause: Unformed, request: Id, hints: &Hints) -> Option<Step> {
    let setting = match cause {
        Unformed::NothingBetter => {
            let show = hints.operator(&["show", &request.short(), "--full"]);
            return Some(Step::run(
                "A supplier has only the files that it names or that --include adds. For each round's text:",
                show,
            ));
        }
        Unformed::Unsound => {
            let file = hints.mission_file.as_ref()?.to_string_lossy();
            return Some(Step::run("Mend the mission first:", hints.operator(&["check", &file])));
        }
        Unformed::Reconfigured => return Some(Step::say("Start a new one.")),
        Unformed::Provider(ProviderFault::Truncated) => "a higher `max_output_tokens`",
        Unformed::Provider(ProviderFault::Timeout) => "a longer `llm_timeout`",
        Unformed::Provider(ProviderFault::Malformed) => "`llm_response_format` json_schema",
        Unformed::Provider(ProviderFault::Status(401 | 403)) => {
            let advice = "Put the API key into SUCCESSOR_LLM_KEY, or where `llm_key_env` says, and go on with:";
            return Some(Step::run(advice, resume(request, hints).command?));
        }
        Unformed::Provider(_) => "other settings",
    };
    let advice = format!(
        "Nothing is retried by itself. Either `configure` {setting} and start anew, or go on with:"
    );
    Some(Step::run(advice, resume(request, hints).command?))
}

pub(super) fn resume(request: Id, hints: &Hints) -> Step {
    let advice = "Finish it like this. An examination that was cut off before its receipt takes a new attempt:";
    let (id, file) = (request.short(), hints.result_file.as_ref().map(|it| it.to_string_lossy()));
    let mut words = vec!["run", &id, "--resume"];
    words.extend(file.iter().flat_map(|file| ["--output", file]));
    Step::run(advice, hints.operator(&words))
}

/// `request` is given if the fault came after the request was journalled.
pub(super) fn after_fault(fault: Fault, request: Option<Id>, hints: &Hints) -> Option<Step> {
    let advice = match fault {
        Fault::HomeDamaged(_) => RESTORE.to_owned(),
        Fault::PeerFailed(_, Breach::Missing | Breach::Malformed) => {
            "Keep successor, successor-evaluator and successor-custodian in one folder, \
             all from one build."
                .to_owned()
        }
        Fault::Declined(party, objection) => {
            let (program, approve) = (format!("successor-{party}"), "approve MISSION.toml");
            return Some(match objection {
                Objection::UnknownMission | Objection::Terms => Step::run("Send it your mission's folder as it is now. It reviews that, on a host with the same interpreters, with:", format!("{program} {approve}")),
                Objection::Incumbent => Step::run("If the serving release won elsewhere, it can accept that one's whole digest:", format!("{program} {approve} --incumbent DIGEST")),
                Objection::Examinations | Objection::Time | Objection::Disk => Step::run("It can allow more, with --max-examinations, --max-time or --max-disk on:", format!("{program} {approve}")),
                _ => return None,
            });
        }
        Fault::FreezeOutdated(Drift::Interpreter) if hints.is_remote => {
            "The verifier's host needs the very same interpreters, at the same paths. Use one system image on both.".to_owned()
        }
        Fault::GeneratorFailed(Stop::Time) | Fault::CheckerFailed(Stop::Time) => {
            "It gets three times the time limit of a run; raise that.".to_owned()
        }
        Fault::GeneratorFailed(Stop::Memory) | Fault::CheckerFailed(Stop::Memory) => {
            "It gets twice the memory limit of a run; raise that.".to_owned()
        }
        Fault::GeneratorFailed(_) => {
            let advice = "It sees only the files that its command names or that are included. \
                          To write out its stderr:";
            return Some(reveal(advice, request?, hints));
        }
        Fault::CheckerFailed(_) | Fault::NoScore => {
            let advice = "A checker exits with 0 to accept, printing any score, and 1 to reject. \
                          To write out what it was given and what it said:";
            return Some(reveal(advice, request?, hints));
        }
        Fault::Unwinnable(units) if hints.mission_file.is_some() => {
            format!("Set `max_units` to {units} or more. A corpus needs as many cases.")
        }
        Fault::Unwinnable(units) => format!(
            "Set --min-units and --max-units to {units} or more. A corpus needs as many files."
        ),
        Fault::FreezeOutdated(Drift::Interpreter) => {
            "Compare again, and leave the interpreter and its packages alone meanwhile.".to_owned()
        }
        Fault::Paused => {
            let lift = hints.operator(&["resume"]);
            return Some(match request.and_then(|request| resume(request, hints).command) {
                Some(finish) => {
                    Step::run("To lift the pause and go on:", format!("{lift} && {finish}"))
                }
                None => Step::run("To lift the pause:", lift),
            });
        }
        Fault::CorpusUnusable(CorpusFault::Unapproved) => {
            let file = hints
                .mission_file
                .as_ref()
                .map_or("MISSION.toml".into(), |it| it.to_string_lossy());
            return Some(Step::run(
                "Its custodian reviews the mission, and then runs:",
                hints.custodian(&["approve", &file]),
            ));
        }
        Fault::CorpusUnusable(
            CorpusFault::Unknown
            | CorpusFault::QuotaSpent
            | CorpusFault::Retired
            | CorpusFault::NoLabels,
        ) => {
            return Some(Step::run(
                "Its custodian can add one or raise a quota. To see what is left:",
                hints.custodian(&["corpus", "list"]),
            ));
        }
        Fault::CorpusUnusable(_) => CORPUS.to_owned(),
        _ if is_passing(fault) => return Some(resume(request?, hints)),
        _ => return None,
    };
    Some(Step::say(advice))
}
