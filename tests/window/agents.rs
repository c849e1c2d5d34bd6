//! Profiles, Continue with, a piece that waits its turn, and the trial.

use std::time::SystemTime;

use reprise_testkit::claude::{bash, commit, say, usage_limit};

use crate::window::{Window, sandbox};

#[test]
fn a_profile_is_added_takes_over_a_wait_and_a_second_piece_follows() {
    let (sandbox, model) = sandbox().with_subscription();
    let sandbox = sandbox.with_var("WORK_TOKEN", "made-up-work-key");
    let limit = usage_limit(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3 * 3600);
    model.script(
        "a",
        [vec![bash("true"), limit], vec![bash("hold a"), commit("a.txt"), say("Done.")]],
    );
    model.script("trial", [vec![bash("echo ready > trial.txt"), say("Done.")]]);
    sandbox.start(
        "p",
        "flow.verdict = false\n[[task]]\nid = 'a'\ntitle = 'Greeting'\nbrief = '@script a#once'",
    );
    let window = Window::open(&sandbox);
    let (all, dialog) = (window.all(), window.dialog());
    window.part("1 Greeting").shows("Continue with…");
    window.picture("wait");

    all.press("Settings")
        .press("Profiles")
        .fill("Name of the profile", "work")
        .press("Add Profile");
    window.part("claude@work").fill("Variables", "ANTHROPIC_API_KEY=sk-ant-made-up");
    all.press("Save").shows("no secret in it");
    window.part("claude@work").fill("Variables", "ANTHROPIC_API_KEY=$WORK_TOKEN");
    all.press("Save").shows("Claude Code (work)");
    window.picture("settings-profiles");

    window.part("Projects").choose("p");
    all.press("Continue with…");
    dialog.choose("Claude Code (work)");
    window.picture("continue-with");
    dialog.press("Continue").closes();
    window.part("1 Greeting").shows("Claude Code (work), in place of Claude Code");
    window.picture("stand-in");

    let next = sandbox.piece_file("next", "[[task]]\nid = 'b'\ncommand = 'cp a.txt b.txt'");
    sandbox.reprise(&["run", &next, "--at", "8h", "--detach"]).success();
    window.part("Projects").choose("next");
    all.shows("Queued until").shows("Start Now").press("Change…");
    dialog.fill("Not before", "tonight").press("Queue").shows("no time that Reprise can read");
    dialog.fill("Not before", "1s").choose("p");
    window.picture("start-later");
    dialog.press("Queue").closes();
    all.shows("It comes after p, which is still at work.");
    window.picture("queued");
    sandbox.release("a");
    all.shows("Ready for review");
    assert_eq!(sandbox.landed("next", "b.txt").as_deref(), Some("work"));

    window.part("Projects").choose("p");
    all.press("Open Review").shows("took over from Claude Code, as you chose");
    window.picture("review-taken-over");
    all.press("Health").press("Run a Trial").shows("The change passed and landed.");
    window.picture("trial");
}
