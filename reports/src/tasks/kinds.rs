//! What each kind's result shows. It has passed its check, so its parts fit one another.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use successor_engines::input::Mistake;
use successor_engines::task::{Task, Work};
use successor_engines::{allocation, code, forecast, json, research, schedule};

use super::{Body, Chart, Curve, Plot, Shape};
use crate::figures::{count, decimal};
use crate::table::Table;

pub(super) fn body(task: &Task, result: &RawValue) -> Result<Body, Mistake> {
    let text = result.get();
    Ok(match &task.work {
        Work::Allocation(input) => allocation(input, json::parse(text)?),
        Work::Schedule(input) => schedule(input, json::parse(text)?),
        Work::Forecast(input) => forecast(input, json::parse(text)?),
        Work::Research(input) => research(input, json::parse(text)?),
        Work::Code(_) | Work::WithheldCode(_) => code(json::parse(text)?),
    })
}

fn figure(number: impl ToString, name: impl Into<String>) -> (String, String) {
    (number.to_string(), name.into())
}

fn allocation(input: &allocation::Input, answer: allocation::Answer) -> Body {
    let allocation::Answer { value, cost, risk, upper_bound, unit, .. } = &answer;
    let chosen: HashSet<_> = answer.selected.iter().collect();
    let is_best = answer.optimality_proven && answer.optimal_value == Some(*value);
    let doubt = match upper_bound {
        0 => "It is not proved to be the best.".to_owned(),
        _ => format!(
            "It is not proved to be the best. No choice is worth more than {upper_bound}, which is {} more.",
            upper_bound - value
        ),
    };
    let items = |are_chosen: bool, caption: &str| {
        let items = input.items.iter().filter(|item| chosen.contains(&item.id) == are_chosen);
        let row = |item: &allocation::Item| {
            vec![
                item.id.to_string(),
                item.cost.to_string(),
                item.value.to_string(),
                item.risk.to_string(),
            ]
        };
        Table::new(caption, "Item|Cost|Value|Risk", items.map(row))
    };
    let frontier = answer.pareto.iter().map(|point| [point.objectives[1], -point.objectives[0]]);
    let mut frontier: Vec<_> = [[0.0, 0.0]].into_iter().chain(frontier).collect();
    frontier.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let (budget, top) = (input.budget as f64, *value as f64);
    // Nothing between two points is known, so the line climbs in steps.
    let steps = frontier.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]], pair[1]]);
    let curves = vec![
        Curve::new("", "current", Shape::Line, steps),
        Curve::new("for a smaller budget", "current", Shape::Dots, frontier[1..].iter().copied()),
        Curve::new("the budget", "beta", Shape::Line, [[budget, 0.0], [budget, top]]),
        Curve::new("this choice", "candidate", Shape::Dots, [[*cost as f64, top]]),
    ];
    let smaller = answer.pareto.iter().map(|point| {
        let [value, cost, risk] = point.objectives.map(|figure| figure.abs().to_string());
        let ids: Vec<_> = point.selected.iter().map(|id| id.as_str()).collect();
        vec![cost, value, risk, console::truncate_str(&ids.join(", "), 200, "…").into()]
    });
    let limit = input
        .max_risk
        .map_or("risk, with no limit".into(), |most| format!("risk, of at most {most}"));
    Body {
        sentence: format!(
            "{} of {}, worth {value} {unit}, for {cost} of a budget of {}.{}",
            chosen.len(),
            count(input.items.len(), "item"),
            input.budget,
            if is_best { " No choice is worth more." } else { "" }
        ),
        warnings: (!is_best).then_some(doubt).into_iter().collect(),
        figures: vec![
            figure(value, format!("value, in {unit}")),
            figure(cost, format!("cost, of at most {}", input.budget)),
            figure(risk, limit),
            figure(answer.baseline_value, "value of taking the best value for money first"),
        ],
        chart: Some(Chart::Plot(Plot {
            curves,
            caption: "The frontier: the value (up) that each cost (across) buys.".into(),
        })),
        tables: vec![
            items(true, "The chosen items"),
            items(false, "The items that were left"),
            Table::new("The frontier", "Cost|Value|Risk|Items", smaller),
        ],
        ..Body::default()
    }
}

fn schedule(input: &schedule::Input, answer: schedule::Answer) -> Body {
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
        _ if lower_bound == makespan => "No schedule ends sooner.".to_owned(),
        0 => "It is not proved to be the shortest.".to_owned(),
        _ => format!("It is not proved to be the shortest, but none ends before {lower_bound}."),
    };
    let lateness =
        format!("{} would be late, by {tardiness} {unit} in all.", count(late.len(), "job"));
    let caption = format!("Each row is a machine and each colour a job, over time in {unit}.");
    let mut figures = vec![figure(makespan, format!("{unit} until all is done (the makespan)"))];
    figures.extend((lower_bound > 0).then(|| figure(lower_bound, "before which no schedule ends")));
    figures.extend([
        figure(tardiness, "late, over all jobs (the tardiness)"),
        figure(answer.baseline_makespan, "with whole jobs in the given order"),
    ]);
    Body {
        sentence: format!(
            "The work on {} ends after {makespan} {unit}. {bound}",
            count(input.jobs.len(), "job")
        ),
        warnings: (!late.is_empty()).then_some(lateness).into_iter().collect(),
        figures,
        tables: vec![
            Table::new("Every operation", "Job|Operation|Machine|Start|End", slots.iter().map(row)),
            Table::new("The late jobs", "Job|Due|End|Late by", late),
        ],
        chart: Some(Chart::Gantt { slots, lower_bound, caption }),
        ..Body::default()
    }
}

/// `values` as points, of which the first is observation number `first`.
fn numbered(first: usize, values: &[f64]) -> impl DoubleEndedIterator<Item = [f64; 2]> {
    values.iter().enumerate().map(move |(at, value)| [(first + at) as f64, *value])
}

fn forecast(input: &forecast::Input, answer: forecast::Answer) -> Body {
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
        Curve::new(format!("{}% interval", interval.level), "candidate", Shape::Area, outline)
    };
    let mut curves: Vec<_> = answer.intervals.iter().rev().map(band).collect();
    curves.extend([
        Curve::new("observed", "current", Shape::Line, numbered(first + 1, &all[first..])),
        Curve::new(
            "the holdout, as predicted",
            "beta",
            Shape::Dots,
            numbered(next - held, &answer.holdout_predictions[input.holdout - held..]),
        ),
        Curve::new("forecast", "candidate", Shape::Line, last().chain(numbered(next, forecast))),
    ]);
    // A series can be large and move little, so the digits go by its errors.
    let places = (0..9)
        .take_while(|places| holdout_mae.max(*baseline_mae) * 10_f64.powi(*places) < 100.0)
        .count();
    let precise = |value: f64| match value {
        _ if places < 9 => format!("{value:.places$}"),
        _ if value != 0.0 && value.abs() < 1e-4 => format!("{value:.4e}"),
        _ => value.to_string(),
    };
    let bounds: String =
        answer.intervals.iter().map(|each| format!("|Lower {0}%|Upper {0}%", each.level)).collect();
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
        vec![number.to_string(), actual.to_string(), precise(*predicted)]
    });
    let methods = answer.training_scores.iter().map(|(name, error)| {
        vec![
            name.clone(),
            decimal(*error),
            answer
                .weights
                .get(name)
                .map(|share| format!("{:.0}%", 100.0 * share))
                .unwrap_or_default(),
        ]
    });
    let worse = "On the holdout, repeating the last value did better than this method.";
    let left_out =
        if first > 0 { format!(" The first {first} are left out.") } else { String::new() };
    Body {
        sentence: format!(
            "The next value is about {} {unit}. On the latest {}, which were held out, the method was off by {} on average, and repeating the last value by {}.",
            precise(forecast[0]),
            count(input.holdout, "value"),
            decimal(*holdout_mae),
            decimal(*baseline_mae),
        ),
        warnings: (*holdout_mae > 1.001 * baseline_mae)
            .then(|| worse.to_owned())
            .into_iter()
            .collect(),
        figures: vec![
            figure(precise(forecast[0]), format!("{unit}, one step ahead")),
            figure(decimal(*holdout_mae), "mean error on the holdout"),
            figure(decimal(*baseline_mae), "the same for repeating the last value"),
            figure(input.horizon, "steps are forecast"),
        ],
        chart: Some(Chart::Plot(Plot {
            curves,
            caption: format!("The series in {unit}, by the number of each observation.{left_out}"),
        })),
        tables: vec![
            Table::new("The forecast", &format!("Step|Forecast{bounds}"), ahead),
            Table::new("The holdout, one step at a time", "Observation|Actual|Predicted", holdout),
            Table::new(
                "The methods that were tried",
                "Method|Error before the holdout|Share",
                methods,
            ),
        ],
        ..Body::default()
    }
}

fn research(input: &research::Input, answer: research::Answer) -> Body {
    let (findings, sources) = (&answer.findings, count(input.sources.len(), "source"));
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
    let unmatched =
        format!("No source has these words of the goal: {}.", answer.unmatched_words.join(", "));
    Body {
        sentence: match findings.len() {
            0 => format!("Nothing in {sources} matches the goal."),
            found => format!(
                "{} from {sources}. Only a reader can tell whether that answers the goal.",
                count(found, "finding")
            ),
        },
        warnings: (!answer.unmatched_words.is_empty()).then_some(unmatched).into_iter().collect(),
        tables: vec![
            Table::new(
                "The findings",
                if has_claims { "Source|Claim|Quote" } else { "Source|Quote" },
                findings.iter().map(row),
            ),
            Table::new("The sources", "Id|Title|Address|SHA-256", cited),
        ],
        ..Body::default()
    }
}

fn code(answer: code::Answer) -> Body {
    Body {
        sentence: format!("The code passed {}.", count(answer.case_count, "held-out case")),
        verbatim: answer.code,
        ..Body::default()
    }
}
