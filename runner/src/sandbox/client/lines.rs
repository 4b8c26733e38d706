//! Requests as lines on a program's stdin, and answers as lines on its stdout.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags};
use nix::sys::stat::{Mode, fchmod};
use successor_protocol::fault::Stop;

use super::{Connection, write_some};
use crate::sandbox::sys;

/// The program's stdin and stdout.
pub(in crate::sandbox) type ProgramEnds = (PipeReader, PipeWriter);

pub(super) struct Pipes {
    /// None once the program's input has been ended.
    input: Option<PipeWriter>,
    output: PipeReader,
    request: Vec<u8>,
    sent: usize,
    received: Vec<u8>,
    /// Where in `received` the answer ends, once it is whole.
    line_end: Option<usize>,
    piece: Vec<u8>,
    most_bytes: usize,
}

impl Pipes {
    pub(super) fn new(most_bytes: usize) -> io::Result<(Self, ProgramEnds)> {
        let ((stdin, input), (output, stdout)) = (io::pipe()?, io::pipe()?);
        for ours in [input.as_fd(), output.as_fd()] {
            fcntl(ours, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
            // Whichever user the program runs as must be able to open `/dev/stdin` and `/dev/stdout`.
            fchmod(ours, Mode::from_bits_truncate(0o666))?;
        }
        let (request, sent, received, line_end) = Default::default();
        let (input, piece) = (Some(input), vec![0; 1 << 16]);
        Ok((
            Self { input, output, request, sent, received, line_end, piece, most_bytes },
            (stdin, stdout),
        ))
    }

    fn write(&mut self) -> Result<(), Stop> {
        let input = self.input.as_ref().ok_or(Stop::Quit)?;
        write_some(input, &self.request, &mut self.sent).map_err(|_| Stop::Quit)
    }
}

impl Connection for Pipes {
    fn open(&mut self) -> bool {
        true
    }

    fn send(&mut self, request: &[u8]) -> Result<(), Stop> {
        (self.request, self.sent) = ([request, b"\n"].concat(), 0);
        self.write()
    }

    fn advance(&mut self) -> Result<bool, Stop> {
        self.write()?;
        while self.line_end.is_none() {
            let piece = match self.output.read(&mut self.piece) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                Ok(0) | Err(_) => return Err(Stop::Quit),
                Ok(count) => &self.piece[..count],
            };
            self.line_end = memchr::memchr(b'\n', piece).map(|place| self.received.len() + place);
            self.received.extend_from_slice(piece);
            if self.received.len() > self.most_bytes {
                return Err(Stop::Output);
            }
        }
        Ok(true)
    }

    fn watched(&self) -> Vec<PollFd<'_>> {
        let unsent = self.input.iter().filter(|_| self.sent < self.request.len());
        let writable = unsent.map(|input| PollFd::new(input.as_fd(), PollFlags::POLLOUT));
        writable.chain([PollFd::new(self.output.as_fd(), PollFlags::POLLIN)]).collect()
    }

    fn is_unread(&self) -> bool {
        let unread = self.input.as_ref().and_then(|input| sys::unread_bytes(input.as_fd()).ok());
        let unread = unread.map_or(0, |count| count.unsigned_abs() as usize);
        // Start-up ends with the first byte that is read, and an answer needs the last one.
        if self.line_end.is_some() {
            unread > 0 || self.sent < self.request.len()
        } else {
            unread >= self.sent
        }
    }

    fn take_answer(&mut self) -> (Vec<u8>, bool) {
        let rest = self.received.split_off(self.line_end.take().map_or(0, |end| end + 1));
        let mut answer = std::mem::replace(&mut self.received, rest);
        answer.pop();
        (answer, false)
    }

    fn end_input(&mut self) -> bool {
        self.input.take().is_some()
    }

    fn has_more(&mut self) -> bool {
        !self.received.is_empty() || self.output.read(&mut self.piece).is_ok_and(|count| count > 0)
    }
}
