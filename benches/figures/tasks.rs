//! The task engines on public instances, beside CP-SAT and Theta, and their memory at each ceiling.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::measuring::{Table, peak_memory};
use crate::support::{Lab, Outcome, PROJECT};

/// The job shops that must be solved to their optimum.
const EASY: [&str; 5] = ["ft06", "la01", "la02", "la05", "la06"];

#[derive(Deserialize)]
struct Series {
    observations: Vec<f64>,
    future: Vec<f64>,
    /// What the Theta method forecasts.
    #[serde(default)]
    theta: Vec<f64>,
}

/// The folder of instances that the benchmark was given.
fn instances() -> Option<PathBuf> {
    let folder =
        std::env::args().skip(1).map(PathBuf::from).find(|path| path.join("optima.json").exists());
    folder.or_else(|| {
        println!("skipped: name the folder of instances, as docs/performance.md describes it");
        None
    })
}

/// What one of the Python programs beside this file prints.
fn peer(program: &str, arguments: &[&str]) -> String {
    let script = format!("{PROJECT}/benches/figures/programs/{program}");
    Outcome::of(Command::new("python3").arg(script).args(arguments)).exits(0).stdout()
}

/// The result of the task in `file`, and the seconds of the whole command.
fn run_task(lab: &Lab, file: &Path) -> (Value, f64) {
    let started = Instant::now();
    let outcome = lab.run(&["run", file.to_str().unwrap()]);
    let seconds = started.elapsed().as_secs_f64();
    (outcome.exits(0).json()["result"].take(), seconds)
}

pub(crate) fn searches(table: &mut Table) {
    let Some(folder) = instances() else { return };
    let optima: Value =
        serde_json::from_slice(&fs::read(folder.join("optima.json")).unwrap()).unwrap();
    let (lab, mut gaps, mut longest) = (Lab::new(), Vec::new(), 0_f64);
    for (file, optimum) in optima.as_object().unwrap() {
        let (path, optimum) = (folder.join(file), optimum.as_f64().unwrap());
        let (name, (result, seconds)) =
            (path.file_stem().unwrap().to_str().unwrap(), run_task(&lab, &path));
        let Some(makespan) = result["makespan"].as_f64() else {
            table.at_least(
                &format!("{name}: proved value"),
                result["optimal_value"].as_f64().unwrap_or(0.0),
                optimum,
            );
            table.at_most(&format!("{name}: s"), seconds, 2.0);
            continue;
        };
        let theirs = peer("cp_sat.py", &[path.to_str().unwrap(), &seconds.to_string()]);
        let gap =
            [makespan, theirs.trim().parse().unwrap()].map(|found| 100.0 * (found / optimum - 1.0));
        let what = format!(
            "{name}: gap, % ({seconds:.2} s; bound {}; CP-SAT {:.2})",
            result["lower_bound"], gap[1]
        );
        if EASY.contains(&name) {
            table.at_most(&what, gap[0], 0.0)
        } else {
            table.note(&what, gap[0])
        }
        gaps.push(gap);
        longest = longest.max(seconds);
    }
    table.at_most("job shops: mean gap, %", mean(gaps.iter().map(|gap| gap[0])), 1.0);
    table.note("CP-SAT: mean gap, %", mean(gaps.iter().map(|gap| gap[1])));
    table.at_most("job shops: the longest, s", longest, 10.0);
}

fn mean(figures: impl Iterator<Item = f64> + Clone) -> f64 {
    figures.clone().sum::<f64>() / figures.count() as f64
}

fn smape(future: &[f64], forecast: &[f64]) -> f64 {
    mean(
        future.iter().zip(forecast).map(|(true_one, said)| {
            200.0 * (true_one - said).abs() / (true_one.abs() + said.abs())
        }),
    )
}

pub(crate) fn forecasts(table: &mut Table) {
    let Some(folder) = instances() else { return };
    let hourly =
        Outcome::of(Command::new("gzip").arg("-dc").arg(folder.join("m4-hourly.jsonl.gz")))
            .exits(0)
            .stdout();
    let m3 = [("yearly", 1), ("quarterly", 4), ("monthly", 12)].map(|(name, season)| {
        (format!("M3 {name}"), season, peer("m3.py", &[name, &season.to_string()]))
    });
    for (name, season, lines) in [("M4 hourly".to_owned(), 24, hourly)].into_iter().chain(m3) {
        let all: Vec<Series> =
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let (lab, mut errors, mut covered, mut longest) =
            (Lab::new(), Vec::new(), Vec::new(), 0_f64);
        for Series { observations, future, .. } in &all {
            let work = json!({"kind": "forecast", "observations": observations, "season": season, "horizon": future.len()});
            let (result, seconds) = run_task(
                &lab,
                &lab.write("task.json", json!({"goal": "Forecast", "work": work}).to_string()),
            );
            let numbers = |list: &Value| Vec::<f64>::deserialize(list).unwrap();
            let band = numbers(&result["intervals"][0]["lower"])
                .into_iter()
                .zip(numbers(&result["intervals"][0]["upper"]));
            covered.extend(band.zip(future).map(|((lower, upper), value)| {
                if (lower..=upper).contains(value) { 100.0 } else { 0.0 }
            }));
            errors.push(smape(future, &numbers(&result["forecast"])));
            longest = longest.max(seconds);
        }
        let theta = mean(all.iter().map(|series| smape(&series.future, &series.theta)));
        let target = if theta.is_nan() { 12.5 } else { (theta * 100.0).round() / 100.0 };
        table.at_most(&format!("{name}: sMAPE"), mean(errors.into_iter()), target);
        table.at_most(&format!("{name}: the longest, s"), longest, 0.5);
        table.at_least(
            &format!("{name}: the 80% interval covers, %"),
            mean(covered.iter().copied()),
            70.0,
        );
        table.at_most(&format!("{name}: the same"), mean(covered.into_iter()), 90.0);
    }
}

/// The `work` of each kind at its ceiling, with long ids and hard numbers.
fn largest() -> [Value; 5] {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut draw = |most: u64| random.random_range(1..=most);
    let id = |number: u64| format!("{number:064}");
    let item = |number| {
        let cost = draw(100_000_000_000);
        json!({"id": id(number), "cost": cost, "value": cost + 10_000_000_000, "risk": draw(10_000)})
    };
    let items: Value = (0..10_000).map(item).collect();
    let job = |number| {
        let operations: Value = (0..100)
            .map(|_| json!({"machine": id(draw(100)), "duration": draw(100_000)}))
            .collect();
        json!({"id": id(number), "due": 1000, "operations": operations})
    };
    let jobs: Value = (0..100).map(job).collect();
    let observations: Value =
        (0..100_000).map(|step| (step % 24) as f64 + draw(1 << 40) as f64 / 7e11).collect();
    let source = |number| {
        let text: String = (0..500)
            .map(|_| format!("The \"pump\" {:09} was late in May.\r\n\n", draw(999_999_999)))
            .collect();
        json!({"id": id(number), "title": "Notes", "text": text})
    };
    let sources: Value = (0..1000).map(source).collect();
    let case = |_| {
        let numbers: Vec<_> = (0..100).map(|_| draw(1000)).collect();
        json!({"args": [numbers], "expected": numbers})
    };
    let heldout: Value = (0..10_000).map(case).collect();
    [
        json!({"kind": "allocation", "items": items, "budget": 250_000_000_000_000_u64, "max_risk": 25_000_000}),
        json!({"kind": "schedule", "jobs": jobs}),
        json!({"kind": "forecast", "observations": observations, "season": 24, "horizon": 10_000, "holdout": 33_333}),
        json!({"kind": "research", "sources": sources}),
        json!({"kind": "code", "heldout": heldout, "candidate": "def solve(numbers): return numbers"}),
    ]
}

pub(crate) fn ceilings(table: &mut Table) {
    for work in largest() {
        let (lab, kind) = (Lab::new(), work["kind"].as_str().unwrap());
        lab.configure(&json!({"allow_code_execution": true}));
        lab.write("task.json", json!({"goal": "Why was the pump late?", "work": work}).to_string());
        let (peak, started) =
            (|words: &[&str]| peak_memory(&mut lab.successor(words))["successor"], Instant::now());
        table.at_most(&format!("{kind}: run, MiB"), peak(&["run", "task.json"]), 256.0);
        table.note(&format!("{kind}: run, s"), started.elapsed().as_secs_f64());
        let (task, key) =
            (lab.json(&["list"]).json()["tasks"][0].take(), lab.json(&["init"]).text("public_key"));
        let [id, hash] = ["id", "result_hash"].map(|name| task[name].as_str().unwrap());
        let later = [
            peak(&[
                "review",
                id,
                "--revision",
                "3",
                "--result-hash",
                hash,
                "--approve",
                "--note",
                "Read.",
            ]),
            peak(&["report", id, "--output", "page.html"]),
            peak(&["export", id, "--output", "export.json"]),
            peak(&["verify-export", "export.json", "--public-key", &key]),
        ];
        table.at_most(
            &format!("{kind}: review, report, export and verify, MiB"),
            later.into_iter().fold(0.0, f64::max),
            256.0,
        );
    }
}
