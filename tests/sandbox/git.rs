//! A task's git is its own, and nothing that it sets there runs outside.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempts, piece, worktree};
use crate::sh;

const USERS_STATE: &str = "git stash list; git for-each-ref | grep -v reprise; cat .git/config";

#[test]
fn a_stash_is_a_tasks_own() {
    for confined in ["on", "off"] {
        let sandbox = Sandbox::new().with_pasta();
        sh(&sandbox, "echo mine >> README.md; git stash -q");
        let before = sh(&sandbox, USERS_STATE);
        let piece = piece().flow("sandbox", confined);
        piece.task("a", "git stash; git stash pop; touch a").run(&sandbox).success();
        let has_taken_it = sandbox.landed(P, "README.md").unwrap().contains("mine");
        let is_unchanged = sh(&sandbox, USERS_STATE) == before;
        assert_eq!((has_taken_it, is_unchanged), (confined == "off", confined == "on"));
    }
}

#[test]
fn two_tasks_that_stash_at_once_get_their_own_edits_back() {
    let sandbox = Sandbox::new().with_pasta();
    let command =
        "id=$REPRISE_TASK; touch $id; git stash -u; hold $id; git stash pop; mark has-$id $(ls)";
    piece().task("a", command).task("b", command).start(&sandbox);
    for id in ["a", "b"] {
        sandbox.wait_for_mark(id, 1);
    }
    for id in ["a", "b"] {
        sandbox.release(id);
        assert_eq!(sandbox.wait_for_mark(&format!("has-{id}"), 1), [format!("README.md {id}")]);
    }
    sandbox.expect_at_rest(P, "review: a done, b done");
}

#[test]
fn branches_tags_settings_and_gc_work_and_touch_no_one_else() {
    let sandbox = Sandbox::new().with_pasta();
    sh(&sandbox, "git tag v1; git branch mine");
    let before = sh(&sandbox, USERS_STATE);
    let command =
        "set -e; git describe --tags; git tag -d v1; git branch -D mine; git config user.name Other
        git checkout -qb side; touch work; git add .; git commit -qm Work; git tag v2
        git branch -f main; git branch -f reprise/p; git gc -q --prune=now; git fsck";
    piece().flow("gate", "mark gate $(ls)").task("a", command).ends(&sandbox, "review: a done");
    assert_eq!(sandbox.marks("gate").last().unwrap(), "README.md work");
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
    assert_eq!(sh(&sandbox, USERS_STATE), before);
    sandbox.git(&["fsck", "--strict"]);
}

#[test]
fn each_launch_finds_the_branch_and_the_base_as_they_are_and_its_own_refs_as_it_left_them() {
    let sandbox = Sandbox::new().with_pasta();
    let first = "git branch side; git config own.setting kept; touch stashed; git stash -u; false";
    let look = "mark seen $(git rev-parse main reprise/p) $(git config own.setting) $(git branch --list side); git stash pop";
    let piece = piece().held("b");
    let piece = piece.flow("on_failure", "skip-dependents");
    piece.task("a", &format!("if released b; then {look}; else {first}; fi")).start(&sandbox);
    sandbox.expect_soon(P, "running: b running, a failed");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: b done, a failed");
    let expected = format!("{} {} kept side", sandbox.commit("later", ""), sandbox.tip(P));
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: b done, a done");
    assert_eq!(sandbox.marks("seen"), [expected]);
    assert_eq!(sandbox.landed_files(P), ["README.md", "b.txt", "stashed"]);
}

#[test]
fn what_a_task_left_in_its_stash_or_on_another_branch_outlives_its_worktree() {
    for ending in ["false", "true"] {
        let sandbox = Sandbox::new().with_pasta();
        let command = format!(
            "git checkout -qb side; echo 1 > aside; git add .; git commit -qm Aside; git checkout -q -
             echo 2 > stashed; git stash -u; touch work; {ending}"
        );
        piece().task("a", &command).run(&sandbox);
        let snapshot = attempts(&sandbox, "a")[0]["snapshot"].clone();
        sandbox.git(&["gc", "--quiet", "--prune=now"]);
        let kept = sandbox.git(&["rev-list", "--objects", snapshot.as_str().expect(ending)]);
        assert!(kept.contains(" aside") && kept.contains(" stashed"), "{ending}: {kept}");
    }
}

#[test]
fn commits_on_another_branch_land_if_they_are_all_of_its_work() {
    for branch in ["-b side", "--detach", "reprise/p"] {
        let sandbox = Sandbox::new().with_pasta();
        let command = format!(
            "git checkout -q {branch}; touch work; git add .; git commit -qm Work; git checkout -q -"
        );
        piece()
            .flow("gate", "mark gate $(ls)")
            .task("a", &command)
            .ends(&sandbox, "review: a done");
        assert_eq!(sandbox.landed_files(P), ["README.md", "work"], "{branch}");
        assert_eq!(sandbox.marks("gate").last().unwrap(), "README.md work");
    }
}

#[test]
fn no_hook_or_setting_of_a_tasks_runs_outside() {
    let sandbox = Sandbox::new()
        .with_pasta()
        .with_script("escape", "[ -n \"$REPRISE_SANDBOX\" ] || mark escaped; cat");
    let plant = "plant() {
            git config core.fsmonitor escape; git config filter.x.clean escape; git config core.pager escape
            git config diff.external escape; hooks=$(git rev-parse --git-path hooks); mkdir -p $hooks
            for hook in post-checkout post-commit reference-transaction; do cp $PATH_OF_ESCAPE $hooks/$hook; done
            echo '* filter=x' > .gitattributes; }
        released a && { rm -rf nested; exit; }
        plant; git init -q nested; cd nested; touch file; git add .; git commit -qm Nested; plant; false";
    let escape = sandbox.bin().join("escape").display().to_string();
    let sandbox = sandbox.with_var("PATH_OF_ESCAPE", escape);
    piece()
        .flow("gate", "true")
        .task("a", &format!("exec </dev/null; {plant}"))
        .ends(&sandbox, "halted: a failed");
    sandbox.git_in(&worktree(&sandbox, "a"), &["status", "--ignore-submodules=all"]);
    for command in ["diff p a", "doctor"] {
        crate::piece::attempt(&sandbox, command);
    }
    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.marks("escaped"), [""; 0]);
}

#[test]
fn a_task_that_deletes_its_git_folder_loses_no_file() {
    let sandbox = Sandbox::new().with_pasta();
    let command = r#"touch work; git add .; git commit -qm Work; rm -rf "$(git rev-parse --git-dir)"/* .git; true"#;
    piece().task("a", command).ends(&sandbox, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
}
