//! What to do after a result.

use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Shortage};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::{Check, Serve};
use successor_protocol::{Id, System, limits};

use super::development::unseen_file_step;
use super::{Hints, Report, Step};

pub(super) fn reveal(advice: &str, id: Id, hints: &Hints) -> Step {
    let id = id.short();
    let words = ["reveal", &id, "--output", &format!("failure-{id}")];
    match hints.is_remote {
        true => Step::run(
            "The verifier's custodian can write out what went wrong, if it agrees:",
            hints.custodian(&words),
        ),
        false => Step::run(advice, hints.operator(&words)),
    }
}

/// What to change in a long-lived program that failed for this `cause`.
pub(super) fn for_long_lived(cause: Cause, serve: Option<Serve>) -> Option<Step> {
    Some(Step::say(match (cause, serve?) {
        (Cause::Buffered, _) => {
            "Read one line at a time, and flush after each answer: print(answer, flush=True) or \
             `python3 -u` in Python, fflush(stdout) in C, fflush() in awk. For a tool that you cannot \
             change, look for a flag such as --unbuffered, or try `stdbuf -oL`."
        }
        (Cause::Unasked, Serve::Lines) => {
            "Read a whole line, and then write exactly one. Banners and logs go to stderr."
        }
        (Cause::Quit, Serve::Lines) => {
            "Have it answer one line after another, until its input ends."
        }
        (Cause::NotListening, _) => {
            "Have it listen on 127.0.0.1, at {port} in its command or at $PORT, and keep running. If it \
             is slow to start, raise the time limit."
        }
        _ => return None,
    }))
}

impl Report<'_> {
    pub(super) fn next_steps(&self, hints: &Hints) -> Vec<Step> {
        if self.rehearsal.is_some() {
            return Vec::new();
        }
        let hints = &Hints { is_remote: self.is_remote(), ..hints.clone() };
        if let Some(earlier) = self.examination.commitment().barred_by {
            let advice = "Fix the candidate, or the check. To write out the input it failed on:";
            return vec![reveal(advice, earlier, hints)];
        }
        let Some(failure) = self.failures().first() else {
            return self.after_measuring(hints).into_iter().collect();
        };
        let advice =
            match self.examination.freeze().mission.is_private() && self.failed_case().is_none() {
                true => "The custodian can write out the failing case, which retires it:",
                false => {
                    "Show the failing input, and write it out with each system's output and stderr:"
                }
            };
        let reveal = reveal(advice, self.examination.freeze().request_id, hints);
        let unseen =
            self.details.iter().find_map(|failure| unseen_file_step(failure, self.has_file));
        [reveal]
            .into_iter()
            .chain(unseen.or_else(|| self.after_failure(failure.system, failure.cause)))
            .collect()
    }

    /// A setting, as the user gave it: a `flag`, or a `key` in a mission's file.
    pub(super) fn setting(&self, flag: &str, key: &str) -> String {
        if self.has_file { format!("`{key}`") } else { flag.to_owned() }
    }

    fn after_failure(&self, system: System, cause: Cause) -> Option<Step> {
        let has_checker = matches!(self.examination.freeze().mission.check, Check::Program(_));
        let has_labels = matches!(
            self.examination.freeze().mission.workloads,
            Workloads::Dataset { has_labels: true, .. }
        );
        let raise =
            |need, flag, key| format!("If it needs {need}, raise {}.", self.setting(flag, key));
        Some(Step::say(match cause {
            Cause::WrongOutput if system == System::Current && has_labels => format!(
                "In a timing, every answer must match its label. Compare by accuracy and guard the time, or leave out {}.",
                self.setting("--label-field", "label_field")
            ),
            Cause::WrongOutput if has_checker && system == System::Current => {
                "Look at the checker first: it rejects what Current gives.".to_owned()
            }
            Cause::WrongOutput | Cause::Unsteady if !has_checker && !self.has_file => {
                "If outputs may differ, say how with --equal lines|tokens|json or --check CMD."
                    .to_owned()
            }
            Cause::ExitStatus
                if system == System::Current
                    && !self.examination.freeze().mission.options.same_status
                    && self.serve().is_none()
                    && self.examination.freeze().systems.current.setup().prepare.is_none() =>
            {
                format!(
                    "If a status other than 0 is an answer, as for grep, diff and linters, add {}.",
                    self.setting("--exit same", "exit = \"same\"")
                )
            }
            Cause::Time if self.serve().is_some() => {
                raise("longer to load, or to answer", "--timeout", "limits.time")
            }
            Cause::Time => raise("longer", "--timeout", "limits.time"),
            Cause::Memory | Cause::Scratch => raise("more room", "--memory", "limits.memory"),
            Cause::Output => raise("to write more", "--max-output", "limits.output"),
            Cause::Processes => raise("more", "--max-processes", "limits.processes"),
            cause => return for_long_lived(cause, self.serve()),
        }))
    }

    fn other_terms(&self) -> String {
        let (margin, units) =
            (self.setting("--margin", "margin"), self.setting("--max-units", "max_units"));
        match (4 * self.rule().max_units).min(limits::UNITS) {
            more if more > self.rule().max_units => format!(", another {margin} or {units} {more}"),
            _ => format!(" or another {margin}"),
        }
    }

    fn after_measuring(&self, hints: &Hints) -> Option<Step> {
        let (assessment, receipt) = (self.assessment(), self.examination.receipt());
        let advice = match (assessment.verdict, receipt.measurements.shortage) {
            _ if self.examination.freeze().mission.check == Check::None
                && assessment.expectation_held =>
            {
                return None;
            }
            _ if !receipt.measurements.has_checked_outputs()
                && self.examination.freeze().mission.check != Check::None =>
            {
                format!(
                    "To check the work, have the programs print their result, or write it to {{output}}, which must stand outside quotes. Where right results can differ, judge them with {}.",
                    self.setting("--check", "[check] run"),
                )
            }
            _ if assessment.expectation_held => {
                let release = self.examination.releases().candidate.short();
                let admit = hints.operator(&["admit", &release, "--reason", "reviewed"]);
                let advice =
                    "It serves only after an admission, a grant and a cutover. Review it, then:";
                return (self.has_file && !receipt.proofs.is_empty())
                    .then(|| Step::run(advice, admit));
            }
            (Verdict::InsufficientEvidence, _)
                if assessment.lost_again || self.examination.closing().kept > 0 =>
            {
                let advice = "Mend the candidate where it loses, since a retry meets those workloads again. To write out the draw:";
                return Some(reveal(advice, self.examination.freeze().request_id, hints));
            }
            (_, None) if self.host_load().is_some() => {
                "Stop the host's other work, or wait for it to end, and run this again.".into()
            }
            (Verdict::Tie, _) => "Keep Current, or choose on other grounds.".into(),
            (Verdict::RetainIncumbent, _) => "Keep Current.".into(),
            (Verdict::RetainAlternative, _) => "Examine Beta as the candidate.".into(),
            (_, Some(Shortage::Time)) => format!(
                "Raise {}, or use smaller workloads.",
                self.setting("--time-budget", "limits.time_budget")
            ),
            _ if self.rows().is_some() => format!(
                "Bring more rows, or ask for another {}.",
                self.setting("--margin", "margin")
            ),
            (_, Some(Shortage::Workloads)) => "Bring more distinct workloads.".into(),
            _ => format!(
                "Try larger workloads, a quieter machine{}.{}",
                self.other_terms(),
                match self.examination.commitment().attempt {
                    Some(_) => " Each new attempt is held to a stricter error rate.",
                    None => "",
                }
            ),
        };
        Some(Step::say(advice))
    }
}
