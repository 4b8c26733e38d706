//! Lets a running operator at its journal one turn at a time, from outside.
//!
//! The test holds the home's lock. To let one turn through, it puts a new, locked file under that
//! name, and lets go of the old one, on which the operator is waiting.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::Value;
use successor_protocol::fault::Party;
use successor_store::Home;
use successor_store::journal::{Entry, Machine, State};

use super::processes::{command_line, descendants, wait_until};
use super::{Lab, Outcome};

/// Takes any event, and keeps no state.
struct Onlooker;

impl Machine for Onlooker {
    type Event = Value;

    fn apply(_: &mut State<'_>, _: &Entry<Value>) -> Result<(), successor_store::Error> {
        Ok(())
    }
}

impl Lab {
    /// The same journal, under a lock of its own.
    fn view(&self) -> Home {
        let view = self.path("view");
        if fs::create_dir(&view).is_ok() {
            for name in ["home.json", "identity.key", "journal.redb"] {
                symlink(self.home().join(name), view.join(name)).unwrap();
            }
        }
        Home::open(&view, Party::Operator).unwrap()
    }

    /// The bodies of the journal's events of one kind. Nobody may be writing to it.
    pub(crate) fn events(&self, kind: &str) -> Vec<Value> {
        let mut events = Vec::new();
        // Without the real machine the state cannot match, but the entries come first.
        let _ = self
            .view()
            .journal::<Onlooker>()
            .verify(|entry, _| events.extend(entry.event.get(kind).cloned()));
        events
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    Read,
    Write,
}

pub(crate) struct Turnstile<'a> {
    lab: &'a Lab,
    lock: Option<File>,
    child: Option<Child>,
    pub(crate) operator: Pid,
}

fn locked(path: &std::path::Path) -> File {
    let lock = File::create(path).unwrap();
    lock.lock().unwrap();
    lock
}

impl<'a> Turnstile<'a> {
    pub(crate) fn start(lab: &'a Lab, arguments: &[&str]) -> Self {
        Home::open_or_create(&lab.home(), Party::Operator).unwrap();
        let lock = Some(locked(&lab.home().join("home.lock")));
        let mut command = lab.successor(&[&["--json"], arguments].concat());
        let child =
            command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { lab, lock, operator: Pid::from_raw(child.id().cast_signed()), child: Some(child) }
    }

    /// The turn that the operator now waits for, or None once it has ended.
    pub(crate) fn waiting(&mut self) -> Option<Turn> {
        let inode = format!(":{} ", self.lock.as_ref().unwrap().metadata().unwrap().ino());
        let (process, started) = (format!(" {} ", self.operator), Instant::now());
        while self.child.as_mut().unwrap().try_wait().unwrap().is_none() {
            let locks = fs::read_to_string("/proc/locks").unwrap();
            let is_its = |line: &&str| ["->", &inode, &process].iter().all(|it| line.contains(it));
            if let Some(line) = locks.lines().find(is_its) {
                return Some(if line.contains("WRITE") { Turn::Write } else { Turn::Read });
            }
            assert!(started.elapsed() < Duration::from_secs(60), "the operator hangs");
            std::thread::sleep(Duration::from_micros(200));
        }
        None
    }

    /// Lets it take the turn that it waits for.
    pub(crate) fn admit(&mut self) {
        let next = self.lab.home().join("next.lock");
        let lock = locked(&next);
        fs::rename(next, self.lab.home().join("home.lock")).unwrap();
        self.lock.replace(lock).unwrap().unlock().unwrap();
    }

    /// Lets it go on until `holds`, and leaves it waiting there.
    pub(crate) fn run_until(&mut self, mut holds: impl FnMut(&Self) -> bool) {
        while self.waiting().is_some() {
            if holds(self) {
                return;
            }
            self.admit();
        }
        panic!("it ended first: {}", self.finish().stderr());
    }

    /// The number of entries in the journal.
    pub(crate) fn entries(&self) -> u64 {
        self.lab.view().journal::<Onlooker>().checkpoint().unwrap().sequence
    }

    pub(crate) fn signal(&self, signal: Signal) {
        killpg(self.operator, signal).unwrap();
    }

    /// Frees the home for other commands, while the operator stays where it is until `finish`.
    pub(crate) fn suspend(&mut self) {
        self.signal(Signal::SIGSTOP);
        let status = format!("/proc/{}/status", self.operator);
        wait_until("it is stopped", || {
            fs::read_to_string(&status).unwrap().contains("T (stopped)")
        });
        self.lock.take().unwrap().unlock().unwrap();
    }

    /// Kills it and its children, with no chance to clean up.
    pub(crate) fn kill(mut self) {
        let tree = descendants(self.operator);
        self.signal(Signal::SIGKILL);
        self.child.take().unwrap().wait().unwrap();
        wait_until("its children are gone", || tree.iter().all(|it| command_line(*it).is_empty()));
    }

    /// Lets it run freely to its end.
    pub(crate) fn finish(&mut self) -> Outcome {
        match self.lock.take() {
            Some(lock) => lock.unlock().unwrap(),
            None => self.signal(Signal::SIGCONT),
        }
        Outcome(self.child.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Turnstile<'_> {
    /// A failed test leaves no operator waiting.
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
