//! Bad input exits 2 with its cause and its fix, and changes nothing.

use reprise_testkit::{Run, Sandbox};
use serde_json::json;

use crate::{LANDS, assert_says};

#[test]
fn a_bad_piece_file_is_refused_whole_with_its_line_and_cause() {
    let sandbox = Sandbox::new();
    let sound = "[[task]]\nid = 'first'\ncommand = 'mark ran'\n[[task]]\n";
    for (rest, line, cause) in [
        ("id = 'first'\ncommand = 'true'", 5, "Duplicate task id"),
        ("id = 'b'\ncommand = 'true'\nneeds = ['frist']", 7, "Did you mean `first`?"),
        ("id = 'b'\ncommand = 'true'\nneeds = ['b']", 7, "cycle"),
        ("id = 'b'\ncomand = 'true'", 6, "Did you mean `command`?"),
        ("id = 'b'", 5, "neither a brief nor a command"),
        ("id = 'b\ncommand = 'true'", 5, "Invalid TOML"),
        ("id = 'b'\ncommand = 'true'\n[flow]\nmax_retries = 0", 8, "from 1 to 5"),
        ("id = 'b'\ncommand = 'true'\n[flow]\nmax_retries = 6", 8, "from 1 to 5"),
    ] {
        let file = sandbox.piece_file("bad", &format!("{sound}{rest}"));
        let run = sandbox.reprise(&["run", &file]).exits(2);
        assert_says(&run.stderr, &[&format!("bad.toml, line {line}: "), cause, "hint: "]);
        assert_eq!(run.stdout, "");
        assert_eq!(sandbox.reprise(&["run", &file, "--json"]).refused("bad_piece")["line"], line);
    }
    assert_eq!(sandbox.reprise(&["status", "--json"]).success().json()["pieces"], json!([]));
    assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
    assert!(sandbox.marks("ran").is_empty());
}

#[test]
fn a_missing_file_and_a_folder_are_refused_by_name() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.reprise(&["run", "gone.toml"]).exits(2).stderr, &["gone.toml", "no such"]);
    assert_says(&sandbox.reprise(&["run", "."]).exits(2).stderr, &["folder"]);
}

#[test]
fn a_folder_that_is_no_repository_is_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", LANDS);
    let outside =
        |args: &[&str]| Run::of(sandbox.reprise_command(args).current_dir(sandbox.home()));
    assert_says(&outside(&["run", &file]).exits(2).stderr, &["git init"]);
    outside(&["status", "--json"]).refused("not_a_repository");
    sandbox.reprise(&["status", "--repo", "nowhere", "--json"]).refused("not_a_repository");
    assert!(!sandbox.home().join(".git").exists());

    outside(&["--repo", "../repo", "run", &file]).success();
}

#[test]
fn a_usage_error_exits_2_and_is_one_object_under_json() {
    let sandbox = Sandbox::new();
    for line in [
        "",
        "engine",
        "stauts",
        "run",
        "run p.toml --detach --stop-on-exit",
        "wait p --timeout soon",
        "retry p",
        "retry p a --all-failed",
        "config",
        "config --app --project",
        "config --app max_retries",
        "status --verbose",
        "add p a",
        "add p a --brief x --command y",
        "edit p a",
        "nudge p a",
        "clean p --all",
        "clean --all --path x",
        "restore refs/reprise/x",
    ] {
        let mut args: Vec<_> = line.split_whitespace().collect();
        let run = sandbox.reprise(&args).exits(2);
        assert!(run.stdout.is_empty() && !run.stderr.is_empty(), "{run}");

        args.push("--json");
        let run = sandbox.reprise(&args);
        assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1), "{run}");
        assert!(run.refused("bad_usage")["hint"].is_string());
    }
}

#[test]
fn an_unknown_name_is_refused_with_its_own_code() {
    let sandbox = Sandbox::new();
    sandbox.run("nightly", LANDS).success();
    let refusal = sandbox.reprise(&["status", "nightyl", "--json"]).refused("unknown_piece");
    assert_says(&refusal["hint"].to_string(), &["nightly"]);
    sandbox.reprise(&["retry", "nightly", "z", "--json"]).refused("unknown_task");
    sandbox.reprise(&["transcript", "nightly", "z", "--json"]).refused("unknown_task");
    for attempt in ["0", "2"] {
        let run = sandbox.reprise(&["transcript", "nightly", "a", "--attempt", attempt, "--json"]);
        run.refused("unknown_attempt");
    }
    sandbox.reprise(&["retry", "nightly", "a", "--agent", "hal", "--json"]).refused("bad_setting");
}

#[test]
fn help_and_version_need_no_engine() {
    let sandbox = Sandbox::new();
    let help = sandbox.reprise(&["--help"]).success().stdout;
    assert_says(&help, &["run", "try-again", "reprise demo"]);
    assert!(!help.contains("keeper"));
    assert_says(&sandbox.reprise(&["retry", "p", "--help"]).success().stdout, &["--fresh"]);
    assert_says(&sandbox.reprise(&["--version"]).success().stdout, &[env!("CARGO_PKG_VERSION")]);
    assert!(!sandbox.data().exists());
}

#[test]
fn a_command_that_other_tools_have_leads_to_ours() {
    let sandbox = Sandbox::new();
    for (typed, ours) in [
        ("list", "reprise status"),
        ("logs", "reprise transcript"),
        ("diff", "--patch"),
        ("open", "reprise-desktop"),
    ] {
        let said = sandbox.reprise(&[typed]).exits(2).stderr;
        assert!(said.contains(ours) && !said.contains("complete"), "{said}");
    }
}
