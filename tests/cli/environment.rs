//! What a launch inherits, and what is never stored.

use std::path::Path;

use reprise_testkit::{Run, Sandbox};

use crate::piece::{P, act, events, piece};

fn run_with(sandbox: &Sandbox, args: &[&str], name: &str, value: impl AsRef<Path>) {
    Run::of(sandbox.reprise_command(args).env(name, value.as_ref())).success();
}

#[test]
fn a_command_knows_its_piece_task_and_attempt_and_can_run_reprise() {
    let sandbox = Sandbox::new();
    let command = "mark told $REPRISE_PIECE $REPRISE_TASK $REPRISE_ATTEMPT; reprise --version";
    piece().task("a", command).ends(&sandbox, "review: a done");
    assert_eq!(sandbox.marks("told"), ["p a 1"]);
}

#[test]
fn launches_inherit_from_the_client_that_started_or_resumed_the_piece() {
    let sandbox = Sandbox::new();
    run_with(&sandbox, &["engine", "start"], "ONLY_ENGINE", "leaked");
    let note = "mark who $WHO $ONLY_ENGINE";
    let piece = piece().task("a", &format!("hold a; {note}; touch work")).with("gate", note);
    let file = sandbox.piece_file(P, &piece.task("b", note).needs("a").toml());
    run_with(&sandbox, &["run", &file, "--detach"], "WHO", "starter");
    sandbox.wait_for_mark("a", 1);
    run_with(&sandbox, &["pause", P], "WHO", "onlooker");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "paused: a done, b pending");
    run_with(&sandbox, &["resume", P], "WHO", "resumer");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.marks("who"), ["starter", "starter", "resumer"]);
}

#[test]
fn an_outer_agents_or_hooks_variables_reach_no_launch() {
    let sandbox = Sandbox::new();
    let command = "mark seen $CLAUDECODE $GIT_DIR $GIT_INDEX_FILE end; touch work; git add work";
    let file = sandbox.piece_file(P, &piece().task("a", command).toml());
    let mut run = sandbox.reprise_command(&["run", &file]);
    run.env("CLAUDECODE", "1").env("GIT_DIR", sandbox.repo().join(".git"));
    Run::of(run.env("GIT_INDEX_FILE", sandbox.repo().join(".git/index"))).success();
    assert_eq!(sandbox.marks("seen"), ["end"]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_secret_in_the_environment_reaches_no_file() {
    let sandbox = Sandbox::new().with_var("DEPLOY_TOKEN", "made-up-secret");
    let check = "[ ${#DEPLOY_TOKEN} = 14 ]";
    let piece = piece()
        .flow("allow", ["$DEPLOY_TOKEN"])
        .flow("setup", check)
        .flow("gate", check)
        .failing("b");
    piece.task("a", &format!("{check} && touch work")).ends(&sandbox, "halted: b failed, a done");
    let search = |text| {
        let mut grep = sandbox.command("grep");
        Run::of(grep.args(["-rl", "-D", "skip", text]).arg(sandbox.data()).arg(sandbox.repo()))
    };
    assert!(search("DEPLOY_TOKEN").stdout.contains("reprise.db"), "the search reads the database");
    assert_eq!(search("made-up-secret").stdout, "");
    act(&sandbox, "engine stop");
    assert_eq!(search("made-up-secret").stdout, "");
}

#[test]
fn a_secret_that_a_task_prints_is_struck_from_what_is_stored_of_its_failure() {
    let sandbox = Sandbox::new().with_var("DEPLOY_TOKEN", "made-up-secret");
    let piece = piece().flow("allow", ["$DEPLOY_TOKEN"]);
    piece.task("a", "echo bad $DEPLOY_TOKEN >&2; false").ends(&sandbox, "halted: a failed");
    let status = sandbox.status(P).to_string();
    assert!(status.contains("bad [secret]") && !status.contains("made-up-secret"), "{status}");
}

#[test]
fn a_relative_data_folder_means_the_same_to_client_and_engine() {
    let sandbox = Sandbox::new().with_var("REPRISE_HOME", "../relative");
    piece().writer("a").run(&sandbox).success();
    assert!(sandbox.root().join("relative/reprise.db").exists());
}

#[test]
fn a_piece_keeps_its_own_environment_whichever_client_restarts_the_engine() {
    for (next_token, expected) in
        [("made-up-first", "first made-up-first"), ("made-up-next", "first")]
    {
        let mut sandbox =
            Sandbox::new().with_var("WHO", "first").with_var("A_TOKEN", "made-up-first");
        let piece = piece().flow("allow", ["$A_TOKEN"]).held("a");
        piece.task("b", "mark who $WHO $A_TOKEN $OTHER").needs("a").start(&sandbox);
        sandbox.wait_for_mark("a", 1);
        act(&sandbox, "engine stop");
        for (name, value) in [("WHO", "next"), ("A_TOKEN", next_token), ("OTHER", "other")] {
            sandbox.set_var(name, value);
        }
        sandbox.status(P);
        sandbox.release("a");
        assert_eq!(sandbox.wait_for_mark("who", 1), [expected]);
        let is_told = events(&sandbox).contains("restarted without this piece's `A_TOKEN`");
        assert_eq!(is_told, expected == "first");
    }
}
