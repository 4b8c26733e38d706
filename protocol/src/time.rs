use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use crate::text::{InvalidText, text_form};

/// A moment in UTC, to the microsecond. It is written in RFC 3339 with six fractional digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    /// The moment in whole seconds, for people: `2031-04-05 06:07:08`.
    pub fn to_seconds(self) -> String {
        self.0.strftime("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// The same with its zone: `2031-04-05 06:07:08 UTC`.
    pub fn to_utc(self) -> String {
        self.to_seconds() + " UTC"
    }

    /// This moment plus `duration`, or the last moment that can be written.
    pub fn after(self, duration: Duration) -> Self {
        let micros = i64::try_from(duration.as_micros()).unwrap_or(i64::MAX);
        let later =
            jiff::Timestamp::from_microsecond(self.0.as_microsecond().saturating_add(micros));
        Self(later.unwrap_or(LAST))
    }

    /// How long after `earlier` this moment is. Zero if it is not after it.
    #[doc(hidden)]
    pub fn since(self, earlier: Self) -> Duration {
        self.0.duration_since(earlier.0).try_into().unwrap_or_default()
    }

    /// This moment less `duration`, but not before 1970.
    #[doc(hidden)]
    #[must_use]
    pub fn before(self, duration: Duration) -> Self {
        let epoch = Self(jiff::Timestamp::UNIX_EPOCH);
        epoch.after(self.since(epoch).saturating_sub(duration))
    }
}

/// The last moment that can be written: 9999-01-01.
const LAST: jiff::Timestamp = jiff::Timestamp::constant(253_370_764_800, 0);

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(jiff::Timestamp::UNIX_EPOCH).after(since_epoch)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.6}", self.0)
    }
}

impl FromStr for Timestamp {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        // jiff also reads offsets and the wider forms of ISO 8601; a round trip leaves only ours.
        let digits = text.split_once('.').map_or(0, |(_, rest)| rest.len().saturating_sub(1));
        text.parse::<jiff::Timestamp>()
            .ok()
            .filter(|time| digits <= 6 && format!("{time:.digits$}") == text)
            .map(Self)
            .ok_or(InvalidText("a UTC time such as 2031-04-05T06:07:08.000009Z"))
    }
}

text_form!(Timestamp, r"^[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}(\.[0-9]{1,6})?Z$");
