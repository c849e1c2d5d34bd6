//! What a person is told of the sandbox: at the start, on a card and in Review.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, piece};
use crate::{run_aloud, sh};

#[test]
fn a_start_without_a_working_sandbox_is_refused_with_the_fix_and_the_way_out() {
    let unconfining = r#"while [ "$1" != -- ]; do shift; done; shift 4; exec "$@""#;
    for (sandbox, words) in [
        (Sandbox::new().with_pasta().without_tool("bwrap"), "apt install bubblewrap"),
        (
            Sandbox::new().with_pasta().with_script(
                "bwrap",
                "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
            ),
            "namespaces",
        ),
        (Sandbox::new().with_pasta().with_script("bwrap", unconfining), "Nothing was started"),
    ] {
        let refusal = piece().writer("a").run(&sandbox).refused("no_sandbox").to_string();
        assert!(
            refusal.contains(words) && refusal.contains("config --app sandbox=off"),
            "{refusal}"
        );
        assert!(sandbox.marks("a").is_empty());

        act(&sandbox, "config --app sandbox=off");
        let run = run_aloud(&sandbox, &piece().writer("a")).success();
        assert!(run.stdout.contains("The sandbox is off"), "{run}");
        assert!(sandbox.reprise(&["review", P]).stdout.contains("Tasks ran without one"));
    }
}

#[test]
fn a_sandbox_that_breaks_in_the_night_is_never_done_without() {
    let sandbox = Sandbox::new().with_pasta();
    piece().held("a").writer("b").needs("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    let sandbox = sandbox.with_script("bwrap", "echo 'bwrap: broken' >&2; exit 1");
    sandbox.release("a");
    let status = sandbox.reprise(&["wait", P, "--json"]).exits(1).stdout;
    assert!(status.contains("bwrap: broken") && sandbox.marks("b").is_empty(), "{status}");
}

#[test]
fn a_kill_while_the_sandbox_is_made_is_a_crash() {
    let sandbox = Sandbox::new().with_pasta();
    let real = std::fs::read_link(sandbox.bin().join("bwrap")).unwrap();
    let script = format!(r#"[ -z "$REPRISE_TASK" ] || kill -9 $$; exec '{}' "$@""#, real.display());
    let sandbox = sandbox.with_script("bwrap", &script);
    piece().writer("a").ends(&sandbox, "halted: a failed");
    crate::piece::expect_failure(&sandbox, "a", Some("crashed"), &["SIGKILL"]);
}

#[test]
fn the_sample_runs_without_one() {
    let sandbox =
        Sandbox::new().with_pasta().without_tool("bwrap").with_var("REPRISE_SCRIPTED_PACE", "0");
    let status = sandbox.reprise(&["demo", "--json"]).json();
    assert!(
        status["tasks"].as_array().unwrap().iter().any(|task| task["state"] == "done"),
        "{status}"
    );
}

#[test]
fn the_card_names_what_was_refused_and_its_command_allows_it() {
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = elsewhere.path().to_str().unwrap();
    let write = format!("touch {folder}/out");
    for (command, item) in [
        ("cat ~/.aws/config", "~/.aws"),
        (&write, folder),
        (": ${MY_API_TOKEN:?must be set}", "$MY_API_TOKEN"),
    ] {
        for piece in [
            piece().task("a", command),
            piece().flow("setup", command).writer("a"),
            piece().writer("a").with("gate", command),
        ] {
            let sandbox = Sandbox::new().with_pasta().with_var("MY_API_TOKEN", "made-up-api-token");
            let sandbox = sandbox.with_program("reprise", &reprise_testkit::binary("reprise"));
            sh(&sandbox, "mkdir ~/.aws; touch ~/.aws/config");
            let start = run_aloud(&sandbox, &piece).exits(1);
            assert!(start.stdout.contains("lack these variables: MY_API_TOKEN"), "{start}");
            let card = sandbox.reprise(&["status", P]).stdout;
            assert!(card.contains(&format!("kept it from {item}")), "{card}");
            let offer =
                card.lines().find_map(|line| line.split_once("First allow it:")).expect(&card).1;
            sh(&sandbox, offer);
            act(&sandbox, "retry p a");
            sandbox.expect_at_rest(P, "review: a done");
            assert_eq!(sandbox.reprise(&["review", P, "--json"]).json()["ran_unsandboxed"], false);
        }
    }
}

#[test]
fn a_cap_in_dollars_is_said_not_to_bind_an_agent_that_reports_no_cost() {
    let (sandbox, _model) = Sandbox::new().with_pasta().with_codex();
    let piece = piece().flow("piece_budget_usd", 5).flow("setup", "false").toml();
    let file = sandbox.piece_file(P, &(piece + &crate::agent_task("a", "codex")));
    let start = sandbox.reprise(&["run", &file, "--detach"]).success();
    assert!(
        start.stderr.contains("Codex reports no cost")
            && start.stderr.contains("task_budget_tokens"),
        "{start}"
    );
}
