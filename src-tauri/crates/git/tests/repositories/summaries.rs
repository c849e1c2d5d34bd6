use std::time::{Duration, SystemTime};

use reprise_core::Time;

use crate::fixture::Project;

#[test]
fn a_placeholder_is_no_real_commit() {
    let project = Project::new();
    let task = project.task_after("task", "echo v2 > deps.lock; seq 9 > .env");
    for (script, is_real) in [
        ("true", false),
        ("touch empty", false),
        (r"printf '  one \n\n\n\n' > a.txt", false),
        (r"printf '// TODO: write the whole parser of dates\n# WIP\nFIXME\n' > plan", false),
        (r"printf 'some notes\nlater\n' > notes", false),
        ("git add -f .env", false),
        ("echo two > b.txt", true),
        (r"printf 'Design\nTODO: ask\nDates are UTC.\nOpen: which zone?\n' > design", true),
        (r"printf '\0\1' > image", true),
    ] {
        let commit = task.sh(&format!(
            "git reset -q reprise/piece; git clean -qfe .env; git checkout -q a.txt b.txt; {script}
             git add -A . :!.env :!deps.lock; git commit -q --allow-empty -m Try -m Body
             git log -1 --abbrev=7 --format='%h %s'"
        ));
        let summary = task.work_summary(None).unwrap();
        assert_eq!(summary.real_commit, is_real.then(|| commit.clone()), "{script}");
        assert_eq!((summary.commits, summary.uncommitted), (vec![commit], vec![]), "{script}");
    }
    task.sh("touch loose");
    let later = Time::from(SystemTime::now() + Duration::from_secs(2));
    let summary = task.work_summary(Some(later)).unwrap();
    assert_eq!((summary.real_commit, summary.uncommitted), (None, vec!["loose".to_owned()]));
}

#[test]
fn the_fingerprint_follows_content_and_commits_alone() {
    let project = Project::new();
    let task = project.task_after("task", "echo v2 > deps.lock; touch .env");
    let mut last = task.fingerprint().unwrap();
    assert!(last.1);
    for (script, changes) in [
        ("touch a.txt; echo more > .env; mkdir build; touch build/out", false),
        ("echo one > new", true),
        ("echo one > new; git add new", false),
        ("echo two > new", true),
        ("rm a.txt", true),
        ("git commit -q --allow-empty -m Work", true),
    ] {
        task.sh(script);
        let now = task.fingerprint().unwrap();
        assert_eq!((now.0 != last.0, now.1), (changes, last.1 && !changes), "{script}");
        last = now;
    }
}
