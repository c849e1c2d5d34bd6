//! The Health view, with an engine and without one.

use std::fs;
use std::path::PathBuf;

use crate::window::{Window, sandbox};

const FAILS: &str = "[[task]]\nid = 'a'\ncommand = 'echo half > half.txt; exit 1'\n";

#[test]
fn a_deleted_worktree_is_found_recovered_and_cleaned() {
    let sandbox = sandbox();
    let worktree = sandbox.run("p", FAILS).exits(1).json()["tasks"][0]["worktree"].clone();
    let worktree = PathBuf::from(worktree.as_str().unwrap());
    fs::remove_dir_all(&worktree).unwrap();
    sandbox.start("q", "[[task]]\nid = 'busy'\ncommand = 'hold busy'");
    let window = Window::open(&sandbox);
    let (findings, disk) = (window.part("Findings"), window.part("Disk use"));
    window.part("Health").shows("1");
    window.all().press("Health");
    findings.shows("is gone").shows("reprise recover p a");
    window.part("This machine").shows("git version");
    window.part("Live agents").shows("q / busy").shows("Shell command");
    disk.shows("q / busy");
    window.picture("health");

    findings.press("Recover").lacks("is gone").shows("It failed");
    assert_eq!(fs::read_to_string(worktree.join("half.txt")).unwrap(), "half\n");

    disk.shows("p / a").press("Choose All").press("Clean");
    window.dialog().shows("p / a").lacks("busy");
    window.picture("clean");
    window.dialog().press("Snapshot and Remove");
    disk.shows("1 worktree removed").shows("refs/reprise/").lacks("p / a");
    window.picture("cleaned");
    assert!(!worktree.exists());
}

#[test]
fn a_damaged_database_leads_to_health_and_is_repaired_there() {
    let sandbox = sandbox();
    sandbox.run("p", FAILS).exits(1);
    sandbox.reprise(&["engine", "stop"]).success();
    fs::write(sandbox.data().join("reprise.db"), "Not a database. ".repeat(500)).unwrap();
    let window = Window::open(&sandbox);
    window.alert().shows("damaged");
    window.picture("damaged");
    window.alert().press("Open Health");
    let findings = window.part("Findings");
    findings.shows("reprise doctor --fix");
    window.picture("health-damaged");

    findings.press("Fix").shows("(auto-fixed)");
    window.part("Live agents").shows("Nothing is at work");
    window.part("This machine").shows("Running, with pid");
    findings.shows("(auto-fixed)");
    window.picture("health-repaired");
    window.part("Projects").choose("p");
    window.part("1 a").offers(&["1 a", "Retry"]);
}
