//! The morning: what happened, what needs a person, and the way from there to a finished piece.

use crate::keyboard::{DOWN, TAB};
use crate::window::{ENTER, Window, sandbox};

/// One task lands after a flaky gate, one asks, one fails until `fix`, and one waits for those.
pub const NIGHT: &str = r#"
[[task]]
id = "schema"
title = "Invoice schema"
command = "echo schema > schema.txt"
gate = '[ -e "$SHARED/flaked" ] || { touch "$SHARED/flaked"; exit 1; }'

[[task]]
id = "rounding"
title = "Rounding rules"
command = """
released answer || reprise report blocked --question 'Round half up, or half to even?'
echo even > rounding.txt"""

[[task]]
id = "rates"
title = "Tax rates"
command = "released fix || { echo 'rates.csv: no such file' >&2; exit 1; }; echo 19 > rates.txt"

[[task]]
id = "totals"
title = "Invoice totals"
needs = ["rounding", "rates"]
command = "echo totals > totals.txt"
"#;

#[test]
fn the_morning_leads_from_needs_you_to_a_finished_piece_by_keyboard_alone() {
    let sandbox = sandbox();
    sandbox.run("invoices", NIGHT).exits(1);
    let window = Window::as_it_opens(&sandbox);
    let (away, needs) = (window.part("While you were away"), window.part("What needs you"));
    window.header().shows("Needs You").shows("2 things to settle");
    window.part("Needs You").shows("2");
    away.shows("1 landed").shows("1 recovered without you").shows("Gate failed → Run again");
    needs.shows("half to even?").shows("rates.csv: no such file").shows("holds up 1 task");

    sandbox.release("fix");
    window.focus_is_on("2 Rounding rules").type_keys(DOWN).focus_is_on("3 Tax rates");
    window.type_keys(TAB).focus_is_on("Retry").type_keys(ENTER);
    away.shows("2 landed");

    sandbox.release("answer");
    window.focus_is_on("2 Rounding rules").type_keys(TAB).focus_is_on("Your answer");
    window.type_keys("To even.");
    needs.holds("Your answer", "To even.");
    window.with_control(ENTER).focus_is_on("Ready for review");
    away.shows("4 landed");
    window.type_keys(TAB).focus_is_on("Open Review").type_keys(ENTER);
    window.header().shows("invoices");

    window.by_palette("tax", "3 Tax rates").part("Inspector").shows("3 Tax rates");
    window.by_palette("review", "Show Review").tab_to("Merge…").type_keys(ENTER);
    window.dialog().holds("Target branch", "main");
    window.tab_to("Merge").type_keys(ENTER).all().shows("Merged into main");
    assert!(sandbox.file_at("main", "totals.txt").is_some());
    sandbox.expect_at_rest("invoices", "done: schema done, rounding done, rates done, totals done");

    window.with_control("1");
    needs.shows("Nothing needs you");
    window.picture("morning-settled");
    window.tab_to("Dismiss").type_keys(ENTER);
    away.closes();
    window.picture("morning-empty");
}

#[test]
fn the_window_catches_up_by_itself_after_its_engine_is_killed() {
    let sandbox = sandbox();
    let tasks = "[[task]]\nid = 'a'\ncommand = 'hold a; echo a > a.txt'\n\
                 [[task]]\nid = 'b'\nneeds = ['a']\ncommand = 'echo out of paper; exit 1'";
    sandbox.start("p", tasks);
    sandbox.wait_for_mark("a", 1);
    let window = Window::as_it_opens(&sandbox);
    window.header().shows("Running");
    window.all().press("Needs You").shows("Nothing needs you");

    // What it says meanwhile lasts only a moment, so the page keeps a note of it.
    let note = "new MutationObserver(() => window.saidAway ||= \
        element.textContent.includes('The engine is away')) \
        .observe(element, {childList: true, subtree: true})";
    window.run_on("//body", note).unwrap();
    sandbox.kill_engine("KILL");
    sandbox.release("a");
    window.all().shows("The last engine ended unexpectedly");
    window.part("2 b").shows("out of paper").offers(&["Retry"]);
    window.part("While you were away").shows("1 landed");
    assert_eq!(window.run_on("//body", "window.saidAway"), Ok(true.into()));
    assert_eq!(sandbox.marks("a").len(), 1);
}
