//! Worktrees, branches and repositories that are not where they should be.

use std::fs;

use reprise_testkit::{Run, Sandbox};

use crate::{assert_says, codes, events, find, findings, piece, resolve, sandbox, worktree};

fn halted(sandbox: Sandbox) -> Sandbox {
    sandbox.run("p", &piece(&["a: touch a", "b after a: echo work > b; released b"])).exits(1);
    sandbox
}

#[test]
fn a_deleted_worktree_is_reported_once_and_rebuilt_with_its_work() {
    let sandbox = halted(sandbox().with_var("REPRISE_PATROL_EVERY", "200ms"));
    let path = worktree(&sandbox, "p", "b");
    fs::rename(&path, sandbox.root().join("trash")).unwrap();
    sandbox.wait_until("the patrol finds it", || !events(&sandbox, "p", "patrol_found").is_empty());
    sandbox.kill_engine("KILL");
    sandbox.reprise(&["engine", "start"]).success();
    assert_eq!(codes(&findings(&sandbox, &["--fix"])), ["worktree_missing"]);
    let [told] = &events(&sandbox, "p", "patrol_found")[..] else { panic!("not reported once") };
    assert_says(told, &["is gone", "reprise recover p b --repo"]);

    assert_eq!(resolve(&sandbox, "worktree_missing")["remedy"]["action"], "recover");
    assert_eq!(fs::read_to_string(path.join("b")).unwrap(), "work\n");
}

#[test]
fn a_foreign_folder_is_never_removed_and_its_command_sets_it_aside() {
    let sandbox = halted(sandbox());
    let path = worktree(&sandbox, "p", "b");
    fs::remove_dir_all(&path).unwrap();
    for folder in [path.clone(), path.with_file_name("notes")] {
        let file = sandbox.write(folder.join("mine"), "precious");
        assert_eq!(find(&findings(&sandbox, &["--fix"]), "worktree_foreign")["fixed"], false);
        assert!(file.exists());
        resolve(&sandbox, "worktree_foreign");
    }
    assert!(path.join("b").exists());
    assert!(
        ["2-b", "notes"]
            .iter()
            .all(|name| sandbox.data().join(format!("set-aside-{name}-1/mine")).exists())
    );
}

#[test]
fn a_worktree_that_a_done_task_kept_is_stale() {
    let sandbox = sandbox();
    sandbox.start("p", &piece(&["a: touch a; hold a"]));
    sandbox.wait_for_mark("a", 1);
    let path = worktree(&sandbox, "p", "a");
    sandbox.git(&["worktree", "lock", path.to_str().unwrap()]);
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");
    sandbox.git(&["worktree", "unlock", path.to_str().unwrap()]);
    resolve(&sandbox, "worktree_stale");
    assert!(!path.exists());
}

#[test]
fn a_deleted_or_rewound_branch_is_put_back_where_it_was() {
    let sandbox = halted(sandbox());
    let tip = sandbox.tip("p");
    for (code, harm) in [
        ("branch_missing", &["branch", "-D", "reprise/p"][..]),
        ("branch_rewound", &["branch", "--force", "reprise/p", "main"]),
    ] {
        sandbox.git(harm);
        resolve(&sandbox, code);
        assert_eq!(sandbox.tip("p"), tip);
    }
}

#[test]
fn a_moved_repository_is_one_finding_until_a_command_is_run_in_its_new_place() {
    let sandbox = halted(sandbox());
    let moved = sandbox.root().join("moved");
    fs::rename(sandbox.repo(), &moved).unwrap();
    let found = findings(&sandbox, &[]);
    assert_eq!(codes(&found), ["repository_missing"]);
    Run::of(
        sandbox
            .command("sh")
            .args(["-c", found[0]["command"].as_str().unwrap()])
            .current_dir(&moved),
    )
    .success();
    assert_eq!(codes(&findings(&sandbox, &[])), ["task_failed"]);
}

#[test]
fn the_verdicts_worktree_is_never_offered_for_recovery_and_can_be_cleaned_once_it_is_over() {
    let judge = r#"[ "$1" = --version ] || { touch litter; hold verdict; }"#;
    let sandbox = sandbox().with_script("claude", judge).with_var("ANTHROPIC_API_KEY", "made-up");
    sandbox.start("p", &format!("[flow]\nverdict = true\n{}", piece(&["a: touch a"])));
    sandbox.wait_for_mark("verdict", 1);
    let listing = sandbox.git(&["worktree", "list", "--porcelain"]);
    let mut paths = listing.lines().filter_map(|line| line.strip_prefix("worktree "));
    let path = paths.find(|path| path.contains("-verdict-")).unwrap();
    let away = sandbox.root().join("away");
    fs::rename(path, &away).unwrap();
    assert_eq!(codes(&findings(&sandbox, &[])), [""; 0]);
    fs::rename(away, path).unwrap();

    sandbox.reprise(&["stop", "p", "verdict", "--yes"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    sandbox.wait_until("it is found", || codes(&findings(&sandbox, &[])) == ["worktree_stale"]);
    assert_says(resolve(&sandbox, "worktree_stale"), &["The verdict's worktree"]);
    sandbox.reprise(&["delete", "p", "--yes"]).success();
}

#[test]
fn an_emptied_worktree_is_a_finding_and_its_deletions_never_land() {
    let sandbox = halted(sandbox());
    let path = worktree(&sandbox, "p", "b");
    Run::of(sandbox.command("sh").args(["-c", "rm -rf ./*"]).current_dir(&path)).success();
    resolve(&sandbox, "worktree_emptied");
    sandbox.wait_until("its work is back", || path.join("b").exists());
    sandbox.reprise(&["wait", "p"]);

    sandbox.reprise(&["complete", "p", "b", "--yes"]).success();
    sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a", "b"]);
}

#[test]
fn a_commit_by_hand_and_the_uncommitted_edits_both_return() {
    let sandbox = halted(sandbox());
    let path = worktree(&sandbox, "p", "b");
    sandbox.write(path.join("by-hand"), "mine");
    sandbox.git_in(&path, &["add", "by-hand"]);
    sandbox.git_in(&path, &["commit", "-qm", "By hand"]);
    fs::remove_dir_all(&path).unwrap();

    resolve(&sandbox, "worktree_missing");
    sandbox.reprise(&["wait", "p"]);
    assert_eq!(
        ["by-hand", "b"].map(|file| fs::read_to_string(path.join(file)).unwrap()),
        ["mine", "work\n"]
    );
}

#[test]
fn a_repository_that_has_become_bare_is_named() {
    let sandbox = halted(sandbox());
    sandbox.git(&["config", "core.bare", "true"]);
    assert_says(sandbox.reprise(&["doctor"]), &["core.bare"]);
    assert_says(
        Run::of(sandbox.reprise_command(&["doctor"]).current_dir(sandbox.root())),
        &["core.bare"],
    );
}
