use reprise_core::FailureKind::{Conflict, Unverifiable};
use reprise_core::flow::Leftovers;

use crate::fixture::{PIECE, Project, assert_fails, has_work};

#[test]
fn leftovers_are_committed_once_with_the_message() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; rm b.txt; echo new > new");
    let message = "#12 --all $(x) \"quoted\"";
    for _ in 0..2 {
        assert_eq!(has_work(task.seal(message, Leftovers::Commit, None)), Ok(true));
    }
    assert_eq!(task.sh("git log --format='%an: %s' main.."), format!("Tester: {message}"));
    assert_eq!(project.paths_in_history(&task.branch), "a.txt b.txt new");
    assert_eq!(task.status(), "");
}

#[test]
fn parked_leftovers_are_named_and_untouched() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; echo new > new");
    assert_fails(task.seal("", Leftovers::Park, None), Unverifiable, "a.txt, new");
    assert_eq!(task.status(), " M a.txt\n?? new");
    task.sh("git add -A; git commit -qm Mine");
    assert_eq!(has_work(task.seal("", Leftovers::Park, None)), Ok(true));
}

#[test]
fn no_difference_from_the_base_is_empty() {
    for script in [
        "true",
        "mkdir build; touch build/out",
        "git commit -q --allow-empty -m Nothing",
        "echo two > a.txt; git commit -qam Two; git revert --no-edit HEAD",
        "echo two > a.txt; git add a.txt; echo one > a.txt",
        "git merge -q reprise/piece",
    ] {
        let project = Project::new();
        let task = project.task("task");
        project.land_other("echo two > b.txt");
        task.sh(script);
        assert_eq!(task.finish(), Ok(false), "{script}");
    }
}

#[test]
fn earlier_work_counts_when_a_later_launch_adds_nothing() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; git commit -qam Two");
    assert_eq!(task.ensure(), Ok(false));
    assert_eq!(task.finish(), Ok(true));
    project.land_other("echo two > b.txt");
    task.rebase().unwrap();
    assert_eq!(task.finish(), Ok(true));
}

#[test]
fn commits_on_a_detached_head_or_another_branch_land() {
    for detour in ["git switch -q --detach", "git switch -qc elsewhere"] {
        let project = Project::new();
        let task = project.task("task");
        task.sh(&format!("{detour}; echo two > a.txt; git commit -qam Two; echo new > new"));
        let others = project.sh("git for-each-ref refs/heads/elsewhere");
        project.land_other("echo two > b.txt");
        task.land();
        assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt new");
        assert_eq!(project.sh("git for-each-ref refs/heads/elsewhere"), others);
    }
}

#[test]
fn commits_are_found_when_the_agent_went_back_to_look_at_the_base() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; git commit -qam Two; git switch -q --detach main");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
}

#[test]
fn commits_that_the_agent_turned_away_from_stay_reachable() {
    let project = Project::new();
    let task = project.task("task");
    let first = task.sh("echo two > a.txt; git commit -qam First; git rev-parse HEAD");
    task.sh("git switch -qc second main; echo two > b.txt; git commit -qam Second");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "b.txt");
    assert_ne!(project.sh(&format!("git for-each-ref --contains {first} refs/reprise")), "");
}

#[test]
fn unfinished_or_rewritten_work_does_not_pass() {
    let cases = [
        ("! git rebase reprise/piece", Unverifiable, "git rebase --abort"),
        ("! git merge reprise/piece; echo both > a.txt; git add -A", Unverifiable, "git merge"),
        ("! git cherry-pick reprise/piece", Unverifiable, "git cherry-pick"),
        ("! git cherry-pick -n reprise/piece", Conflict, "unresolved in a.txt"),
        (
            "! git merge reprise/piece; git commit -qam Merged",
            Conflict,
            "markers are left in a.txt",
        ),
        ("printf 'x\\r\\n>>>>>>> theirs\\r\\n' > new", Conflict, "markers are left in new"),
        ("git reset -q --soft main; git commit -q --amend -m All", Unverifiable, "rewritten"),
        ("git checkout -q --orphan blank", Unverifiable, "rewritten"),
        ("git init -q app; touch app/x", Unverifiable, "app is a git repository"),
        (
            "git init -q app; git -C app commit -q --allow-empty -m A; git add -A; git commit -qm B",
            Unverifiable,
            "app is a git repository",
        ),
    ];
    for (script, kind, words) in cases {
        let project = Project::new();
        let task = project.task("task");
        task.sh("echo mine > a.txt; git commit -qam Mine");
        project.land_other("echo theirs > a.txt");
        task.sh(script);
        assert_fails(task.finish(), kind, words);
        assert_fails(task.rebase(), kind, words);
    }
}

#[test]
fn lines_that_only_look_like_new_conflict_markers_pass() {
    let project = Project::with(
        r"printf '<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n' > old; git add old; git commit -qm Old",
    );
    let task = project.task("task");
    task.sh(r"printf 'Heading\n=======\n<<<<<<<<<<<<\n' > read.md; git mv old moved
              sed s/1/3/ moved > fixture; echo 'fixture conflict-marker-size=32' > .gitattributes");
    assert_eq!(task.finish(), Ok(true));
}
