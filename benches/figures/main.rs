//! Every benchmark, or those that are named. `docs/performance.md` has the methods and the figures.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step ends the benchmark")]

mod console;
mod continuity;
mod demo;
mod examples;
mod history;
mod inputs;
mod long_lived;
mod measuring;
mod projects;
mod sandbox;
mod speed;
mod tasks;
mod verdicts;

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/executables/support/mod.rs"]
mod support;

use std::process::ExitCode;

use measuring::Table;

type Benchmark = (&'static str, fn(&mut Table));

/// The quickest first.
const BENCHMARKS: [Benchmark; 16] = [
    ("demo", demo::run),
    ("speed", speed::run),
    ("sandbox", sandbox::run),
    ("requests", long_lived::costs),
    ("examples", examples::run),
    ("task-searches", tasks::searches),
    ("task-ceilings", tasks::ceilings),
    ("task-forecasts", tasks::forecasts),
    ("projects", projects::run),
    ("inputs", inputs::run),
    ("history", history::run),
    ("formations", history::formations),
    ("console", console::run),
    ("continuity", continuity::run),
    ("verdicts", verdicts::run),
    ("small-gains", long_lived::small_gains),
];

fn main() -> ExitCode {
    let (names, mut table) = (BENCHMARKS.map(|(name, _)| name), Table::default());
    // An argument with a slash is the folder of the tasks' instances.
    let is_name = |argument: &String| argument != "--bench" && !argument.contains('/');
    let asked: Vec<_> = std::env::args().skip(1).filter(is_name).collect();
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("`{unknown}` is none of {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in BENCHMARKS {
        if asked.is_empty() || asked.iter().any(|wanted| wanted == name) {
            println!("\n== {name}");
            run(&mut table);
        }
    }
    table.finish()
}
