//! The host's readiness, what waits for a person, and the patrol's manners.

use serde_json::Value;

use crate::{assert_says, codes, events, findings, health, piece, resolve, sandbox, stop_engine};

fn check(health: &Value, name: &str) -> String {
    let check = health["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    let check = check.unwrap_or_else(|| panic!("no check `{name}` in {health:#}"));
    format!("{}: {}", check["level"].as_str().unwrap(), check["detail"].as_str().unwrap())
}

#[test]
fn doctor_reports_the_host_and_makes_neither_an_engine_nor_a_database() {
    let sandbox = sandbox();
    let bare = health(&sandbox, &[]);
    assert_says(check(&bare, "Git"), &["success: git version"]);
    assert_says(check(&bare, "Claude Code"), &["warning", "npm install"]);
    assert_eq!(bare["findings"], Value::Array(vec![]));

    let sandbox = sandbox.with_script("claude", r#"mark claude "$@"; echo '9.9 (Claude Code)'"#);
    assert_says(check(&health(&sandbox, &[]), "Billing"), &["warning: No login"]);
    let sandbox = sandbox
        .with_var("ANTHROPIC_API_KEY", "made-up-key")
        .with_script("git", "echo git version 2.20.1");
    let health = health(&sandbox, &[]);
    assert_says(check(&health, "Git"), &["error", "2.34"]);
    assert_says(check(&health, "Claude Code"), &["success: 9.9"]);
    assert_eq!(check(&health, "Billing"), "success: Anthropic API key");
    assert_eq!(sandbox.marks("claude"), ["--version", "--version"]);
    assert!(sandbox.engine_pid().is_none() && !sandbox.data().join("reprise.db").exists());
}

#[test]
fn an_agent_cli_that_hangs_does_not_hang_doctor() {
    let sandbox = sandbox().with_script("claude", "exec sleep 600");
    assert_says(check(&health(&sandbox, &[]), "Claude Code"), &["warning", "no answer"]);
}

#[test]
fn each_parked_task_and_paused_piece_names_its_way_on_whatever_it_is_called() {
    let sandbox = sandbox();
    let name = "it's $(mark injected)";
    let tasks = piece(&[
        "-failed: released mended && touch a",
        "blocked one: released mended && touch b || reprise report blocked --question Which",
        "c: hold c; touch c",
    ]);
    sandbox.start(name, &tasks);
    sandbox.wait_for_mark("c", 1);
    sandbox.reprise(&["stop", name, "c"]).success();
    sandbox.expect_at_rest(name, "halted: -failed failed, blocked one blocked, c stopped");
    stop_engine(&sandbox);
    assert_eq!(codes(&findings(&sandbox, &[])), ["task_failed", "task_blocked", "task_stopped"]);

    sandbox.release("mended");
    assert_eq!(resolve(&sandbox, "task_failed")["remedy"]["action"], "retry");
    resolve(&sandbox, "task_blocked");
    resolve(&sandbox, "task_stopped");
    sandbox.wait_for_mark("c", 2);
    sandbox.reprise(&["pause", name]).success();
    resolve(&sandbox, "piece_paused");
    sandbox.release("c");
    sandbox.expect_at_rest(name, "review: -failed done, blocked one done, c done");
    assert!(findings(&sandbox, &[]).is_empty() && sandbox.marks("injected").is_empty());
}

#[test]
fn a_hold_and_a_piece_stopped_before_its_turn_are_resumed() {
    let sandbox = sandbox();
    sandbox.run("held", "[[task]]\nid = 'a'\nbrief = 'Do it.'").exits(1);
    let sandbox = sandbox.with_script("claude", r#"[ "$1" = --version ] || hold probe"#);
    assert_says(resolve(&sandbox, "provider_held"), &["npm install"]);
    sandbox.wait_for_mark("probe", 1);

    sandbox.start("p", &format!("[flow]\nparallel = 1\n{}", piece(&["a: hold a", "b: touch b"])));
    sandbox.wait_for_mark("a", 1);
    sandbox.reprise(&["stop", "p"]).success();
    sandbox.expect_at_rest("p", "halted: a stopped, b stopped");
    sandbox.reprise(&["skip", "p", "a", "--yes"]).success();
    resolve(&sandbox, "piece_stranded");
    sandbox.expect_at_rest("p", "review: a skipped, b done");
}

#[test]
fn a_restless_patrol_raises_no_false_alarm_and_keeps_no_engine_alive() {
    let sandbox =
        sandbox().with_var("REPRISE_PATROL_EVERY", "5ms").with_var("REPRISE_IDLE_EXIT", "1s");
    let tasks: Vec<_> = (0..6).map(|n| format!("t{n}: (sleep 600 &); touch t{n}")).collect();
    let tasks = piece(&tasks.iter().map(String::as_str).collect::<Vec<_>>());
    sandbox.start("p", &format!("[flow]\nsetup = 'true'\ngate = 'true'\n{tasks}"));
    let follower = sandbox.reprise_in_background(&["wait", "p"]);
    for _ in 0..8 {
        assert_eq!(findings(&sandbox, &[]), [Value::Null; 0]);
    }
    follower.finish().success();
    for kind in ["patrol_found", "patrol_fixed"] {
        assert_eq!(events(&sandbox, "p", kind), [""; 0]);
    }
    sandbox.wait_until("the engine has exited", || sandbox.engine_pid().is_none());
    let log = std::fs::read_to_string(sandbox.data().join("logs/engine.log")).unwrap();
    assert!(!log.contains("patrol"), "{log}");
}
