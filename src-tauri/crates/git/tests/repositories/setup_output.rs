use reprise_core::FailureKind::Conflict;
use reprise_core::flow::Leftovers;

use crate::fixture::{PIECE, Project, SNAPSHOT, Task, assert_fails, has_work};

const SETUP: &str = "mkdir -p vendor/dep build; echo dep > vendor/dep/code; echo out > build/out
                     echo v2 > deps.lock; rm src/lib";
const RESIDUE: &str = " M deps.lock\n D src/lib\n?? .env\n?? vendor/dep/code";

fn project() -> Project {
    Project::with("echo .env > .worktreeinclude; echo secret > .env")
}

#[track_caller]
fn assert_only_setup_output_is_left(task: &Task) {
    assert_eq!(task.status(), RESIDUE);
    assert_eq!(task.sh("cat .env deps.lock vendor/dep/code build/out"), "secret\nv2\ndep\nout");
}

#[test]
fn setup_output_stays_out_of_snapshots_and_landed_commits_whatever_the_agent_adds() {
    for script in [
        "echo two > a.txt",
        "echo two > a.txt; git add -A",
        "echo two > a.txt; git add -Af; git commit -qm All",
        "git add -A; git commit -qm Residue; echo two > a.txt",
        "echo two > a.txt; git add -A; git commit -qm All; git rm -q --cached .env; git commit -qm Oops",
        "git switch -q --detach; echo two > a.txt; git add -A; git commit -qm All",
    ] {
        let project = project();
        let task = project.task_after("task", SETUP);
        task.sh(script);
        task.snapshot(SNAPSHOT).unwrap();
        assert_eq!(project.paths_in_history(SNAPSHOT), "a.txt", "{script}");

        project.land_other("echo two > b.txt");
        task.land();
        assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt", "{script}");
        assert_eq!(project.sh("git rev-list --count main..reprise/piece"), "2", "{script}");
        assert_only_setup_output_is_left(&task);
        assert_eq!(task.remove_if_landed(), Ok(true));
    }
}

#[test]
fn a_commit_keeps_its_author_date_and_message_when_setup_output_is_taken_out() {
    let project = project();
    let task = project.task_after("task", SETUP);
    task.sh(r#"echo two > a.txt; git add -A
               git commit -q --author='Agent <agent@example.com>' --date='2001-02-03 04:05 +0530' \
                   -m Subject -m '  # Body'"#);
    let describe = "git log --format='%an %ae %ai %B' main..";
    let before = task.sh(describe);
    task.land();
    assert_eq!(task.sh(describe), before);
}

#[test]
fn setup_output_alone_is_no_work_and_no_leftover() {
    for script in ["true", "echo more >> .env", "git add -A; git commit -qm Residue"] {
        let project = project();
        let task = project.task_after("task", SETUP);
        task.sh(script);
        assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 0);
        assert_eq!(has_work(task.seal("", Leftovers::Park, None)), Ok(false), "{script}");
        assert_eq!(task.remove_if_landed(), Ok(true));
    }
}

#[test]
fn a_real_edit_of_a_tracked_file_and_a_new_file_in_setups_folder_are_work() {
    for commit in ["true", "git add -A; git commit -qm All"] {
        let project = project();
        let task = project.task_after("task", SETUP);
        task.sh(&format!("echo v3 > deps.lock; echo mine > vendor/dep/patch; {commit}"));
        task.record_setup().unwrap();
        task.land();
        assert_eq!(project.paths_in_history(PIECE), "deps.lock vendor/dep/patch");
        assert_eq!(task.sh("cat deps.lock; git show HEAD:deps.lock"), "v3\nv3");
    }
}

#[test]
fn ignored_setup_output_stays_out_when_the_agent_drops_the_ignore_rule() {
    let project = project();
    let task = project.task_after("task", SETUP);
    task.sh("rm .gitignore");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), ".gitignore");
}

#[test]
fn setup_output_that_a_hook_stages_does_not_land() {
    let project = project();
    project.hook("pre-commit", "git add -A");
    let task = project.task_after("task", SETUP);
    task.sh("echo two > a.txt");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
    assert_only_setup_output_is_left(&task);
}

#[test]
fn what_a_failed_setup_left_does_not_land_and_is_not_deleted() {
    let project = project();
    let task = project.handle("task");
    task.ensure().unwrap();
    task.snapshot(SNAPSHOT).unwrap();
    assert_eq!(project.paths_in_history(SNAPSHOT), "");
    task.sh(SETUP);
    assert_eq!(task.finish(), Ok(false));
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(task.ensure(), Ok(true));
}

#[test]
fn what_lands_meanwhile_wins_over_setup_output_of_the_same_name() {
    let project = project();
    let task = project.task_after("task", SETUP);
    task.sh("echo two > a.txt");
    project.land_other("echo v9 > deps.lock; mkdir -p vendor/dep; echo theirs > vendor/dep/code");
    task.finish().unwrap();
    task.rebase().unwrap();
    assert_eq!(task.sh("cat deps.lock vendor/dep/code"), "v9\ntheirs");

    task.sh("echo edited > vendor/dep/code");
    task.land();
    assert_eq!(project.show("reprise/piece:vendor/dep/code"), "edited");
}

#[test]
fn a_conflict_leaves_setup_output_as_it_was() {
    let project = project();
    let task = project.task_after("task", SETUP);
    task.sh("echo mine > a.txt");
    project.land_other("echo theirs > a.txt; mkdir -p vendor/dep; echo theirs > vendor/dep/code");
    task.finish().unwrap();
    assert_fails(task.rebase(), Conflict, "a.txt");
    assert_only_setup_output_is_left(&task);
}

#[test]
fn a_rebase_drops_what_came_after_the_seal_and_spares_setup_output() {
    for script in [
        "echo late > a.txt; echo late > deps.lock; rm b.txt; mkdir -p out/deep; touch out/deep/x",
        "touch report vendor/dep/cache; git add -Af",
        "touch report; git add -Af; git commit -qm Late",
        "git switch -qc late; echo late > a.txt; git commit -qam Late",
        "mkdir out; echo x > out/.gitignore; touch out/x; git init -q clone",
        r#"ln -s "$CHECKOUT/src" link; git checkout -q deps.lock"#,
    ] {
        let project = project();
        let task = project.task_after("task", SETUP);
        task.sh("echo two > a.txt");
        task.finish().unwrap();
        let commit = task.rebase().unwrap().commit;
        task.sh(script);
        for _ in 0..2 {
            assert_eq!(task.rebase().unwrap().commit, commit);
            assert_only_setup_output_is_left(&task);
        }
        assert_eq!(task.sh("git rev-parse HEAD"), commit);
        assert_eq!(task.sh("git branch --show-current"), task.branch);
        assert!(!task.path.join("out").exists() && project.root.join("src/lib").exists());
    }
}
