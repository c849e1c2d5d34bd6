//! The frontier, `agents`, `drain`, Force Quit, the inbox and `take-over`.

use reprise_testkit::{Run, Sandbox, is_running};
use serde_json::json;

use crate::{HELD, LANDS, assert_holds, assert_says, paste};

/// With one slot: `a` is at work, `b` needs it, and `c` is ready.
fn queued() -> Sandbox {
    let sandbox = Sandbox::new();
    let others = "[[task]]\nid = 'b'\nneeds = ['a']\ncommand = 'true'\n\
                  [[task]]\nid = 'c'\ncommand = 'true'";
    sandbox.start("p", &format!("flow.parallel = 1\n{HELD}{others}"));
    sandbox.wait_for_mark("a", 1);
    sandbox.expect_soon("p", "running: a running, b pending, c pending");
    sandbox
}

#[test]
fn the_frontier_says_why_each_unfinished_task_did_or_did_not_start() {
    let sandbox = queued();
    sandbox.run("finished", LANDS).success();
    let reasons = ["Started, since it needs nothing", "Needs task 1", "Waits for a free slot"];
    assert_says(&sandbox.reprise(&["status", "p", "--frontier"]).success().stdout, &reasons);
    let of_all = sandbox.reprise(&["status", "--frontier"]).success().stdout;
    assert_says(&of_all, &reasons);
    assert!(!of_all.contains("finished"), "{of_all}");
    let of_one = sandbox.reprise(&["status", "finished", "--frontier"]).success().stdout;
    assert_says(&of_one, &["No task is unfinished"]);

    sandbox.reprise(&["pause", "p"]).success();
    let tasks = [json!("*"), json!(reasons[1]), json!("Starts on resume")];
    let tasks = tasks.map(|frontier| json!({"frontier": frontier}));
    let project = sandbox.reprise(&["status", "--frontier", "--json"]).success().json();
    assert_holds(&project, &json!({"pieces": [{"name": "p", "tasks": tasks}]}));
}

#[test]
fn agents_lists_what_is_alive_from_any_folder() {
    let sandbox = queued();
    let outside = |args: &[&str]| {
        Run::of(sandbox.reprise_command(args).current_dir(sandbox.home())).success()
    };
    let pid = sandbox.task("p", "a")["pid"].clone();
    let agent = json!({"piece": "p", "task": "a", "pid": pid, "repo": "*", "stalled": false});
    assert_holds(&outside(&["agents", "--json"]).json(), &json!({"agents": [agent]}));
    assert_says(&outside(&["agents"]).stdout, &[&pid.to_string(), "p/a", "Shell command"]);

    sandbox.release("a");
    sandbox.reprise(&["wait", "p"]).success();
    assert_says(&outside(&["agents"]).stdout, &["No agent is running"]);
}

#[test]
fn a_drained_piece_lands_what_runs_and_says_why_it_is_paused() {
    let sandbox = queued();
    assert_says(&sandbox.reprise(&["drain", "p"]).success().stdout, &["Drained by you"]);
    sandbox.release("a");
    let piece = sandbox.expect_at_rest("p", "paused: a done, b pending, c pending");
    let said = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&said, &[piece["pause_reason"].as_str().unwrap()]);

    paste(&sandbox, &said, "Resume:").success();
    sandbox.expect_at_rest("p", "review: a done, b done, c done");
}

#[test]
fn resume_frees_what_a_stop_caught_before_it_started() {
    let sandbox = queued();
    sandbox.reprise(&["stop", "p"]).success();
    sandbox.expect_at_rest("p", "halted: a stopped, b pending, c stopped");
    let said = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&said, &["a was stopped", "Starts on resume"]);
    assert!(!said.contains("c was stopped"), "{said}");

    paste(&sandbox, &said, "Resume:").success();
    sandbox.expect_at_rest("p", "halted: a stopped, b pending, c done");
}

#[test]
fn every_spelling_of_force_quit_ends_what_ignores_a_stop() {
    let sandbox = Sandbox::new();
    let deaf = "[[task]]\nid = 'a'\ncommand = 'trap \"\" INT TERM; hold a'";
    let spellings = ["stop p0 a --force", "stop p1 --force", "force-quit p2 a", "force-quit p3"];
    for (number, line) in spellings.into_iter().enumerate() {
        let piece = format!("p{number}");
        sandbox.start(&piece, deaf);
        sandbox.wait_for_mark("a", number + 1);
        let pid = sandbox.wait_for("it has a pid", || sandbox.task(&piece, "a")["pid"].as_u64());
        sandbox.reprise(&line.split(' ').collect::<Vec<_>>()).success();
        sandbox.expect_at_rest(&piece, "halted: a stopped");
        assert!(!is_running(pid as u32));
    }
}

#[test]
fn a_nudge_for_an_agent_that_is_not_running_waits_in_the_inbox() {
    let sandbox = queued();
    sandbox.reprise(&["add", "p", "d", "--needs", "a", "--brief", "Write it."]).success();
    let said = sandbox.reprise(&["nudge", "p", "d", "--use tabs"]).success().stdout;
    assert_says(&said, &["waits in the inbox", "next launch"]);
    let piece = sandbox.reprise(&["nudge", "p", "d", "Be brief.", "--json"]).success().json();
    assert_holds(&piece, &json!({"name": "p", "received": false}));
    assert_eq!(piece["tasks"][3]["inbox"], json!(["--use tabs", "Be brief."]));
    let said = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&said, &["2 nudges unread", "d: Be brief."]);

    sandbox.reprise(&["nudge", "p", "d", " ", "--json"]).refused("bad_usage");
    sandbox
        .reprise(&["nudge", "p", "a", "A command has no ears.", "--json"])
        .refused("not_offered");
    sandbox.reprise(&["wrap-up", "p", "a", "--json"]).refused("not_offered");
}

#[test]
fn work_that_is_taken_over_and_handed_back_lands_through_the_gate() {
    let sandbox = Sandbox::new();
    let task = "[[task]]\nid = 'a'\ngate = 'test -e mine.txt'\ncommand = 'echo a > a.txt; hold a'";
    sandbox.start("p", task);
    sandbox.wait_for_mark("a", 1);
    let said = sandbox.reprise(&["take-over", "p", "a"]).success().stdout;
    let piece = sandbox.reprise(&["take-over", "p", "a", "--json"]).success().json();
    let task = &piece["tasks"][0];
    assert_holds(task, &json!({"state": "stopped", "pid": null}));
    assert_says(&said, &[task["take_over"].as_str().unwrap()]);

    let land = || paste(&sandbox, &said, "Land your work, through the gate:").success();
    land();
    let piece = sandbox.expect_at_rest("p", "halted: a failed");
    assert_eq!(piece["tasks"][0]["failure"]["kind"], "gate_failed");

    sandbox.write(format!("{}/mine.txt", task["worktree"].as_str().unwrap()), "by hand");
    land();
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "mine.txt"]);
    sandbox.reprise(&["take-over", "p", "a", "--json"]).refused("not_offered");
}
