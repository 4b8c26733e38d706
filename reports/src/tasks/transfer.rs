//! A run of the transfer lab.

use successor_engines::transfer::{Arm, Decision, Review, Run, Scenario};

use super::{Body, Chart, Curve, Plot, Shape, TaskReport};
use crate::table::Table;
use crate::{Language, Tone, say};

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
fn warnings(run: &Run, language: Language) -> Vec<String> {
    let (policy, tasks) = (run.core.capability.policy, &run.spec.tasks);
    let is_barred = run.spec.archive_enabled
        && tasks.iter().any(|series| !policy.is_learnable(series.observed.len()));
    match run.spec.made_by() {
        Some(Scenario::Seasonal) => vec![say!(language, "transfer-built-to-win")],
        Some(Scenario::Shift) => {
            vec![say!(language, "transfer-built-to-lose")]
        }
        Some(Scenario::Ablation) => {
            vec![say!(language, "transfer-not-kept")]
        }
        None => is_barred.then(|| say!(language, "transfer-barred", policy)).into_iter().collect(),
    }
}

/// The held-out values and both arms' predictions, with the series side by side.
fn plot(run: &Run, language: Language) -> Plot {
    let (arms, mut curves, mut first) = (&run.core.arms, Vec::new(), 1);
    for (kept, afresh) in arms.kept.tasks.iter().zip(&arms.afresh.tasks) {
        let points = |values: &[i64]| -> Vec<_> {
            (first..).zip(values).map(|(at, value)| [at as f64, *value as f64 / 1000.0]).collect()
        };
        curves.extend([
            Curve::new(
                say!(language, "transfer-held-out"),
                "current",
                Shape::Line,
                points(&kept.actual_milli),
            ),
            Curve::new(
                say!(language, "transfer-afresh"),
                "beta",
                Shape::Dots,
                points(&afresh.predictions_milli),
            ),
            Curve::new(
                say!(language, "transfer-kept"),
                "candidate",
                Shape::Dots,
                points(&kept.predictions_milli),
            ),
        ]);
        first += kept.actual_milli.len();
    }
    Plot { curves, caption: say!(language, "transfer-chart") }
}

impl TaskReport {
    pub fn of_transfer(run: &Run, language: Language) -> Self {
        let (outcome, metrics, arms) = (run.outcome(), &run.core.metrics, &run.core.arms);
        let is_accepted = outcome.bounded_transfer == Decision::Accepted;
        let amount = |milli| language.figure(amount(milli));
        let arm = |(name, arm): (String, &Arm)| {
            vec![
                name,
                amount(arm.error_milli),
                amount(arm.max_error_milli),
                arm.forecast_calls.to_string(),
            ]
        };
        let named = [
            (say!(language, "transfer-b0"), &arms.last),
            (say!(language, "transfer-b3"), &arms.linear),
            (say!(language, "transfer-b5"), &arms.afresh),
            (say!(language, "transfer-b6"), &arms.kept),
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
            let Review { reviewer, decision, reason, .. } = review;
            say!(language, "transfer-review", reviewer, decision, control, treatment, reason)
        });
        let (gain, costs) = (amount(metrics.raw_gain_milli), amount(costs));
        let (policy, count) = (run.core.capability.policy, run.spec.tasks.len());
        let (treatment, control) = (amount(arms.kept.error_milli), amount(arms.afresh.error_milli));
        let body = Body {
            sentence: say!(
                language,
                "transfer-sentence",
                policy,
                series = count,
                treatment,
                control,
                gain,
                costs
            ),
            warnings: warnings(run, language),
            figures: vec![
                (gain, say!(language, "transfer-gain")),
                (costs, say!(language, "transfer-costs")),
                (
                    say!(language, "transfer-share", wins = metrics.task_wins, series = count),
                    say!(language, "transfer-wins"),
                ),
                (
                    amount(arms.kept.max_error_milli),
                    say!(language, "transfer-largest", limit = amount(run.spec.risk_limit_milli)),
                ),
            ],
            chart: Some(Chart::Plot(plot(run, language))),
            tables: vec![
                Table::new(
                    say!(language, "transfer-arms"),
                    &say!(language, "transfer-arms-header"),
                    named.map(arm),
                ),
                Table::new(
                    say!(language, "transfer-series"),
                    &say!(language, "transfer-series-header"),
                    series,
                ),
            ],
            ..Body::default()
        };
        let unsigned = say!(language, "transfer-unsigned");
        Self {
            language,
            subject: say!(language, "transfer-subject", scenario = run.spec.scenario),
            tone: if is_accepted { Tone::Good } else { Tone::Doubtful },
            headline: if is_accepted {
                say!(language, "transfer-accepted")
            } else {
                say!(language, "transfer-held")
            },
            code: outcome.bounded_transfer.to_string(),
            body,
            sections: vec![
                (
                    say!(language, "section-objections"),
                    run.objections()
                        .into_iter()
                        .map(|objection| language.translate(objection))
                        .collect(),
                ),
                (say!(language, "section-review"), review.collect()),
                (
                    say!(language, "section-limits"),
                    vec![
                        language.translate(outcome.scope),
                        say!(language, "transfer-recomputed"),
                        unsigned,
                    ],
                ),
            ],
            facts: vec![(say!(language, "fact-run"), run.sha256.to_string())],
            steps: Vec::new(),
        }
    }
}
