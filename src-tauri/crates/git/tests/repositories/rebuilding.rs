use std::fs;

use reprise_git::{Repo, Worktree};

use crate::fixture::{PIECE, Project, SNAPSHOT, Task};

/// Deletes the worktree, and makes it again with this setup.
pub fn rebuild(task: &Task, setup: &str) -> Worktree {
    fs::remove_dir_all(&task.path).unwrap();
    let worktree = Worktree::clone(task).with_snapshot(Some(SNAPSHOT.into()));
    assert_eq!(worktree.ensure(), Ok(true));
    task.sh(setup);
    worktree.record_setup().unwrap();
    worktree
}

#[test]
fn a_snapshot_that_the_branch_has_moved_past_is_named_and_not_laid_over_it() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo old > a.txt");
    task.snapshot(SNAPSHOT).unwrap();
    task.sh("echo new > a.txt; git commit -qam New");
    let remarks = rebuild(&task, "").take_remarks();
    assert_eq!((task.status(), task.sh("cat a.txt")), (String::new(), "new".to_owned()));
    assert!(remarks[0].contains(SNAPSHOT), "{remarks:?}");
}

#[test]
fn setup_in_a_rebuilt_worktree_undoes_no_work_and_its_setup_output_stays_out() {
    let project = Project::new();
    let task = project.task_after("task", "touch .env");
    task.sh("echo v3 > deps.lock; git add -A; git commit -qm 'With residue'; touch loose");
    task.snapshot(SNAPSHOT).unwrap();
    project.land_other("echo two > b.txt");
    rebuild(&task, "touch .env; echo v4 > deps.lock");
    task.land();
    assert_eq!(project.show("reprise/piece:deps.lock"), "v3");
    assert_eq!(project.paths_in_history(PIECE), "b.txt deps.lock loose");
}

#[test]
fn a_rebuild_whose_setup_never_passed_still_gives_its_changes_to_a_clean() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt");
    task.snapshot(SNAPSHOT).unwrap();
    fs::remove_dir_all(&task.path).unwrap();
    assert_eq!(Worktree::clone(&task).with_snapshot(Some(SNAPSHOT.into())).ensure(), Ok(true));
    task.sh("touch half-installed");
    assert_eq!(task.clean("refs/reprise/later").unwrap().unwrap().edits, 1);
    assert_eq!(project.show("refs/reprise/later:a.txt"), "two");
}

#[test]
fn a_moved_repository_gets_its_worktree_back_with_the_submodules() {
    let project = Project::with(
        r#"git clone -q . "$HOME/library"; git submodule -q add "$HOME/library" library
           git commit -qm Library"#,
    );
    let task = project.task_after("task", "git submodule -q update --init");
    let look = "git status --porcelain; git -C library status --porcelain --branch";
    let before = task.sh(&format!("touch work library/edit; {look}"));
    let moved = project.home.join("deeper/moved");
    fs::create_dir(project.home.join("deeper")).unwrap();
    fs::rename(&project.root, &moved).unwrap();
    assert!(task.ensure().unwrap_err().reason().contains("If it was moved"));

    let worktree = Repo::at(&moved, project.env.clone()).worktree(&task.path, &task.branch, PIECE);
    assert_eq!(worktree.ensure(), Ok(false));
    assert_eq!(task.sh(look), before);
}

#[test]
fn a_rewritten_base_that_cannot_be_replayed_becomes_one_change() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; git commit -qa --amend -m Rewritten; touch loose");
    project.land_other("echo two > b.txt");
    task.recover(SNAPSHOT).unwrap();
    assert_eq!(task.sh("git rev-parse HEAD^"), project.commit_of(PIECE));
    assert_eq!(task.sh("cat a.txt b.txt") + &task.status(), "two\ntwo?? loose");
}

#[test]
fn a_gate_bypass_is_taken_back_only_while_nobody_has_built_on_it() {
    for is_built_on in [false, true] {
        let project = Project::new();
        let task = project.task("task");
        task.before_launch().unwrap();
        project.land_other("echo two > b.txt");
        let mut expected = project.commit_of(PIECE);
        task.sh(
            "git switch -q reprise/piece; touch own; git add own; git commit -q --amend -m Own",
        );
        task.after_launch(SNAPSHOT).unwrap();
        assert!(task.bypassed_gate());
        if is_built_on {
            project.land_other("echo three > b.txt");
            expected = project.commit_of(PIECE);
        }
        task.recover("refs/reprise/aside").unwrap();
        assert_eq!(project.commit_of(PIECE), expected);
        assert!(!task.bypassed_gate() && task.path.join("own").exists());
    }
}
