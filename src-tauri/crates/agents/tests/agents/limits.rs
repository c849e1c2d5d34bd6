use std::fs::File;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};
use reprise_agents::reset_time;
use serde_json::json;

use crate::files::{Output, code, init, name};

/// A Wednesday. Where the tests stand, it is two hours later.
const NOW: &str = "2026-04-22T10:00:00Z";

fn read(message: &str) -> Option<String> {
    let local = TimeZone::fixed(offset(2));
    reset_time(message, NOW.parse().unwrap(), &local)
        .map(|time| time.0.strftime("%F %R").to_string())
}

#[test]
fn a_reset_time_is_read_in_every_form_that_messages_have() {
    for (message, utc) in [
        ("Claude AI usage limit reached|1776866400", "2026-04-22 14:00"),
        ("Claude AI usage limit reached|1776866400000", "2026-04-22 14:00"),
        ("Your limit will reset at 1pm (Etc/GMT+5).", "2026-04-22 18:00"),
        ("You've hit your limit · resets 4:20am (Europe/Warsaw)", "2026-04-23 02:20"),
        ("You’ve hit your limit · resets Apr 23 at 4pm (America/Recife)", "2026-04-23 19:00"),
        ("Weekly limit reached ∙ resets May 2, 2pm", "2026-05-02 12:00"),
        ("You've hit your weekly limit · resets Mon 12:00am", "2026-04-26 22:00"),
        (
            "You’ve hit your usage limit. Try again in 5 days 22 hours 11 minutes.",
            "2026-04-28 08:11",
        ),
        ("You’ve hit your usage limit. Upgrade, or try again at 6:34 AM.", "2026-04-23 04:34"),
        ("resets 5pm (Asia/Calcutta)", "2026-04-22 11:30"),
        ("resets 5pm (Europe/Kiev)", "2026-04-22 14:00"),
        ("resets 12pm (US/Pacific) · /upgrade", "2026-04-22 19:00"),
        ("resets Dec 27, 1:36pm (UTC)", "2026-12-27 13:36"),
        ("resets Jan 2 at 9am (UTC)", "2027-01-02 09:00"),
        ("try again at Apr 25th, 2026 3:15 PM.", "2026-04-25 13:15"),
        ("resets tomorrow at 16:05", "2026-04-23 14:05"),
        ("resets Wed 9am (UTC)", "2026-04-29 09:00"),
        ("resets in 2h 30m", "2026-04-22 12:30"),
        ("You will regain access on 2026-05-01 at 00:00 UTC.", "2026-05-01 00:00"),
        // Just past, and so not a day or a year away.
        ("resets 9:59am (UTC)", "2026-04-22 09:59"),
        ("resets Apr 22, 8am (UTC)", "2026-04-22 08:00"),
    ] {
        assert_eq!(read(message).as_deref(), Some(utc), "{message}");
    }
}

#[test]
fn a_reset_time_that_cannot_be_read_is_not_guessed() {
    for message in [
        "",
        "You've hit your limit",
        "It is 4pm, and the limit is reached",
        "resets soon",
        "resets 13pm",
        "resets 25:61",
        "resets 4pm (Middle/Earth)",
        "resets Feb 31, 4pm",
        "resets in 3 months",
        "resets in 99999999999999999 days",
        "resets ４pm é(",
        "usage limit reached|429",
        "usage limit reached|99999999999999999999",
    ] {
        assert_eq!(read(message), None, "{message}");
    }
}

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
