use crate::fixture::Project;

#[test]
fn a_clean_and_landed_worktree_goes_with_its_branch() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; mkdir build; touch build/out");
    task.land();
    assert_eq!([task.remove_if_landed(), task.remove_if_landed()], [Ok(true), Ok(true)]);
    assert!(!task.path.exists());
    assert_eq!(
        project.sh("git worktree list | grep -c .; git branch --list 'reprise-task/*'"),
        "1"
    );
}

#[test]
fn a_worktree_with_anything_that_has_not_landed_stays() {
    for script in [
        "touch new",
        "echo three > a.txt",
        "echo v3 > deps.lock",
        "echo three > a.txt; git add a.txt; echo two > a.txt",
        "git commit -q --allow-empty -m More",
        "git init -q build/app; git -C build/app commit -q --allow-empty -m Own",
        "git switch -q --detach; git commit -q --allow-empty -m More",
        "git commit -q --allow-empty -m More; git switch -q --detach HEAD^",
        "git checkout -q deps.lock; ! git rebase --exec false HEAD^",
    ] {
        let project = Project::new();
        let task = project.task_after("task", "echo v2 > deps.lock");
        task.sh("echo two > a.txt");
        task.land();
        task.sh(script);
        let before = task.status();
        assert_eq!(task.remove_if_landed(), Ok(false), "{script}");
        assert_eq!(task.status(), before);
        project.commit_of(&task.branch);
    }
}

#[test]
fn a_worktree_that_git_will_not_remove_stays_whole() {
    let project = Project::new();
    let task = project.task_after("task", "echo v2 > deps.lock; touch .env");
    task.sh("echo two > a.txt; git worktree lock .");
    task.land();
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(task.status(), " M deps.lock\n?? .env");
    assert_eq!(task.sh("git branch --show-current"), task.branch);
}

#[test]
fn removal_follows_no_link() {
    let project = Project::new();
    let task = project.task_after("task", r#"ln -s "$CHECKOUT/src" residue"#);
    task.sh(r#"ln -s "$CHECKOUT/src" tracked; mkdir build; ln -s "$CHECKOUT" build/ignored"#);
    task.land();
    assert_eq!(task.remove_if_landed(), Ok(true));
    assert_eq!(project.sh("git status --porcelain; cat src/lib"), "lib");
}

#[test]
fn a_task_branch_that_the_user_has_checked_out_is_not_deleted() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt");
    task.land();
    task.sh("git switch -q --detach");
    project.sh("git switch -q reprise-task/task");
    assert_eq!(task.remove_if_landed(), Ok(true));
    assert_eq!(project.sh("git log -1 --format=%s"), "Leftovers");
}
