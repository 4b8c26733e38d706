//! A command that carries a channel to a peer under another account or on another host.

use std::io::{self, Read};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use successor_protocol::messages::Conversation;

use crate::{Interrupt, Peer};

const KEPT_BYTES: u64 = 4096;
/// Something that the launcher left running may hold its stderr open.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// The start of a launcher's stderr, which is where `ssh` and `sudo` say why they failed.
pub struct Complaint(Receiver<Vec<u8>>);

impl Complaint {
    /// To be asked once the peer is dropped.
    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.0.recv_timeout(LAST_WORDS).unwrap_or_default())
            .trim()
            .to_owned()
    }
}

impl<C: Conversation> Peer<C> {
    /// Runs `via` in the shell.
    pub fn launch(via: &str, interrupt: &Interrupt) -> io::Result<(Self, Complaint)> {
        let ((mut stderr, sink), (sender, receiver)) = (io::pipe()?, mpsc::channel());
        thread::Builder::new().spawn(move || {
            let mut kept = Vec::new();
            // Whatever fails here, there is only less to show.
            let _ = stderr.by_ref().take(KEPT_BYTES).read_to_end(&mut kept);
            let _ = sender.send(kept);
            let _ = io::copy(&mut stderr, &mut io::sink());
        })?;
        let mut command = Command::new("/bin/sh");
        // `srun` would pass it on, and the peer would look for its home in ours.
        command.args(["-c", via]).env_remove("SUCCESSOR_HOME").stderr(sink);
        Ok((Self::spawn(command, interrupt)?, Complaint(receiver)))
    }
}
