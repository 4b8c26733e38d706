//! Reads a record one line at a time, and follows its chains.

use std::fmt::{self, Display};
use std::io::{self, BufRead, Read};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use successor_protocol::ledger::LedgerSeal;
use successor_protocol::v2::ledger;
use successor_protocol::{Digest, PublicKey, Record, Signed, Timestamp, canonical, limits};
use successor_store::journal::{Checkpoint, Entry};

use super::{Error, Header, RecordSeal};
use crate::journal::Continuity;
use crate::journal::Event;
use crate::result::sealed_by;

/// A line after the header, which follows from the lines before it.
pub enum Line {
    Ledger {
        custodian: PublicKey,
        entry: Entry<ledger::Event<IgnoredAny>>,
        place: Place,
    },
    LedgerSeal {
        custodian: PublicKey,
        seal: LedgerSeal,
    },
    /// An entry of the journal, with the journal's position after it.
    Journal {
        entry: Box<Entry<Event>>,
        position: Checkpoint,
        place: Place,
    },
    /// The last line.
    JournalSeal(RecordSeal),
}

impl Line {
    /// The time from which the log goes on, if this entry set it back.
    fn clock_set_back(&self) -> Option<Timestamp> {
        match self {
            Self::Ledger {
                entry: Entry { event: ledger::Event::ClockSetBack { to, .. }, .. },
                ..
            } => Some(*to),
            Self::Journal { entry, .. }
                if let Event::Continuity(Continuity::ClockSetBack { to, .. }) = entry.event =>
            {
                Some(to)
            }
            _ => None,
        }
    }
}

/// An entry's place, for saying that it is the first bad one.
#[derive(Clone, Copy)]
pub struct Place {
    line: u64,
    log: &'static str,
    sequence: u64,
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} entry {}, on line {}", self.log, self.sequence, self.line)
    }
}

impl Place {
    pub(super) fn blame(self, cause: impl Display) -> Error {
        Error::BadEntry { place: self.to_string(), cause: cause.to_string() }
    }
}

/// One ledger or the journal, as far as it was read.
struct Log {
    name: &'static str,
    key: PublicKey,
    position: Checkpoint,
    /// The place and the time of the last entry.
    last: Option<(Place, Timestamp)>,
}

/// Gives the lines of a record in order, and nothing more after an error.
pub struct Reader<R> {
    source: R,
    line: u64,
    /// The logs that are still to be read, as a stack: the next one last, and the journal at the
    /// bottom.
    logs: Vec<Log>,
}

enum Parsed<E, S> {
    Entry(Entry<E>, Place),
    Seal(S),
}

/// The next line that is not blank. `count` is raised by each line that is read.
fn next_line(source: &mut impl BufRead, count: &mut u64) -> io::Result<Option<Vec<u8>>> {
    loop {
        let mut line = Vec::new();
        // Room for a byte order mark and a line's end. A longer line is then refused as too large.
        let read = source.take(limits::JSON_BYTES as u64 + 5).read_until(b'\n', &mut line)?;
        *count += 1;
        match read {
            0 => return Ok(None),
            _ if line.trim_ascii().is_empty() => {}
            _ => return Ok(Some(line)),
        }
    }
}

/// The bytes of a record's header, with the number of their line.
pub fn first_line(source: &mut impl BufRead) -> io::Result<(Vec<u8>, u64)> {
    let mut count = 0;
    Ok((next_line(source, &mut count)?.unwrap_or_default(), count))
}

impl<R: BufRead> Reader<R> {
    /// Reads on from `source`, which stands just after the `header`. `line` is the header's line
    /// number.
    pub fn new(source: R, header: &Header, line: u64) -> Self {
        let log = |name, key| Log { name, key, position: Checkpoint::genesis(&key), last: None };
        let ledgers = header.custodians.iter().rev().map(|key| log("ledger", *key));
        let logs = [log("journal", header.operator)].into_iter().chain(ledgers).collect();
        Self { source, line, logs }
    }

    fn read(&mut self, mut log: Log) -> Result<Line, Error> {
        let custodian = log.key;
        let line = if self.logs.is_empty() {
            match self.parse(&mut log, |seal: &RecordSeal| (seal.sequence, seal.head))? {
                Parsed::Seal(seal) => return self.require_end().map(|()| Line::JournalSeal(seal)),
                Parsed::Entry(entry, place) => {
                    Line::Journal { entry: Box::new(entry), position: log.position.clone(), place }
                }
            }
        } else {
            match self.parse(&mut log, |seal: &LedgerSeal| (seal.sequence, seal.head))? {
                Parsed::Seal(seal) => return Ok(Line::LedgerSeal { custodian, seal }),
                Parsed::Entry(entry, place) => Line::Ledger { custodian, entry, place },
            }
        };
        if let Some(((_, last), to)) = log.last.as_mut().zip(line.clock_set_back()) {
            *last = to.min(*last);
        }
        self.logs.push(log);
        Ok(line)
    }

    /// The next entry of `log`, or its seal. `sealed` gives the length and the head that a seal states.
    fn parse<E: DeserializeOwned, S: Record + DeserializeOwned + Clone>(
        &mut self,
        log: &mut Log,
        sealed: fn(&S) -> (u64, Digest),
    ) -> Result<Parsed<E, S>, Error> {
        let (value, place) = self.next_value(log)?;
        if value.get("domain").is_some() {
            return log.check_seal(&value, place, sealed).map(Parsed::Seal);
        }
        match canonical::from_value(&value) {
            Ok(entry) => log.advance(&entry, &value, place).map(|()| Parsed::Entry(entry, place)),
            // Damage can look like a newer field, so only the seal can tell the two apart.
            Err(cause)
                if cause.names_something_unknown()
                    && self.follow_to_seal(log, (value, place), sealed).is_ok() =>
            {
                Err(Error::Newer { place: place.to_string(), cause: cause.to_string() })
            }
            Err(cause) => Err(place.blame(cause)),
        }
    }

    /// Checks the rest of `log`, from the entry in `value` on, without reading its events.
    fn follow_to_seal<S: Record + DeserializeOwned + Clone>(
        &mut self,
        log: &mut Log,
        (mut value, mut place): (Value, Place),
        sealed: fn(&S) -> (u64, Digest),
    ) -> Result<(), Error> {
        while value.get("domain").is_none() {
            let entry: Entry<IgnoredAny> =
                canonical::from_value(&value).map_err(|cause| place.blame(cause))?;
            log.advance(&entry, &value, place)?;
            (value, place) = self.next_value(log)?;
        }
        log.check_seal(&value, place, sealed).map(drop)
    }

    fn next_value(&mut self, log: &Log) -> Result<(Value, Place), Error> {
        let line = next_line(&mut self.source, &mut self.line)?;
        let place = Place { line: self.line, log: log.name, sequence: log.position.sequence + 1 };
        let line = line
            .ok_or_else(|| place.blame("the file ends here, with no seal, so it was cut short"))?;
        Ok((canonical::parse(&line).map_err(|cause| place.blame(cause))?, place))
    }

    fn require_end(&mut self) -> Result<(), Error> {
        next_line(&mut self.source, &mut self.line)?.map_or(Ok(()), |_| {
            let cause = "it comes after the record's seal".to_owned();
            Err(Error::BadEntry { place: format!("line {}", self.line), cause })
        })
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let log = self.logs.pop()?;
        Some(self.read(log).inspect_err(|_| self.logs.clear()))
    }
}

impl Log {
    /// The error for a wrong hash at `place`, which shows that the entry before it was changed.
    fn changed(&self, place: Place) -> Error {
        let changed = self.last.map_or(place, |(place, _)| place);
        changed.blame("it was changed, for what follows holds another hash of it")
    }

    /// `value` is the JSON that `entry` was read from.
    fn advance<E>(&mut self, entry: &Entry<E>, value: &Value, place: Place) -> Result<(), Error> {
        if entry.sequence != place.sequence {
            let found = entry.sequence;
            return Err(
                place.blame(format_args!("it is missing, and entry {found} stands in its place"))
            );
        }
        if entry.previous != self.position.head {
            return Err(self.changed(place));
        }
        if self.last.is_some_and(|(_, time)| time > entry.time) {
            return Err(place.blame("it is dated before the entry that it follows"));
        }
        self.position.advance(&canonical::encode(value).map_err(|cause| place.blame(cause))?);
        self.last = Some((place, entry.time));
        Ok(())
    }

    /// Requires that this log's key sealed exactly the entries that were read.
    fn check_seal<S: Record + DeserializeOwned + Clone>(
        &self,
        value: &Value,
        place: Place,
        sealed: fn(&S) -> (u64, Digest),
    ) -> Result<S, Error> {
        let seal: Signed<S> = canonical::from_value(value).map_err(|cause| place.blame(cause))?;
        let seal = sealed_by(seal, self.key).map_err(|cause| place.blame(cause))?;
        match sealed(&seal) {
            (sequence, _) if sequence != self.position.sequence => {
                Err(place.blame(format_args!("the seal here is for entry {sequence}")))
            }
            (_, head) if head != self.position.head => Err(self.changed(place)),
            _ => Ok(S::clone(&seal)),
        }
    }
}
