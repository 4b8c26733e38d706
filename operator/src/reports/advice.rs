//! What makes a result doubtful, and what to do next.

use serde::Serialize;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Check, Workloads};
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::{Cause, Custody, Shortage};
use successor_protocol::rule::{EQUAL_BPS, Verdict};
use successor_protocol::trust::Provenance;
use successor_protocol::{Id, System, limits};

use super::figures::{count, factor, time};
use super::report::title;
use super::{Hints, Report};

/// A reason to read the result with care.
#[derive(Serialize)]
pub(super) struct Note {
    code: &'static str,
    pub(super) message: String,
}

/// Something to do, and the command that does it if there is one.
#[derive(Clone, Serialize)]
pub(crate) struct Step {
    pub(crate) advice: String,
    pub(crate) command: Option<String>,
}

impl Step {
    pub(crate) fn say(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }

    pub(crate) fn run(advice: impl Into<String>, command: String) -> Self {
        Self { advice: advice.into(), command: Some(command) }
    }
}

pub(super) fn reveal(advice: &str, id: Id, hints: &Hints) -> Step {
    let (id, advice) = (
        id.short(),
        if hints.is_remote {
            "The verifier's custodian can write out what went wrong, if it agrees:"
        } else {
            advice
        },
    );
    Step::run(advice, hints.custodian(&["reveal", &id, "--output", &format!("failure-{id}")]))
}

impl Report<'_> {
    pub(super) fn notes(&self) -> Vec<Note> {
        let notes = [
            ("unconfined", self.unconfined()),
            ("openings", self.openings()),
            ("not_independent", self.not_independent()),
            ("benchmark", self.benchmark()),
            ("generator_unsteady", self.unsteady_generator()),
            ("workloads_ran_out", self.ran_dry()),
            ("start_up_dominates", self.start_up()),
            ("family_worse", self.worse_families()),
            ("total_disagrees", self.total_disagrees()),
        ];
        notes.into_iter().filter_map(|(code, text)| Some(Note { code, message: text? })).collect()
    }

    fn unconfined(&self) -> Option<String> {
        let freeze = self.examination.freeze();
        (freeze.environment.isolation == Isolation::None && !freeze.mission.is_built_in()).then(
            || {
                "The programs ran unconfined, so they could have read the workloads in advance."
                    .into()
            },
        )
    }

    fn not_independent(&self) -> Option<String> {
        let (freeze, receipt) = (self.examination.freeze(), self.examination.receipt());
        let reasons = [
            (
                freeze.verifier_provenance == Provenance::Local,
                "the verifier was added with no --attestation",
            ),
            (
                receipt.custody == Custody::SameOperator,
                "it or its custodian runs under the operator's account",
            ),
            (
                receipt.disclosure == Disclosure::withheld(),
                "it has not run `successor-evaluator disclose`",
            ),
        ];
        let reasons = Vec::from_iter(
            reasons.into_iter().filter(|(holds, _)| *holds).map(|(_, reason)| reason),
        );
        (self.is_remote() && !reasons.is_empty()).then(|| {
            format!(
                "This proof is not independent, so it supports no production grant: {}.",
                reasons.join("; ")
            )
        })
    }

    fn openings(&self) -> Option<String> {
        let openings = self.examination.receipt().openings.iter();
        let each =
            Vec::from_iter(openings.map(|(program, access)| format!("{program} had {access}")));
        (!each.is_empty()).then(|| format!("The mission opened the sandbox: {}.", each.join("; ")))
    }

    fn benchmark(&self) -> Option<String> {
        let distinct = self.examination.closing().distinct;
        let cause = match &self.examination.freeze().mission.workloads {
            _ if self.examination.hidden_workloads() || self.unit_count() == 0 => return None,
            Workloads::Empty => "Without --generate or --corpus, every input is empty".to_owned(),
            Workloads::Generator { families, .. } if distinct as usize <= families.len().max(1) => {
                "The generator ignores its seed; pass it {seed}, and draw from that".to_owned()
            }
            Workloads::Generator { .. } => {
                format!("The generator gave only {distinct} distinct workloads")
            }
            _ => {
                format!("The corpus has only {}", count(distinct, "distinct file"))
            }
        };
        Some(format!(
            "{cause}. This is a benchmark of known inputs: it says nothing about others, \
             and no release can be admitted on it."
        ))
    }

    fn unsteady_generator(&self) -> Option<String> {
        (self.examination.closing().reproducible == Some(false)).then(|| {
            "The generator ignores its seed, or draws on more: one seed gave two workloads. \
             An auditor cannot rebuild this draw."
                .into()
        })
    }

    fn ran_dry(&self) -> Option<String> {
        (self.examination.receipt().measurements.shortage == Some(Shortage::Workloads))
            .then(|| format!("The distinct workloads ran out after {}.", self.unit_count()))
    }

    fn start_up(&self) -> Option<String> {
        let start_ups = self.examination.receipt().start_up_ns.iter();
        let slow_starters: Vec<_> = start_ups
            .filter_map(|(system, start_up)| {
                let (start_up, median) = ((*start_up)?, self.spread(system)?.median_ns);
                (start_up >= median / 2).then(|| format!("{} {}", title(system), time(start_up)))
            })
            .collect();
        (!slow_starters.is_empty() && self.rule().score.is_none()).then(|| {
            format!(
                "Start-up time dominates: an empty input takes {}. \
                 Larger workloads would show the work itself.",
                slow_starters.join(", ")
            )
        })
    }

    fn worse_families(&self) -> Option<String> {
        let mut losses = Vec::new();
        for (system, contrast) in self.contrasts() {
            let families =
                Vec::from_iter(contrast.worse_families().iter().map(|it| format!("`{it}`")));
            losses.extend(
                (!families.is_empty())
                    .then(|| format!("{} on {}", title(system), families.join(", "))),
            );
        }
        (!losses.is_empty()).then(|| {
            format!("The candidate is {} than {}.", self.worse(), losses.join(", and than "))
        })
    }

    fn total_disagrees(&self) -> Option<String> {
        let gain = EQUAL_BPS + u64::from(self.rule().margin_bps);
        let (_, best) = self.assessment().best_comparator()?;
        (best.speedup_bps >= gain && best.total_bps < gain).then(|| {
            format!(
                "The typical workload gains, but the total is only {}: \
                 a few long runs gain less, or lose.",
                factor(best.total_bps)
            )
        })
    }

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
                false => "Write out the failing input, with each system's output and stderr:",
            };
        let reveal = reveal(advice, self.examination.freeze().request_id, hints);
        [reveal].into_iter().chain(self.after_failure(failure.system, failure.cause)).collect()
    }

    /// A setting, as its `flag` or as its `key` in a mission's file.
    fn setting(&self, flag: &str, key: &str) -> String {
        if self.has_file { format!("`{key}`") } else { flag.to_owned() }
    }

    fn after_failure(&self, system: System, cause: Cause) -> Option<Step> {
        let has_checker = matches!(self.examination.freeze().mission.check, Check::Program(_));
        let raise =
            |need, flag, key| format!("If it needs {need}, raise {}.", self.setting(flag, key));
        Some(Step::say(match cause {
            Cause::WrongOutput if has_checker && system == System::Current => {
                "Look at the checker first: it rejects what Current gives.".to_owned()
            }
            Cause::WrongOutput | Cause::Unsteady if !has_checker && !self.has_file => {
                "If outputs may differ, say how with --equal lines|tokens|json or --check CMD."
                    .to_owned()
            }
            Cause::ExitStatus if self.unit_count() == 0 => format!(
                "A program sees only the files that its command names. Add others with {}, or a whole folder with {} or --candidate-root.",
                self.setting("--include", "include"),
                self.setting("--current-root", "root"),
            ),
            Cause::Time => raise("longer", "--timeout", "limits.time"),
            Cause::Memory | Cause::Scratch => raise("more room", "--memory", "limits.memory"),
            Cause::Output => raise("to write more", "--max-output", "limits.output"),
            Cause::Processes => raise("more", "--max-processes", "limits.processes"),
            _ => return None,
        }))
    }

    fn after_measuring(&self, hints: &Hints) -> Option<Step> {
        let (assessment, receipt) = (self.assessment(), self.examination.receipt());
        let advice = match (assessment.verdict, receipt.measurements.shortage) {
            _ if assessment.expectation_held => {
                let release = self.examination.releases().candidate.short();
                let admit = hints.operator(&["admit", &release, "--reason", "reviewed"]);
                let advice =
                    "It serves only after an admission, a grant and a cutover. Review it, then:";
                return (self.has_file && !receipt.proofs.is_empty())
                    .then(|| Step::run(advice, admit));
            }
            (Verdict::Tie, _) => "Keep Current, or choose on other grounds.".into(),
            (Verdict::RetainIncumbent, _) => "Keep Current.".into(),
            (Verdict::RetainAlternative, _) => "Examine Beta as the candidate.".into(),
            (_, Some(Shortage::Time)) => format!(
                "Raise {}, or use smaller workloads.",
                self.setting("--time-budget", "limits.time_budget")
            ),
            (_, Some(Shortage::Workloads)) => "Bring more distinct workloads.".into(),
            _ => format!(
                "Try larger workloads, a quieter machine, another {} or {} {}.{}",
                self.setting("--margin", "margin"),
                self.setting("--max-units", "max_units"),
                (4 * self.rule().max_units).min(limits::UNITS),
                match self.examination.commitment().attempt {
                    Some(_) => " Each new attempt is held to a stricter error rate.",
                    None => "",
                }
            ),
        };
        Some(Step::say(advice))
    }
}
