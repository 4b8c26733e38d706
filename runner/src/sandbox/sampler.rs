//! Watches a running program's memory, processes and files. It has a thread of its own, so that a
//! slow sample never delays the supervisor's clock.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::statvfs::statvfs;
use nix::unistd::Pid;
use successor_protocol::fault::Stop;
use successor_protocol::limits;

use super::plan::{Plan, Writes};
use super::tree::{self, ProcessTree, Size};

/// The least pause between samples, and how many times a sample's own duration a pause must be.
const USUAL_PACE: (Duration, u32) = (Duration::from_millis(10), 10);
/// The same, where the verdict rests on memory.
const CLOSE_PACE: (Duration, u32) = (Duration::from_millis(1), 2);

pub(super) struct Sampler<'a> {
    plan: &'a Plan,
    streams: [&'a File; 2],
    /// The most that the processes and the scratch files held together.
    pub(super) peak_bytes: u64,
    /// The processor time of each process, when it was last seen.
    cpu_ns: HashMap<Pid, u64>,
    /// The scratch bytes on the host's disk. Counting them is slow, so it has a pace of its own.
    disk_bytes: u64,
    next_count: Instant,
    next_sample: Instant,
}

/// A sampler that its own thread shares with the one that holds the clock.
///
/// A sample takes as long as a short request, and would disturb whichever system is being timed.
/// So a long-lived program is sampled between its turns, and within a turn only if that is long.
pub(super) struct SharedSampler<'a> {
    sampler: Mutex<Sampler<'a>>,
    /// None while the program is held.
    running_since: Mutex<Option<Instant>>,
    /// The limit that the program was found to be past.
    pub(super) passed_limit: OnceLock<Stop>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> SharedSampler<'a> {
    pub(super) fn new(plan: &'a Plan, streams: [&'a File; 2]) -> Self {
        let (sampler, running_since) =
            (Sampler::new(plan, streams).into(), Some(Instant::now()).into());
        Self { sampler, running_since, passed_limit: OnceLock::new() }
    }

    pub(super) fn sampler(&self) -> MutexGuard<'_, Sampler<'a>> {
        locked(&self.sampler)
    }

    pub(super) fn set_running(&self, is_running: bool) {
        *locked(&self.running_since) = is_running.then(Instant::now);
    }

    /// Takes a sample if one is due.
    pub(super) fn look(&self) {
        if let Some(stop) = self.sampler().look() {
            self.passed_limit.get_or_init(|| stop);
        }
    }

    /// Samples until the program passes a limit, or the sender of `ended` is dropped.
    pub(super) fn watch(&self, ended: &Receiver<()>) {
        let least = self.sampler().least_pause();
        loop {
            let running_since = *locked(&self.running_since);
            if running_since.is_some_and(|since| since.elapsed() >= least) {
                self.look();
            }
            let pause = self.sampler().next_sample.saturating_duration_since(Instant::now());
            if self.passed_limit.get().is_some()
                || ended.recv_timeout(pause.max(least)) != Err(RecvTimeoutError::Timeout)
            {
                return;
            }
        }
    }
}

impl<'a> Sampler<'a> {
    fn new(plan: &'a Plan, streams: [&'a File; 2]) -> Self {
        let (peak_bytes, cpu_ns, disk_bytes) = Default::default();
        let now = Instant::now();
        Self { plan, streams, peak_bytes, cpu_ns, disk_bytes, next_count: now, next_sample: now }
    }

    pub(super) fn cpu_ns(&self) -> u64 {
        self.cpu_ns.values().sum()
    }

    pub(super) fn least_pause(&self) -> Duration {
        self.pause_after(Duration::ZERO)
    }

    fn pause_after(&self, work: Duration) -> Duration {
        let (least, spacing) = if self.plan.precision.memory { CLOSE_PACE } else { USUAL_PACE };
        least.max(work * spacing)
    }

    /// Takes a sample if one is due, and gives the limit that the program is past.
    fn look(&mut self) -> Option<Stop> {
        let began = Some(Instant::now()).filter(|now| *now >= self.next_sample)?;
        let tree = ProcessTree::sample();
        let (mut outcome, work) = (self.sample(&tree), began.elapsed());
        if began >= self.next_count {
            outcome = outcome.and_then(|()| self.count_files(&tree));
            self.next_count = Instant::now() + self.pause_after(began.elapsed() - work);
        }
        self.next_sample = Instant::now() + self.pause_after(work);
        outcome.err()
    }

    /// The limit that the program is past at its end, if any.
    pub(super) fn last_look(&mut self) -> Option<Stop> {
        let tree = ProcessTree::sample();
        let files = self.count_files(&tree);
        self.sample(&tree).and(files).err()
    }

    fn sample(&mut self, tree: &ProcessTree) -> Result<(), Stop> {
        let Plan { limits, output_bytes, .. } = self.plan;
        for (process, _) in &tree.processes {
            let known = self.cpu_ns.entry(*process).or_default();
            *known = tree::cpu_ns(*process).max(*known);
        }
        let room = self
            .plan
            .has_private_root()
            .then(|| statvfs(self.plan.scratch_inside()).ok())
            .flatten();
        let in_memory =
            room.map_or(0, |room| (room.blocks() - room.blocks_free()) * room.fragment_size());
        let scratch = in_memory + self.disk_bytes;
        let memory = tree.memory(self.peak_bytes.saturating_sub(scratch).min(limits.memory_bytes));
        self.peak_bytes = self.peak_bytes.max(scratch + memory.unwrap_or(0));
        let too_long =
            |stream: &&File| stream.metadata().is_ok_and(|file| file.len() > *output_bytes);
        let is_full =
            room.is_some_and(|room| room.blocks_available() == 0 || room.files_available() == 0);
        if self.streams.iter().any(too_long) {
            Err(Stop::Output)
        } else if memory.is_some_and(|memory| memory > limits.memory_bytes) {
            Err(Stop::Memory)
        } else if tree.threads > limits.processes.into() {
            Err(Stop::Processes)
        } else if is_full || scratch > limits.memory_bytes {
            Err(Stop::Scratch)
        } else {
            Ok(())
        }
    }

    fn count_files(&mut self, tree: &ProcessTree) -> Result<(), Stop> {
        let plan = self.plan;
        let growth = |folder: &Path, before: Size| {
            let size =
                Size::within(folder, plan.scratch_limit().plus(before)).ok_or(Stop::Scratch)?;
            Ok(size.bytes.saturating_sub(before.bytes))
        };
        let mut bytes = if plan.has_private_root() {
            tree.unlinked_bytes(plan.scratch_inside().metadata().ok().map(|found| found.dev()))
        } else {
            tree.unlinked_bytes(None) + growth(&plan.scratch, Size::default())?
        };
        if let Writes::InPlace(before) = plan.writes {
            bytes += growth(plan.snapshot_inside(), before)?;
        }
        self.disk_bytes = bytes;
        plan.working_copy_inside().map(|folder| growth(folder, Size::default())).transpose()?;
        if let Some(((_, most), folder)) = plan.answers.as_ref().zip(plan.answers_inside()) {
            // Small files take whole blocks here. The exact limit holds once the answer is packed.
            let entries = 2 * limits::SNAPSHOT_ENTRIES as u64;
            Size::within(folder, Size { bytes: most + 4096 * entries, entries })
                .ok_or(Stop::Output)?;
        }
        Ok(())
    }
}
