use std::fs::File;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde_json::json;

use crate::files::{Output, code, init, name};

const NOW: &str = "2026-04-22T10:00:00Z";

#[test]
fn the_structured_field_comes_before_the_message() {
    let ending = Output::recorded("429_unified_subscriber").classify(&code(1));
    assert_eq!(ending.resets_at.unwrap().unix_ms(), 1_798_182_218_000);
    assert_eq!(Output::recorded("429_plain_subscriber").classify(&code(1)).resets_at, None);
}

#[test]
fn a_limit_told_only_in_words_is_read_as_of_when_they_were_written() {
    let words = "You’ve hit your limit · resets 1pm (UTC)";
    let result = json!({"type": "result", "subtype": "success", "is_error": true, "result": words});
    let output = Output::of_events([init(), result]);
    let seconds = NOW.parse::<Timestamp>().unwrap().as_second() as u64;
    let written = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    File::options().append(true).open(&output.stdout).unwrap().set_modified(written).unwrap();

    let ending = output.classify(&code(1));
    assert_eq!(name(&ending.outcome), "usage_limit");
    assert_eq!(ending.resets_at.unwrap().to_string(), "2026-04-22T13:00:00Z");
}

#[test]
fn other_limits_in_like_words_are_no_usage_limit() {
    for words in ["Rate limit reached, and resets in 20s", "You've hit your rate limit"] {
        let result =
            json!({"type": "result", "is_error": true, "api_error_status": 429, "result": words});
        let ending = Output::of_events([init(), result]).classify(&code(1));
        assert_eq!((name(&ending.outcome).as_str(), ending.resets_at), ("rate_limited", None));
    }
}

#[test]
fn a_subscriber_sees_how_much_of_the_window_is_gone() {
    for (case, expected) in [
        ("limit_warning_subscriber", Some(("5-hour".to_owned(), 92))),
        ("429_weekly_subscriber", Some(("weekly".to_owned(), 100))),
        ("success", None),
    ] {
        let usage = Output::recorded(case).classify(&code(0)).usage;
        assert_eq!(usage.map(|usage| (usage.name, usage.used_percent)), expected, "{case}");
    }
}
