//! Agent View's notices and a provider's hold, with the real Claude Code CLI.

use std::fs;
use std::os::unix::fs::symlink;

use reprise_testkit::claude::{self, commit, overloaded, say};

use crate::window::{Window, sandbox};

const PIECE: &str =
    "[flow]\nride_out = false\n[[task]]\nid = 'a'\ntitle = 'Greeting'\nbrief = '@script a#once'";

#[test]
fn a_missing_cli_holds_the_piece_until_check_again_finds_it() {
    let (sandbox, model) = sandbox().with_model();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    sandbox.start("p", PIECE);
    let window = Window::open(&sandbox);
    let all = window.all();
    all.shows("Check Again");
    window.part("1 Greeting").shows("Agent never started");
    window.picture("hold");
    all.press("Open Agent View").shows("There is no conversation to continue");
    window.picture("no-conversation");

    window.header().press("p");
    all.shows("Check Again").press("Needs You").shows("All pieces").shows("holding up p");
    symlink(claude::cli(), sandbox.bin().join("claude")).unwrap();
    all.press("Check Again").shows("Ready for review").lacks("Check Again");
    assert!(sandbox.landed("p", "a.txt").is_some());
}

#[test]
fn try_again_gives_the_composer_back_and_its_words_reach_the_agent() {
    let (sandbox, model) = sandbox().with_claude();
    model.script("a", [vec![overloaded()], vec![commit("a.txt"), say("It is **written**.")]]);
    sandbox.start("p", PIECE);
    let window = Window::open(&sandbox);
    let all = window.all();
    all.shows("Turn error · temporary").press("Open Agent View").shows("The agent stopped");

    let cli = sandbox.bin().join("claude");
    fs::remove_file(&cli).unwrap();
    all.press("Continue").shows("The agent could not be started");
    window.picture("not-started");

    symlink(claude::cli(), &cli).unwrap();
    all.press("Try Again").fill("Message to the agent", "Keep it short.").press("Continue");
    window.part("Transcript").shows("It is written.");
    all.shows("Landed");
    window.picture("claude");
    model.last_request("a").expect(&["Keep it short."]);
}
