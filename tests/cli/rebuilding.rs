//! Work that outlives its worktree: snapshots, `restore` and `recover`.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_testkit::{Run, Sandbox};

use crate::piece::{
    EVERY_CHANGE, P, act, attempt, attempts, events, expect_failure, piece, standing, worktree,
};

/// A task that died with every kind of change in its worktree. Run again, it adds nothing.
fn after_a_crash(sandbox: &Sandbox, first: &str) -> (PathBuf, String) {
    let command = format!("released a && exit; {first}; {EVERY_CHANGE}; kill -9 $$");
    let setup = "mark setup; touch deps; [ ! -e committed ] || echo generated > untracked";
    piece().flow("setup", setup).task("a", &command).ends(sandbox, "halted: a failed");
    let path = worktree(sandbox, "a");
    (path.clone(), standing(sandbox, &path))
}

#[track_caller]
fn expect_everything_landed(sandbox: &Sandbox) {
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["binary", "committed", "link", "staged", "untracked"]);
    assert_eq!(sandbox.landed(P, "untracked").unwrap(), "u");
}

#[test]
fn a_snapshot_survives_gc_and_is_restored_as_it_stood() {
    let sandbox = Sandbox::new();
    let (path, before) = after_a_crash(&sandbox, "git checkout -q --detach");
    let snapshot = attempts(&sandbox, "a")[0]["snapshot"].as_str().unwrap().to_owned();
    fs::remove_dir_all(path).unwrap();
    sandbox.git(&["worktree", "prune"]);
    sandbox.git(&["reflog", "expire", "--expire=now", "--all"]);
    sandbox.git(&["gc", "--quiet", "--prune=now"]);
    sandbox.write("README.md", "the user's edit");
    let users = standing(&sandbox, &sandbox.repo());

    let short = snapshot.strip_prefix("refs/reprise/snapshots/").unwrap();
    fs::create_dir(sandbox.root().join("empty")).unwrap();
    for (name, folder) in [(&*snapshot, "../new/folder"), (short, "../empty")] {
        act(&sandbox, &format!("restore {name} {folder}"));
        let folder = sandbox.repo().join(folder);
        fs::write(folder.join("deps"), "").unwrap();
        assert_eq!(standing(&sandbox, &folder), before);
    }
    for folder in [".", "README.md", "../empty"] {
        attempt(&sandbox, &format!("restore {short} {folder}")).refused("bad_usage");
    }
    for name in ["main", "refs/heads/main", "refs/reprise/+base/p", "*"] {
        attempt(&sandbox, &format!("restore {name} ../other")).refused("unknown_snapshot");
    }
    assert!(!sandbox.root().join("other").exists());
    assert_eq!(standing(&sandbox, &sandbox.repo()), users);
}

#[test]
fn recover_rebuilds_a_deleted_worktree_as_it_stood_however_often_it_is_asked() {
    let sandbox = Sandbox::new();
    let (path, before) = after_a_crash(&sandbox, "true");
    let branch = sandbox.git_in(&path, &["branch", "--show-current"]);
    let losses: [&dyn Fn(); 4] = [
        &|| fs::remove_dir_all(&path).unwrap(),
        &|| {},
        &|| fs::remove_file(path.join(".git")).unwrap(),
        &|| {
            sandbox.git(&["worktree", "remove", "--force", path.to_str().unwrap()]);
            sandbox.git(&["branch", "-D", &branch]);
        },
    ];
    for lose in losses {
        lose();
        act(&sandbox, "recover p a");
        assert_eq!(standing(&sandbox, &path), before);
    }
    assert!(events(&sandbox).contains("no longer knew its worktree"));
    act(&sandbox, "land p a");
    expect_everything_landed(&sandbox);
}

#[test]
fn a_retry_rebuilds_a_deleted_worktree_and_a_fresh_one_does_not() {
    let sandbox = Sandbox::new();
    let (path, _) = after_a_crash(&sandbox, "git checkout -qb elsewhere");
    fs::remove_dir_all(path).unwrap();
    sandbox.release("a");
    act(&sandbox, "retry p a");
    expect_everything_landed(&sandbox);

    let sandbox = Sandbox::new();
    let (path, _) = after_a_crash(&sandbox, "true");
    fs::remove_dir_all(path).unwrap();
    sandbox.release("a");
    act(&sandbox, "retry p a --fresh");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md"]);
    let snapshot = attempts(&sandbox, "a")[0]["snapshot"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.file_at(&snapshot, "untracked").unwrap(), "u");
}

#[test]
fn commits_outlive_a_worktree_that_vanished_before_its_snapshot() {
    let sandbox = Sandbox::new();
    let vanish = r#"touch $REPRISE_TASK; git add .; git commit -qm work; rm -rf "$PWD""#;
    let piece = piece()
        .unconfined()
        .task("a", vanish)
        .task("b", &format!("git checkout -q --detach; {vanish}"));
    piece.ends(&sandbox, "halted: a blocked, b blocked");
    expect_failure(&sandbox, "a", Some("unverifiable"), &["is gone", "Recover"]);
    assert!(events(&sandbox).contains("Task `a`: No snapshot could be taken"));
    for command in ["recover p a", "recover p b", "land p a", "land p b"] {
        act(&sandbox, command);
    }
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a", "b"]);
}

#[test]
fn a_moved_repository_is_recognised_in_its_new_place_and_a_copy_is_not() {
    let sandbox = Sandbox::new();
    let (path, before) = after_a_crash(&sandbox, "true");
    let run_in = |folder: &Path, command: &str| {
        let args: Vec<_> = command.split(' ').chain(["--json"]).collect();
        Run::of(sandbox.reprise_command(&args).current_dir(folder))
    };
    let (copy, moved) = (sandbox.root().join("copy"), sandbox.root().join("moved"));
    Run::of(sandbox.command("cp").args(["-R", "."]).arg(&copy)).success();
    run_in(&copy, "status p").refused("unknown_piece");

    fs::rename(sandbox.repo(), &moved).unwrap();
    run_in(&moved, "recover p a").success();
    assert_eq!(standing(&sandbox, &path), before);

    fs::rename(&moved, sandbox.repo()).unwrap();
    act(&sandbox, "land p a");
    expect_everything_landed(&sandbox);
    assert!(events(&sandbox).contains("Its repository was moved"));
}

#[test]
fn recover_mends_what_a_task_did_to_git_and_its_work_then_lands() {
    let sandbox = Sandbox::new();
    sandbox.commit("second", "");
    let commit = "touch $REPRISE_TASK; git add .; git commit -q";
    let loose = "touch $REPRISE_TASK.loose";
    let tasks = [
        ("rebase", format!("{commit} -m work; {loose}; git rebase --exec false HEAD^; true")),
        (
            "merge",
            format!(
                "git checkout -qb side; {commit} -m work; git checkout -q -; {loose}; \
                           git merge --no-ff --no-commit side"
            ),
        ),
        ("amend", format!("{commit} --amend -m rewritten; {loose}")),
        ("reset", format!("git reset -q --hard HEAD^; {commit} -m work; {loose}")),
        ("orphan", format!("git checkout -q --orphan blank; {commit} -m work; {loose}")),
    ];
    let all = |state| tasks.each_ref().map(|(id, _)| format!("{id} {state}")).join(", ");
    let piece = tasks.iter().fold(piece(), |piece, (id, command)| piece.task(id, command));
    piece.ends(&sandbox, &format!("halted: {}", all("blocked")));
    for (id, _) in &tasks {
        expect_failure(&sandbox, id, Some("unverifiable"), &["Recover"]);
        act(&sandbox, &format!("recover p {id}"));
        act(&sandbox, &format!("land p {id}"));
    }
    sandbox.expect_at_rest(P, &format!("review: {}", all("done")));
    assert_eq!(
        sandbox.landed_files(P).join(" "),
        "README.md amend amend.loose merge.loose orphan orphan.loose rebase rebase.loose reset \
         reset.loose second"
    );
    sandbox.git(&["merge-base", "--is-ancestor", "main", "reprise/p"]);
    let events = events(&sandbox);
    let aborted = events.lines().find(|line| line.contains("half-done `git merge`")).unwrap();
    let snapshot = aborted.rsplit(' ').next().unwrap().trim_end_matches('.');
    assert!(sandbox.file_at(snapshot, "merge").is_some());
}

#[test]
fn recover_clears_a_lock_that_a_dead_git_left() {
    let sandbox = Sandbox::new();
    let command = r#"touch work "$(git rev-parse --git-dir)/index.lock"; kill -9 $$"#;
    piece().task("a", command).ends(&sandbox, "halted: a failed");
    act(&sandbox, "recover p a");
    act(&sandbox, "land p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
}
