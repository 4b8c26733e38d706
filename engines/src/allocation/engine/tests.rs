use std::cell::Cell;
use std::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::search::DEFAULT_EFFORT;

const HUGE: u64 = 900_000_000_000;

/// A task in which value follows cost in one of several ways, and some items may be equal.
fn task(seed: u64, count: usize, most_cost: u64, most_risk: u64) -> Input {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut draw = |most: u64| random.random_range(0..=most);
    let (class, repeats, extra) = (draw(5), draw(3) == 0, most_cost / 10 + 1);
    let mut amounts: Vec<(u64, u64, u64)> = Vec::new();
    for at in 0..count {
        let size = 1 + draw(most_cost - 1);
        let (cost, value) = match class {
            0 => (size, draw(most_cost)),
            1 => (size, size + draw(extra)),
            2 => (size, size + extra),
            3 => (size + extra, size),
            4 => (size, size),
            _ => (size, draw(3)),
        };
        let is_repeat = repeats && at > 2 && draw(1) == 0;
        amounts.push(if is_repeat { amounts[at % 3] } else { (cost, value, draw(most_risk)) });
    }
    let budget = 1 + draw(amounts.iter().map(|amounts| amounts.0).sum());
    let max_risk = (draw(3) > 0).then(|| draw(amounts.iter().map(|amounts| amounts.2).sum()));
    input(amounts, budget, max_risk)
}

/// From the cost, value and risk of each item.
fn input(amounts: Vec<(u64, u64, u64)>, budget: u64, max_risk: Option<u64>) -> Input {
    let item = |(at, (cost, value, risk))| Item {
        id: format!("i{at}").parse().unwrap(),
        cost,
        value,
        risk,
    };
    let items = amounts.into_iter().enumerate().map(item).collect();
    Input { items, budget, max_risk, unit: "points".to_owned() }
}

/// Subset sum with huge costs. The budget is the cost of the returned items, which are hard to find.
fn hard_task() -> (Input, Vec<Id>) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let costs: Vec<u64> = (0..60).map(|_| random.random_range(1..HUGE)).collect();
    let budget = costs.iter().step_by(2).sum();
    let input = input(costs.iter().map(|&cost| (cost, cost, 0)).collect(), budget, None);
    let best = input.items.iter().step_by(2).map(|item| item.id.clone()).collect();
    (input, best)
}

fn totals(input: &Input, ids: &[Id]) -> [u64; 3] {
    let chosen: Vec<&Item> = input.items.iter().filter(|item| ids.contains(&item.id)).collect();
    assert!(chosen.iter().map(|item| &item.id).eq(ids), "ids are in the order of the input");
    assert!(chosen.iter().all(|item| item.value > 0));
    chosen.iter().fold([0; 3], |[value, cost, risk], item| {
        [value + item.value, cost + item.cost, risk + item.risk]
    })
}

/// Solves, and checks what must hold of every answer.
fn checked(input: &Input, search: Search<'_>) -> Answer {
    let answer = solve(input, search).unwrap();
    assert_eq!(totals(input, &answer.selected), [answer.value, answer.cost, answer.risk]);
    assert!((answer.baseline_value..=answer.upper_bound).contains(&answer.value));
    assert_eq!(answer.improvement, (answer.value - answer.baseline_value).cast_signed());
    assert_eq!(answer.optimality_proven, answer.value == answer.upper_bound);
    assert_eq!(answer.optimal_value, answer.optimality_proven.then_some(answer.value));
    assert_eq!(answer.limits.contains("not proven"), !answer.optimality_proven);

    assert!(answer.pareto.len() <= 12);
    assert_eq!(answer.pareto.last().unwrap().selected, answer.selected);
    let mut cheaper = [0, 0];
    for point in &answer.pareto {
        let [value, cost, risk] = totals(input, &point.selected);
        assert_eq!(point.objectives, [-(value as f64), cost as f64, risk as f64]);
        assert!(cost <= input.budget && risk <= input.max_risk.unwrap_or(u64::MAX));
        assert!(value > cheaper[0] && cost > cheaper[1] || answer.value == 0);
        cheaper = [value, cost];
    }
    answer
}

fn preferred(input: &Input, all: &[[u64; 3]], budget: u64) -> [u64; 3] {
    let max_risk = input.max_risk.unwrap_or(u64::MAX);
    let within = all.iter().filter(|&&[_, cost, risk]| cost <= budget && risk <= max_risk);
    *within.max_by_key(|&&[value, cost, risk]| (value, Reverse((cost, risk)))).unwrap()
}

fn every_subset(input: &Input) -> Vec<[u64; 3]> {
    let mut all = vec![[0; 3]];
    for item in &input.items {
        for at in 0..all.len() {
            let [value, cost, risk] = all[at];
            all.push([value + item.value, cost + item.cost, risk + item.risk]);
        }
    }
    all
}

/// The most value at each cost and risk, by the textbook table.
fn table(input: &Input) -> Vec<[u64; 3]> {
    let index = |amount: u64| usize::try_from(amount).unwrap();
    let all_risk = input.items.iter().map(|item| item.risk).sum();
    let risks = index(input.max_risk.unwrap_or(all_risk)) + 1;
    let mut rows = vec![vec![0; risks]; index(input.budget) + 1];
    for item in &input.items {
        for cost in (index(item.cost)..rows.len()).rev() {
            let [row, from] = rows.get_disjoint_mut([cost, cost - index(item.cost)]).unwrap();
            for (value, without) in row.iter_mut().skip(index(item.risk)).zip(from) {
                *value = (*without + item.value).max(*value);
            }
        }
    }
    let cells = |(row, cost): (Vec<u64>, u64)| {
        row.into_iter().zip(0..).map(move |(value, risk)| [value, cost, risk])
    };
    rows.into_iter().zip(0..).flat_map(cells).collect()
}

fn agrees_with_brute_force(seed: u64, count: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let most_cost = [3, 20, 1_000, HUGE][random.random_range(0..4)];
    let input = task(seed, count, most_cost, [0, 2, 10, 10_000][random.random_range(0..4)]);
    let (answer, all) = (checked(&input, Search::new(seed, 4)), every_subset(&input));
    let best = preferred(&input, &all, input.budget);
    assert_eq!([answer.value, answer.cost, answer.risk], best, "seed {seed}");
    assert_eq!(answer.limits, AS_GIVEN, "seed {seed}");
    for point in &answer.pareto {
        let point = totals(&input, &point.selected);
        assert_eq!(point, preferred(&input, &all, point[1]), "seed {seed}");
    }
    assert!(describe(&input, &[], String::new()).upper_bound >= best[0], "seed {seed}");
}

#[test]
fn small_tasks_and_their_smaller_budgets_agree_with_brute_force() {
    for (seed, count) in (0..2_000).zip((1..=11).cycle()) {
        agrees_with_brute_force(seed, count);
    }
}

#[test]
fn tasks_that_need_two_lists_agree_with_brute_force() {
    for seed in 0..40 {
        agrees_with_brute_force(seed, 17);
    }
}

#[test]
fn larger_tasks_agree_with_a_table() {
    for seed in 0..40 {
        let (most_cost, most_risk) = if seed % 2 == 0 { (40, 4) } else { (1_000, 0) };
        let input = task(seed, 70, most_cost, most_risk);
        let answer = checked(&input, Search::new(seed, DEFAULT_EFFORT));
        let best = preferred(&input, &table(&input), input.budget);
        assert_eq!([answer.value, answer.cost, answer.risk], best, "seed {seed}");
        assert!(answer.optimality_proven, "seed {seed}");
    }
}

#[test]
fn the_bound_holds_wherever_the_steps_run_out() {
    let mut unproven = 0;
    for seed in 0..100 {
        let input = task(seed, 18, HUGE, 10_000);
        let [optimum, ..] = preferred(&input, &every_subset(&input), input.budget);
        for steps in (0..40_000).step_by(2_500) {
            let (mut best, meter) = (Selection::default(), &mut Meter::new(Search::new(seed, 4)));
            meter.allow(steps);
            let bound = most_value(&input.items, Limits::of(&input), &mut best, meter).unwrap();
            assert!((best.totals.value..=bound).contains(&optimum.cast_signed()), "seed {seed}");
            unproven += u32::from(bound > best.totals.value);
        }
    }
    assert!(unproven > 100);
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut amount =
        |most: u64| if random.random() { most - random.random_range(0..most / 4) } else { 1 };
    let amounts = (0..10_000).map(|_| (amount(HUGE), amount(HUGE), amount(10_000))).collect();
    checked(&input(amounts, 1_000 * HUGE, Some(9_000_000)), Search::new(0, 4));
}

#[test]
fn an_unfinished_search_says_so_and_repeats_exactly() {
    let (input, _) = hard_task();
    let answer = checked(&input, Search::new(7, 4));
    assert_eq!((answer.optimal_value, answer.upper_bound), (None, input.budget));
    assert_eq!(answer.pareto.len(), 12);
    assert_eq!(answer, checked(&input, Search::new(7, 4)));
    assert!(checked(&input, Search::new(7, 8)).evaluations > answer.evaluations * 3 / 2);
}

#[test]
fn a_start_is_used_even_if_it_no_longer_fits() {
    let (input, mut start) = hard_task();
    start.push("unknown".parse().unwrap());
    let answer = checked(&input, Search { start: &start, ..Search::new(7, 4) });
    assert_eq!(answer.optimal_value, Some(input.budget));

    let all: Vec<Id> = input.items.iter().map(|item| item.id.clone()).collect();
    checked(&input, Search { start: &all, ..Search::new(7, 4) });
}

#[test]
fn a_search_stops_when_asked() {
    for allowed in [0, 5] {
        let asked = Cell::new(0);
        let should_stop = || asked.replace(asked.get() + 1) == allowed;
        let search = Search { should_stop: &should_stop, ..Search::new(0, 2_500) };
        assert_eq!(solve(&hard_task().0, search), Err(Stopped));
        assert_eq!(asked.get(), allowed + 1);
    }
}

#[test]
fn a_described_selection_is_proven_only_at_the_bound() {
    let input = input(vec![(1, 3, 0), (5, 10, 1), (5, 10, 2)], 10, None);
    let ids: Vec<Id> = input.items.iter().rev().map(|item| item.id.clone()).collect();
    let poor = describe(&input, &ids[2..], "Guessed.".to_owned());
    assert_eq!((poor.value, poor.baseline_value, poor.improvement), (3, 13, -10));
    assert_eq!((poor.optimal_value, poor.upper_bound, poor.evaluations), (None, 20, 0));
    assert_eq!((poor.method.as_str(), poor.pareto.len()), ("Guessed.", 1));

    let best = describe(&input, &ids[..2], String::new());
    assert_eq!(totals(&input, &best.selected), [20, 10, 3]);
    assert_eq!(best.optimal_value, Some(20));
}
