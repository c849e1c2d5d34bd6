//! Following a piece, its events and a transcript through a pipe.

use reprise_testkit::{Background, Sandbox};

use crate::{FAILS, HELD, LANDS, assert_says};

#[track_caller]
fn wait_for_output(sandbox: &Sandbox, follower: &Background, text: &str) {
    sandbox.wait_until(&format!("`{text}` is printed"), || follower.stdout_so_far().contains(text));
}

#[test]
fn run_prints_one_plain_line_an_event() {
    let sandbox = Sandbox::new();
    let run = sandbox.reprise(&["run", &sandbox.piece_file("p", FAILS)]).exits(1);
    let events = sandbox.reprise(&["events", "p"]).success().stdout;
    let stored = sandbox.reprise(&["events", "p", "--json"]).success().json_lines();
    assert_eq!(events.lines().count(), stored.len());
    assert!(run.stdout.starts_with(&events), "{run}\n--- events\n{events}");
    assert!(!run.stdout.contains(['\x1b', '\r']));
}

#[test]
fn a_repeated_run_does_not_print_old_events_again() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    let file = sandbox.piece_file("p", &format!("{LANDS}[[task]]\nid = 'new'\ncommand = 'true'"));
    let printed = sandbox.reprise(&["run", &file]).success().stdout;
    assert!(printed.contains(" new: ") && !printed.contains(" a: "), "{printed}");
}

#[test]
fn events_follow_every_piece_of_the_project_and_come_once_each() {
    let sandbox = Sandbox::new();
    sandbox.run("early", LANDS).success();
    let follower = sandbox.reprise_in_background(&["events", "-f"]);
    wait_for_output(&sandbox, &follower, "early/a: ");
    sandbox.run("late", LANDS).success();
    sandbox.wait_until("the follower has printed just what is stored", || {
        follower.stdout_so_far() == sandbox.reprise(&["events"]).success().stdout
    });
    assert_says(&follower.stdout_so_far(), &["late/a: "]);
    assert!(!sandbox.reprise(&["events", "late"]).success().stdout.contains("early"));
}

#[test]
fn a_followed_transcript_waits_for_its_task_and_prints_each_entry_once() {
    let sandbox = Sandbox::new();
    let second = "[[task]]\nid = 'b'\nneeds = ['a']\ncommand = 'echo before; hold b; echo after'";
    sandbox.start("p", &format!("[flow]\nsetup = 'echo prepared'\ngate = 'true'\n{HELD}{second}"));
    let follower = sandbox.reprise_in_background(&["transcript", "p", "b", "-f", "--json"]);
    sandbox.release("a");
    sandbox.wait_for_mark("b", 1);
    wait_for_output(&sandbox, &follower, "prepared");
    sandbox.release("b");

    let followed = follower.finish().success();
    assert_says(&followed.stdout, &["before\\nafter"]);
    sandbox.expect_at_rest("p", "review: a done, b done");
    let whole = sandbox.reprise(&["transcript", "p", "b", "--json"]).success();
    assert_eq!(followed.stdout, whole.stdout);
}

#[test]
fn an_agents_followed_transcript_has_each_call_once_with_its_result() {
    let sandbox = Sandbox::new().with_var("REPRISE_SCRIPTED_PACE", "0.1");
    let piece = sandbox.reprise(&["demo", "--detach", "--json"]).success().json();
    let (name, repo) = (piece["name"].as_str().unwrap(), piece["repo"].as_str().unwrap());
    let reprise = |args: &[&str]| sandbox.reprise(&[args, &["--repo", repo, "--json"]].concat());

    let followed = reprise(&["transcript", name, "writer", "-f"]).success().json_lines();
    assert_eq!(followed, reprise(&["transcript", name, "writer"]).success().json_lines());
    let calls: Vec<_> = followed.iter().filter(|entry| entry["kind"] == "tool").collect();
    assert!(calls.len() > 3 && calls.iter().all(|call| call["result"].is_object()));

    reprise(&["continue", name, "writer", "-m", "--dry-run first"]).success();
    let resumed = reprise(&["transcript", name, "writer", "-f"]).success();
    assert_says(&resumed.stdout, &["--dry-run first", "Landed"]);
}

#[test]
fn a_transcript_shows_the_attempt_that_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'echo try $REPRISE_ATTEMPT; exit 4'").exits(1);
    sandbox.reprise(&["retry", "p", "a"]).success();
    sandbox.expect_at_rest("p", "halted: a failed");
    let transcript = |options: &[&str]| {
        sandbox.reprise(&[&["transcript", "p", "a"], options].concat()).success().stdout
    };
    assert_says(&transcript(&[]), &["│ try 2", "status 4"]);
    assert_says(&transcript(&["--attempt", "1", "-f"]), &["│ try 1"]);
}

#[cfg(unix)]
#[test]
fn a_follower_whose_engine_dies_starts_another_and_goes_on() {
    let sandbox = Sandbox::new();
    let follower = sandbox.reprise_in_background(&["run", &sandbox.piece_file("p", HELD)]);
    sandbox.wait_for_mark("a", 1);
    wait_for_output(&sandbox, &follower, " a: ");
    sandbox.kill_engine("KILL");
    sandbox.release("a");

    let run = follower.finish().success();
    assert_says(&run.stderr, &["The last engine died"]);
    assert!(run.stdout.starts_with(&sandbox.reprise(&["events", "p"]).stdout), "{run}");
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn a_gate_that_still_runs_has_no_result_in_the_transcript() {
    let sandbox = Sandbox::new();
    sandbox.start("p", "[[task]]\nid = 'a'\ncommand = 'touch a'\ngate = 'hold gate'");
    sandbox.wait_for_mark("gate", 1);
    let gate = sandbox.wait_for("the gate shows", || {
        let entries = sandbox.reprise(&["transcript", "p", "a", "--json"]).json_lines();
        entries.into_iter().find(|entry| entry["call"]["name"] == "Gate")
    });
    assert!(gate["result"]["is_error"] != true, "{gate}");
}
