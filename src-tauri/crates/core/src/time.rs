//! Time as a value. The core never reads a clock.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use specta::Type;

/// A wall-clock instant, written as RFC 3339.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type,
)]
#[serde(transparent)]
pub struct Time(#[specta(type = String)] pub jiff::Timestamp);

impl Time {
    pub fn from_unix_ms(ms: i64) -> Self {
        Self(jiff::Timestamp::from_millisecond(ms).unwrap_or_default())
    }

    pub fn unix_ms(self) -> i64 {
        self.0.as_millisecond()
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.checked_add(duration).unwrap_or(jiff::Timestamp::MAX))
    }

    /// Zero if `earlier` is in fact later, as after the clock was set back.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::try_from(self.0.duration_since(earlier.0)).unwrap_or_default()
    }

    /// The moment that `text` names, seen from this one. A time of day means its next occurrence.
    pub(crate) fn next(self, text: &str, zone: &TimeZone) -> Option<Self> {
        if let Ok(span) = text.parse::<Span>() {
            return Some(self.plus(span.0));
        }
        if let Ok(instant) = text.parse() {
            return Some(Self(instant));
        }
        let today = self.0.to_zoned_datetime(zone.clone()).date();
        let on = |day: jiff::civil::Date| {
            let written = text.parse::<jiff::civil::DateTime>().ok();
            let time =
                written.or_else(|| Some(day.to_datetime(format!("{text:0>5}").parse().ok()?)));
            Some(Self(time?.to_zoned_datetime(zone.clone()).ok()?.timestamp()))
        };
        on(today).filter(|time| *time > self).or_else(|| on(today.tomorrow().ok()?))
    }
}

/// Whether the text is a time of day, a date and time, or a duration.
pub(crate) fn is_moment(text: &str) -> bool {
    text.parse::<Span>().is_ok()
        || (text.contains(':')
            && (format!("{text:0>5}").parse::<jiff::civil::Time>().is_ok()
                || text.parse::<jiff::Timestamp>().is_ok()))
}

impl From<std::time::SystemTime> for Time {
    fn from(time: std::time::SystemTime) -> Self {
        Self::from_unix_ms(jiff::Timestamp::try_from(time).unwrap_or_default().as_millisecond())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A duration as people write it: a number with `ms`, `s`, `m` or `h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span(pub Duration);

const UNITS_MS: [(&str, u64); 4] = [("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const LONGEST_MS: f64 = 365.0 * 24.0 * 3_600_000.0;

impl Span {
    /// Rounded for a sentence: "15 s", "2 min", "1 h 5 min".
    pub fn in_words(self) -> String {
        let seconds = self.0.as_secs_f64().round() as u64;
        match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
            _ if self.0 < Duration::from_secs(1) => format!("{} ms", self.0.as_millis()),
            (0, 0, s) => format!("{s} s"),
            (0, m, 0) | (0, m @ 10.., _) => format!("{m} min"),
            (0, m, s) => format!("{m} min {s} s"),
            (h, 0, _) => format!("{h} h"),
            (h, m, _) => format!("{h} h {m} min"),
        }
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let number = lower.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = UNITS_MS.iter().find(|(name, _)| *name == &lower[number.len()..]);
        match (number.trim().parse::<f64>(), unit) {
            (Ok(count), Some(&(_, unit_ms)))
                if (0.0..=LONGEST_MS).contains(&(count * unit_ms as f64)) =>
            {
                Ok(Self(Duration::from_millis((count * unit_ms as f64).round() as u64)))
            }
            _ => Err(format!(
                "`{text}` is not a duration: write a number with ms, s, m or h, such as \"15s\", up to a year"
            )),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.0.as_millis() as u64;
        match UNITS_MS.iter().find(|(_, unit)| ms >= *unit && ms.is_multiple_of(*unit)) {
            Some((name, unit)) => write!(f, "{}{name}", ms / unit),
            None => f.write_str("0s"),
        }
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_in_any_case_and_written_in_their_largest_unit() {
        for (text, written) in
            [("15s", "15s"), ("1.5H", "90m"), (" 250 ms", "250ms"), ("120s", "2m"), ("0ms", "0s")]
        {
            assert_eq!(text.parse::<Span>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn a_duration_needs_a_unit_and_a_sane_size() {
        for text in ["15", "s", "-1s", "1d", "NaNs", "infh", "1e30h", "", "５s"] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }

    #[test]
    fn durations_in_words() {
        for (text, words) in [
            ("50ms", "50 ms"),
            ("15s", "15 s"),
            ("90s", "1 min 30 s"),
            ("601s", "10 min"),
            ("65m", "1 h 5 min"),
        ] {
            assert_eq!(text.parse::<Span>().unwrap().in_words(), words);
        }
    }
}
