//! Each mistake gets its cause and its fix, and loses nothing that was typed.

use reprise_testkit::Run;

use crate::window::{Window, sandbox};

#[test]
fn a_folder_that_is_no_repository_is_refused_with_the_fix() {
    let sandbox = sandbox();
    let window = Window::open(&sandbox);
    let all = window.all();
    let folder = sandbox.home().to_str().unwrap().to_owned();
    all.fill("Repository folder", &folder).press("Open");
    all.shows("git init").holds("Repository folder", &folder);
    window.picture("no-repository");

    sandbox.git_in(&sandbox.home(), &["init", "--quiet"]);
    sandbox.git_in(&sandbox.home(), &["commit", "--quiet", "--allow-empty", "-m", "Begin"]);
    all.press("Open").shows("By Hand");
}

#[test]
fn a_bad_piece_file_shows_its_line_and_cause() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    sandbox.write("plan.toml", "[flow]\nmax_retries = 9\n[[task]]\nid = 'a'\ncommand = 'true'\n");
    all.press("From a File").fill("Plan or piece file", "plan.toml").press("Read File");
    all.shows("line 2").shows("from 1 to 5").lacks("Save Draft");
    window.picture("bad-file");

    sandbox.write("plan.toml", "[[task]]\nid = 'a'\ncommand = 'true'\n");
    all.press("Read File").lacks("line 2").shows("Save Draft");
}

#[test]
fn without_a_display_it_names_the_cause_and_the_fix() {
    let sandbox = sandbox();
    let app = || sandbox.command(env!("CARGO_BIN_EXE_reprise-desktop"));
    let none = Run::of(&mut app()).exits(2);
    assert!(none.stderr.contains("there is no display"), "{}", none.stderr);

    let socket = sandbox.root().join("no-such-display");
    let dead = Run::of(app().env("WAYLAND_DISPLAY", socket)).exits(2);
    assert!(dead.stderr.contains("that WAYLAND_DISPLAY names does not answer"), "{}", dead.stderr);
    for run in [none, dead] {
        assert!(run.stderr.contains("`reprise --help`"), "{}", run.stderr);
    }
    assert_eq!(sandbox.engine_pid(), None);
}

#[test]
fn a_goal_that_cannot_start_keeps_the_form_and_leaves_no_draft() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    all.fill("Goal", "Export as CSV")
        .fill("Name", "csv")
        .fill("Spec file", "wish.md")
        .press("Plan It");
    all.shows("wish.md: There is no such file");

    sandbox.write("wish.md", "Quote every field.");
    all.fill("Base", "no-such-branch").press("Plan It");
    all.shows("is no branch or commit here");
    all.holds("Goal", "Export as CSV");
    window.picture("bad-goal");
    sandbox.reprise(&["status", "csv", "--json"]).refused("unknown_piece");
}
