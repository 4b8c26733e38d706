//! A command that carries a channel to a peer under another account or on another host.

use std::io::{self, Read};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use successor_protocol::messages::Conversation;

use crate::{Interrupt, Peer};

const KEPT_BYTES: u64 = 4096;
/// The wait for stderr is bounded, since a process that the launcher left running may hold it open.
const STDERR_WAIT: Duration = Duration::from_millis(500);

/// The start of a launcher's stderr, which is where `ssh` and `sudo` say why they failed.
pub struct LauncherStderr(Receiver<Vec<u8>>);

impl LauncherStderr {
    /// The text that was kept. Call this after dropping the peer, which ends the launcher.
    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.0.recv_timeout(STDERR_WAIT).unwrap_or_default())
            .trim()
            .to_owned()
    }
}

impl<C: Conversation> Peer<C> {
    /// Runs `via` in the shell.
    pub fn launch(via: &str, interrupt: &Interrupt) -> io::Result<(Self, LauncherStderr)> {
        let ((mut stderr, sink), (sender, receiver)) = (io::pipe()?, mpsc::channel());
        thread::Builder::new().spawn(move || {
            let mut kept = Vec::new();
            // An error here only shortens the text that is shown.
            let _ = stderr.by_ref().take(KEPT_BYTES).read_to_end(&mut kept);
            let _ = sender.send(kept);
            let _ = io::copy(&mut stderr, &mut io::sink());
        })?;
        let mut command = Command::new("/bin/sh");
        // `srun` would pass the variable on, and the peer would look for its home in ours.
        command.args(["-c", via]).env_remove("SUCCESSOR_HOME").stderr(sink);
        Ok((Self::spawn(command, interrupt)?, LauncherStderr(receiver)))
    }
}
