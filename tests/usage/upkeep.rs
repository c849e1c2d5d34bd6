//! What `doctor`, `clean`, `restore`, `recover`, `reset` and `delete` ask and say.

use std::path::{Path, PathBuf};

use reprise_testkit::{Run, Sandbox};
use serde_json::json;

use crate::{HELD, assert_holds, assert_says};

/// Task `a` has failed, and left a file in the worktree that is returned.
fn with_unlanded_work() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'echo draft > draft.txt; false'").exits(1);
    let worktree = sandbox.task("p", "a")["worktree"].as_str().unwrap().into();
    (sandbox, worktree)
}

#[test]
fn clean_alone_only_shows_and_a_choice_asks_first() {
    let (sandbox, worktree) = with_unlanded_work();
    let said = sandbox.reprise(&["clean", "--yes"]).success().stdout;
    assert_says(&said, &["p/a", "1 worktree", "free", "reprise clean --all"]);
    let outside =
        Run::of(sandbox.reprise_command(&["clean", "--json"]).current_dir(sandbox.home()));
    let listed = json!({"path": worktree, "piece": "p", "task": "a", "removable": true});
    assert_holds(&outside.success().json(), &json!({"worktrees": [listed]}));

    for choice in [&["p"][..], &["p", "a"], &["--all"], &["--path", worktree.to_str().unwrap()]] {
        let said = sandbox.reprise(&[&["clean"], choice].concat()).exits(2).stderr;
        assert_says(&said, &["What goes", "`p/a`", "What stays", "--yes"]);
    }
    sandbox.reprise(&["clean", "p", "z", "--yes", "--json"]).refused("unknown_task");
    sandbox.reprise(&["clean", "--yes", "--json", "--path", "."]).refused("bad_usage");
    assert!(worktree.join("draft.txt").exists());
}

#[test]
fn clean_names_the_snapshot_and_what_it_kept_and_the_work_comes_back() {
    let (sandbox, worktree) = with_unlanded_work();
    sandbox.start("busy", HELD);
    sandbox.wait_for_mark("a", 1);
    sandbox.reprise(&["clean", "busy", "a", "--yes", "--json"]).refused("not_at_rest");
    let said = sandbox.reprise(&["clean", "--all", "--yes"]).success().stdout;
    assert_says(&said, &["Removed p/a", "Kept busy/a"]);
    assert!(!worktree.exists());

    let snapshot = said.lines().find_map(|line| line.trim().strip_prefix("Snapshot: ")).unwrap();
    let restored = sandbox.reprise(&["restore", snapshot, "../copy", "--json"]).success().json();
    assert!(Path::new(restored["folder"].as_str().unwrap()).is_absolute());
    assert!(sandbox.root().join("copy/draft.txt").exists());
    sandbox.reprise(&["restore", "refs/reprise/no", "../no", "--json"]).refused("unknown_snapshot");

    assert_says(&sandbox.reprise(&["recover", "p", "a"]).success().stdout, &["`a` is sound"]);
    assert!(worktree.join("draft.txt").exists());
    let cleaned = sandbox.reprise(&["clean", "p", "--yes", "--json"]).success().json();
    assert_holds(
        &cleaned,
        &json!({"cleaned": [{"path": worktree, "snapshot": "*", "kept": null}]}),
    );
    assert_says(&sandbox.reprise(&["clean", "p"]).success().stdout, &["no worktree"]);
}

#[test]
fn reset_and_delete_say_what_goes_and_what_stays() {
    let (sandbox, _) = with_unlanded_work();
    for command in ["reset", "delete"] {
        let refusal = sandbox.reprise(&[command, "p", "--json"]).refused("needs_confirmation");
        assert_says(&refusal["message"].to_string(), &["What goes", "What stays", "`reprise/p`"]);
        sandbox.expect_now("p", "halted: a failed");
    }
    let said = sandbox.reprise(&["reset", "p", "--yes"]).success().stdout;
    assert_says(&said, &["draft", "reprise start p"]);
    sandbox.reprise(&["reset", "p", "--json"]).exits(2);

    let deleted = sandbox.reprise(&["delete", "p", "--yes", "--json"]).success().json();
    assert_eq!(deleted, json!({"name": "p", "deleted": true, "branch": null, "purged": null}));
    sandbox.reprise(&["status", "p", "--json"]).refused("unknown_piece");
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
}

#[test]
fn a_piece_at_work_is_refused_for_that_and_not_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.start("p", HELD);
    for command in ["reset", "delete"] {
        sandbox.reprise(&[command, "p", "--json"]).refused("not_at_rest");
    }
}

#[test]
fn doctor_needs_no_repository_and_no_engine_and_gives_each_finding_its_command() {
    let (sandbox, worktree) = with_unlanded_work();
    sandbox.reprise(&["engine", "stop"]).success();
    std::fs::remove_dir_all(worktree).unwrap();
    let outside =
        |args: &[&str]| Run::of(sandbox.reprise_command(args).current_dir(sandbox.home()));
    let (run, health) = (outside(&["doctor"]), outside(&["doctor", "--json"]).json());
    assert_eq!(sandbox.engine_pid(), None);

    let (checks, findings) = (health["checks"].as_array(), health["findings"].as_array());
    let (checks, findings) = (checks.unwrap(), findings.unwrap());
    assert!(!checks.is_empty() && !findings.is_empty(), "{health}");
    for (items, field) in [(checks, "name"), (findings, "text"), (findings, "command")] {
        items.iter().for_each(|item| assert_says(&run.stdout, &[item[field].as_str().unwrap()]));
    }
    let has_error = checks.iter().chain(findings).any(|item| item["level"] == "error");
    run.exits(has_error.into());
}

#[test]
fn doctor_exits_1_until_an_error_is_fixed() {
    let (sandbox, _) = with_unlanded_work();
    sandbox.reprise(&["engine", "stop"]).success();
    sandbox.write(sandbox.data().join("reprise.db"), &"not a database\n".repeat(99));
    assert_says(&sandbox.reprise(&["doctor"]).exits(1).stdout, &["reprise doctor --fix"]);
    assert_says(
        &sandbox.reprise(&["doctor", "--fix"]).stdout,
        &["(auto-fixed)", "reprise resume p"],
    );
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.reprise(&["doctor"]).success();
}
