//! Making a piece, configuring it and seeing it through.

use crate::window::{Window, sandbox};

const THEME_DOCS: &str = r#"
goal = "Give the documentation a dark theme."
[flow]
backoff = "50ms"
[[task]]
id = "palette"
title = "Colour palette"
command = "echo ink > palette.txt"
[[task]]
id = "tokens"
title = "Theme tokens"
needs = ["palette"]
command = "hold tokens; echo $REPRISE_ATTEMPT >> tokens.txt; echo \"gave up in attempt $REPRISE_ATTEMPT\" >&2; exit 1"
[[task]]
id = "fonts"
title = "Bundled fonts"
command = "echo inter > fonts.txt"
[[task]]
id = "pages"
title = "Themed pages"
needs = ["tokens"]
command = "cp tokens.txt pages.txt"
"#;

#[test]
fn a_piece_made_by_hand_lands_its_commit() {
    let sandbox = sandbox();
    let window = Window::open(&sandbox);
    let all = window.all();
    all.shows("Open a repository");
    window.picture("welcome");
    all.fill("Repository folder", sandbox.repo().to_str().unwrap()).press("Open");

    all.press("By Hand");
    all.fill("Name", "greeting").fill("Title of task 1", "Say hello").choose("Shell command");
    all.press("Save Draft").shows("has neither a brief nor a command").holds("Name", "greeting");
    all.fill("Command of task 1", "echo hullo > hello.txt");
    window.picture("by-hand");
    all.press("Save Draft").shows("This piece has no gate");
    window.picture("draft");
    all.press("Set a Gate");
    window.dialog().fill("Gate", "grep hello hello.txt").press("Save").closes();

    all.press("Edit Draft").holds("Command of task 1", "echo hullo > hello.txt");
    all.fill("Command of task 1", "echo hello > hello.txt").press("Save Draft");
    window.part("Inspector").shows("grep hello hello.txt");
    window.action_bar().press("Start");
    all.press("Open Review");
    window.part("Changed files").shows("hello.txt");

    sandbox.expect_at_rest("greeting", "review: say-hello done");
    assert_eq!(sandbox.landed("greeting", "hello.txt").as_deref(), Some("hello"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn auto_retry_makes_four_attempts_then_halts_until_marked_completed() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let (all, sheet) = (window.all(), window.dialog());
    all.press("From a File")
        .fill("Plan or piece file", &sandbox.piece_file("theme-docs", THEME_DOCS));
    all.press("Read File");
    window.part("Preview").shows("4 Themed pages");
    window.picture("from-file");
    all.press("Save Draft").press("Configure Piece");

    sheet.choose("Auto-retry").holds("Max retries", "2").press("Increase Max retries");
    sheet.holds("Max retries", "3").choose("2 Theme tokens").shows("Task 4 would wait for you.");
    sheet.press("Recovery").press("Use the default").holds("Backoff", "15s");
    sheet.press("On Agent Failure").choose("2 Theme tokens").shows("Retry after 15 s");
    window.picture("flow");
    sheet.press("Agent");
    window.picture("flow-agent");
    sheet.press("Recovery").fill("Backoff", "soon").press("Save").shows("backoff must be");
    sheet.holds("Backoff", "soon").fill("Backoff", "50ms").press("Save").closes();

    window.action_bar().press("Start");
    sandbox.wait_for_mark("tokens", 1);
    window.header().shows("Running");
    window.picture("running");
    all.press("Configure Piece");
    sheet.lacks("Save").holds("Max retries", "3").is_read_only();
    window.picture("flow-locked");
    sheet.press("Close").closes();
    window.action_bar().press("Increase Agents at once").holds("Agents at once", "5");
    sandbox.wait_until("the engine has it", || sandbox.status("theme-docs")["parallel"] == 5);
    sandbox.release("tokens");

    window.header().shows("Halted");
    let card = window.part("2 Theme tokens");
    card.shows("gave up in attempt 4").press("Previous attempts (3)");
    window.menu().offers(&["Attempt 3", "Attempt 2", "Attempt 1"]);
    window.picture("previous-attempts");
    window.menu().choose("Attempt 2 · Failed");
    window.header().shows("Attempt 2 of 4");
    window.part("Transcript").shows("gave up in attempt 2").lacks("gave up in attempt 4");
    window.picture("previous-attempt");
    window.header().press("theme-docs");

    card.press("Mark Completed");
    window.header().shows("Review");
    all.press("Open Review");
    window.part("Holes").shows("2 Theme tokens").shows("Accepted by hand");
    window.part("Changed files").shows("pages.txt");
    window.picture("review-with-a-hole");
    assert_eq!(sandbox.marks("tokens").len(), 4);
    assert_eq!(sandbox.landed("theme-docs", "pages.txt").as_deref(), Some("1\n2\n3\n4"));
}

#[test]
fn what_reaches_beyond_one_task_is_named_first() {
    let sandbox = sandbox();
    let name = "a-piece-whose-name-goes-on-for-much-longer-than-any-sidebar-or-header-has-room-for";
    let title = "Move every report, export and scheduled digest over to the new row model at once";
    let file = format!(
        "[[task]]\nid = 'first'\ntitle = '{title}'\ncommand = 'echo started; hold first'\n\
         [[task]]\nid = 'second'\nneeds = ['first']\ncommand = 'true'\n"
    );
    sandbox.start(name, &file);
    let window = Window::open(&sandbox);
    let (card, dialog) = (window.part(&format!("1 {title}")), window.dialog());
    card.press("Open Agent View");
    window.part("Transcript").shows("started");
    window.picture("long-live");
    window.header().press(name);

    window.action_bar().press("Stop");
    dialog.shows(title).press("Stop Piece").closes();
    card.shows("Stopped").choose(&format!("1 {title}"));
    window.picture("long-stopped");
    card.press("Skip");
    dialog.shows("2 second");
    window.picture("long-skip");
    dialog.press("Cancel").closes();
    assert_eq!(sandbox.task(name, "first")["state"], "stopped");
    card.press("Skip");
    dialog.press("Skip 2 Tasks");
    window.action_bar().shows("2 skipped");
}

#[test]
fn the_window_replaces_a_killed_engine_and_catches_up() {
    let sandbox = sandbox();
    sandbox.start("p", "[[task]]\nid = 'a'\ncommand = 'hold a; echo a > a.txt'");
    let window = Window::open(&sandbox);
    sandbox.wait_for_mark("a", 1);
    window.header().shows("Running");

    sandbox.kill_engine("KILL");
    sandbox.release("a");
    window.all().shows("The last engine ended unexpectedly").shows("Ready for review");
    window.picture("engine-replaced");
    assert_eq!(sandbox.marks("a").len(), 1);
}
