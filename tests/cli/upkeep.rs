//! `clean`, `reset` and `delete`: what goes, and what always stays.

use std::fs;
use std::path::Path;

use reprise_testkit::Sandbox;
use serde_json::Value;

use crate::piece::{EVERY_CHANGE, P, act, attempt, piece, standing, worktree};

#[track_caller]
fn listed(sandbox: &Sandbox) -> Vec<Value> {
    attempt(sandbox, "clean").success().json()["worktrees"].as_array().unwrap().clone()
}

#[track_caller]
fn cleaned(sandbox: &Sandbox, command: &str) -> Vec<Value> {
    attempt(sandbox, command).json()["cleaned"].as_array().unwrap().clone()
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().next().is_none()
}

#[test]
fn clean_keeps_all_in_a_snapshot_follows_no_link_and_spares_a_task_at_work() {
    let sandbox = Sandbox::new();
    let shared = sandbox.write("shared/kept", "the user's");
    let link = format!("ln -s '{}' shared", sandbox.repo().join("shared").display());
    let piece = piece().task("a", &format!("{EVERY_CHANGE}; {link}; false")).held("b");
    piece.start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b running");
    let path = worktree(&sandbox, "a");
    fs::write(path.join("untracked"), "edited after the launch").unwrap();
    let before = standing(&sandbox, &path);

    let listed = listed(&sandbox);
    assert_eq!([&listed[0]["removable"], &listed[1]["removable"]], [true, false]);
    assert!(listed[0]["bytes"].as_u64() > Some(0));
    attempt(&sandbox, "clean p b").refused("not_at_rest");
    let cleaned = cleaned(&sandbox, "clean --all");
    assert!(cleaned[0]["snapshot"].is_string() && cleaned[1]["kept"].is_string(), "{cleaned:?}");
    assert!(!path.exists() && worktree(&sandbox, "b").exists());
    assert_eq!(fs::read_to_string(shared).unwrap(), "the user's");

    act(&sandbox, "recover p a");
    assert_eq!(standing(&sandbox, &path), before);
}

#[test]
fn a_worktree_that_git_will_not_remove_stays_whole_and_keeps_its_piece() {
    let sandbox = Sandbox::new();
    let piece = piece().unconfined().task("a", "git worktree lock .; touch work");
    piece
        .task("b", "git worktree lock .; touch loose; false")
        .ends(&sandbox, "halted: a done, b failed");
    let (landed, failed) = (worktree(&sandbox, "a"), worktree(&sandbox, "b"));
    for one in cleaned(&sandbox, "clean p") {
        assert!(one["kept"].as_str().unwrap().contains("locked"), "{one}");
    }
    attempt(&sandbox, "delete p").refused("repository_not_ready");
    assert!(landed.join("work").exists() && failed.join("loose").exists());
    sandbox.expect_now(P, "halted: a done, b failed");
}

#[test]
fn what_only_an_inner_repository_holds_keeps_a_worktree() {
    let sandbox = Sandbox::new();
    sandbox.git(&["clone", "--quiet", ".", "../library"]);
    sandbox.git(&["config", "--global", "protocol.file.allow", "always"]);
    sandbox.git(&["submodule", "--quiet", "add", "../library", "library"]);
    sandbox.git(&["commit", "--quiet", "-m", "Library"]);
    sandbox.commit(".gitignore", "ignored\n");
    let (init, commit) = ("git submodule -q update --init", "commit -q --allow-empty -m own");
    let tasks = [
        ("committed", format!("{init}; git -C library {commit}")),
        ("edited", format!("{init}; touch library/edit")),
        ("ignored", format!("git init -q ignored/app; git -C ignored/app {commit}")),
        ("plain", init.to_owned()),
    ];
    let piece = piece().flow("parallel", 1);
    let piece = tasks.iter().fold(piece, |p, (id, then)| p.task(id, &format!("{then}; false")));
    piece.run(&sandbox).exits(1);
    let committed = worktree(&sandbox, "committed");
    let own = sandbox.git_in(&committed.join("library"), &["rev-parse", "HEAD"]);

    let kept = cleaned(&sandbox, "clean --all").into_iter().map(|one| one["kept"].is_string());
    assert_eq!(kept.collect::<Vec<_>>(), [true, true, true, false]);
    assert_eq!(listed(&sandbox).len(), 3);

    // Git keeps a submodule's commits in its record of the worktree, which a rebuild replaces.
    fs::remove_dir_all(&committed).unwrap();
    act(&sandbox, "recover p committed");
    let aside = listed(&sandbox).into_iter().find(|one| one["task"].is_null()).unwrap();
    let library = Path::new(aside["path"].as_str().unwrap()).join("modules/library");
    let git_dir = format!("--git-dir={}", library.display());
    assert_eq!(sandbox.git(&[&git_dir, "--work-tree=.", "rev-parse", "HEAD"]), own);
}

#[test]
fn reset_backs_up_and_starts_anew_on_a_numbered_branch_and_the_old_work_stays() {
    let sandbox = Sandbox::new();
    piece().held("a").failing("b").start(&sandbox);
    attempt(&sandbox, "reset p").refused("not_at_rest");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "halted: a done, b failed");
    let (old_tip, old_worktree) = (sandbox.tip(P), worktree(&sandbox, "b"));
    sandbox.git(&["branch", "reprise/p-2"]);

    act(&sandbox, "reset p");
    assert_eq!(sandbox.expect_now(P, "draft: a pending, b pending")["branch"], "reprise/p-3");
    let backups = fs::read_dir(sandbox.data().join("backups")).unwrap().flatten();
    assert!(backups.into_iter().any(|file| file.file_name().to_string_lossy().contains("reset")));
    sandbox.release("b");
    act(&sandbox, "start p");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files("p-3"), ["README.md", "a.txt", "b.txt"]);
    assert_eq!((sandbox.tip(P), sandbox.landed_files("p-2").len()), (old_tip, 1));
    assert!(old_worktree.join("b.txt").exists());

    let cleaned = cleaned(&sandbox, "clean --all");
    assert_eq!(sandbox.file_at(cleaned[0]["snapshot"].as_str().unwrap(), "b.txt").unwrap(), "b");
    assert!(!old_worktree.exists());
}

#[test]
fn delete_leaves_only_branches_and_snapshots_and_the_name_is_free_again() {
    let sandbox = Sandbox::new();
    let piece = piece().task("a", "hold a; touch work; released again");
    piece.start(&sandbox);
    attempt(&sandbox, "delete p").refused("not_at_rest");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "halted: a failed");
    fs::write(worktree(&sandbox, "a").join("by-hand"), "mine").unwrap();

    act(&sandbox, "delete p");
    attempt(&sandbox, "status p").refused("unknown_piece");
    assert!(["worktrees", "launches"].iter().all(|name| is_empty(&sandbox.data().join(name))));
    let snapshots = sandbox.git(&["for-each-ref", "--format=%(refname)", "refs/reprise/snapshots"]);
    assert!(snapshots.lines().any(|snapshot| sandbox.file_at(snapshot, "by-hand").is_some()));

    sandbox.release("again");
    assert_eq!(piece.run(&sandbox).success().json()["branch"], "reprise/p-2");
    assert_eq!(sandbox.tip(P), sandbox.git(&["rev-parse", "main"]));
}
