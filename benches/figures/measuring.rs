//! What the benchmarks share.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use crate::support::processes::{command_line, descendants};

/// Prints each figure as it comes, and remembers whether a target was missed.
#[derive(Default)]
pub(crate) struct Table {
    has_missed: bool,
}

impl Table {
    pub(crate) fn note(&self, what: &str, figure: f64) {
        println!("{what:<56} {figure:>8.2}");
    }

    pub(crate) fn at_most(&mut self, what: &str, figure: f64, target: f64) {
        self.judge(what, figure, &format!("at most {target}"), figure <= target);
    }

    pub(crate) fn at_least(&mut self, what: &str, figure: f64, target: f64) {
        self.judge(what, figure, &format!("at least {target}"), figure >= target);
    }

    fn judge(&mut self, what: &str, figure: f64, target: &str, is_met: bool) {
        println!("{what:<56} {figure:>8.2}   {target}: {}", if is_met { "met" } else { "MISSED" });
        self.has_missed |= !is_met;
    }

    pub(crate) fn finish(self) -> ExitCode {
        if self.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

pub(crate) fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

pub(crate) fn median(figures: impl IntoIterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.into_iter().collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Runs `command`, and returns the peak resident size, in MiB, of each of our processes. That size
/// counts code and stacks too, so the heap is smaller.
pub(crate) fn peak_memory(command: &mut Command) -> BTreeMap<String, f64> {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let (first, mut peaks) = (Pid::from_raw(child.id().cast_signed()), BTreeMap::new());
    while child.try_wait().unwrap().is_none() {
        for process in [vec![first], descendants(first)].concat() {
            let line = command_line(process);
            let name = line.split(' ').next().and_then(|path| path.rsplit('/').next()).unwrap();
            if let Some(mib) = peak_mib(process).filter(|_| name.starts_with("successor")) {
                let peak: &mut f64 = peaks.entry(name.to_owned()).or_default();
                *peak = peak.max(mib);
            }
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success());
    peaks
}

fn peak_mib(process: Pid) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(figure.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
