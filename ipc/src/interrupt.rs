use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// A request to stop, which every wait in a process watches. Once raised, it stays raised.
#[derive(Debug, Clone)]
pub struct Interrupt(Arc<Latch>);

/// Nothing ever reads `watched`, so one byte written to `trigger` keeps it readable.
#[derive(Debug)]
struct Latch {
    trigger: UnixStream,
    watched: UnixStream,
}

impl Interrupt {
    /// An interrupt that only [`Self::raise`] raises.
    pub fn new() -> io::Result<Self> {
        let (trigger, watched) = UnixStream::pair()?;
        trigger.set_nonblocking(true)?;
        Ok(Self(Arc::new(Latch { trigger, watched })))
    }

    /// An interrupt that Ctrl+C, a hang-up and `kill` raise, instead of ending the process.
    pub fn on_signals() -> io::Result<Self> {
        let interrupt = Self::new()?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::low_level::pipe::register(signal, interrupt.0.trigger.try_clone()?)?;
        }
        Ok(interrupt)
    }

    /// Ends every present and future wait.
    pub fn raise(&self) {
        // This only fails on a full buffer, and then it is raised already.
        let _ = (&self.0.trigger).write(&[1]);
    }

    /// Whether it was raised.
    pub fn is_raised(&self) -> bool {
        poll(&mut [PollFd::new(self.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO) == Ok(1)
    }
}

impl AsFd for Interrupt {
    /// A descriptor that is readable once the interrupt is raised.
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.watched.as_fd()
    }
}
