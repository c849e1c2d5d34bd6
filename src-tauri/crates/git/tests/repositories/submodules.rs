use reprise_core::FailureKind::{SetupFailed, Unverifiable};

use crate::fixture::{PIECE, Project, SNAPSHOT, assert_fails};

/// The submodule `a library` has one of its own, `inner`. Neither's remote can be reached.
fn project() -> Project {
    Project::with(
        r#"git clone -q . ~/inner; git clone -q . ~/library
           (cd ~/library; git submodule -q add ~/inner inner; git commit -qm Inner)
           git submodule -q add --name library ~/library 'a library'; git commit -qm Library
           git submodule -q update --init --recursive; mv ~/library ~/away; rm -rf ~/inner"#,
    )
}

#[test]
fn a_task_gets_the_checkouts_submodules_and_they_go_with_its_worktree() {
    let project = project();
    let config = project.sh("cat .git/config");
    assert_eq!(project.concerns(), "");
    let task = project.task("task");
    assert_eq!(task.sh("cat 'a library/a.txt' 'a library/inner/a.txt'"), "one\none");
    assert!(task.sh("git -C 'a library' remote get-url origin").ends_with("/library"));
    task.sh("echo two > a.txt");
    task.land();
    assert_eq!((task.remove_if_landed(), task.take_remarks()), (Ok(true), Vec::new()));
    assert_eq!(project.sh("git status --porcelain; cat .git/config"), config);
}

#[test]
fn edits_in_a_submodule_land_only_as_a_commit_which_other_tasks_then_get() {
    let project = project();
    let task = project.task_after("task", "echo patched > 'a library/b.txt'");
    let beside = project.task("beside");
    task.sh("echo two > a.txt");
    assert_eq!(task.finish(), Ok(true), "what setup changed is nobody's work");
    task.sh("echo mine > 'a library/a.txt'");
    assert_fails(task.finish(), Unverifiable, "submodule a library are not committed");

    let own = task.sh("cd 'a library'; git commit -qm Own a.txt; touch new; git rev-parse HEAD");
    task.land();
    let remarks = task.assert_remarked("push it before");
    assert!(remarks.contains("do not land: new"), "{remarks}");
    assert_eq!(project.commit_of("'reprise/piece:a library'"), own);
    assert_eq!(task.remove_if_landed(), Ok(false));

    beside.sh("echo two > b.txt");
    beside.land();
    assert_eq!(beside.sh("cat 'a library/a.txt'"), "mine");
    assert_eq!(project.task("later").sh("cat 'a library/a.txt'"), "mine");
    assert_eq!(project.sh("git status --porcelain; cat 'a library/a.txt'"), "one");
}

#[test]
fn starting_over_gives_fresh_submodules_and_keeps_what_was_done_in_them() {
    let project = project();
    let task = project.task("task");
    task.sh(
        "cd 'a library'; echo committed > a.txt; git commit -qam Own; echo edited > inner/a.txt",
    );
    task.start_over(SNAPSHOT).unwrap();
    task.record_setup().unwrap();
    assert_eq!(task.status(), "");
    assert_eq!(task.sh("git -C 'a library' log -1 --format=%s --branches='kept-*'"), "Own");
    assert_eq!(task.sh("git -C 'a library/inner' show stash:a.txt"), "edited");
    assert_eq!(task.remove_if_landed(), Ok(false));
}

#[test]
fn a_submodule_that_the_checkout_lacks_is_named_and_comes_from_its_remote_if_it_can() {
    let project = project();
    project.sh(
        "cd ~/away; git rm -q inner; echo newer > a.txt; git commit -qam Newer; cd \"$CHECKOUT\"
        git update-index --cacheinfo \"160000,$(git -C ~/away rev-parse HEAD),a library\"
        git commit -qm Newer",
    );
    project.repo.open_branch(PIECE, None, "here").unwrap();
    assert_eq!(project.concerns(), "submodules uncommitted");
    assert_fails(project.handle("task").ensure(), SetupFailed, "submodule a library could not");
    project.sh("mv ~/away ~/library");
    assert_eq!(project.task("task").sh("cat 'a library/a.txt'"), "newer");

    project.sh("git submodule -q deinit --force --all");
    assert_eq!(project.concerns(), "submodules");
    assert_eq!(project.task("without").sh("ls -A 'a library'"), "");
}
