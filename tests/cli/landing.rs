//! What reaches the piece's branch, and what never does.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, expect_failure, piece, worktree};

/// Runs `command` as task `b`, in a worktree from before `a` landed its own `README.md`.
fn after_a_rival_landed(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let commit = "echo mine > README.md; git commit -qam mine";
    let piece = piece().task("a", "hold a; echo theirs > README.md");
    // A launch knows the branch as it was at its start.
    let catch_up = "git update-ref refs/heads/reprise/p $(cat $SHARED/tip)";
    piece.task("b", &format!("{commit}; hold b; {catch_up}; {command}")).start(&sandbox);
    sandbox.wait_for_mark("b", 1);
    sandbox.release("a");
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox.write(sandbox.shared().join("tip"), &sandbox.git(&["rev-parse", "reprise/p"]));
    sandbox.release("b");
    sandbox
}

#[test]
fn a_tasks_commits_and_leftovers_land_and_its_dependent_sees_them() {
    let sandbox = Sandbox::new();
    let command = "echo 1 > one; git add one; git commit -qm 'My own words'; echo 2 > two";
    let piece = piece().task("a", command).task("b", "cat one two > both").needs("a");
    piece.ends(&sandbox, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "both").unwrap(), "1\n2");
    let subjects = sandbox.git(&["log", "--reverse", "--format=%s", "main..reprise/p"]);
    assert_eq!((subjects.lines().next(), subjects.lines().count()), (Some("My own words"), 3));
}

#[test]
fn tasks_that_finish_together_each_land_once_in_a_straight_line() {
    let sandbox = Sandbox::new();
    let ids = ["a", "b", "c", "d", "e", "f"];
    let piece = piece().flow("parallel", 6).flow("gate", "true");
    ids.iter()
        .fold(piece, |piece, id| piece.task(id, &format!("hold all; touch {id}")))
        .start(&sandbox);
    sandbox.wait_for_mark("all", 6);
    sandbox.release("all");
    sandbox.reprise(&["wait", P]).success();
    assert_eq!(sandbox.landed_files(P)[1..], ids);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "6");
}

#[test]
fn tasks_land_in_the_order_they_became_ready() {
    let sandbox = Sandbox::new();
    piece().held("a").held("b").writer("c").with("gate", "hold gate").start(&sandbox);
    sandbox.wait_for_mark("gate", 1);
    sandbox.release("b");
    sandbox.expect_soon(P, "running: a running, b landing, c landing");
    sandbox.release("a");
    sandbox.expect_soon(P, "running: a landing, b landing, c landing");
    sandbox.release("gate");
    sandbox.expect_at_rest(P, "review: a done, b done, c done");
    let order = sandbox.git(&["log", "--reverse", "--format=", "--name-only", "main..reprise/p"]);
    assert_eq!(order.split_whitespace().collect::<Vec<_>>(), ["c.txt", "b.txt", "a.txt"]);
}

#[test]
fn a_tip_that_moves_during_the_gate_is_kept_and_gated_again() {
    let sandbox = Sandbox::new();
    piece().writer("a").with("gate", "mark seen $(ls); hold gate").start(&sandbox);
    sandbox.wait_for_mark("gate", 1);
    let users = sandbox.commit("users.txt", "by hand");
    sandbox.git(&["update-ref", "refs/heads/reprise/p", &users]);
    sandbox.release("gate");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.git(&["rev-parse", "reprise/p^"]), users);
    assert_eq!(sandbox.marks("seen"), ["README.md a.txt", "README.md a.txt users.txt"]);
}

#[test]
fn a_conflict_fails_the_later_task_and_keeps_its_work() {
    let sandbox = after_a_rival_landed("true");
    sandbox.expect_at_rest(P, "halted: a done, b failed");
    expect_failure(&sandbox, "b", Some("conflict"), &["README.md"]);
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "theirs");
    assert_eq!(fs::read_to_string(worktree(&sandbox, "b").join("README.md")).unwrap(), "mine\n");

    act(&sandbox, "retry p b --fresh");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "mine");
}

#[test]
fn conflict_markers_and_a_half_done_rebase_or_merge_never_land() {
    for command in [
        "git rebase reprise/p; true",
        "git merge reprise/p; true",
        "git merge reprise/p; git commit -qam 'with markers'",
        "git rebase reprise/p; git add .; GIT_EDITOR=true git rebase --continue",
    ] {
        let sandbox = after_a_rival_landed(command);
        sandbox.reprise(&["wait", P]).exits(1);
        assert_eq!(sandbox.landed(P, "README.md").unwrap(), "theirs", "{command}");
        attempt(&sandbox, "complete p b").exits(2);
        assert_eq!(sandbox.landed(P, "README.md").unwrap(), "theirs", "{command}");
    }
}

#[test]
fn a_conflict_that_was_resolved_by_a_merge_does_not_come_back() {
    let sandbox =
        after_a_rival_landed("git merge reprise/p; echo both > README.md; git commit -qam both");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "both");
}

#[test]
fn commits_on_a_detached_head_or_another_branch_land() {
    let sandbox = Sandbox::new();
    let commit = "touch $REPRISE_TASK; git add .; git commit -qm work";
    let piece = piece().task("a", &format!("git checkout -q --detach; {commit}"));
    let piece = piece.task("b", &format!("git checkout -qb elsewhere; {commit}"));
    piece.ends(&sandbox, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a", "b"]);
}

#[test]
fn commits_that_head_moved_away_from_land_if_they_are_all_and_are_kept_if_not() {
    let sandbox = Sandbox::new();
    let trip = |to| {
        format!(
            "git checkout -q {to}; touch $REPRISE_TASK; git add .; git commit -qm $REPRISE_TASK; git checkout -q -"
        )
    };
    let piece = piece().task("a", &trip("--detach")).task("b", &trip("-b elsewhere"));
    let piece = piece.task("c", &format!("{}; touch instead", trip("--detach")));
    piece.ends(&sandbox, "review: a done, b done, c done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a", "b", "instead"]);
    assert!(
        sandbox
            .git(&["log", "--format=%s", "--glob=refs/reprise/snapshots"])
            .lines()
            .any(|subject| subject == "c")
    );
    assert!(sandbox.reprise(&["events", P]).success().stdout.contains("off its branch"));
}

#[test]
fn parked_leftovers_block_the_task_until_a_person_settles_it() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("leftovers", "park").flow("on_failure", "skip-dependents");
    piece.writer("a").writer("b").needs("a").ends(&sandbox, "halted: a blocked, b pending");
    expect_failure(&sandbox, "a", Some("unverifiable"), &[]);
    assert!(worktree(&sandbox, "a").join("a.txt").exists());
    assert_eq!(sandbox.landed_files(P), ["README.md"]);
    act(&sandbox, "skip p a");
    sandbox.expect_at_rest(P, "review: a skipped, b skipped");
}
