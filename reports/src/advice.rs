//! What to do after a result.

use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Shortage};
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::v2::{Check, Serve};
use successor_protocol::{Id, System, limits};

use super::failure::unseen_file_step;
use super::{Hints, Language, Report, Step, say};

pub fn reveal(advice: &str, id: Id, hints: &Hints, language: Language) -> Step {
    let id = id.short();
    let words = ["reveal", &id, "--output", &say!(language, "reveal-folder", id)];
    match hints.is_remote {
        true => Step::run(say!(language, "next-reveal-remote"), hints.custodian(&words)),
        false => Step::run(advice, hints.operator(&words)),
    }
}

/// What to change in a long-lived program that failed for this `cause`.
pub fn for_long_lived(cause: Cause, serve: Option<Serve>, language: Language) -> Option<Step> {
    Some(Step::say(match (cause, serve?) {
        (Cause::Buffered, _) => say!(language, "next-flush"),
        (Cause::Unasked, Serve::Lines) => say!(language, "next-one-line"),
        (Cause::Quit, Serve::Lines) => say!(language, "next-keep-answering"),
        (Cause::NotListening, _) => say!(language, "next-listen"),
        _ => return None,
    }))
}

impl Report<'_> {
    pub fn next_steps(&self, hints: &Hints) -> Vec<Step> {
        if self.rehearsal.is_some() {
            return Vec::new();
        }
        let (language, freeze) = (self.language, self.examination.freeze());
        let hints = &Hints { is_remote: self.is_remote(), ..hints.clone() };
        if let Some(earlier) = self.examination.commitment().barred_by {
            return vec![reveal(&say!(language, "next-reveal-barred"), earlier, hints, language)];
        }
        let Some(failure) = self.failures().first() else {
            return self.after_measuring(hints).into_iter().collect();
        };
        let advice = match freeze.mission.is_private() && self.failed_case().is_none() {
            true => say!(language, "next-reveal-private"),
            false => say!(language, "next-reveal"),
        };
        let unseen =
            self.details.iter().find_map(|failure| unseen_file_step(failure, self.has_file));
        [reveal(&advice, freeze.request_id, hints, language)]
            .into_iter()
            .chain(unseen.or_else(|| self.after_failure(failure.system, failure.cause)))
            .collect()
    }

    /// A setting, as the user gave it: a `flag`, or a `key` in a mission's file.
    pub(crate) fn setting(&self, flag: &str, key: &str) -> String {
        if self.has_file { format!("`{key}`") } else { flag.to_owned() }
    }

    fn after_failure(&self, system: System, cause: Cause) -> Option<Step> {
        let (language, freeze) = (self.language, self.examination.freeze());
        let has_checker = matches!(freeze.mission.check, Check::Program(_));
        let has_labels =
            matches!(freeze.mission.workloads, Workloads::Dataset { has_labels: true, .. });
        let raise = |need: &str, flag, key| {
            say!(language, "next-raise", need, setting = self.setting(flag, key))
        };
        Some(Step::say(match cause {
            Cause::WrongOutput if system == System::Current && has_labels => {
                say!(
                    language,
                    "next-labels",
                    setting = self.setting("--label-field", "label_field")
                )
            }
            Cause::WrongOutput if has_checker && system == System::Current => {
                say!(language, "next-checker")
            }
            Cause::WrongOutput | Cause::Unsteady if !has_checker && !self.has_file => {
                say!(language, "next-equal")
            }
            Cause::ExitStatus
                if system == System::Current
                    && !freeze.mission.options.same_status
                    && self.serve().is_none()
                    && freeze.systems.current.setup().prepare.is_none() =>
            {
                let setting = self.setting("--exit same", "exit = \"same\"");
                say!(language, "next-exit-same", setting)
            }
            Cause::Time if self.serve().is_some() => raise("loading", "--timeout", "limits.time"),
            Cause::Time => raise("time", "--timeout", "limits.time"),
            Cause::Memory | Cause::Scratch => raise("room", "--memory", "limits.memory"),
            Cause::Output => raise("output", "--max-output", "limits.output"),
            Cause::Processes => raise("processes", "--max-processes", "limits.processes"),
            cause => return for_long_lived(cause, self.serve(), language),
        }))
    }

    fn after_measuring(&self, hints: &Hints) -> Option<Step> {
        let (assessment, receipt) = (self.assessment(), self.examination.receipt());
        let (language, freeze) = (self.language, self.examination.freeze());
        let margin = self.setting("--margin", "margin");
        let advice = match (assessment.verdict, receipt.measurements.shortage) {
            _ if freeze.mission.check == Check::None && assessment.expectation_held => return None,
            _ if !receipt.measurements.has_checked_outputs()
                && freeze.mission.check != Check::None =>
            {
                say!(language, "next-check", setting = self.setting("--check", "[check] run"))
            }
            _ if assessment.expectation_held => {
                let release = self.examination.releases().candidate.short();
                let reason = say!(language, "admit-reason");
                let admit = hints.operator(&["admit", &release, "--reason", &reason]);
                return (self.has_file && !receipt.proofs.is_empty() && !self.is_withdrawn())
                    .then(|| Step::run(say!(language, "next-admit"), admit));
            }
            (Verdict::InsufficientEvidence, _)
                if assessment.lost_again || self.examination.closing().kept > 0 =>
            {
                let advice = say!(language, "next-reveal-losses");
                return Some(reveal(&advice, freeze.request_id, hints, language));
            }
            (_, None) if self.host_load().is_some() => say!(language, "next-idle-host"),
            (Verdict::Tie, _) => say!(language, "next-tie"),
            (Verdict::RetainIncumbent, _) if self.rule().expect == Expectation::NoRegression => {
                say!(language, "next-regression", margin)
            }
            (Verdict::RetainIncumbent, _) => say!(language, "next-keep"),
            (Verdict::RetainAlternative, _) => say!(language, "next-beta"),
            (_, Some(Shortage::Time)) => {
                let setting = self.setting("--time-budget", "limits.time_budget");
                say!(language, "next-time-budget", setting)
            }
            _ if self.rows().is_some() => say!(language, "next-rows", margin),
            (_, Some(Shortage::Workloads)) => say!(language, "next-workloads"),
            _ => {
                let more = (4 * self.rule().max_units).min(limits::UNITS);
                let units = format!("{} {more}", self.setting("--max-units", "max_units"));
                let terms = match more > self.rule().max_units {
                    true => say!(language, "next-other-terms", margin, units),
                    false => say!(language, "next-other-margin", margin),
                };
                let cost =
                    self.examination.commitment().attempt.map(|_| say!(language, "next-stricter"));
                terms + &cost.unwrap_or_default()
            }
        };
        Some(Step::say(advice))
    }
}
