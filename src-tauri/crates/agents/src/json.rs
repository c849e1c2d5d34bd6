//! Events are read as loose JSON: fields come and go between versions, and one of an unexpected
//! shape must not cost the rest of its event.

use jiff::Timestamp;
use reprise_core::Time;
use serde_json::Value;

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn time(unix_seconds: &Value) -> Option<Time> {
    Timestamp::from_second(unix_seconds.as_i64()?).ok().map(Time)
}
