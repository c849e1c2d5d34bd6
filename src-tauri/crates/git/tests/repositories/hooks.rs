use std::time::Duration;
use std::{fs, thread};

use reprise_core::FailureKind::HostBlock;
use reprise_core::flow::Leftovers;
use reprise_git::{Interrupt, Repo};

use crate::fixture::{AWAIT_RELEASE, PIECE, Project, SNAPSHOT, assert_fails, has_work, wait_until};

#[test]
fn a_failing_hook_blocks_with_the_end_of_its_output() {
    let project = Project::new();
    project.hook("pre-commit", "seq 100000; echo 'a.txt: not formatted'; exit 1");
    let task = project.task("task");
    task.sh("echo two > a.txt");
    let failure = task.finish().unwrap_err();
    assert!(
        failure.is(HostBlock) && failure.reason().ends_with("a.txt: not formatted"),
        "{failure}"
    );
    assert!(failure.reason().len() < 800);

    project.hook("pre-commit", "echo formatted > a.txt; git add a.txt");
    task.land();
    assert_eq!(project.show("reprise/piece:a.txt"), "formatted");
}

#[test]
fn a_hook_gets_the_given_environment_and_no_terminal() {
    let project = Project::new();
    let task = project.task("task");
    project.hook("pre-commit", r#"env > "$HOME/env"; ! (: < /dev/tty) && ! read -r answer"#);
    let mut env = project.env.clone();
    env.set("GIVEN", "yes");
    env.set("GIT_DIR", project.root.join(".git").to_str().unwrap());
    env.set("GIT_INDEX_FILE", project.root.join(".git/index").to_str().unwrap());
    task.sh("echo two > a.txt");
    let worktree = Repo::at(&project.root, env).worktree(&task.path, &task.branch, PIECE);
    assert_eq!(has_work(worktree.seal("Work", Leftovers::Commit, None)), Ok(true));

    let seen = fs::read_to_string(project.home.join("env")).unwrap();
    assert!(seen.contains("GIVEN=yes") && !seen.contains("CARGO_MANIFEST_DIR"), "{seen}");
    assert_eq!(project.sh("git status --porcelain; git log --format=%s"), "Start");
}

#[test]
fn a_hook_that_never_ends_is_stopped() {
    let project = Project::new();
    let task = project.task("task");
    project.hook("pre-commit", &format!("trap '' TERM; echo Linting; {AWAIT_RELEASE}"));
    task.sh("echo two > a.txt");
    let impatient = project.repo.clone().with_timeout(Duration::from_secs(5));
    let sealed =
        impatient.worktree(&task.path, &task.branch, PIECE).seal("", Leftovers::Commit, None);
    assert_fails(sealed, HostBlock, "was stopped after");

    project.hook("pre-commit", "true");
    task.land();
}

#[test]
fn a_slow_hook_delays_no_other_task_and_no_snapshot() {
    let project = Project::new();
    let slow = project.task("slow");
    slow.sh("touch slow");
    let hook = format!(r#"if [ -e slow ]; then echo >> "$HOME/entered"; {AWAIT_RELEASE}; fi"#);
    project.hook("pre-commit", &hook);
    thread::scope(|scope| {
        let first = scope.spawn(|| slow.finish());
        wait_until(|| project.home.join("entered").exists());
        let repeated = scope.spawn(|| slow.finish());
        let others = scope.spawn(|| {
            project.land_other("echo two > a.txt");
            slow.snapshot(SNAPSHOT)
        });
        let snapshot = others.join();
        fs::write(project.home.join("release"), "").unwrap();
        assert_eq!(snapshot.unwrap().unwrap().edits, 1);
        assert_eq!(first.join().unwrap(), Ok(true));
        assert_eq!(repeated.join().unwrap(), Ok(true));
    });
    assert_eq!(fs::read_to_string(project.home.join("entered")).unwrap(), "\n");
}

#[test]
fn a_child_that_a_hook_leaves_behind_is_not_waited_for() {
    let project = Project::new();
    project.hook("post-commit", &format!(r#"({AWAIT_RELEASE}; touch "$HOME/ended") &"#));
    project.land_other("echo two > a.txt");
    assert!(!project.home.join("ended").exists());
    fs::write(project.home.join("release"), "").unwrap();
    wait_until(|| project.home.join("ended").exists());
}

#[test]
fn a_stop_ends_the_wait_for_a_lock_and_leaves_the_lock_to_its_holder() {
    let project = Project::new();
    let task = project.task("task");
    let lock =
        task.sh(r#"lock="$(git rev-parse --git-dir)/index.lock"; touch "$lock"; echo "$lock""#);
    let interrupt = Interrupt::default();
    interrupt.raise();
    let repo = project.repo.clone().with_interrupt(interrupt);
    let stopped = repo.worktree(&task.path, &task.branch, PIECE).before_launch();
    assert!(stopped.unwrap_err().reason().contains("stopped"));
    assert!(fs::exists(lock).unwrap());
}

#[test]
fn a_formatter_that_mends_the_files_and_then_fails_gets_a_second_try() {
    let project = Project::new();
    project.hook("pre-commit", "touch log; grep -q neat a.txt || { echo neat > a.txt; exit 1; }");
    let task = project.task("task");
    task.sh("echo untidy > a.txt");
    task.land();
    assert_eq!(project.show("reprise/piece:a.txt"), "neat");
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
    task.assert_remarked("A hook rewrote a.txt");

    project.hook("pre-commit", "echo again >> a.txt; echo never content; exit 1");
    task.sh("echo untidy > a.txt");
    assert_fails(task.finish(), HostBlock, "never content");
    assert_eq!(task.sh("grep -c again a.txt"), "2");
}

#[test]
fn what_a_hook_takes_out_of_the_commit_is_named_and_kept() {
    let project = Project::new();
    project.hook("pre-commit", "git rm -q --cached notes");
    project.hook("commit-msg", r#"echo 'for ticket 7' >> "$1""#);
    let task = project.task("task");
    task.sh("echo two > a.txt; echo mine > notes");
    task.land();
    assert_eq!(project.sh("git log -1 --format=%s reprise/piece"), "Leftovers for ticket 7");
    let remarks = task.assert_remarked("left changes to notes out");
    let kept = remarks.rsplit(' ').next().unwrap().trim_end_matches('.');
    assert_eq!(project.show(&format!("{kept}:notes")), "mine");
}

#[test]
fn hooks_that_husky_generates_run_in_a_worktree_and_do_not_land() {
    let project = Project::with(
        r#"mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
           printf '#!/bin/sh\nsh -e .husky/pre-commit' > .husky/_/pre-commit
           chmod +x .husky/_/pre-commit; echo '! grep untidy a.txt' > .husky/pre-commit
           git add -A; git commit -qm Husky"#,
    );
    assert_eq!(project.concerns(), "");
    let task = project.task("task");
    task.sh("echo untidy > a.txt; ! git commit -qam Untidy");
    assert_fails(task.finish(), HostBlock, "untidy");
    task.sh("echo neat > a.txt");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
    assert_eq!(task.remove_if_landed(), Ok(true));
}
