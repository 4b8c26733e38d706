//! Whole frames over a pair of descriptors, each within a deadline.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use bytes::{Buf, BytesMut};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use successor_protocol::fault::ChannelFault;

use crate::frame::{self, Frame, Kind};
use crate::{Error, Interrupt};

const READ_BYTES: usize = 64 << 10;
/// A wait is counted in slices, so that time spent suspended (Ctrl+Z) costs one slice only.
const SLICE: Duration = Duration::from_millis(500);

/// How long a peer may stay silent: 20 seconds, or `SUCCESSOR_PEER_TIMEOUT`, such as `90` or `2m`.
pub fn patience() -> Duration {
    let setting = std::env::var("SUCCESSOR_PEER_TIMEOUT").ok();
    let chosen = setting.and_then(|text| {
        let seconds = text.trim().parse().map(Duration::from_secs);
        seconds.or_else(|_| humantime::parse_duration(text.trim())).ok()
    });
    // Callers add to this time and multiply it, which must not overflow.
    chosen.unwrap_or(Duration::from_secs(20)).min(Duration::from_secs(u32::MAX.into()))
}

pub(crate) struct Transport {
    input: File,
    output: File,
    received: BytesMut,
    unsent: BytesMut,
    pub(crate) interrupt: Interrupt,
    /// The time allowed for one whole frame. Sending the frame bit by bit does not extend it.
    pub(crate) patience: Duration,
}

impl Transport {
    pub(crate) fn new(input: OwnedFd, output: OwnedFd, interrupt: Interrupt) -> io::Result<Self> {
        // A peer that stops reading must not be able to block a write forever.
        let flags = OFlag::from_bits_retain(fcntl(&output, FcntlArg::F_GETFL)?);
        fcntl(&output, FcntlArg::F_SETFL(flags | OFlag::O_NONBLOCK))?;
        Ok(Self {
            input: input.into(),
            output: output.into(),
            received: BytesMut::new(),
            unsent: BytesMut::new(),
            interrupt,
            patience: patience(),
        })
    }

    /// A larger pipe lets the peer work on one chunk while we prepare the next. The call fails for
    /// a socket, or past the account's quota of pipe memory, and that only costs speed.
    pub(crate) fn enlarge_pipe(&self) {
        let _ = fcntl(&self.output, FcntlArg::F_SETPIPE_SZ(1 << 20));
    }

    pub(crate) fn read(&mut self) -> Result<Frame, Error> {
        let mut left = self.patience;
        let mut piece = [0; READ_BYTES];
        loop {
            if let Some(frame) = frame::decode(&mut self.received)? {
                return Ok(frame);
            }
            self.wait(&self.input, PollFlags::POLLIN, &mut left)?;
            match self.input.read(&mut piece) {
                Ok(0) => return Err(ChannelFault::Closed.into()),
                Ok(count) => self.received.extend_from_slice(&piece[..count]),
                Err(error) => retry_or_closed(&error)?,
            }
        }
    }

    /// A frame that fits is written even after an interrupt, so that a final fault gets out.
    pub(crate) fn write(&mut self, kind: Kind, body: &[u8]) -> Result<(), Error> {
        frame::encode(kind, body, &mut self.unsent)
            .map_err(|_| io::Error::from(Errno::EMSGSIZE))?;
        let mut left = self.patience;
        loop {
            match self.output.write(&self.unsent) {
                Ok(count) => self.unsent.advance(count),
                Err(error) => retry_or_closed(&error)?,
            }
            if self.unsent.is_empty() {
                return Ok(());
            }
            self.wait(&self.output, PollFlags::POLLOUT, &mut left)?;
        }
    }

    fn wait(&self, file: &File, ready: PollFlags, left: &mut Duration) -> Result<(), Error> {
        while !left.is_zero() {
            let slice = SLICE.min(*left);
            let timeout = slice.max(Duration::from_millis(1));
            let mut watched = self.interrupt.watch().into_iter().collect::<Vec<_>>();
            watched.push(PollFd::new(file.as_fd(), ready));
            let started = Instant::now();
            let outcome = poll(&mut watched, timeout.try_into().unwrap_or(PollTimeout::MAX));
            *left -= started.elapsed().min(slice);
            match outcome {
                Ok(0) | Err(Errno::EINTR) => {}
                Ok(_) if watched.len() > 1 && watched[0].any() == Some(true) => {
                    return Err(Error::Interrupted);
                }
                Ok(_) => return Ok(()),
                Err(errno) => return Err(io::Error::from(errno).into()),
            }
        }
        Err(ChannelFault::Silent.into())
    }
}

fn retry_or_closed(error: &io::Error) -> Result<(), ChannelFault> {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::Interrupted => Ok(()),
        _ => Err(ChannelFault::Closed),
    }
}
