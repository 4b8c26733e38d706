//! What to do about a request that stopped, or a step that was refused.

use successor_authority::formation::NoCandidate;
use successor_authority::formation::model::ProviderFault;
use successor_protocol::Id;
use successor_protocol::fault::{
    ChannelFault, CorpusFault, DeclineReason, Fault, FreezeDifference, OsError, SandboxFault,
    SandboxStep, ServeFault, Stop,
};
use successor_protocol::freeze::Isolation;

use super::advice::reveal;
pub(crate) use super::refusals::NEWER;
use super::{Hints, Language, Step};
use crate::authority::Code;
use crate::journal::is_transient;

pub(crate) const RESTORE: &str = "Restore the home from a backup, or use a new one with --home. \
                       Results that were written out still verify without it.";
pub(crate) const LOCKED: &str = "Nothing is wrong with the home. Close the program that has the file open, such as a backup tool, and try again.";
pub(crate) const BUG: &str = "This is a bug in successor, and nothing is wrong with your data. Please report it, with the command that you ran.";
pub(crate) const CORPUS: &str =
    "--corpus takes a folder with one workload in each file, and --dataset a table.";

/// How to make a level work on a host where it does not.
pub(crate) fn to_enable(level: Isolation) -> &'static str {
    match level {
        Isolation::Namespaces => {
            "Demand no level, or allow user namespaces: on Ubuntu with the sysctl \
             kernel.apparmor_restrict_unprivileged_userns=0, in a container as `successor doctor` says there."
        }
        _ => {
            "Landlock takes Linux 5.14 or later with `landlock` in its lsm= list. gVisor has none."
        }
    }
}

pub(crate) fn recover_clock(hints: &Hints) -> Step {
    Step::run(
        "The journal's time lies ahead of the clock, and all expiry is judged by it. If the clock is right now:",
        hints.operator(&["recover", "clock", "--reason", "the clock was ahead"]),
    )
}

pub(crate) fn after_refusal(code: Code, hints: &Hints) -> Option<Step> {
    if hints.is_clock_behind {
        return Some(recover_clock(hints));
    }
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
        | Code::FailedSince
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

pub(crate) fn after_formation(cause: NoCandidate, request: Id, hints: &Hints) -> Option<Step> {
    match cause {
        NoCandidate::NothingBetter => Some(Step::run(
            "A supplier has only the files that it names or that --include adds. For each round's text:",
            hints.operator(&["show", &request.short(), "--full"]),
        )),
        NoCandidate::Unsound => {
            let file = hints.mission_file.as_ref()?.to_string_lossy();
            Some(Step::run("Mend the mission first:", hints.operator(&["check", &file])))
        }
        NoCandidate::Reconfigured => Some(Step::say("Start a new one.")),
        NoCandidate::NoUsableReply(fault) => {
            Some(Step::say(format!("{}, and start anew.", after_model(fault))))
        }
        NoCandidate::Provider(fault) => {
            let advice = format!("{}. If you change no setting, go on with:", after_model(fault));
            Some(Step::run(advice, resume(request, hints).command?))
        }
    }
}

fn after_model(fault: ProviderFault) -> &'static str {
    match fault {
        ProviderFault::Truncated => {
            "`configure` a higher `max_output_tokens`, or give the server a larger context"
        }
        ProviderFault::Timeout => "`configure` a longer `llm_timeout`",
        ProviderFault::Malformed => {
            "`configure` `llm_response_format` json_schema, or another model"
        }
        ProviderFault::Refused | ProviderFault::TooLarge => "`configure` another model",
        ProviderFault::Unreachable | ProviderFault::Redirected => {
            "See that the server runs at `llm_url`, and that its certificate, if any, is trusted"
        }
        ProviderFault::Status(401 | 403) => {
            "Put the API key into SUCCESSOR_LLM_KEY, or where `llm_key_env` says"
        }
        ProviderFault::Status(429 | 503) => "Wait until the server takes requests again",
        ProviderFault::Status(_) | ProviderFault::Reported => {
            "Mend what the server complains of, there or with `configure`"
        }
    }
}

pub(crate) fn resume(request: Id, hints: &Hints) -> Step {
    let advice = "Finish it like this. An examination that was cut off before its receipt takes a new attempt:";
    let (id, file) =
        (request.short(), hints.result_file.as_ref().map(|path| path.to_string_lossy()));
    let mut words = vec!["run", &id, "--resume"];
    words.extend(file.iter().flat_map(|file| ["--output", file]));
    Step::run(advice, hints.operator(&words))
}

/// The next step after `fault`. `request` is given if the fault came after the request was
/// journalled.
pub(crate) fn after_fault(fault: Fault, request: Option<Id>, hints: &Hints) -> Option<Step> {
    let advice = match fault {
        Fault::HomeDamaged(_) => RESTORE.to_owned(),
        Fault::HomeLocked(_) => LOCKED.to_owned(),
        Fault::InternalError(_) => BUG.to_owned(),
        Fault::NewerVersion(party) | Fault::PeerOutdated(party) => {
            format!("Upgrade successor where the {party} runs, and try again.")
        }
        Fault::CannotServe(ServeFault::NoNamespaces) => {
            format!("Leave out --isolation and --trusted-code. {}", to_enable(Isolation::Namespaces))
        }
        Fault::SandboxFailed(SandboxFault { step: SandboxStep::Watch, error: OsError(1) }) => {
            "Long-lived programs and the metric `cpu` need ptrace. Set the sysctl kernel.yama.ptrace_scope to 0 or 1, and run successor under no debugger.".to_owned()
        }
        Fault::CannotServe(ServeFault::NamesFile) => {
            "Have it read requests from stdin or from its port, and take the placeholder out.".to_owned()
        }
        Fault::CannotServe(ServeFault::HasNetwork) => {
            "Its own network has a loopback. Start what it depends on in its command, and ask for no network.".to_owned()
        }
        Fault::CannotServe(ServeFault::BrokenRow(_)) => {
            "Leave `serve` out of the mission, or have the custodian add the table without line breaks.".to_owned()
        }
        Fault::CannotServe(ServeFault::OutOfTime) => {
            "Raise --time-budget, or `limits.time_budget` in a mission, or use fewer requests.".to_owned()
        }
        Fault::PeerFailed(_, ChannelFault::Missing | ChannelFault::Malformed) => {
            "Keep successor, successor-evaluator and successor-custodian in one folder, \
             all from one build."
                .to_owned()
        }
        Fault::Declined(party, objection) => {
            let (program, approve) = (format!("successor-{party}"), "approve MISSION.toml");
            return Some(match objection {
                DeclineReason::UnknownMission | DeclineReason::Terms => Step::run("Send it your mission's folder as it is now. It reviews that, on a host with the same interpreters, with:", format!("{program} {approve}")),
                DeclineReason::Incumbent => Step::run("It knows another Current. Send it the digest that `show` gives for this request. If your build gave other files than its own, it accepts that with --current-release, and if the serving release won elsewhere, with:", format!("{program} {approve} --incumbent DIGEST")),
                DeclineReason::Examinations | DeclineReason::Time | DeclineReason::Disk => Step::run("It can allow more, with --max-examinations, --max-time or --max-disk on:", format!("{program} {approve}")),
                _ => return None,
            });
        }
        Fault::FreezeOutdated(FreezeDifference::Interpreter) if hints.is_remote => {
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
            return Some(reveal(advice, request?, hints, Language::En));
        }
        Fault::CheckerFailed(_) | Fault::NoScore => {
            let advice = "A checker exits with 0 to accept, printing any score, and 1 to reject. \
                          To write out what it was given and what it said:";
            return Some(reveal(advice, request?, hints, Language::En));
        }
        Fault::Unwinnable(units) if hints.mission_file.is_some() => {
            format!("Set `max_units` to {units} or more. A corpus needs as many cases.")
        }
        Fault::Unwinnable(units) => format!(
            "Set --min-units and --max-units to {units} or more. A corpus needs as many files."
        ),
        Fault::FreezeOutdated(FreezeDifference::Interpreter) => {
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
                .map_or("MISSION.toml".into(), |path| path.to_string_lossy());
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
        _ if is_transient(fault) => return Some(resume(request?, hints)),
        _ => return None,
    };
    Some(Step::say(advice))
}
