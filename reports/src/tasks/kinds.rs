//! What each kind's result shows. It has passed its check, so its parts fit one another.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use successor_engines::input::Mistake;
use successor_engines::task::{Task, Work};
use successor_engines::{allocation, code, forecast, json, research, schedule};

use super::{Body, Chart, Curve, Plot, Shape};
use crate::figures::decimal;
use crate::language::form_for;
use crate::table::Table;
use crate::{Language, say};

pub(super) fn body(task: &Task, result: &RawValue, language: Language) -> Result<Body, Mistake> {
    let text = result.get();
    Ok(match &task.work {
        Work::Allocation(input) => allocation(input, json::parse(text)?, language),
        Work::Schedule(input) => schedule(input, json::parse(text)?, language),
        Work::Forecast(input) => forecast(input, json::parse(text)?, language),
        Work::Research(input) => research(input, json::parse(text)?, language),
        Work::Code(_) | Work::WithheldCode(_) => code(json::parse(text)?, language),
    })
}

fn figure(number: impl ToString, name: String) -> (String, String) {
    (number.to_string(), name)
}

fn allocation(input: &allocation::Input, answer: allocation::Answer, language: Language) -> Body {
    let allocation::Answer { value, cost, risk, upper_bound, unit, .. } = &answer;
    let chosen: HashSet<_> = answer.selected.iter().collect();
    let is_best = answer.optimality_proven && answer.optimal_value == Some(*value);
    let doubt = match upper_bound {
        0 => say!(language, "allocation-unproved"),
        _ => say!(language, "allocation-gap", upper_bound, gap = upper_bound - value),
    };
    let items = |are_chosen: bool, caption: String| {
        let items = input.items.iter().filter(|item| chosen.contains(&item.id) == are_chosen);
        let row = |item: &allocation::Item| {
            vec![
                item.id.to_string(),
                item.cost.to_string(),
                item.value.to_string(),
                item.risk.to_string(),
            ]
        };
        Table::new(caption, &say!(language, "allocation-header"), items.map(row))
    };
    let frontier = answer.pareto.iter().map(|point| [point.objectives[1], -point.objectives[0]]);
    let mut frontier: Vec<_> = [[0.0, 0.0]].into_iter().chain(frontier).collect();
    frontier.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let (budget, top) = (input.budget as f64, *value as f64);
    // Nothing between two points is known, so the line climbs in steps.
    let steps = frontier.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]], pair[1]]);
    let curves = vec![
        Curve::new("", "current", Shape::Line, steps),
        Curve::new(
            say!(language, "allocation-smaller"),
            "current",
            Shape::Dots,
            frontier[1..].iter().copied(),
        ),
        Curve::new(
            say!(language, "allocation-budget"),
            "beta",
            Shape::Line,
            [[budget, 0.0], [budget, top]],
        ),
        Curve::new(
            say!(language, "allocation-choice"),
            "candidate",
            Shape::Dots,
            [[*cost as f64, top]],
        ),
    ];
    let smaller = answer.pareto.iter().map(|point| {
        let [value, cost, risk] = point.objectives.map(|figure| figure.abs().to_string());
        let ids: Vec<_> = point.selected.iter().map(|id| id.as_str()).collect();
        vec![cost, value, risk, console::truncate_str(&ids.join(", "), 200, "…").into()]
    });
    let limit = input.max_risk.map_or(say!(language, "allocation-any-risk"), |most| {
        say!(language, "allocation-risk", most)
    });
    let (all, budget) = (language.count(input.items.len(), "count-items"), input.budget);
    let mut sentence = say!(
        language,
        "allocation-sentence",
        chosen = chosen.len(),
        items = all,
        value,
        unit,
        cost,
        budget
    );
    sentence.extend(is_best.then(|| format!(" {}", say!(language, "allocation-best"))));
    Body {
        sentence,
        warnings: (!is_best).then_some(doubt).into_iter().collect(),
        figures: vec![
            figure(value, say!(language, "allocation-value", unit)),
            figure(cost, say!(language, "allocation-cost", budget)),
            figure(risk, limit),
            figure(answer.baseline_value, say!(language, "allocation-baseline")),
        ],
        chart: Some(Chart::Plot(Plot { curves, caption: say!(language, "allocation-chart") })),
        tables: vec![
            items(true, say!(language, "allocation-chosen")),
            items(false, say!(language, "allocation-left")),
            Table::new(
                say!(language, "allocation-frontier"),
                &say!(language, "allocation-frontier-header"),
                smaller,
            ),
        ],
        ..Body::default()
    }
}

fn schedule(input: &schedule::Input, answer: schedule::Answer, language: Language) -> Body {
    let schedule::Answer { makespan, tardiness, lower_bound, unit, operations: mut slots, .. } =
        answer;
    slots.sort_by_key(|slot| slot.start);
    let ends: HashMap<_, _> = slots.iter().map(|slot| (&slot.job, slot.end)).collect();
    let late: Vec<_> = (input.jobs.iter())
        .filter_map(|job| Some((job, ends.get(&job.id).filter(|end| **end > job.due)?)))
        .map(|(job, end)| {
            vec![
                job.id.to_string(),
                job.due.to_string(),
                end.to_string(),
                (end - job.due).to_string(),
            ]
        })
        .collect();
    let row = |slot: &schedule::Slot| {
        vec![
            slot.job.to_string(),
            slot.operation.to_string(),
            slot.machine.to_string(),
            slot.start.to_string(),
            slot.end.to_string(),
        ]
    };
    let bound = match lower_bound {
        _ if lower_bound == makespan => say!(language, "schedule-best"),
        0 => say!(language, "schedule-unproved"),
        _ => say!(language, "schedule-gap", lower_bound),
    };
    let jobs = |number| language.count(number, "count-jobs");
    let lateness = say!(language, "schedule-lateness", jobs = jobs(late.len()), tardiness, unit);
    let caption = say!(language, "gantt-caption", unit);
    let mut figures = vec![figure(makespan, say!(language, "schedule-makespan", unit))];
    figures
        .extend((lower_bound > 0).then(|| figure(lower_bound, say!(language, "schedule-bound"))));
    figures.extend([
        figure(tardiness, say!(language, "schedule-tardiness")),
        figure(answer.baseline_makespan, say!(language, "schedule-baseline")),
    ]);
    Body {
        sentence: say!(
            language,
            "schedule-sentence",
            jobs = jobs(input.jobs.len()),
            makespan,
            unit,
            bound
        ),
        warnings: (!late.is_empty()).then_some(lateness).into_iter().collect(),
        figures,
        tables: vec![
            Table::new(
                say!(language, "schedule-operations"),
                &say!(language, "schedule-header"),
                slots.iter().map(row),
            ),
            Table::new(
                say!(language, "schedule-late"),
                &say!(language, "schedule-late-header"),
                late,
            ),
        ],
        chart: Some(Chart::Gantt { slots, lower_bound, caption }),
        ..Body::default()
    }
}

/// `values` as points, of which the first is observation number `first`.
fn numbered(first: usize, values: &[f64]) -> impl DoubleEndedIterator<Item = [f64; 2]> {
    values.iter().enumerate().map(move |(at, value)| [(first + at) as f64, *value])
}

fn forecast(input: &forecast::Input, answer: forecast::Answer, language: Language) -> Body {
    let forecast::Answer { holdout_mae, baseline_mae, train_count, forecast, unit, .. } = &answer;
    let (all, next) = (&input.observations, input.observations.len() + 1);
    let shown = (3 * input.season)
        .max(4 * input.horizon)
        .max(2 * input.holdout)
        .clamp(60, 2000)
        .min(all.len());
    let (first, held) = (all.len() - shown, input.holdout.min(shown));
    let last = || numbered(all.len(), &all[all.len() - 1..]);
    let band = |interval: &forecast::Interval| {
        let outline = last()
            .chain(numbered(next, &interval.upper))
            .chain(numbered(next, &interval.lower).rev());
        Curve::new(
            say!(language, "forecast-interval", level = interval.level),
            "candidate",
            Shape::Area,
            outline,
        )
    };
    let mut curves: Vec<_> = answer.intervals.iter().rev().map(band).collect();
    curves.extend([
        Curve::new(
            say!(language, "forecast-observed"),
            "current",
            Shape::Line,
            numbered(first + 1, &all[first..]),
        ),
        Curve::new(
            say!(language, "forecast-predicted"),
            "beta",
            Shape::Dots,
            numbered(next - held, &answer.holdout_predictions[input.holdout - held..]),
        ),
        Curve::new(
            say!(language, "forecast-curve"),
            "candidate",
            Shape::Line,
            last().chain(numbered(next, forecast)),
        ),
    ]);
    // A series can be large and move little, so the digits go by its errors.
    let places = (0..9)
        .take_while(|places| holdout_mae.max(*baseline_mae) * 10_f64.powi(*places) < 100.0)
        .count();
    let rough = |value: f64| language.figure(decimal(value));
    let precise = |value: f64| {
        language.figure(match value {
            _ if places < 9 => format!("{value:.places$}"),
            _ if value != 0.0 && value.abs() < 1e-4 => format!("{value:.4e}"),
            _ => value.to_string(),
        })
    };
    let bounds: String = answer
        .intervals
        .iter()
        .map(|each| say!(language, "forecast-bounds", level = each.level))
        .collect();
    let ahead = forecast.iter().enumerate().map(|(at, value)| {
        let bounds = answer.intervals.iter().flat_map(|each| [each.lower[at], each.upper[at]]);
        [(at + 1).to_string()]
            .into_iter()
            .chain([*value].into_iter().chain(bounds).map(precise))
            .collect()
    });
    let holdout =
        numbered(train_count + 1, &answer.holdout_actual).zip(&answer.holdout_predictions);
    let holdout = holdout.map(|([number, actual], predicted)| {
        vec![number.to_string(), language.figure(actual.to_string()), precise(*predicted)]
    });
    let methods = answer.training_scores.iter().map(|(name, error)| {
        vec![
            name.clone(),
            rough(*error),
            answer
                .weights
                .get(name)
                .map(|share| language.figure(format!("{:.0}%", 100.0 * share)))
                .unwrap_or_default(),
        ]
    });
    let worse = say!(language, "forecast-worse");
    let mut caption = say!(language, "forecast-chart", unit);
    caption.extend((first > 0).then(|| format!(" {}", say!(language, "forecast-left-out", first))));
    let (value, values) = (precise(forecast[0]), language.count(input.holdout, "count-values"));
    let (error, baseline) = (rough(*holdout_mae), rough(*baseline_mae));
    Body {
        sentence: say!(language, "forecast-sentence", value, unit, values, error, baseline),
        warnings: (*holdout_mae > 1.001 * baseline_mae).then_some(worse).into_iter().collect(),
        figures: vec![
            figure(value, say!(language, "forecast-next", unit)),
            figure(error, say!(language, "forecast-error")),
            figure(baseline, say!(language, "forecast-baseline")),
            figure(
                input.horizon,
                say!(language, "forecast-steps", count = form_for(input.horizon)),
            ),
        ],
        chart: Some(Chart::Plot(Plot { curves, caption })),
        tables: vec![
            Table::new(
                say!(language, "forecast-table"),
                &(say!(language, "forecast-header") + &bounds),
                ahead,
            ),
            Table::new(
                say!(language, "forecast-holdout"),
                &say!(language, "forecast-holdout-header"),
                holdout,
            ),
            Table::new(
                say!(language, "forecast-methods"),
                &say!(language, "forecast-methods-header"),
                methods,
            ),
        ],
        ..Body::default()
    }
}

fn research(input: &research::Input, answer: research::Answer, language: Language) -> Body {
    let (findings, sources) =
        (&answer.findings, language.count(input.sources.len(), "count-sources"));
    let on_one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let has_claims =
        findings.iter().any(|finding| on_one_line(&finding.claim) != on_one_line(&finding.quote));
    let name = |id| {
        let title = &input.sources.iter().find(|source| source.id == id)?.title;
        let with_it = input.sources.iter().filter(|source| source.title == *title);
        (with_it.count() == 1).then(|| on_one_line(title))
    };
    let row = |finding: &research::Finding| {
        let claim = has_claims.then(|| on_one_line(&finding.claim));
        [name(finding.source_id.clone()).unwrap_or(finding.source_id.to_string())]
            .into_iter()
            .chain(claim)
            .chain([on_one_line(&finding.quote)])
            .collect()
    };
    let cited = answer.sources.iter().map(|source| {
        vec![source.id.to_string(), source.title.clone(), source.url.clone(), source.sha256.short()]
    });
    let words = answer.unmatched_words.join(", ");
    let unmatched = say!(language, "research-unmatched", words);
    let header = if has_claims {
        say!(language, "research-claims-header")
    } else {
        say!(language, "research-header")
    };
    Body {
        sentence: match findings.len() {
            0 => say!(language, "research-nothing", sources),
            found => {
                let findings = language.count(found, "count-findings");
                say!(language, "research-sentence", findings, sources)
            }
        },
        warnings: (!answer.unmatched_words.is_empty()).then_some(unmatched).into_iter().collect(),
        tables: vec![
            Table::new(say!(language, "research-findings"), &header, findings.iter().map(row)),
            Table::new(
                say!(language, "research-sources"),
                &say!(language, "research-sources-header"),
                cited,
            ),
        ],
        ..Body::default()
    }
}

fn code(answer: code::Answer, language: Language) -> Body {
    let cases = language.count(answer.case_count, "count-held-out-cases");
    Body {
        sentence: say!(language, "code-sentence", cases),
        verbatim: answer.code,
        ..Body::default()
    }
}
