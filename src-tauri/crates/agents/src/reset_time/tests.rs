use jiff::tz::{TimeZone, offset};

use super::reset_time;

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
        ("Try again in 1 hour and 5 mins; or upgrade", "2026-04-22 11:05"),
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
        "try again in 500ms",
        "resets in 99999999999999999 days",
        "resets ４pm é(",
        "usage limit reached|429",
        "usage limit reached|99999999999999999999",
    ] {
        assert_eq!(read(message), None, "{message}");
    }
}
