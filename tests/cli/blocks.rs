//! Work that waits for a person before it lands, and how they let it.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, attempts, events, expect_failure, piece, standing, worktree};

#[test]
fn every_kind_of_change_to_a_protected_path_blocks() {
    let sandbox = Sandbox::new();
    sandbox.commit("ci/run", "steps");
    let tasks = [
        ("added", "touch ci/new"),
        ("committed", "echo more >> ci/run; git commit -qam more"),
        ("deleted", "rm ci/run"),
        ("moved", "git mv ci/run elsewhere"),
        ("mode", "chmod +x ci/run"),
    ];
    let piece = tasks.iter().fold(piece(), |piece, (id, command)| piece.task(id, command));
    piece.flow("protected", ["ci"]).task("free", "touch city").run(&sandbox).exits(1);
    for (id, _) in tasks {
        expect_failure(&sandbox, id, Some("protected_path"), &["ci/"]);
    }
    assert_eq!(sandbox.landed_files(P), ["README.md", "ci/run", "city"]);
}

#[test]
fn an_approval_holds_for_what_was_approved_and_nothing_else_stands_in_for_it() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("protected", ["ci/**"]).flow("gate", "released gate");
    piece.task("a", "mkdir ci; echo one > ci/run").ends(&sandbox, "halted: a blocked");
    attempt(&sandbox, "complete p a").refused("not_offered");
    act(&sandbox, "approve p a");
    sandbox.expect_at_rest(P, "halted: a failed");

    fs::write(worktree(&sandbox, "a").join("ci/run"), "two").unwrap();
    attempt(&sandbox, "complete p a").refused("conflict");
    act(&sandbox, "land p a");
    sandbox.expect_at_rest(P, "halted: a blocked");
    expect_failure(&sandbox, "a", Some("protected_path"), &["ci/run"]);
    assert_eq!(sandbox.landed_files(P), ["README.md"]);

    sandbox.release("gate");
    act(&sandbox, "approve p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed(P, "ci/run").unwrap(), "two");
    let receipts = sandbox.git(&["for-each-ref", "--format=%(objectname)", "refs/reprise/landed"]);
    assert_eq!(receipts, sandbox.tip(P));
}

#[test]
fn parked_leftovers_are_recovered_and_then_land_through_the_gate() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("leftovers", "park").writer("a").with("gate", "test -e fixed");
    piece.ends(&sandbox, "halted: a blocked");
    act(&sandbox, "recover p a");
    sandbox.expect_at_rest(P, "halted: a stopped");
    act(&sandbox, "land p a");
    sandbox.expect_at_rest(P, "halted: a failed");
    expect_failure(&sandbox, "a", Some("gate_failed"), &[]);

    fs::write(worktree(&sandbox, "a").join("fixed"), "").unwrap();
    act(&sandbox, "land p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "fixed"]);
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn unblock_can_rebase_first_and_a_conflict_leaves_the_worktree_as_it_was() {
    let sandbox = Sandbox::new();
    let work = "touch own; git add own; git commit -qm own; echo s > staged; git add staged";
    let twice = |loose| {
        format!("if released again; then mark $REPRISE_TASK $(ls); false; else {work}; {loose}; fi")
    };
    let piece = piece().flow("leftovers", "park").task("a", &twice("touch loose"));
    let piece = piece.task("b", &twice("echo mine > theirs"));
    piece.task("c", "hold c; echo c > theirs; git add .; git commit -qm c").start(&sandbox);
    sandbox.expect_soon(P, "running: a blocked, b blocked, c running");
    sandbox.release("c");
    sandbox.expect_at_rest(P, "halted: a blocked, b blocked, c done");
    let conflicting = standing(&sandbox, &worktree(&sandbox, "b"));

    sandbox.release("again");
    act(&sandbox, "unblock p a --rebase");
    act(&sandbox, "unblock p b --rebase");
    sandbox.expect_at_rest(P, "halted: a failed, b failed, c done");
    assert_eq!(sandbox.marks("a"), ["README.md loose own staged theirs"]);
    let rebased = worktree(&sandbox, "a");
    assert_eq!(sandbox.git_in(&rebased, &["status", "--porcelain"]), "A  staged\n?? loose");
    assert_eq!(sandbox.git_in(&rebased, &["rev-parse", "HEAD^"]), sandbox.tip(P));
    assert_eq!(standing(&sandbox, &worktree(&sandbox, "b")), conflicting);
    assert!(events(&sandbox).contains("Task `b`: Its work does not go cleanly"));
}

#[test]
fn a_checkout_of_the_pieces_branch_blocks_the_landing_and_unblock_then_only_lands() {
    let sandbox = Sandbox::new();
    piece().held("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    sandbox.git(&["checkout", "--quiet", "reprise/p"]);
    let users = sandbox.commit("users.txt", "committed");
    sandbox.write("README.md", "edited");
    let before = standing(&sandbox, &sandbox.repo());
    sandbox.release("a");
    sandbox.expect_at_rest(P, "halted: a blocked");
    expect_failure(&sandbox, "a", Some("host_block"), &["checked out", "git switch"]);
    assert_eq!(standing(&sandbox, &sandbox.repo()), before);

    sandbox.git(&["switch", "--quiet", "--detach"]);
    act(&sandbox, "unblock p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.git(&["rev-parse", "reprise/p^"]), users);
    assert_eq!((sandbox.marks("a").len(), attempts(&sandbox, "a").len()), (1, 1));
    assert_eq!(standing(&sandbox, &sandbox.repo()), before);
}

#[test]
fn commits_put_straight_on_the_pieces_branch_block_until_they_go_through_the_gate() {
    let commit = "touch work; git add .; git commit -qm work";
    for command in [
        format!("git checkout -q reprise/p; {commit}"),
        format!("git checkout -q reprise/p; {commit}; git checkout -q -"),
        format!("{commit}; git push -q . HEAD:reprise/p"),
    ] {
        let sandbox = Sandbox::new();
        let piece = piece().unconfined().task("a", &command).with("gate", "mark gate $(ls)");
        piece.ends(&sandbox, "halted: a blocked");
        expect_failure(&sandbox, "a", Some("unverifiable"), &["around the gate"]);
        attempt(&sandbox, "doctor --fix");
        act(&sandbox, "recover p a");
        sandbox.expect_at_rest(P, "halted: a stopped");
        assert_eq!(sandbox.landed_files(P), ["README.md"], "{command}");

        act(&sandbox, "land p a");
        sandbox.expect_at_rest(P, "review: a done");
        assert_eq!(sandbox.marks("gate"), ["README.md work"], "{command}");
        assert_eq!(sandbox.landed_files(P), ["README.md", "work"], "{command}");
    }
}

#[test]
fn a_task_that_only_checks_the_pieces_branch_out_is_gated_and_holds_up_no_other() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("parallel", 1).task("a", "git checkout -q reprise/p; false");
    let piece = piece.task("b", "git checkout -q reprise/p; touch b").with("gate", "mark gate");
    piece.ends(&sandbox, "halted: a failed, b done");
    assert_eq!((sandbox.marks("gate").len(), sandbox.landed_files(P).len()), (1, 2));
}
