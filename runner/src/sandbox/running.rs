//! A program's processes, as their supervisor waits for them, holds them and ends them.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::signalfd::SignalFd;
use nix::unistd::{Pid, getpid};
use successor_protocol::fault::Stop;
use successor_protocol::receipt::Usage;

use super::asked_calls::AskedCalls;
use super::plan::Plan;
use super::sampler::SharedSampler;
use super::supervisor::nanoseconds;
use super::sys;
use super::tree::{self, ProcessTree};

/// How long a thread gets to leave the kernel when it is to be held. One that waits in `vfork` for
/// a child that is held never does, but cannot run code of its own either.
const HOLDING_TIME: Duration = Duration::from_millis(20);

/// Stands for the calling thread.
const SELF: Pid = Pid::from_raw(0);

/// When a run ended, and how it failed if it did.
pub(super) type Ending = (Instant, Option<Stop>);

/// A running program. Dropping this value kills all of its processes.
pub(super) struct RunningProgram<'a> {
    plan: &'a Plan,
    signals: &'a SignalFd,
    /// The first process, which leads the process group.
    pub(super) first: Pid,
    pub(super) started: Instant,
    /// The processor time that the first process spent on our set-up.
    pub(super) set_up_cpu_ns: u64,
    pub(super) calls: Option<AskedCalls<'a>>,
    status: Option<ExitStatus>,
    is_gone: bool,
    usage: Usage,
    /// The processes and threads that are traced, and whose time is not counted yet.
    traced: HashSet<Pid>,
    /// While the program is held, each thread that has stopped, and how.
    held: Option<Vec<(Pid, ExitStatus)>>,
    /// The threads that have been told to stop, and have not yet.
    stopping: HashSet<Pid>,
    sampling: Arc<SharedSampler<'a>>,
    /// Whether it has ever had a second thread or process.
    has_spawned: bool,
    /// The processors that it may use, and the one of them that it is kept on for now.
    processors: Option<CpuSet>,
    pinned_to: Option<usize>,
}

impl<'a> RunningProgram<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        signals: &'a SignalFd,
        first: Pid,
        streams: [&'a File; 2],
    ) -> Self {
        Self {
            plan,
            signals,
            first,
            started: Instant::now(),
            set_up_cpu_ns: 0,
            calls: None,
            status: None,
            is_gone: false,
            usage: Usage::default(),
            traced: plan.is_traced().then_some(first).into_iter().collect(),
            held: None,
            stopping: HashSet::new(),
            sampling: Arc::new(SharedSampler::new(plan, streams)),
            has_spawned: false,
            processors: sched_getaffinity(SELF).ok(),
            pinned_to: None,
        }
    }

    pub(super) fn time_limit(&self) -> Duration {
        Duration::from_millis(self.plan.limits.time_ms)
    }

    /// Samples the program while `work` sees it to its end, and then kills what is left of it.
    pub(super) fn within_limits(
        &mut self,
        work: impl FnOnce(&mut Self) -> io::Result<Ending>,
    ) -> io::Result<(Option<Stop>, Usage)> {
        // A run that is over before its first sample is spared the sampler's thread.
        let is_ordinary = self.plan.requests.is_none();
        if is_ordinary {
            let pause = self.sampling.sampler().least_pause();
            self.wait_for_end_until(self.started + pause.min(self.time_limit()))?;
        }
        let (ended, failure) =
            if is_ordinary && self.is_over() { work(self) } else { self.sampled(work) }?;
        let is_too_large = self.usage.peak_bytes > self.plan.limits.memory_bytes;
        // Passing a limit often causes a crash, so the limit is reported in preference to the
        // crash.
        let stop = (failure.filter(|stop| *stop == Stop::Time))
            .or(self.sampling.passed_limit.get().copied())
            .or_else(|| self.sampling.sampler().last_look())
            .or(is_too_large.then_some(Stop::Memory))
            .or(failure);
        self.kill_all();
        let sampler = self.sampling.sampler();
        Ok((
            stop,
            Usage {
                wall_ns: nanoseconds(ended - self.started),
                cpu_ns: self.usage.cpu_ns.max(sampler.cpu_ns()).saturating_sub(self.set_up_cpu_ns),
                peak_bytes: self.usage.peak_bytes.max(sampler.peak_bytes),
            },
        ))
    }

    fn sampled(
        &mut self,
        work: impl FnOnce(&mut Self) -> io::Result<Ending>,
    ) -> io::Result<Ending> {
        let (running, is_ended) = mpsc::channel();
        std::thread::scope(|scope| {
            let sampling = Arc::clone(&self.sampling);
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                sampling.watch(&is_ended);
                if sampling.passed_limit.get().is_some() {
                    // This wakes the first thread.
                    let _ = kill(getpid(), Signal::SIGCHLD);
                }
            })?;
            let ending = work(self);
            drop(running);
            // The next fork needs the thread to be gone, and a scope only waits for its work.
            thread.join().map_err(|_| Errno::ECHILD)?;
            ending
        })
    }

    /// Waits until the program is gone, has failed, or is past a limit.
    pub(super) fn wait_for_end(&mut self) -> io::Result<Ending> {
        let deadline = self.started + self.time_limit();
        self.wait_for_end_until(deadline)?;
        let now = Instant::now();
        Ok((now, (now > deadline).then_some(Stop::Time).or_else(|| self.failure())))
    }

    fn wait_for_end_until(&mut self, deadline: Instant) -> io::Result<()> {
        self.reap(deadline).and_then(|()| self.wait_until(deadline, Self::is_over))
    }

    /// Whether the program is gone, has failed, or is past a limit.
    pub(super) fn is_over(&self) -> bool {
        self.is_gone
            || self.status.is_some_and(|status| !status.success() || self.plan.is_build)
            || self.sampling.passed_limit.get().is_some()
    }

    pub(super) fn failure(&self) -> Option<Stop> {
        let status = self.status.filter(|status| !status.success())?;
        let byte = |number: i32| number.try_into().unwrap_or(u8::MAX);
        Some(match status.signal() {
            Some(libc::SIGXFSZ) => Stop::Output,
            Some(signal) => Stop::Signal(byte(signal)),
            None => Stop::Status(status.code().map_or(u8::MAX, byte)),
        })
    }

    /// The processor time of a traced program so far.
    pub(super) fn cpu_ns(&self) -> u64 {
        // Only a process's first thread has a clock, which covers all of its threads.
        self.usage.cpu_ns + self.traced.iter().map(|process| tree::cpu_ns(*process)).sum::<u64>()
    }

    /// Stops every thread of a traced program, until [`Self::release`].
    pub(super) fn hold(&mut self) -> io::Result<()> {
        self.held = Some(Vec::new());
        let mut told = Vec::new();
        for &thread in &self.traced {
            if sys::interrupt(thread).is_ok() && self.stopping.insert(thread) {
                told.push(thread);
            }
        }
        let has_stopped = |own: &Self| !told.iter().any(|thread| own.stopping.contains(thread));
        self.wait_until(Instant::now() + HOLDING_TIME, has_stopped)?;
        self.sampling.set_running(false);
        self.sampling.look();
        Ok(())
    }

    /// Whether one processor is all that a traced program has had use for, and it has not chosen any.
    pub(super) fn can_be_pinned(&self) -> bool {
        !self.has_spawned
            && (self.pinned_to.is_some() || sched_getaffinity(self.first).ok() == self.processors)
    }

    /// Keeps the program and this thread on one `processor`, or with None lets them use all again.
    pub(super) fn pin(&mut self, processor: Option<usize>) {
        let mut only = CpuSet::new();
        let processor = processor.filter(|number| !self.has_spawned && only.set(*number).is_ok());
        let allowed = processor.map(|_| only).or(self.processors);
        if let Some(allowed) = allowed.filter(|_| processor != self.pinned_to) {
            self.pinned_to = processor;
            // Where the host forbids this, the times are only noisier.
            for thread in self.traced.iter().chain([&SELF]) {
                let _ = sched_setaffinity(*thread, &allowed);
            }
        }
    }

    pub(super) fn release(&mut self) {
        self.sampling.set_running(true);
        for (thread, status) in self.held.take().into_iter().flatten() {
            sys::resume(thread, status);
        }
    }

    /// Collects the processes that have ended or stopped. A program could stop again and again to
    /// keep us from the clock, so this gives up at `deadline`.
    fn reap(&mut self, deadline: Instant) -> io::Result<()> {
        loop {
            let process = match sys::changed_child() {
                Ok(Some(process)) => process,
                Ok(None) => return Ok(()),
                Err(Errno::ECHILD) => {
                    self.is_gone = true;
                    return Ok(());
                }
                Err(errno) => return Err(errno.into()),
            };
            // A tracer sees every process end, even one whose parent ignores SIGCHLD, and can
            // read its clock until it is collected.
            let own_ns = self.plan.is_traced().then(|| tree::cpu_ns(process));
            let Some((status, used)) = sys::collect(process)? else { continue };
            self.stopping.remove(&process);
            if status.stopped_signal().is_some() {
                if self.traced.insert(process) {
                    self.has_spawned = true;
                    self.pin(None);
                }
                if let Some(held) = &mut self.held {
                    held.push((process, status));
                    continue;
                }
                sys::resume(process, status);
                if Instant::now() > deadline {
                    // The next wait must look for what is still to be collected.
                    return Ok(kill(getpid(), Signal::SIGCHLD)?);
                }
                continue;
            }
            if process == self.first {
                self.status.get_or_insert(status);
            }
            let in_ns = |time: libc::timeval| {
                (time.tv_sec * 1_000_000 + time.tv_usec).unsigned_abs() * 1000
            };
            self.usage.cpu_ns += match own_ns {
                // An orphan comes to us a second time, as its new parent.
                Some(own_ns) => own_ns * u64::from(self.traced.remove(&process)),
                None => in_ns(used.ru_utime) + in_ns(used.ru_stime),
            };
            self.usage.peak_bytes = self.usage.peak_bytes.max(used.ru_maxrss.unsigned_abs() * 1024);
        }
    }

    pub(super) fn wait_until(
        &mut self,
        deadline: Instant,
        is_done: impl Fn(&Self) -> bool,
    ) -> io::Result<()> {
        while !is_done(self) && Instant::now() <= deadline {
            self.wait(deadline, Vec::new())?;
        }
        Ok(())
    }

    /// Waits for one of `others`, or for a process to end or stop, or answers one of its calls.
    /// Fails if the supervisor's parent is gone or a signal cancels the run.
    pub(super) fn wait(&mut self, deadline: Instant, others: Vec<PollFd<'_>>) -> io::Result<()> {
        let channel = io::stdin();
        let listener = self.calls.as_ref().and_then(AskedCalls::listener);
        let own = [self.signals.as_fd(), channel.as_fd()].into_iter().chain(listener);
        let mut watched: Vec<_> =
            own.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).chain(others).collect();
        ppoll(&mut watched, Some(deadline.saturating_duration_since(Instant::now()).into()), None)?;
        let [has_signals, mut cancelled] = [0, 1].map(|place| watched[place].any() == Some(true));
        let asked = listener.and_then(|_| watched[2].revents()).filter(|events| !events.is_empty());
        if let Some((calls, events)) = self.calls.as_mut().zip(asked) {
            calls.serve(events);
        }
        while has_signals && let Some(signal) = self.signals.read_signal()? {
            // Inside namespaces only the program's signals carry a process id, and the program must
            // not be able to cancel its run.
            let from_program = self.plan.has_private_root() && signal.ssi_pid != 0;
            cancelled |= signal.ssi_signo != Signal::SIGCHLD as u32 && !from_program;
        }
        match (cancelled, has_signals) {
            (true, _) => Err(Errno::ECANCELED.into()),
            (_, true) => self.reap(deadline),
            _ => Ok(()),
        }
    }

    fn kill_all(&mut self) {
        while self.reap(Instant::now()).is_ok() && !self.is_gone {
            // One signal reaches all processes at once, so that forking cannot escape it.
            let _ = if self.plan.has_private_root() {
                kill(Pid::from_raw(-1), Signal::SIGKILL)
            } else {
                killpg(self.first, Signal::SIGKILL)
            };
            // Trusted code can leave the group.
            for (process, _) in ProcessTree::sample().processes {
                let _ = kill(process, Signal::SIGKILL);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Drop for RunningProgram<'_> {
    fn drop(&mut self) {
        self.kill_all();
    }
}
