//! Setup's second run, after a rebase.

use crate::fixture::{PIECE, Project, SNAPSHOT, Task};

const COMMAND: &str = "install";
const WORK: &str =
    "echo own > b.txt; git commit -qm Own b.txt; echo loose > loose; echo edit > a.txt
    mkdir -p app/build; echo steps > app/build/steps.py; rm src/lib";
/// It adds setup output, and overwrites, deletes and brings back files of the task's.
const SETUP: &str = "mkdir -p deps; touch deps/second; echo second >> deps.lock
    echo setup | tee a.txt b.txt; rm -r loose app; git checkout -q src/lib";

fn rebased_task(project: &Project) -> Task<'_> {
    let task = project.task_after("task", "touch first");
    task.sh(WORK);
    project.land_other("echo v2 > deps.lock");
    assert_eq!(task.catch_up(), Ok(true));
    task
}

#[track_caller]
fn assert_only_the_work_lands(project: &Project, task: &Task) {
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt deps.lock loose src/lib");
    assert_eq!(project.show("reprise/piece:deps.lock"), "v2");
    let files = "cat a.txt b.txt loose app/build/steps.py deps.lock first deps/second | xargs";
    assert_eq!(task.sh(files), "edit own loose steps v2 second");
    assert_eq!(task.ignored_work().unwrap(), ["app/build/steps.py"]);
}

#[test]
fn setup_is_owed_again_only_once_a_rebase_has_changed_what_it_reads() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo own > package.json; git add -A; git commit -qm Own");
    project.land_other("echo two > b.txt");
    task.catch_up().unwrap();
    project.land_other("echo v2 > deps.lock");
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(false));

    task.sh("git rebase -q reprise/piece");
    for passed in [false, true] {
        assert_eq!(task.begin_setup_rerun(COMMAND), Ok(true));
        assert_eq!(task.end_setup_rerun(passed), Ok(true));
    }
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(false));
}

#[test]
fn a_second_setup_neither_loses_work_nor_makes_setup_output_of_it() {
    let project = Project::new();
    let task = rebased_task(&project);
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(true));
    task.sh(SETUP);
    assert!(task.is_rerunning_setup());
    task.end_setup_rerun(true).unwrap();
    assert!(!task.is_rerunning_setup());
    assert_only_the_work_lands(&project, &task);
}

#[test]
fn a_second_setup_whose_end_was_never_recorded_is_settled_by_the_next_step() {
    let project = Project::new();
    let task = rebased_task(&project);
    task.begin_setup_rerun(COMMAND).unwrap();
    task.sh(SETUP);
    assert_only_the_work_lands(&project, &task);
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(true));
}

#[test]
fn a_rebuilt_worktree_can_be_rebased_before_its_setup() {
    let project = Project::new();
    let task = project.task("task");
    task.sh(WORK);
    task.snapshot(SNAPSHOT).unwrap();
    project.land_other("echo v2 > deps.lock");
    std::fs::remove_dir_all(&task.path).unwrap();
    assert_eq!((*task).clone().with_snapshot(Some(SNAPSHOT.into())).ensure(), Ok(true));
    task.postpone_setup().unwrap();
    assert_eq!([task.catch_up(), task.begin_setup_rerun(COMMAND)], [Ok(true), Ok(true)]);
    task.sh(&format!("touch first; {SETUP}"));
    task.end_setup_rerun(true).unwrap();
    assert_only_the_work_lands(&project, &task);
}

#[test]
fn a_merge_of_the_base_is_set_up_for_once_and_stays_under_way() {
    let project = Project::new();
    project.land_other("echo piece > a.txt");
    let task = project.task("task");
    project.sh("echo base > a.txt; echo v2 > deps.lock; git commit -qam Base");
    assert_eq!(task.merge_from_base(&project.commit_of("main"), "Merge").unwrap(), ["a.txt"]);
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(true));
    task.sh("echo setup >> deps.lock");
    task.end_setup_rerun(true).unwrap();
    assert_eq!(task.status(), "UU a.txt\nM  deps.lock");
    assert_eq!(task.begin_setup_rerun(COMMAND), Ok(false));
}
