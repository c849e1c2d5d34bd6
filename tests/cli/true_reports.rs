//! What Reprise says of a piece is what git and the rules say.

use std::fs;

use reprise_testkit::Sandbox;
use serde_json::{Value, json};

use crate::piece::{P, act, attempt, events, piece, worktree};

fn away(sandbox: &Sandbox) -> Value {
    attempt(sandbox, "needs-you").success().json()["away"].take()
}

#[test]
fn only_what_went_on_to_land_with_no_person_counts_as_recovered() {
    let sandbox = Sandbox::new();
    let piece =
        piece().flow("on_failure", "auto-retry").flow("max_retries", 2).flow("backoff", "10ms");
    let piece = piece.task("third", "touch third; [ $REPRISE_ATTEMPT = 3 ]").failing("helped");
    piece
        .task("empty", "true")
        .with("may_be_empty", true)
        .ends(&sandbox, "halted: third done, helped failed, empty done");
    let counts = || ["landed_count", "recovered_count"].map(|key| away(&sandbox)[key].clone());
    assert_eq!(counts(), [1, 2]);

    sandbox.release("helped");
    act(&sandbox, "retry p helped");
    sandbox.expect_at_rest(P, "review: third done, helped done, empty done");
    assert_eq!(counts(), [2, 2]);
}

#[test]
fn a_landed_task_whose_second_run_is_skipped_is_still_landed() {
    let sandbox = Sandbox::new();
    piece().task("a", "released again && exit 1; touch a").ends(&sandbox, "review: a done");
    sandbox.release("again");
    act(&sandbox, "again p a");
    sandbox.expect_at_rest(P, "halted: a failed");
    act(&sandbox, "skip p a");
    let task = &sandbox.expect_at_rest(P, "review: a done")["tasks"][0];
    assert_eq!([&task["attempts"][0]["landed"], &task["attempts"][1]["landed"]], [true, false]);
}

#[test]
fn a_finished_piece_shows_the_gate_that_it_ran_with() {
    let sandbox = Sandbox::new();
    piece().writer("a").ends(&sandbox, "review: a done");
    act(&sandbox, "config --project gate=false");
    assert_eq!(sandbox.status(P)["gate"], Value::Null);
}

#[test]
fn work_is_not_called_kept_when_its_worktree_was_deleted() {
    let sandbox = Sandbox::new();
    piece().task("a", "touch work; hold a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    fs::remove_dir_all(worktree(&sandbox, "a")).unwrap();
    act(&sandbox, "stop p");
    sandbox.reprise(&["wait", P]);
    let said = events(&sandbox)
        + &sandbox.reprise(&["needs-you"]).stdout
        + &sandbox.reprise(&["status", P]).stdout;
    assert!(!said.contains("work is kept") && said.contains("deleted"), "{said}");
}

#[test]
fn a_piece_can_turn_off_a_limit_that_it_inherits_and_a_dollar_sign_is_fine() {
    let sandbox = Sandbox::new();
    act(&sandbox, "config --project piece_budget_usd=$20 deadline=07:00");
    piece().failing("a").ends(&sandbox, "halted: a failed");
    assert_eq!(sandbox.status(P)["budget_usd"], json!(20.0));
    act(&sandbox, "config p piece_budget_usd=none deadline=none");
    act(&sandbox, "engine stop");
    assert_eq!(
        [&sandbox.status(P)["budget_usd"], &sandbox.status(P)["deadline"]],
        [&Value::Null; 2]
    );
}

#[test]
fn an_escape_sequence_in_a_title_reaches_no_commit() {
    let sandbox = Sandbox::new();
    piece().writer("a").with("title", "Red \u{1b}[31malert\u{7}").ends(&sandbox, "review: a done");
    let message = sandbox.git(&["log", "-1", "--format=%B", "reprise/p"]);
    assert!(
        message.starts_with("Red alert") && !message.contains(['\u{1b}', '\u{7}']),
        "{message:?}"
    );
}

#[test]
fn two_tasks_that_make_the_very_same_commit_block_neither() {
    let sandbox = Sandbox::new();
    let same = "touch same; git add same; export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'; git commit -qm Same";
    piece()
        .task("a", &format!("hold a; {same}"))
        .task("b", &format!("hold b; {same}"))
        .start(&sandbox);
    sandbox.wait_for_mark("b", 1);
    sandbox.release("a");
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
}

#[test]
fn a_second_data_folder_cannot_take_a_branch_that_nothing_has_landed_on_yet() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    piece().held("a").start(&sandbox);
    let (file, repo) = (other.piece_file(P, &piece().writer("b").toml()), sandbox.repo());
    other.reprise(&["--repo", repo.to_str().unwrap(), "run", &file]);
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt"]);
}
