//! Processes that the records do not account for, and an engine that takes over.

use std::fs;

use reprise_host::Liveness;
use reprise_testkit::{Background, is_running, keeper_of, signal};
use serde_json::Value;

use crate::{
    agent_pid, assert_says, codes, events, find, findings, piece, resolve, sandbox, sql,
    stop_engine,
};

#[test]
fn an_engine_that_takes_over_says_how_the_last_one_ended() {
    let sandbox = sandbox();
    sandbox.run("rests", &piece(&["a: touch a"])).success();
    sandbox.start("p", &piece(&["a: hold a", "b: hold a"]));
    sandbox.wait_for_mark("a", 2);
    for (signal, words) in [("KILL", "died"), ("TERM", "interrupted"), ("INT", "interrupted")] {
        sandbox.kill_engine(signal);
        // It holds the engine's lock for a moment, which must not change the story.
        assert_eq!(codes(&findings(&sandbox, &["--fix"])), ["engine_absent"]);
        resolve(&sandbox, "engine_absent");
        assert_says(
            events(&sandbox, "p", "engine_took_over").pop().unwrap(),
            &[words, "2 live launches"],
        );
    }
    assert!(events(&sandbox, "rests", "engine_took_over").is_empty());
}

#[test]
fn a_task_with_no_process_is_found_and_a_stranger_with_its_pid_is_left_alone() {
    let sandbox = sandbox();
    sandbox.start("p", &piece(&["a: hold a", "b: hold a"]));
    sandbox.wait_for_mark("a", 2);
    stop_engine(&sandbox);
    for launch in sandbox.launches() {
        for pid in [keeper_of(&launch), launch.pid().unwrap()] {
            signal(pid, "KILL");
        }
        sandbox.wait_until("it is gone", || matches!(launch.liveness(), Liveness::Vanished { .. }));
    }
    let stranger = Background::of(sandbox.command("sleep").arg("600"));
    let record = sandbox.launches()[0].path().join(if cfg!(target_os = "linux") {
        "command.json"
    } else {
        "child.json"
    });
    let mut child: Value = serde_json::from_slice(&fs::read(&record).unwrap()).unwrap();
    child["pid"] = stranger.pid().into();
    fs::write(record, child.to_string()).unwrap();

    assert_says(
        find(&findings(&sandbox, &["--fix"]), "pid_reused"),
        &[&stranger.pid().to_string()],
    );
    sandbox.release("a");
    resolve(&sandbox, "process_missing");
    assert!(sandbox.reprise(&["wait", "p"]).code < 2);
    assert!(!codes(&findings(&sandbox, &[])).contains(&"pid_reused"));
    assert!(is_running(stranger.pid()));
}

#[test]
fn a_launch_that_no_task_knows_is_stopped_only_on_request_and_never_killed() {
    let sandbox = sandbox();
    sandbox.start("p", &piece(&["a: hold a", "b: trap '' INT TERM; hold a"]));
    sandbox.wait_for_mark("a", 2);
    let [polite, deaf] = ["a", "b"].map(|task| agent_pid(&sandbox, "p", task));
    stop_engine(&sandbox);
    sql(&sandbox, "PRAGMA foreign_keys = 1; DELETE FROM pieces");
    sandbox.reprise(&["engine", "start"]).success();
    let log = || fs::read_to_string(sandbox.data().join("logs/engine.log")).unwrap();
    sandbox.wait_until("the patrol has found them", || log().contains("no task knows it"));
    assert!(is_running(polite));

    assert_eq!(find(&findings(&sandbox, &[]), "launch_unknown")["command"], "reprise doctor --fix");
    findings(&sandbox, &["--fix"]);
    assert!(!is_running(polite) && is_running(deaf));
    assert_eq!(resolve(&sandbox, "launch_unknown")["command"], format!("kill -KILL {deaf}"));
}

#[test]
fn a_process_that_an_ended_launch_left_is_ended_and_no_other() {
    let sandbox = sandbox();
    sandbox.run("p", &piece(&["a: touch a; mark launch $REPRISE_LAUNCH"])).success();
    let launch = sandbox.marks("launch").remove(0);
    // As a server does that a launch had another program start for it.
    let marked = |folder: &str| {
        Background::of(sandbox.command("sleep").arg("600").env("REPRISE_LAUNCH", folder))
    };
    let (leaked, of_another_folder) =
        (marked(&launch), marked(&launch.replace("/data/", "/other/")));

    assert_says(resolve(&sandbox, "processes_leaked"), &[&leaked.pid().to_string()]);
    assert!(!is_running(leaked.pid()) && is_running(of_another_folder.pid()));
    assert_says(
        &events(&sandbox, "p", "patrol_fixed")[0],
        &["left processes behind", "(auto-fixed)"],
    );
}
