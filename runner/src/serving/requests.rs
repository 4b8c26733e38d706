//! A workload as a list of requests, and the order in which a program is sent them.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek};

use successor_protocol::fault::ServeFault;
use successor_protocol::limits;
use successor_protocol::v2::Serve;

use super::HttpRequest;
use crate::Spool;
use crate::sandbox::Error;

/// Reads the lines of a workload, whatever its byte order mark and its line ends.
pub(crate) struct RequestReader {
    file: BufReader<File>,
    serve: Serve,
    line: Vec<u8>,
    /// How many lines have been read, and how many of them were requests.
    lines: u32,
    requests: u32,
}

impl RequestReader {
    pub(crate) fn new(file: File, serve: Serve) -> Self {
        Self { file: BufReader::new(file), serve, line: Vec::new(), lines: 0, requests: 0 }
    }

    /// Makes the request at `place` the next one.
    pub(crate) fn go_to(&mut self, place: u32) -> io::Result<()> {
        if place < self.requests {
            self.file.rewind()?;
            (self.lines, self.requests) = (0, 0);
        }
        while self.requests < place && self.next_request()?.is_some() {}
        Ok(())
    }

    /// A line that is past the limit is cut, a little after the limit.
    pub(crate) fn next_request(&mut self) -> io::Result<Option<&[u8]>> {
        loop {
            self.line.clear();
            let mut limited = (&mut self.file).take(limits::LINE_BYTES as u64 + 8);
            if limited.read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            for end in [b'\n', b'\r'] {
                self.line.pop_if(|last| *last == end);
            }
            if self.lines == 0 && self.line.starts_with(b"\xef\xbb\xbf") {
                self.line.drain(..3);
            }
            self.lines = self.lines.saturating_add(1);
            if !(self.serve.is_http() && self.line.trim_ascii().is_empty()) {
                self.requests += 1;
                return Ok(Some(&self.line));
            }
        }
    }
}

/// Which requests of a workload warm a program up, and which are timed.
#[derive(Debug, PartialEq)]
pub(crate) struct Script {
    count: u32,
    /// For each of the first requests, which are the warm-up's, whether it is timed all the same.
    pub(super) leading: Vec<bool>,
    /// How many requests the warm-up has. If that is more than `leading`, those are sent again.
    pub(super) warm_up: u32,
    /// How many requests after the warm-up repeat an earlier one.
    pub(super) repeats: u32,
}

impl Script {
    /// Reads all of `input`, and refuses it if any line is no request.
    pub(crate) fn of(input: &Spool, serve: Serve, warm_up: Option<u32>) -> Result<Self, Error> {
        let (mut reader, hasher) =
            (RequestReader::new(input.reopened()?, serve), RandomState::new());
        let (mut hashes, mut count) = (Vec::new(), 0);
        while !input.is_folder()
            && let Some(request) = reader.next_request()?
        {
            hashes.push(hasher.hash_one(request));
            // Empty lines at the end of a file are no requests, unless it has nothing else.
            if !request.is_empty() {
                count = hashes.len();
            }
            if request.len() > limits::LINE_BYTES {
                return Err(ServeFault::LongRequest(reader.lines).into());
            } else if serve.is_http()
                && HttpRequest::parse(request).and_then(HttpRequest::encode).is_none()
            {
                return Err(ServeFault::NotHttp(reader.lines).into());
            } else if reader.requests > limits::REQUESTS {
                return Err(ServeFault::TooManyRequests.into());
            }
        }
        hashes.truncate(count.max(1));
        if hashes.is_empty() {
            Err(ServeFault::NoRequests.into())
        } else {
            Ok(Self::for_hashes(&hashes, warm_up))
        }
    }

    fn for_hashes(requests: &[u64], warm_up: Option<u32>) -> Self {
        let count = u32::try_from(requests.len()).unwrap_or(limits::REQUESTS);
        let warm_up = if count < 2 { 0 } else { warm_up.unwrap_or(count.div_ceil(10)) };
        let mut leading = vec![false; warm_up.min(count / 2) as usize];
        let (mut first_places, mut repeats) = (HashMap::new(), 0);
        for (place, request) in requests.iter().enumerate() {
            let first = *first_places.entry(request).or_insert(place);
            if first < place && place >= leading.len() {
                repeats += 1;
                // A program could keep the answer, so the work for it must be on the clock. Only
                // the very first request stays part of the start-up, which it often completes.
                leading
                    .get_mut(first)
                    .filter(|_| first > 0)
                    .into_iter()
                    .for_each(|is_timed| *is_timed = true);
            }
        }
        Self { count, leading, warm_up, repeats }
    }

    /// The first request and the length of each turn: those of the warm-up, then the timed ones.
    pub(super) fn turns(
        &self,
        warm_up_turn: u32,
        timed_turn: u32,
    ) -> impl Iterator<Item = (u32, u32)> {
        let split = |from: u32, to: u32, most: u32| {
            (from..to).step_by(most as usize).map(move |first| (first, most.min(to - first)))
        };
        let leading = u32::try_from(self.leading.len()).unwrap_or(0);
        let rounds = split(0, self.warm_up, leading.max(1));
        let warm_up = rounds.flat_map(move |(_, length)| split(0, length, warm_up_turn));
        warm_up.chain(split(leading, self.count, timed_turn))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Workspace;

    fn script(text: &[u8], serve: Serve) -> Result<Script, Error> {
        let workspace = Workspace::new().unwrap();
        let input = workspace.spool().unwrap();
        input.rewound().unwrap().write_all(text).unwrap();
        Script::of(&input, serve, None)
    }

    #[test]
    fn a_workload_has_the_same_requests_however_it_was_saved() {
        let http = Serve::Http { connections: 1 };
        let clean = script(b"GET /a\nGET /b\nGET /a\n", http).unwrap();
        assert_eq!((clean.count, clean.repeats), (3, 1));
        for serve in [http, Serve::Lines] {
            assert_eq!(
                script(b"\xef\xbb\xbfGET /a\r\nGET /b\r\nGET /a\r\n\r\n", serve).unwrap(),
                clean
            );
            assert_eq!(script(b"GET /a\nGET /b\nGET /a", serve).unwrap(), clean);
            assert!(matches!(script(b"", serve), Err(Error::Serve(ServeFault::NoRequests))));
        }
        assert_eq!(script(b"a\n\nb\n", Serve::Lines).unwrap().count, 3);
        assert!(matches!(
            script(b"GET /a\n\nhello\n", http),
            Err(Error::Serve(ServeFault::NotHttp(3)))
        ));
    }

    #[test]
    fn a_warm_up_request_that_comes_again_is_timed() {
        let script = Script::for_hashes(&[1, 2, 3, 3, 1, 3, 4, 5], Some(4));
        assert_eq!((script.leading, script.repeats), (vec![false, false, true, false], 2));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500) })]

        #[test]
        fn the_turns_have_the_whole_warm_up_and_then_every_other_request_once(
            count in 1..60_u64, warm_up in prop::option::of(0..200_u32), turn in 1..9_u32,
        ) {
            let script = Script::for_hashes(&(0..count).collect::<Vec<_>>(), warm_up);
            let sent: Vec<_> = script.turns(7, turn).flat_map(|(first, count)| first..first + count).collect();
            let (early, timed) = sent.split_at(script.warm_up as usize);
            let leading = u32::try_from(script.leading.len()).unwrap();
            prop_assert!(early.iter().copied().eq((0..leading).cycle().take(early.len())));
            prop_assert!(timed.iter().copied().eq(leading..script.count));
            prop_assert!(2 * timed.len() as u64 >= count);
            prop_assert!(count == 1 || warm_up.is_none_or(|asked| asked == script.warm_up));
        }
    }
}
