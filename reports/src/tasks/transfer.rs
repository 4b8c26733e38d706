//! A run of the transfer lab.

use successor_engines::transfer::{Arm, Decision, Run, Scenario};

use super::{Body, Chart, Curve, Plot, Shape, TaskReport};
use crate::Tone;
use crate::table::Table;

/// An amount in thousandths, exactly.
fn amount(milli: i64) -> String {
    let text = format!(
        "{}{}.{:03}",
        if milli < 0 { "-" } else { "" },
        milli.abs() / 1000,
        milli.abs() % 1000
    );
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// What makes the experiment less telling than its figures look.
fn warnings(run: &Run) -> Vec<String> {
    let (policy, tasks) = (run.core.capability.policy, &run.spec.tasks);
    let is_barred = run.spec.archive_enabled
        && tasks.iter().any(|series| !policy.is_learnable(series.observed.len()));
    let built = "This case is built to win. The later series have the cycle of the first, and six points are too few for the control to be allowed period 5.";
    let barred = format!(
        "The control saw too few values to be allowed `{policy}`, which favours the treatment."
    );
    match run.spec.made_by() {
        Some(Scenario::Seasonal) => vec![built.into()],
        Some(Scenario::Shift) => {
            vec!["This case is built to lose. The later series have no cycle.".into()]
        }
        Some(Scenario::Ablation) => {
            vec!["The policy is not kept in this case, so the treatment is the control.".into()]
        }
        None => is_barred.then_some(barred).into_iter().collect(),
    }
}

/// The held-out values and both arms' predictions, with the series side by side.
fn plot(run: &Run) -> Plot {
    let (arms, mut curves, mut first) = (&run.core.arms, Vec::new(), 1);
    for (kept, afresh) in arms.kept.tasks.iter().zip(&arms.afresh.tasks) {
        let points = |values: &[i64]| -> Vec<_> {
            (first..).zip(values).map(|(at, value)| [at as f64, *value as f64 / 1000.0]).collect()
        };
        curves.extend([
            Curve::new("held out", "current", Shape::Line, points(&kept.actual_milli)),
            Curve::new("learning afresh", "beta", Shape::Dots, points(&afresh.predictions_milli)),
            Curve::new(
                "the kept policy",
                "candidate",
                Shape::Dots,
                points(&kept.predictions_milli),
            ),
        ]);
        first += kept.actual_milli.len();
    }
    Plot {
        curves,
        caption: "The held-out values of each later series, side by side, and what was predicted."
            .into(),
    }
}

impl TaskReport {
    pub fn of_transfer(run: &Run) -> Self {
        let (outcome, metrics, arms) = (run.outcome(), &run.core.metrics, &run.core.arms);
        let is_accepted = outcome.bounded_transfer == Decision::Accepted;
        let arm = |(name, arm): (&str, &Arm)| {
            vec![
                name.into(),
                amount(arm.error_milli),
                amount(arm.max_error_milli),
                arm.forecast_calls.to_string(),
            ]
        };
        let named = [
            ("B0, the last value", &arms.last),
            ("B3, a straight line", &arms.linear),
            ("B5, the control: learning afresh", &arms.afresh),
            ("B6, the treatment: the kept policy", &arms.kept),
        ];
        let series = arms.afresh.tasks.iter().zip(&arms.kept.tasks).map(|(afresh, kept)| {
            vec![
                kept.task_id.to_string(),
                afresh.policy.to_string(),
                amount(afresh.error_milli),
                kept.policy.to_string(),
                amount(kept.error_milli),
            ]
        });
        let costs = metrics.modeled_overhead_milli + outcome.human_overhead_milli.unwrap_or(0);
        let review = run.review.iter().map(|review| {
            let (control, treatment) = (amount(review.control_ms), amount(review.treatment_ms));
            format!("{} said `{}`, after {control} s on the control and {treatment} s on the treatment: \"{}\"", review.reviewer, review.decision, review.reason)
        });
        let body = Body {
            sentence: format!(
                "Training chose `{}`. Over {} later series the treatment's error was {} and the control's {}, a gain of {} at a cost of {}.",
                run.core.capability.policy,
                run.spec.tasks.len(),
                amount(arms.kept.error_milli),
                amount(arms.afresh.error_milli),
                amount(metrics.raw_gain_milli),
                amount(costs),
            ),
            warnings: warnings(run),
            figures: vec![
                (amount(metrics.raw_gain_milli), "less error than the control".into()),
                (amount(costs), "for calls, coordination and any review".into()),
                (
                    format!("{} of {}", metrics.task_wins, run.spec.tasks.len()),
                    "series were better".into(),
                ),
                (
                    amount(arms.kept.max_error_milli),
                    format!("largest error, of at most {}", amount(run.spec.risk_limit_milli)),
                ),
            ],
            chart: Some(Chart::Plot(plot(run))),
            tables: vec![
                Table::new("The arms", "Arm|Total error|Largest error|Calls", named.map(arm)),
                Table::new(
                    "Each series",
                    "Series|Control's policy|Its error|Treatment's policy|Its error",
                    series,
                ),
            ],
            ..Body::default()
        };
        let unsigned = "Nothing is signed, so the review and the times are their writer's word.";
        Self {
            subject: format!("Transfer lab · {}", run.spec.scenario),
            tone: if is_accepted { Tone::Good } else { Tone::Doubtful },
            headline: if is_accepted { "Accepted" } else { "On hold" }.into(),
            code: outcome.bounded_transfer.to_string(),
            body,
            sections: vec![
                ("Why it is on hold", run.objections().into_iter().map(String::from).collect()),
                ("Review", review.collect()),
                (
                    "Limits",
                    vec![
                        outcome.scope.into(),
                        "Every number was computed again from the spec.".into(),
                        unsigned.into(),
                    ],
                ),
            ],
            facts: vec![("Run".into(), run.sha256.to_string())],
            steps: Vec::new(),
        }
    }
}
