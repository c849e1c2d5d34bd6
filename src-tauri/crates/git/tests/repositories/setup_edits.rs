//! Setup and the task edit the same tracked file.

use crate::fixture::{PIECE, Project, SNAPSHOT};

fn project() -> Project {
    Project::with("seq 5 > conf; git add conf; git commit -qm Conf")
}

/// A script that writes these words as the lines of the file.
fn write(words: &str) -> String {
    format!("printf '%s\\n' {words} > conf")
}

#[test]
fn only_the_tasks_lines_land_unless_both_edit_the_same_ones() {
    for (setup, task_leaves, lands) in [
        ("S 2 3 4 5", "S 2 3 4 T", "1 2 3 4 T"),
        ("S 2 3 4 5", "S T 3 4 5", "1 T 3 4 5"),
        ("1 2 3 4 5 S", "1 2 3 4 5 S T", "1 2 3 4 5 T"),
        ("1 3 4 5", "1 3 4 T", "1 2 3 4 T"),
        ("S 2 3 4 5", "1 2 3 4 T", "1 2 3 4 T"),
        ("S 2 S 4 5", "S 2 T 4 5", "S 2 T 4 5 (overlap)"),
        ("1 2 3 4 5 S", "1 2 3 4 5 T", "1 2 3 4 5 T (overlap)"),
    ] {
        for commit in ["true", "git commit -qam All"] {
            let project = project();
            let task = project.task_after("task", &write(setup));
            task.sh(&format!("{}; {commit}", write(task_leaves)));
            task.snapshot(SNAPSHOT).unwrap();
            task.finish().unwrap();
            project.land_other("echo two > b.txt");
            task.rebase().unwrap();
            task.land();

            let case = format!("{setup}, then {task_leaves}, then {commit}");
            let landed = project.show("reprise/piece:conf");
            let note = match &task.setup_overlaps().unwrap()[..] {
                [] => "",
                [path] if path == "conf" => " (overlap)",
                other => panic!("{other:?}"),
            };
            assert_eq!(landed.replace('\n', " ") + note, lands, "{case}");
            assert_eq!(project.show(&format!("{SNAPSHOT}:conf")), landed, "{case}");
            assert_eq!(task.remove_if_landed(), Ok(true), "{case}");
        }
    }
}

#[test]
fn setups_lines_stay_in_the_worktree_and_in_no_commit_through_hooks_and_rebases() {
    let project = project();
    project.hook("pre-commit", "git add -A");
    let task = project.task_after("task", "echo S >> conf; chmod +x conf");
    task.sh("sed 1s/1/A/ conf > ~/next; cat ~/next > conf; git commit -qam A; echo B >> conf");
    project.land_other(&write("1 2 X 4 5"));
    assert_eq!(task.catch_up(), Ok(true));
    assert_eq!(task.sh("test -x conf; xargs < conf"), "A 2 X 4 5 S B");
    task.land();
    assert_eq!(task.sh("xargs < conf"), "A 2 X 4 5 S B");
    let history =
        project.sh(&format!("git log -p --format= main..{PIECE} | grep -E '^(\\+.|new mode.*)$'"));
    assert_eq!(history, "+B\n+A\n+X");
    assert_eq!((task.take_remarks(), task.remove_if_landed()), (Vec::new(), Ok(true)));
}

#[test]
fn an_edit_that_the_base_shares_with_setup_lands_with_its_merge() {
    let project = project();
    let task = project.task_after("task", &write("S 2 3 4 5"));
    project.sh(&format!("{}; git commit -qam Base", write("S 2 3 4 B")));
    let base = project.commit_of("main");
    task.merge_from_base(&base, "Merge").unwrap();
    task.land();
    assert_eq!(project.show("reprise/piece:conf"), "S\n2\n3\n4\nB");
}
