use std::io::{self, Read, Write};
use std::marker::PhantomData;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use successor_protocol::fault::ChannelFault;
use successor_protocol::messages::{Conversation, END, Message, START};
use successor_protocol::{Digest, Hasher, canonical};

use crate::frame::Kind;
use crate::transport::Transport;
use crate::{Error, Interrupt};

const CHUNK_BYTES: u64 = 256 << 10;
const PROGRESS_PERIOD: Duration = Duration::from_millis(250);

/// The end of conversation `C` that sends requests.
pub type Client<C> = Channel<C, <C as Conversation>::Request, <C as Conversation>::Reply>;
/// The end of conversation `C` that sends replies.
pub type Server<C> = Channel<C, <C as Conversation>::Reply, <C as Conversation>::Request>;

/// One end of a conversation. Use it through [`Client`] or [`Server`].
///
/// Sending the peer's type of message does not compile:
///
/// ```compile_fail,E0308
/// use successor_protocol::messages::custody::{Custody, Reply};
/// fn confused(channel: &mut successor_ipc::Client<Custody>) {
///     let _ = channel.send(&Reply::Exhausted);
/// }
/// ```
pub struct Channel<C, Sent, Received> {
    transport: Transport,
    state: &'static str,
    /// Set once the peer has broken the protocol. Nothing it says afterwards is read.
    peer_fault: Option<ChannelFault>,
    conversation: PhantomData<fn(C, Sent) -> Received>,
}

impl<C: Conversation, Sent: Message, Received: Message> Channel<C, Sent, Received> {
    /// A channel over two pipes, or over two descriptors of one socket.
    pub fn new(input: OwnedFd, output: OwnedFd, interrupt: &Interrupt) -> io::Result<Self> {
        let transport = Transport::new(input, output, interrupt.clone())?;
        Ok(Self { transport, state: START, peer_fault: None, conversation: PhantomData })
    }

    /// A channel over this process's stdin and stdout.
    pub fn on_stdio(interrupt: &Interrupt) -> io::Result<Self> {
        let input = io::stdin().as_fd().try_clone_to_owned()?;
        Self::new(input, io::stdout().as_fd().try_clone_to_owned()?, interrupt)
    }

    /// Sets how long each later frame may take, in place of [`patience`](crate::patience).
    pub fn set_patience(&mut self, patience: Duration) {
        self.transport.patience = patience;
    }

    /// Has later waits watch `interrupt`.
    #[doc(hidden)]
    pub fn set_interrupt(&mut self, interrupt: &Interrupt) {
        self.transport.interrupt = interrupt.clone();
    }

    /// Whether the conversation has reached its end.
    pub fn is_over(&self) -> bool {
        self.state == END
    }

    /// Sends a message that the state table allows now.
    pub fn send(&mut self, message: &Sent) -> Result<(), Error> {
        let next = C::after(self.state, message.name()).ok_or_else(|| {
            io::Error::other(format!("`{}` is out of turn in `{}`", message.name(), self.state))
        })?;
        self.transport
            .write(Kind::Message, &canonical::to_bytes(message).map_err(io::Error::other)?)?;
        self.state = next;
        Ok(())
    }

    /// Receives the next message, which must be canonical and in turn.
    pub fn receive(&mut self) -> Result<Received, Error> {
        self.read_unless_peer_failed(|channel| {
            let frame = channel.transport.read()?;
            if frame.kind != Kind::Message {
                return Err(ChannelFault::OutOfTurn.into());
            }
            let message: Received = canonical::from_canonical_bytes(&frame.body)
                .map_err(|_| ChannelFault::Malformed)?;
            channel.state =
                C::after(channel.state, message.name()).ok_or(ChannelFault::OutOfTurn)?;
            Ok(message)
        })
    }

    /// Sends the `size` bytes that the last message announced, and returns their SHA-256.
    pub fn send_blob(&mut self, mut source: impl Read, size: u64) -> Result<Digest, Error> {
        if size > 16 * CHUNK_BYTES {
            self.transport.enlarge_pipe();
        }
        let mut hasher = Hasher::default();
        let mut chunk = Vec::new();
        let mut left = size;
        while left > 0 {
            let length = left.min(CHUNK_BYTES);
            chunk.resize(usize::try_from(length).map_err(io::Error::other)?, 0);
            source.read_exact(&mut chunk)?;
            self.transport.write(Kind::Chunk, &chunk)?;
            hasher.update(&chunk);
            left -= length;
        }
        let digest = hasher.finish();
        self.transport.write(Kind::Digest, digest.as_bytes())?;
        Ok(digest)
    }

    /// Receives the `size` bytes that the last message announced, unless that is past `limit`,
    /// and returns their checked SHA-256.
    pub fn receive_blob(
        &mut self,
        mut sink: impl Write,
        size: u64,
        limit: u64,
    ) -> Result<Digest, Error> {
        self.read_unless_peer_failed(|channel| {
            if size > limit {
                return Err(ChannelFault::Oversize.into());
            }
            let mut hasher = Hasher::default();
            let mut left = size;
            loop {
                let frame = channel.transport.read()?;
                let length = frame.body.len() as u64;
                match frame.kind {
                    Kind::Chunk if length > left => return Err(ChannelFault::Oversize.into()),
                    Kind::Chunk if length > 0 => left -= length,
                    Kind::Digest if left == 0 => {
                        let digest = hasher.finish();
                        let matches = frame.body == digest.as_bytes()[..];
                        return if matches {
                            Ok(digest)
                        } else {
                            Err(ChannelFault::Corrupt.into())
                        };
                    }
                    _ => return Err(ChannelFault::OutOfTurn.into()),
                }
                hasher.update(&frame.body);
                sink.write_all(&frame.body)?;
            }
        })
    }

    /// Runs `work`, and meanwhile sends `progress()` at a fixed period.
    ///
    /// If the peer is gone, the interrupt is raised so that `work` ends early, and the channel's
    /// error is returned in place of what `work` gave.
    pub fn while_working<T>(
        &mut self,
        progress: impl Fn() -> Sent + Send,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let interrupt = self.transport.interrupt.clone();
        let (outcome, sent) = self.work_with_progress(progress, &interrupt, work)?;
        sent.map(|()| outcome)
    }

    /// Like [`Self::while_working`], but finishes `work` even if the peer is gone.
    pub fn while_working_regardless<T>(
        &mut self,
        progress: impl Fn() -> Sent + Send,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        Ok(self.work_with_progress(progress, &Interrupt::NEVER, work)?.0)
    }

    fn work_with_progress<T>(
        &mut self,
        progress: impl Fn() -> Sent + Send,
        on_loss: &Interrupt,
        work: impl FnOnce() -> T,
    ) -> io::Result<(T, Result<(), Error>)> {
        let (finished, wait) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let ticker = thread::Builder::new().spawn_scoped(scope, move || {
                while wait.recv_timeout(PROGRESS_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    self.send(&progress()).inspect_err(|_| on_loss.raise())?;
                }
                Ok(())
            })?;
            let outcome = work();
            drop(finished);
            let sent = ticker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok((outcome, sent))
        })
    }

    pub(crate) fn has_hung(&self) -> bool {
        self.peer_fault == Some(ChannelFault::Silent)
    }

    fn read_unless_peer_failed<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(fault) = self.peer_fault {
            return Err(fault.into());
        }
        read(self).inspect_err(|error| {
            if let Error::Peer(fault) = error {
                self.peer_fault = Some(*fault);
            }
        })
    }
}
