use std::cell::Cell;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::season::Periods;
use super::*;
use crate::forecast::Interval;

const PATTERN: [f64; 6] = [3.0, -7.5, 12.25, 0.1, -4.0, 9.0];

fn input(observations: &[f64], horizon: usize, holdout: usize, season: usize) -> Input {
    let unit = "parcels".to_owned();
    Input { observations: observations.to_vec(), horizon, holdout, season, unit }
}

/// Solves a task, and checks what must hold of every answer.
fn answer(observations: &[f64], horizon: usize, holdout: usize, season: usize) -> Answer {
    let input = input(observations, horizon, holdout, season);
    assert!(input.validate().is_ok());
    let answer = solve(&input, Search::new(0, 4)).unwrap();

    assert_eq!(answer.holdout_actual, observations[answer.train_count..]);
    assert_eq!((answer.holdout_predictions.len(), answer.forecast.len()), (holdout, horizon));
    assert!(answer.improvement.is_finite());
    assert!(answer.training_scores.values().all(|score| score.is_finite()));
    assert!(answer.policy.split(" + ").eq(answer.weights.keys()));
    assert!(answer.weights.values().all(|&weight| weight > 0.0));
    assert!((answer.weights.values().sum::<f64>() - 1.0).abs() < 1e-12);
    let [inner, outer] = &answer.intervals[..] else { panic!("there are two intervals") };
    assert_eq!((inner.level, outer.level), (80, 95));
    for step in 0..horizon {
        let ends = [&outer.lower, &inner.lower, &answer.forecast, &inner.upper, &outer.upper];
        let ends = ends.map(|values| values[step]);
        assert!(ends.is_sorted() && ends.iter().all(|end| end.is_finite()), "{ends:?}");
    }
    answer
}

fn series(count: usize, value: impl FnMut(usize) -> f64) -> Vec<f64> {
    (0..count).map(value).collect()
}

/// Close to normal, with a standard deviation of 1.
fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    move || (0..3).map(|_| random.random_range(-1.0..1.0)).sum()
}

fn random_walk(count: usize, seed: u64) -> Vec<f64> {
    let (mut noise, mut level) = (noise(seed), 100.0);
    series(count, |_| {
        level += noise();
        level
    })
}

fn noisy_seasons(count: usize, seed: u64) -> Vec<f64> {
    let mut noise = noise(seed);
    series(count, |at| 50.0 + 0.5 * at as f64 + PATTERN[at % 6] + noise())
}

#[test]
fn a_holdout_value_changes_neither_the_choice_nor_an_earlier_prediction() {
    for scale in [1.0, 1e-300] {
        let values: Vec<f64> = noisy_seasons(60, 1).iter().map(|value| value * scale).collect();
        let before = answer(&values, 6, 10, 6);
        for (from, replacement) in [(0, 1e15), (3, 0.0), (5, -1e15), (9, -1.0)] {
            let mut changed = values.clone();
            changed[50 + from..].fill(replacement);
            let after = answer(&changed, 6, 10, 6);
            assert_eq!((&after.policy, &after.weights), (&before.policy, &before.weights));
            assert_eq!(after.training_scores, before.training_scores);
            assert_eq!(after.holdout_predictions[..=from], before.holdout_predictions[..=from]);
            assert_ne!(after.forecast, before.forecast);
        }
    }
}

#[test]
fn a_line_is_continued_exactly() {
    let answer = answer(&series(18, |at| 10.0 + 2.0 * at as f64), 3, 4, 1);
    assert_eq!(answer.policy, "drift");
    assert_eq!(answer.forecast, [46.0, 48.0, 50.0]);
    assert_eq!((answer.holdout_mae, answer.baseline_mae, answer.improvement), (0.0, 2.0, 2.0));
}

#[test]
fn exact_series_are_continued() {
    let shapes: [fn(usize) -> f64; 7] = [
        |_| 0.0,
        |_| -0.7,
        |at| 0.3 + 0.1 * at as f64,
        |at| 20.0 - 1.1 * at as f64,
        |at| 20.0 + PATTERN[at % 6],
        |at| 20.0 + 0.7 * at as f64 + PATTERN[at % 6],
        |at| if at % 6 == 1 { 5.0 } else { 0.0 },
    ];
    // The first has just two seasons to train on, and the last is not told its season.
    for (count, season) in [(16, 6), (41, 6), (41, 1)] {
        for (index, shape) in shapes.into_iter().enumerate() {
            for scale in [1.0, 1e-300, 1e12] {
                let values = series(count + 20, |at| scale * shape(at));
                let answer = answer(&values[..count], 20, 4, season);
                let error = mean_absolute_error(&values[count..], &answer.forecast);
                assert!(
                    error + answer.holdout_mae < 1e-9 * scale,
                    "{index} of {count}: {answer:?}"
                );
            }
        }
    }
}

#[test]
fn a_trend_and_a_season_are_told_from_noise() {
    let error = mean((0..20).map(|seed| {
        let values = noisy_seasons(84, seed);
        mean_absolute_error(&values[72..], &answer(&values[..72], 12, 4, 6).forecast)
    }));
    // The noise alone accounts for 0.8, and repeating the last season would miss by 4.5.
    assert!(error < 1.3, "{error}");
}

#[test]
fn a_longer_cycle_is_found_only_where_there_is_one() {
    let mut noise = noise(2);
    let values = series(294, |at| {
        let weekend = if at / 6 % 7 >= 5 { 15.0 } else { 0.0 };
        60.0 + PATTERN[at % 6] - weekend + noise()
    });
    assert_eq!(Periods::find(&values, 6).long, 42);
    let forecast = answer(&values[..252], 42, 4, 6).forecast;
    assert!(mean_absolute_error(&values[252..], &forecast) < 1.5);

    assert_eq!(Periods::find(&noisy_seasons(300, 3), 6).long, 1);
    assert_eq!(Periods::find(&random_walk(300, 4), 1).longest(), 1);
}

#[test]
fn intervals_cover_about_what_they_say() {
    for (make, season) in [(random_walk as fn(_, _) -> _, 1), (noisy_seasons, 6)] {
        let mut covered = [0, 0];
        for seed in 0..100 {
            let values = make(70, seed);
            let answer = answer(&values[..60], 10, 4, season);
            for (covered, Interval { lower, upper, .. }) in covered.iter_mut().zip(answer.intervals)
            {
                let holds =
                    |&step: &usize| (lower[step]..=upper[step]).contains(&values[60 + step]);
                *covered += (0..10).filter(holds).count();
            }
        }
        assert!((700..=920).contains(&covered[0]) && covered[1] >= 880, "{covered:?} of 1,000");
    }
}

#[test]
fn intervals_widen_with_the_horizon() {
    let inner = &answer(&random_walk(200, 5), 25, 4, 1).intervals[0];
    let widths = series(25, |step| inner.upper[step] - inner.lower[step]);
    assert!(widths.is_sorted() && widths[24] > 2.5 * widths[0], "{widths:?}");
}

#[test]
fn only_a_series_that_was_negative_is_forecast_to_be() {
    let mut noise = noise(6);
    let mut values = series(40, |at| (80.0 - 2.0 * at as f64 + noise()).max(0.0));
    assert_eq!(range(&answer(&values, 20, 4, 1).intervals[1].lower).0, 0.0);
    values[39] = -0.5;
    assert!(answer(&values, 20, 4, 1).forecast[19] < 0.0);
}

#[test]
fn odd_series_give_finite_and_ordered_answers() {
    let shapes: [fn(usize, f64) -> f64; 9] = [
        |_, noise| 3e14 * noise,
        |_, noise| 1e15 - noise.abs(),
        |_, noise| 1e-300 * (4.0 + noise),
        |_, noise| 5e-324 * noise.abs(),
        |_, noise| if noise > 1.2 { 7.0 } else { 0.0 },
        |at, _| if at % 2 == 0 { 1e15 } else { -1e15 },
        |at, _| if at % 5 == 0 { 1e15 } else { 1e-300 },
        |at, noise| if at < 10 { 1e-300 * (4.0 + noise) } else { 1e15 },
        |at, _| libm::exp2(at as f64).min(1e15),
    ];
    let mut noise = noise(7);
    for shape in shapes {
        for (count, horizon, holdout, season) in
            [(12, 10_000, 4, 1), (12, 1, 4, 4), (12, 50, 1, 5), (13, 3, 1, 2), (150, 200, 50, 7)]
        {
            answer(&series(count, |at| shape(at, noise())), horizon, holdout, season);
        }
    }
}

#[test]
fn a_long_holdout_is_followed_to_its_end() {
    let answer = answer(&random_walk(15_000, 8), 3, 5_000, 1);
    assert!(answer.holdout_mae < 1.1 * answer.baseline_mae);
}

#[test]
fn a_stop_is_obeyed_at_any_point() {
    let input = input(&noisy_seasons(20, 9), 3, 4, 6);
    for allowed in 0.. {
        let asked = Cell::new(0);
        let should_stop = || asked.replace(asked.get() + 1) >= allowed;
        if solve(&input, Search { should_stop: &should_stop, ..Search::new(0, 4) }).is_ok() {
            assert!(allowed > 10 && asked.get() == allowed);
            break;
        }
        assert_eq!(asked.get(), allowed + 1);
    }
}
