use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use successor_protocol::messages::Conversation;

use crate::{Client, Interrupt};

/// How long a peer gets to clean up after its channel closes.
const EXIT_WAIT: Duration = Duration::from_secs(3);

/// The path of another of our executables, which are installed side by side.
pub fn sibling(name: &str) -> io::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// A process that serves conversation `C`, as our child on its stdin and stdout, or on a socket.
///
/// Dropping it closes the channel and waits for the child, killing it if it lingers.
pub struct Peer<C: Conversation> {
    // Fields drop in order, and the child ends because the channel has closed.
    channel: Client<C>,
    child: Option<ChildGuard>,
}

impl<C: Conversation> Peer<C> {
    /// Starts `command`.
    pub fn spawn(mut command: Command, interrupt: &Interrupt) -> io::Result<Self> {
        command.env_remove(crate::RECOVERY_KEY_VARIABLE);
        let (from_child, child_output) = io::pipe()?;
        let (child_input, to_child) = io::pipe()?;
        let channel = Client::<C>::new(from_child.into(), to_child.into(), interrupt)?;
        let child = command.stdin(Stdio::from(child_input)).stdout(child_output).spawn()?;
        Ok(Self { channel, child: Some(ChildGuard(child)) })
    }

    /// Connects to a peer that listens at `socket`.
    pub fn connect(socket: &Path, interrupt: &Interrupt) -> io::Result<Self> {
        let socket = crate::socket::connect(socket)?;
        Ok(Self { channel: Client::<C>::new(socket.try_clone()?, socket, interrupt)?, child: None })
    }
}

impl<C: Conversation> Drop for Peer<C> {
    fn drop(&mut self) {
        // A hung child would not notice the channel closing.
        if let Some(child) = self.child.as_mut().filter(|_| self.channel.has_hung()) {
            let _ = child.0.kill();
        }
    }
}

impl<C: Conversation> Deref for Peer<C> {
    type Target = Client<C>;

    fn deref(&self) -> &Client<C> {
        &self.channel
    }
}

impl<C: Conversation> DerefMut for Peer<C> {
    fn deref_mut(&mut self) -> &mut Client<C> {
        &mut self.channel
    }
}

/// Waits for the child when dropped, and kills it after [`EXIT_WAIT`].
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let started = Instant::now();
        while matches!(self.0.try_wait(), Ok(None)) {
            if started.elapsed() > EXIT_WAIT {
                let _ = self.0.kill();
                let _ = self.0.wait();
                return;
            }
            // Most children are gone within a millisecond, and every sandboxed run waits here.
            thread::sleep(started.elapsed() / 8 + Duration::from_micros(20));
        }
    }
}
