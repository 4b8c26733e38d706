use std::cell::Cell;
use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{describe, solve};
use crate::input::Id;
use crate::schedule::{Answer, DEFAULT_DUE, Input, Job, Operation, Slot};
use crate::search::{DEFAULT_EFFORT, Search, Stopped};

/// Jobs of random lengths up to `longest`, which may skip machines and come back to them.
fn random_input(seed: u64, jobs: u32, longest: u32, machines: u32) -> Input {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let slowest = [3, 20, 100_000][random.random_range(0..3)];
    let latest = slowest * u64::from(longest + jobs * longest / machines) / 2;
    let jobs = (0..jobs).map(|number| {
        let operations =
            (0..random.random_range(longest.div_ceil(2)..=longest)).map(|_| Operation {
                machine: id(format!("m{}", random.random_range(0..machines))),
                duration: random.random_range(1..=slowest),
            });
        let operations = operations.collect();
        Job { id: id(format!("j{number}")), operations, due: random.random_range(0..=latest) }
    });
    Input { jobs: jobs.collect(), unit: "hours".into() }
}

fn id(text: impl AsRef<str>) -> Id {
    text.as_ref().parse().unwrap()
}

fn totals(answer: &Answer) -> (u64, u64) {
    (answer.makespan, answer.tardiness)
}

/// Checks that each operation runs once and as early as its job and machine allow, and the totals.
fn check(input: &Input, answer: &Answer) {
    let (mut jobs, mut machines, mut order) = (HashMap::new(), HashMap::new(), Vec::new());
    assert!(answer.operations.is_sorted_by_key(|slot| slot.start));
    for slot in &answer.operations {
        let (done, ready) = jobs.get(&slot.job).copied().unwrap_or((0, 0));
        let job = input.jobs.iter().find(|job| job.id == slot.job).unwrap();
        let Operation { machine, duration } = job.operations[done].clone();
        let start = ready.max(machines.insert(&slot.machine, slot.end).unwrap_or(0));
        let end = start + duration;
        assert_eq!(*slot, Slot { job: job.id.clone(), operation: done, machine, start, end });
        jobs.insert(&slot.job, (done + 1, end));
        order.extend((done == 0).then(|| job.id.clone()));
    }
    assert!(input.jobs.iter().all(|job| jobs[&job.id].0 == job.operations.len()));
    let tardiness = input.jobs.iter().map(|job| jobs[&job.id].1.saturating_sub(job.due)).sum();
    assert_eq!(totals(answer), (machines.into_values().max().unwrap(), tardiness));
    assert_eq!(answer.order, order);
    assert!((answer.lower_bound..=answer.baseline_makespan).contains(&answer.makespan));
    assert_eq!(answer.optimality_proven, answer.makespan == answer.lower_bound);
}

/// The least totals over every way to go on from the `placed` operations.
fn exhaust<'a>(input: &'a Input, placed: &mut Vec<(usize, &'a Id, u64)>) -> (u64, u64) {
    let (mut best, mut totals) = (None, (0, 0));
    for (number, job) in input.jobs.iter().enumerate() {
        let own = placed.iter().filter(|slot| slot.0 == number);
        let (done, ready) = own.fold((0, 0), |(done, _), slot| (done + 1, slot.2));
        totals = (totals.0.max(ready), totals.1 + ready.saturating_sub(job.due));
        if let Some(Operation { machine, duration }) = job.operations.get(done) {
            let free = placed.iter().rfind(|slot| slot.1 == machine).map_or(0, |slot| slot.2);
            placed.push((number, machine, ready.max(free) + duration));
            best = best.into_iter().chain([exhaust(input, placed)]).min();
            placed.pop();
        }
    }
    best.unwrap_or(totals)
}

#[test]
fn schedules_of_many_shapes_are_valid() {
    let shapes =
        [(1, 1, 1), (1, 300, 4), (300, 1, 1), (2, 60, 2), (12, 8, 3), (9, 9, 9), (30, 3, 40)];
    for (seed, (jobs, longest, machines)) in (0..28).zip(shapes.into_iter().cycle()) {
        let input = random_input(seed, jobs, longest, machines);
        check(&input, &solve(&input, Search::new(seed, 4)).unwrap());
    }
}

#[test]
fn tiny_tasks_get_the_optimum_and_a_proof() {
    let shapes = [(3, 4, 3), (4, 2, 2), (7, 1, 1), (2, 7, 3), (4, 3, 3), (3, 3, 2)];
    for (seed, (jobs, longest, machines)) in (0..48).zip(shapes.into_iter().cycle()) {
        let input = random_input(seed, jobs, longest, machines);
        let answer = solve(&input, Search::new(seed, DEFAULT_EFFORT)).unwrap();
        let optimum = exhaust(&input, &mut Vec::new());
        check(&input, &answer);
        assert_eq!((totals(&answer), answer.lower_bound), (optimum, optimum.0), "seed {seed}");
    }
}

#[test]
fn the_bound_beside_a_poor_schedule_is_never_above_the_optimum() {
    for seed in 0..200 {
        let input = random_input(seed, 3, 4, 3);
        let answer = describe(&input, one_at_a_time(&input, 0), String::new());
        assert!(answer.lower_bound <= exhaust(&input, &mut Vec::new()).0, "seed {seed}");
    }
}

/// A valid schedule that begins at `now` and never runs two operations at once.
fn one_at_a_time(input: &Input, mut now: u64) -> Vec<Slot> {
    let mut slots = Vec::new();
    for job in &input.jobs {
        for (operation, Operation { machine, duration }) in
            job.operations.iter().cloned().enumerate()
        {
            slots.push(Slot {
                job: job.id.clone(),
                operation,
                machine,
                start: now,
                end: now + duration,
            });
            now += duration;
        }
    }
    slots
}

#[test]
fn a_described_schedule_keeps_its_times_however_late() {
    let input = random_input(1, 3_000, 1, 2);
    let slots = one_at_a_time(&input, (1 << 53) - (1 << 30));
    let answer = describe(&input, slots.iter().rev().cloned().collect(), "Guessed.".into());
    assert_eq!(answer.operations, slots);
    assert_eq!(totals(&answer), (slots[2_999].end, u64::MAX));
    assert!(answer.improvement < 0 && !answer.optimality_proven);
    assert_eq!((answer.evaluations, answer.method.as_str()), (0, "Guessed."));
}

#[test]
fn the_search_ends_when_nothing_can_improve() {
    let mut input = random_input(2, 50, 1, 1);
    input.jobs.iter_mut().for_each(|job| job.due = DEFAULT_DUE);
    let answer = solve(&input, Search::new(1, 2_500)).unwrap();
    assert!(answer.optimality_proven && answer.evaluations < 1_000);
}

#[test]
fn the_result_is_no_worse_than_its_start() {
    let input = random_input(3, 20, 20, 15);
    let good = solve(&input, Search::new(1, 30)).unwrap();
    let quick = Search::new(2, 4);
    assert!(totals(&solve(&input, quick).unwrap()) > totals(&good));

    let mut start: Vec<_> = good.operations.iter().map(|slot| slot.job.clone()).collect();
    start.insert(5, id("unknown"));
    start.push(id("j0"));
    assert!(totals(&solve(&input, Search { start: &start, ..quick }).unwrap()) <= totals(&good));
    check(&input, &solve(&input, Search { start: &start[40..90], ..quick }).unwrap());
}

#[test]
fn a_stop_is_obeyed_at_any_checkpoint() {
    let input = random_input(4, 15, 12, 10);
    for allowed in [0, 1, 3, 9, 15] {
        let asked = Cell::new(0);
        let should_stop = &|| asked.replace(asked.get() + 1) >= allowed;
        assert_eq!(solve(&input, Search { should_stop, ..Search::new(1, 8) }), Err(Stopped));
        assert_eq!(asked.get(), allowed + 1);
    }
}

#[test]
fn the_same_input_gives_the_same_result() {
    let input = random_input(5, 12, 10, 8);
    assert_eq!(solve(&input, Search::new(7, 8)), solve(&input, Search::new(7, 8)));
}
