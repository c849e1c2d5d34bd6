//! `reprise config` and `reprise export`.

use reprise_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::{HELD, LANDS, assert_says};

#[track_caller]
fn config(sandbox: &Sandbox, words: &[&str]) -> Value {
    sandbox.reprise(&[&["config", "--json"], words].concat()).success().json()
}

fn setting(settings: &Value, key: &str) -> Value {
    json!([settings["flow"][key], settings["sources"][key]])
}

#[test]
fn max_retries_outside_1_to_5_is_refused_in_every_scope_with_all_that_came_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    for scope in ["p", "--project", "--app"] {
        let before = config(&sandbox, &[scope]);
        for change in ["max_retries=0", "max_retries=6", "max_retries=-1", "max_retries=2.5"] {
            let run = sandbox.reprise(&["config", scope, "parallel=9", change, "--json"]);
            assert_says(&run.refused("bad_setting")["message"].to_string(), &["1 to 5"]);
        }
        assert_eq!(config(&sandbox, &[scope]), before);
        assert_eq!(config(&sandbox, &[scope, "max_retries=1"])["flow"]["max_retries"], 1);
        assert_eq!(config(&sandbox, &[scope, "max_retries=5"])["flow"]["max_retries"], 5);
    }
}

#[test]
fn a_setting_shows_its_source_and_can_be_emptied_or_unset() {
    let sandbox = Sandbox::new();
    let gate = |words: &[&str]| setting(&config(&sandbox, words), "gate");
    assert_eq!(gate(&["--project"]), json!([null, "default"]));
    config(&sandbox, &["--app", "gate=test a = a"]);
    assert_eq!(gate(&["--project"]), json!(["test a = a", "app"]));
    assert_eq!(gate(&["--project", "gate=\"\""]), json!(["", "project"]));
    assert_eq!(gate(&["--project", "gate="]), json!(["test a = a", "app"]));

    let table = sandbox.reprise(&["config", "--project"]).success().stdout;
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
    assert!(rows.contains(&vec!["gate", "app", "test", "a", "=", "a"]), "{table}");
    assert!(rows.contains(&vec!["breaker", "default", "true"]), "{table}");
}

#[test]
fn the_apps_settings_need_no_repository() {
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.reprise_command(&["config", "--app", "on_failure=Auto_Retry", "--json"]);
    let settings = Run::of(command.current_dir(sandbox.home())).success().json();
    assert_eq!(setting(&settings, "on_failure"), json!(["auto-retry", "app"]));
}

#[test]
fn a_slip_in_config_is_met_with_what_was_meant() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.reprise(&["config", "--app", "gaet=x"]).exits(2).stderr, &["`gate`"]);
    assert_says(&sandbox.reprise(&["config", "gate=x"]).exits(2).stderr, &["--project"]);
}

#[test]
fn the_settings_of_a_live_piece_say_that_they_are_locked() {
    let sandbox = Sandbox::new();
    sandbox.start("p", HELD);
    assert!(config(&sandbox, &["p"])["locked"].is_string());
    assert_says(&sandbox.reprise(&["config", "p"]).success().stdout, &["Locked: "]);
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");
    assert!(config(&sandbox, &["p"])["locked"].is_null());
}

#[test]
fn an_export_runs_elsewhere_as_the_same_piece() {
    let toml = r#"name = "p"
goal = "Two lines,\nand a \u001B[2J in them."
base = "main"

[flow]
on_failure = "auto-retry"
max_retries = 3

[[task]]
id = "a"
title = 'The "first"'
command = "echo a > a.txt"

[[task]]
id = "b"
needs = ["a"]
done = true
brief = "Nothing to do."
"#;
    let here = Sandbox::new();
    here.run("file", toml).success();
    let exported = here.reprise(&["export", "p"]).success().stdout;
    assert!(!exported.contains('\x1b'));
    let as_json = here.reprise(&["export", "p", "--json"]).success().json();
    assert_eq!(as_json, json!({"name": "p", "toml": exported}));
    here.run("copy", &exported).success();

    let there = Sandbox::new();
    assert_eq!(there.run("copy", &exported).success().json()["goal"], here.status("p")["goal"]);
    assert_eq!(there.reprise(&["export", "p"]).success().stdout, exported);
    assert_eq!(config(&there, &["p"]), config(&here, &["p"]));
}
