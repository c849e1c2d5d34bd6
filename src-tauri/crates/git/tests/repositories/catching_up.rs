use std::thread;

use reprise_git::Interrupt;

use crate::fixture::{AWAIT_RELEASE, PIECE, Project, Task, wait_until};

const WORK: &str = "echo own > own; git add own; git commit -qm Own
    echo staged > a.txt; git add a.txt; echo unstaged > a.txt; rm src/lib; echo loose > loose
    echo secret >> .gitignore; echo key > secret";

fn standing(task: &Task) -> String {
    task.status() + &task.sh("git diff; git diff --cached; cat loose secret .env")
}

fn busy_task(project: &Project) -> Task<'_> {
    let task = project.task_after("task", "echo v2 > deps.lock; echo env > .env");
    task.sh(WORK);
    task
}

#[test]
fn uncommitted_changes_and_setup_output_come_along_to_the_tip() {
    let project = Project::new();
    let task = busy_task(&project);
    let before = standing(&task);
    project.land_other("echo two > b.txt; touch theirs");
    assert_eq!([task.catch_up(), task.catch_up()], [Ok(true), Ok(true)]);
    assert_eq!(task.sh("git rev-parse HEAD^"), project.commit_of(PIECE));
    assert_eq!(standing(&task), before);
    assert_eq!(project.sh("git stash list"), "");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), ".gitignore a.txt b.txt loose own src/lib theirs");
}

#[test]
fn a_conflict_in_a_commit_the_index_or_a_new_file_changes_nothing() {
    for path in ["own", "a.txt", "loose"] {
        let project = Project::new();
        let task = busy_task(&project);
        let look = || standing(&task) + &task.sh("git rev-parse HEAD; git symbolic-ref HEAD");
        let before = look();
        project.land_other(&format!("echo theirs > {path}; touch theirs"));
        assert_eq!(task.catch_up(), Ok(false), "{path}");
        assert_eq!(look(), before, "{path}");
    }
}

#[test]
fn a_move_that_is_stopped_half_way_is_undone() {
    let project = Project::with(
        "echo '.gitignore merge=slow' > .gitattributes; git add .; git commit -qm Attributes",
    );
    let driver = format!(r#"touch "$HOME/entered"; {AWAIT_RELEASE}"#);
    project.sh(&format!("git config merge.slow.driver '{driver}'"));
    let task = busy_task(&project);
    let look = || standing(&task) + &task.sh("git rev-parse HEAD");
    let before = look();
    project.land_other("echo theirs >> .gitignore; touch new");

    let interrupt = Interrupt::default();
    let repo = project.repo.clone().with_interrupt(interrupt.clone());
    thread::scope(|scope| {
        let moving = scope.spawn(|| repo.worktree(&task.path, &task.branch, PIECE).catch_up());
        wait_until(|| project.home.join("entered").exists());
        interrupt.raise();
        assert_eq!(moving.join().unwrap(), Ok(false));
    });
    assert_eq!(look(), before);
}
