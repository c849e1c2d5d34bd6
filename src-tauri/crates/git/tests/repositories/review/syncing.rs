use reprise_core::flow::Leftovers;
use reprise_core::{Failure, FailureKind};
use reprise_git::Landing;

use crate::fixture::{PIECE, Project, RECEIPT, Task, assert_fails};

const TITLE: &str = "Update from main";

/// Returns the base's new commit.
fn move_base(project: &Project, script: &str) -> String {
    project.land_other("echo piece > a.txt");
    project.sh(&format!("{script}; git add -A; git commit -qm Base; git rev-parse HEAD"))
}

fn seal(task: &Task<'_>, base: &str) -> Result<Vec<String>, Failure> {
    let changed = task.seal_merge(base, TITLE, Leftovers::Commit)?;
    Ok(changed.into_iter().map(|changed| changed.path).collect())
}

/// Returns the paths in the piece's diff afterwards.
#[track_caller]
fn land_as_merge(project: &Project, task: &Task<'_>, base: &str) -> Vec<String> {
    let rebased = task.rebase().unwrap();
    assert_eq!(task.rebase().as_ref(), Ok(&rebased));
    let landing = project.repo.land(
        PIECE,
        &rebased.tip,
        &rebased.commit,
        &[(RECEIPT.into(), rebased.commit.clone())],
    );
    assert_eq!(landing, Ok(Landing::Landed));
    assert_eq!(project.sh(&format!("git merge-base main {PIECE}")), base);
    assert_eq!(task.remove_if_landed(), Ok(true));
    project.repo.diff_files(base, PIECE).unwrap().into_iter().map(|file| file.path).collect()
}

#[test]
fn a_clean_merge_lands_as_a_merge_whatever_setup_left_and_signs_only_itself() {
    let project = Project::new();
    let base = move_base(&project, "echo v2 > deps.lock; echo base > made");
    project.sh("ssh-keygen -q -t ed25519 -N '' -f \"$HOME/key\"; git config gpg.format ssh
                git config commit.gpgSign true; git config user.signingKey \"$HOME/key\"");
    let task =
        project.task_after("sync", "echo s > deps.lock; echo s > made; echo s > b.txt; : > x");
    for _ in 0..2 {
        assert_eq!(task.merge_from_base(&base, TITLE), Ok(vec![]));
    }
    assert_eq!(task.status(), " M b.txt\n?? x");
    assert_eq!(seal(&task, &base), Ok(vec![]));
    project.land_other("echo late > late");
    let tip = project.commit_of(PIECE);
    assert_eq!(land_as_merge(&project, &task, &base), ["a.txt", "late"]);
    let landed = project.sh(&format!("git log -1 --format='%P %s' {PIECE}"));
    assert_eq!(landed, format!("{tip} {base} {TITLE}"));
    assert!(project.show(PIECE).contains("gpgsig"));
}

#[test]
fn a_conflict_waits_for_its_agent_and_its_resolution_outlasts_a_moved_tip() {
    let project = Project::new();
    let base = move_base(&project, "echo base > a.txt; echo base > b.txt");
    let task = project.task("sync");
    for _ in 0..2 {
        assert_eq!(task.merge_from_base(&base, TITLE), Ok(vec!["a.txt".into()]));
    }
    assert_fails(seal(&task, &base), FailureKind::Conflict, "unresolved in a.txt");
    task.sh("git add a.txt");
    assert_fails(seal(&task, &base), FailureKind::Conflict, "markers");
    task.sh("git merge --abort");
    assert_fails(seal(&task, &base), FailureKind::Conflict, "merge of the base is missing");
    task.merge_from_base(&base, TITLE).unwrap();
    task.sh("echo both > a.txt; git add a.txt");
    assert_eq!(seal(&task, &base), Ok(vec!["a.txt".into()]));

    project.land_other("echo late > b.txt");
    assert_fails(task.rebase(), FailureKind::Conflict, "landed since, in b.txt");
    assert_eq!((task.catch_up(), &*task.status()), (Ok(false), ""));
    task.sh(&format!("git merge -q {PIECE} || :; echo all > b.txt; git commit -qam Again"));
    seal(&task, &base).unwrap();
    project.land_other("echo later > later");
    assert_eq!(land_as_merge(&project, &task, &base), ["a.txt", "b.txt", "later"]);
    assert_eq!(project.show(&format!("{PIECE}:a.txt")), "both");
}
