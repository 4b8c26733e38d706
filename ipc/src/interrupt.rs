use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// A request to stop, which every wait in a process watches. Once raised, it stays raised.
#[derive(Debug, Clone)]
pub struct Interrupt(Option<Arc<Latch>>);

/// Nothing ever reads `watched`, so one byte written to `trigger` keeps it readable.
#[derive(Debug)]
struct Latch {
    trigger: UnixStream,
    watched: UnixStream,
}

impl Latch {
    fn new() -> io::Result<Arc<Self>> {
        let (trigger, watched) = UnixStream::pair()?;
        trigger.set_nonblocking(true)?;
        Ok(Arc::new(Self { trigger, watched }))
    }
}

impl Interrupt {
    /// An interrupt that is never raised, and takes no descriptor.
    pub const NEVER: Self = Self(None);

    /// An interrupt that only [`Self::raise`] raises.
    pub fn new() -> io::Result<Self> {
        Ok(Self(Some(Latch::new()?)))
    }

    /// An interrupt that Ctrl+C, a hang-up and `kill` raise, instead of ending the process.
    pub fn on_signals() -> io::Result<Self> {
        let latch = Latch::new()?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::low_level::pipe::register(signal, latch.trigger.try_clone()?)?;
        }
        Ok(Self(Some(latch)))
    }

    /// Ends every present and future wait.
    pub fn raise(&self) {
        if let Some(latch) = &self.0 {
            // This only fails on a full buffer, and then the interrupt is raised already.
            let _ = (&latch.trigger).write(&[1]);
        }
    }

    /// Whether the interrupt was raised.
    pub fn is_raised(&self) -> bool {
        self.watch().is_some_and(|watch| poll(&mut [watch], PollTimeout::ZERO) == Ok(1))
    }

    /// What to poll, which is ready once the interrupt is raised.
    pub(crate) fn watch(&self) -> Option<PollFd<'_>> {
        self.0.as_ref().map(|latch| PollFd::new(latch.watched.as_fd(), PollFlags::POLLIN))
    }
}
