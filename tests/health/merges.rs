//! Work that was merged by hand, and work that only looks so.

use reprise_testkit::Sandbox;

use crate::{
    assert_says, codes, events, find, findings, piece, resolve, sandbox, stop_engine, worktree,
};

/// Makes two commits, and then fails.
fn failing(id: &str, then: &str) -> String {
    format!(
        "{id}: for n in 1 2; do echo $n > {id}$n; git add {id}$n; git commit -qm {id}$n; done; {then} false"
    )
}

fn head(sandbox: &Sandbox, task: &str) -> String {
    sandbox.git_in(&worktree(sandbox, "p", task), &["rev-parse", "HEAD"])
}

fn squash(sandbox: &Sandbox, commit: &str) {
    sandbox.git(&["merge", "--squash", commit]);
    sandbox.git(&["commit", "-qm", "Squashed"]);
}

#[test]
fn a_task_is_done_only_when_all_of_its_work_is_on_the_pieces_branch() {
    let sandbox = sandbox();
    let whole = ["merged", "picked", "squashed", "half"].map(|id| failing(id, ""));
    let (edited, moved_on) = (failing("edited", "touch left;"), "reset: touch gone; false");
    let tasks: Vec<_> = whole.iter().chain([&edited]).map(String::as_str).collect();
    sandbox
        .run("p", &piece(&[&tasks[..], &[moved_on, "next after merged: cp merged2 next"]].concat()))
        .exits(1);

    sandbox.git(&["switch", "-q", "reprise/p"]);
    sandbox.git(&[
        "merge",
        "--no-ff",
        "-m",
        "Merged",
        &head(&sandbox, "merged"),
        &head(&sandbox, "edited"),
    ]);
    sandbox.git(&["cherry-pick", &format!("main..{}", head(&sandbox, "picked"))]);
    sandbox.git(&["cherry-pick", &format!("{}~", head(&sandbox, "half"))]);
    squash(&sandbox, &head(&sandbox, "squashed"));
    sandbox.git(&["switch", "-q", "main"]);
    let reset = worktree(&sandbox, "p", "reset");
    sandbox.git_in(&reset, &["clean", "-fq"]);
    sandbox.git_in(&reset, &["reset", "--hard", "reprise/p"]);

    // The next engine's first patrol sees it.
    stop_engine(&sandbox);
    let states = "merged done, picked done, squashed done, half failed, edited failed, reset failed, next done";
    sandbox.expect_soon("p", &format!("halted: {states}"));
    // Only ancestry lets a worktree be removed unasked.
    let left = [&["task_failed"; 3][..], &["worktree_stale"; 2]].concat();
    assert_eq!(codes(&findings(&sandbox, &["--fix"])), left);
    let told = events(&sandbox, "p", "patrol_fixed");
    assert_eq!(told, ["Its work was merged by hand, so it is done. (auto-fixed)"; 3]);
}

#[test]
fn work_merged_only_into_the_base_is_a_finding_and_still_lands() {
    let sandbox = sandbox();
    sandbox.run("p", &piece(&[&failing("a", ""), "b after a: cp a2 b"])).exits(1);
    sandbox.git(&["merge", &head(&sandbox, "a")]);
    assert_says(find(&findings(&sandbox, &["--fix"]), "merged_into_base"), &["not into reprise/p"]);
    sandbox.expect_now("p", "halted: a failed, b pending");
    resolve(&sandbox, "merged_into_base");
    sandbox.expect_at_rest("p", "review: a done, b done");
}

#[test]
fn a_piece_in_review_is_done_once_its_branch_is_in_its_base() {
    let sandbox = sandbox();
    for name in ["merged", "squashed", "partly"] {
        sandbox
            .run(
                name,
                &piece(&[&format!("a: echo a > {name}-a"), &format!("b: echo b > {name}-b")]),
            )
            .success();
    }
    sandbox.run("empty", &format!("{}may_be_empty = true", piece(&["a: true"]))).success();
    stop_engine(&sandbox);
    sandbox.git(&["merge", "reprise/merged"]);
    squash(&sandbox, "reprise/squashed");
    sandbox.git(&["branch", "-D", "reprise/squashed"]);
    sandbox.git(&["cherry-pick", "reprise/partly"]);

    for _ in 0..2 {
        assert_eq!(codes(&findings(&sandbox, &[])), ["piece_merged"; 2], "looking changes nothing");
    }
    resolve(&sandbox, "piece_merged");
    assert_eq!(sandbox.engine_pid(), None);
    let states =
        ["merged", "squashed", "partly", "empty"].map(|name| sandbox.status(name)["state"].clone());
    assert_eq!(states, ["done", "done", "review", "review"]);
}
