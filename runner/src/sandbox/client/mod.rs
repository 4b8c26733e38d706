//! The supervisor as the client of a long-lived program.
//!
//! The program runs only while a clock does. It is held while a request is written, released once
//! the clock has started, and held again as soon as the answer is whole.

mod http;
mod lines;
mod receive_queue;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use nix::poll::PollFd;
use successor_ipc::Server;
use successor_protocol::fault::Stop;
use successor_protocol::limits;
use successor_protocol::v2::Serve;

pub use http::read_response;

use super::plan::{Answered, Plan, Report, Request, Supervision, Turn};
use super::running::{Ending, RunningProgram};
use super::supervisor::nanoseconds;
use crate::serving::RequestReader;

/// How long a program gets to end, or to write what it has held back, once its connection is gone.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// The same after its last answer, when nothing is expected of it.
const WINDING_DOWN: Duration = Duration::from_millis(100);
/// The most that the unfinished answers on all connections may hold together.
const BUFFERED_BYTES: usize = 1 << 30;

/// One way to a program, which carries one request at a time. No method ever blocks.
pub(super) trait Connection {
    /// Whether the program can be sent its first request.
    fn open(&mut self) -> bool;
    /// Starts to send `request`.
    fn send(&mut self, request: &[u8]) -> Result<(), Stop>;
    /// Sends and receives what it can, and says whether the answer is whole.
    fn advance(&mut self) -> Result<bool, Stop>;
    /// What to wait for before advancing again.
    fn watched(&self) -> Vec<PollFd<'_>>;
    /// Whether the request lies there, waiting for the program to read it.
    fn is_unread(&self) -> bool;
    /// Takes the answer, as one line without its end, and says whether it refuses the request.
    fn take_answer(&mut self) -> (Vec<u8>, bool);
    /// Ends the program's input, and says whether it had any.
    fn end_input(&mut self) -> bool;
    /// Whether the program has written anything since its last answer.
    fn has_more(&mut self) -> bool;
}

type Connections = Vec<Box<dyn Connection>>;

/// Our ends, and the program's stdin and stdout if it answers on those.
pub(super) fn connections(
    serve: Serve,
    plan: &Plan,
) -> io::Result<(Connections, Option<lines::ProgramEnds>)> {
    let most_bytes = (limits::LINE_BYTES.min(BUFFERED_BYTES / serve.at_once() as usize))
        .min(plan.output_bytes.try_into().unwrap_or(usize::MAX));
    if serve.is_http() {
        let each =
            (0..serve.at_once()).map(|_| Box::new(http::HttpConnection::new(most_bytes)) as _);
        return Ok((each.collect(), None));
    }
    let (ours, theirs) = lines::Pipes::new(most_bytes)?;
    Ok((vec![Box::new(ours)], Some(theirs)))
}

/// Why a turn was cut short.
enum Cut {
    Program(Stop),
    Host(io::Error),
}

impl From<Stop> for Cut {
    fn from(stop: Stop) -> Self {
        Self::Program(stop)
    }
}

impl From<io::Error> for Cut {
    fn from(error: io::Error) -> Self {
        Self::Host(error)
    }
}

pub(super) struct Client<'a> {
    connections: Connections,
    requests: RequestReader,
    answers: BufWriter<&'a File>,
    /// How many of the workload's requests have their answer on file.
    kept: u32,
    /// The program's processor time when its latest request began.
    cpu_ns: u64,
}

impl<'a> Client<'a> {
    pub(super) fn new(
        serve: Serve,
        connections: Connections,
        requests: File,
        answers: &'a File,
    ) -> Self {
        let (requests, answers) = (RequestReader::new(requests, serve), BufWriter::new(answers));
        Self { connections, requests, answers, kept: 0, cpu_ns: 0 }
    }

    /// Gives `program` the turns that come over `channel`.
    pub(super) fn serve(
        mut self,
        program: &mut RunningProgram<'_>,
        channel: &mut Server<Supervision>,
    ) -> io::Result<Ending> {
        let stop = match self.take_turns(program, channel) {
            Ok(()) => None,
            Err(Cut::Program(stop)) => Some(self.explain(stop, program)?),
            Err(Cut::Host(error)) => return Err(error),
        };
        self.answers.flush().map(|()| (Instant::now(), stop))
    }

    fn take_turns(
        &mut self,
        program: &mut RunningProgram<'_>,
        channel: &mut Server<Supervision>,
    ) -> Result<(), Cut> {
        let mut turn = self.wait_for_start(program)?;
        loop {
            let next = channel.send(&Report::Held(turn)).and_then(|()| channel.receive());
            let Request::Turn { first, count, processor } = next.map_err(io::Error::other)? else {
                break;
            };
            turn = Turn::default();
            program.pin(processor);
            self.requests.go_to(first)?;
            for at in (first..first + count).step_by(self.connections.len()) {
                let at_once = ((first + count - at) as usize).min(self.connections.len());
                self.ask(program, (at, at_once), &mut turn)?;
            }
            turn.can_be_pinned = program.can_be_pinned();
        }
        if self.writes_at_end_of_input(program, WINDING_DOWN)? {
            Err(Stop::Unasked.into())
        } else {
            Ok(())
        }
    }

    fn wait_for_start(&mut self, program: &mut RunningProgram<'_>) -> Result<Turn, Cut> {
        while !self.connections[0].open() {
            if program.is_over() || program.started.elapsed() > program.time_limit() {
                return Err(Stop::NotListening.into());
            }
            program.wait(next_look(program.started), Vec::new())?;
        }
        let start_ns = nanoseconds(program.started.elapsed());
        program.hold()?;
        self.cpu_ns = program.cpu_ns();
        Ok(Turn { start_ns, ..Turn::default() })
    }

    /// Sends `count` requests at once, from the one at `first`, and adds them to `turn`.
    fn ask(
        &mut self,
        program: &mut RunningProgram<'_>,
        (first, count): (u32, usize),
        turn: &mut Turn,
    ) -> Result<(), Cut> {
        if program.is_over() {
            return Err(Stop::Quit.into());
        }
        for connection in &mut self.connections[..count] {
            let request = self
                .requests
                .next_request()?
                .ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?;
            connection.send(request)?;
        }
        let released = Instant::now();
        program.release();
        let began = if self.kept == 0 {
            self.wait_for_reading(program, released, count)?
        } else {
            released
        };
        let ended = self.wait_for_answers(program, began, count)?;
        let has_guessed = self.connections[..count].iter().any(|connection| connection.is_unread());
        program.hold()?;

        let before = std::mem::replace(&mut self.cpu_ns, program.cpu_ns());
        let cpu_ns = self.cpu_ns.saturating_sub(before) / count as u64;
        turn.start_ns += nanoseconds(began - released);
        for ((at, connection), ended) in (first..).zip(&mut self.connections).zip(ended) {
            let (answer, is_refusal) = connection.take_answer();
            turn.requests.push(Answered {
                wall_ns: nanoseconds(ended - began),
                cpu_ns,
                is_refusal,
            });
            // A long warm-up asks the same requests again, and only their first answers are kept.
            if at == self.kept {
                self.answers.write_all(&answer).and_then(|()| self.answers.write_all(b"\n"))?;
                self.kept += 1;
            }
            if has_guessed || connection.has_more() {
                return Err(Stop::Unasked.into());
            }
        }
        Ok(())
    }

    /// Start-up lasts until the program reads. Returns the last moment at which it had not.
    fn wait_for_reading(
        &mut self,
        program: &mut RunningProgram<'_>,
        released: Instant,
        count: usize,
    ) -> Result<Instant, Cut> {
        let mut unread_at = released;
        loop {
            let (now, cpu_ns) = (Instant::now(), program.cpu_ns());
            let connections = &mut self.connections[..count];
            if !connections.iter().all(|connection| connection.is_unread())
                || connections[0].advance()?
            {
                return Ok(unread_at);
            }
            (unread_at, self.cpu_ns) = (now, cpu_ns);
            if program.is_over() {
                return Err(Stop::Quit.into());
            }
            if now - released > program.time_limit() {
                return Err(Stop::Time.into());
            }
            program.wait(next_look(released), connections[0].watched())?;
        }
    }

    /// The moment at which each answer was whole.
    fn wait_for_answers(
        &mut self,
        program: &mut RunningProgram<'_>,
        began: Instant,
        count: usize,
    ) -> Result<Vec<Instant>, Cut> {
        let (mut ended, deadline) = (vec![None; count], began + program.time_limit());
        loop {
            let mut watched = Vec::new();
            for (connection, ended) in self.connections.iter_mut().zip(&mut ended) {
                if ended.is_none() && connection.advance()? {
                    *ended = Some(Instant::now());
                } else if ended.is_none() {
                    watched.extend(connection.watched());
                }
            }
            if watched.is_empty() {
                return Ok(ended.into_iter().flatten().collect());
            }
            if program.is_over() {
                return Err(Stop::Quit.into());
            }
            if Instant::now() > deadline {
                return Err(Stop::Time.into());
            }
            program.wait(deadline, watched)?;
        }
    }

    /// Ends the program's input, and says whether it then writes anything `within` that time.
    fn writes_at_end_of_input(
        &mut self,
        program: &mut RunningProgram<'_>,
        within: Duration,
    ) -> io::Result<bool> {
        if !self.connections[0].end_input() {
            return Ok(false);
        }
        program.release();
        program.wait_until(Instant::now() + within, RunningProgram::is_over)?;
        Ok(self.connections[0].has_more())
    }

    /// The cause behind `stop`, which is only what the client saw.
    fn explain(&mut self, stop: Stop, program: &mut RunningProgram<'_>) -> io::Result<Stop> {
        Ok(match stop {
            Stop::Time if self.writes_at_end_of_input(program, LAST_WORDS)? => Stop::Buffered,
            Stop::Quit | Stop::BadResponse => {
                program.release();
                program.wait_until(Instant::now() + LAST_WORDS, RunningProgram::is_over)?;
                program.failure().unwrap_or(if program.is_over() { Stop::Quit } else { stop })
            }
            Stop::NotListening => program.failure().unwrap_or(stop),
            _ => stop,
        })
    }
}

/// When to look again at a start-up that began `since` then. Its time is known to about 1%.
fn next_look(since: Instant) -> Instant {
    Instant::now() + (since.elapsed() / 100).max(Duration::from_micros(50))
}

/// Writes as much of `request` as `sink` takes now, after the bytes that are `sent`.
fn write_some(mut sink: impl Write, request: &[u8], sent: &mut usize) -> io::Result<()> {
    while *sent < request.len() {
        match sink.write(&request[*sent..]) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
            written => *sent += written?,
        }
    }
    Ok(())
}
