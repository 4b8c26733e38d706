//! Long-lived programs: each starts once for a workload, and answers each of its lines.
//!
//! A run's stdout has one line for each request. `docs/long-lived.md` gives the rules.

mod http;
mod requests;
mod times;

use std::io::{self, BufRead, BufReader};
use std::time::{Duration, Instant};

use nix::sched::sched_getcpu;
use successor_protocol::fault::ServeFault;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Equality, Limits};
use successor_protocol::v2::Serve;
use successor_protocol::{Digest, limits};

pub(crate) use http::{HttpAnswer, HttpRequest};
pub(crate) use requests::{RequestReader, Script};
pub use times::RequestTimes;

use crate::random::Random;
use crate::sandbox::{Error, Installed, Invocation, Run, Sandbox, Session};
use crate::{Spool, equality};

/// The most requests in one turn, so that its report fits in a frame.
const LONGEST_TURN: u32 = 1024;

/// How long-lived programs are run.
#[derive(Debug, Clone, Copy)]
pub struct Serving<'a> {
    /// Where they run.
    pub sandbox: Sandbox<'a>,
    /// How they get their requests.
    pub serve: Serve,
    /// The time limit holds for the start-up, and for each request.
    pub limits: Limits,
    /// How many requests warm a program up, if not a tenth of the workload's.
    pub warm_up: Option<u32>,
    /// Whether each request goes to every program before the next does, as a timing needs.
    pub alternates: bool,
}

impl Serving<'_> {
    /// Refuses a program that cannot be run in this way.
    pub fn require_fit(&self, program: &Installed) -> Result<(), ServeFault> {
        if program.answers_in_files() || program.has_word("{input}") {
            Err(ServeFault::NamesFile)
        } else if self.serve.is_http() && self.sandbox.isolation != Isolation::Namespaces {
            Err(ServeFault::NoNamespaces)
        } else if self.serve.is_http() && program.has_network() {
            Err(ServeFault::HasNetwork)
        } else {
            Ok(())
        }
    }

    /// Runs one program on the requests in `input`.
    pub fn run_alone(&self, program: &Installed, input: &Spool) -> Result<Run, Error> {
        let alone = Self { alternates: false, ..*self };
        let run = alone.run(&[program], input, &Digest::from_bytes([0; 32]))?.pop();
        Ok(run.ok_or(Error::InvalidSnapshot)?.0)
    }

    /// Starts `programs` in their order, and sends them the requests in `input`. `seed` decides
    /// which program gets each request first. One that fails leaves the others to go on.
    pub(crate) fn run(
        &self,
        programs: &[&Installed],
        input: &Spool,
        seed: &Digest,
    ) -> Result<Vec<(Run, RequestTimes)>, Error> {
        programs.iter().try_for_each(|program| self.require_fit(program))?;
        let script = Script::of(input, self.serve, self.warm_up)?;
        let deadline = Instant::now() + Duration::from_millis(self.limits.examination_ms);
        let port = Serve::PORT.to_string();
        let invocation = match self.serve.is_http() {
            true => Invocation {
                values: &[("port", &port)],
                environment: &[("PORT", &port)],
                ..Invocation::default()
            },
            false => Invocation::default(),
        };
        let mut sessions = Vec::new();
        let requests = Some((self.serve, input));
        for mut session in
            Session::prepare(self.sandbox, programs, &invocation, requests, &self.limits)?
        {
            let times = RequestTimes::after_start(session.start()?.unwrap_or_default(), &script);
            sessions.push((session, times));
        }
        let (mut order, mut random) =
            ((0..programs.len()).collect::<Vec<_>>(), Random::chacha20(*seed.as_bytes()));
        let timed_turn = if self.alternates { self.serve.at_once() } else { LONGEST_TURN };
        let mut processor = None;
        for turn in script.turns(LONGEST_TURN, timed_turn) {
            // Processors differ in speed from moment to moment, and that cancels out on one of them.
            // The kernel has put this thread on one that is free, if there is any.
            let can_be_pinned =
                self.alternates && sessions.iter().all(|(_, times)| times.can_be_pinned);
            processor = can_be_pinned.then(|| processor.or_else(|| sched_getcpu().ok())).flatten();
            random.shuffle(&mut order);
            for &place in &order {
                if Instant::now() > deadline {
                    return Err(ServeFault::OutOfTime.into());
                }
                let (session, times) = &mut sessions[place];
                times.add(session.turn(turn, processor)?.unwrap_or_default(), &script);
            }
        }
        let finish = |(session, times): (Session<'_>, RequestTimes)| {
            let mut run = session.finish()?;
            (run.usage.wall_ns, run.usage.cpu_ns) = (times.each_ns.iter().sum(), times.cpu_ns);
            Ok((run, times))
        };
        sessions.into_iter().map(finish).collect()
    }
}

/// The lines of `file`, without their ends. One that is past the limit comes in pieces.
pub(crate) fn lines(file: &Spool) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>> + use<>> {
    // An HTTP body can grow sixfold as a JSON string.
    const MOST_BYTES: u64 = 7 * limits::LINE_BYTES as u64;
    let mut reader = BufReader::new(file.reopened()?);
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        let read = io::Read::take(&mut reader, MOST_BYTES).read_until(b'\n', &mut line);
        line.pop_if(|last| *last == b'\n');
        read.map(|count| (count > 0).then_some(line)).transpose()
    }))
}

/// Whether each answer in `actual` equals the one to the same request in `expected`. A missing
/// answer counts as an empty one.
pub(crate) fn same_answers(
    serve: Serve,
    equality: &Equality,
    expected: &Spool,
    actual: &Spool,
) -> io::Result<bool> {
    let (mut expected, mut actual) = (lines(expected)?, lines(actual)?);
    loop {
        let (expected, actual) = match (expected.next().transpose()?, actual.next().transpose()?) {
            (None, None) => return Ok(true),
            (expected, actual) => (expected.unwrap_or_default(), actual.unwrap_or_default()),
        };
        if !same_answer(serve, equality, &expected, &actual)? {
            return Ok(false);
        }
    }
}

/// Whether two answers to one request are equal.
pub(crate) fn same_answer(
    serve: Serve,
    equality: &Equality,
    expected: &[u8],
    actual: &[u8],
) -> io::Result<bool> {
    match serve.is_http() {
        _ if expected == actual => Ok(true),
        false => equality::equal(equality, expected, actual),
        true => match HttpAnswer::from_line(expected).zip(HttpAnswer::from_line(actual)) {
            Some((expected, actual)) if expected.status == actual.status => {
                equality::equal(equality, &expected.body[..], &actual.body[..])
            }
            _ => Ok(false),
        },
    }
}

/// What a label is compared with in an `answer`: all of it, or the body of a server's success.
pub(crate) fn content(serve: Serve, answer: Vec<u8>) -> Vec<u8> {
    let response = serve.is_http().then(|| HttpAnswer::from_line(&answer)).flatten();
    response.filter(|response| response.status < 300).map_or(answer, |response| response.body)
}
