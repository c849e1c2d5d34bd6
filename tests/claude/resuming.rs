//! Continue, and Take Over.

use std::fs;

use reprise_testkit::claude::{bash, commit, overloaded, say};
use reprise_testkit::{Run, Sandbox, is_running};

use crate::piece::{Transcript, act, file, launches, live_pid};

#[test]
fn continue_carries_the_earlier_conversation_and_counts_its_cost_once() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first = vec![bash("echo $((6 * 7)) > early.txt; cat early.txt"), overloaded()];
    model.script("a", [first, vec![commit("a.txt"), say("Done.")]]);
    let failed = sandbox.run("p", &file("", &["a"])).exits(1).json();

    sandbox.reprise(&["continue", "p", "a", "-m", "--mind the \"quotes\""]).success();
    let done = sandbox.expect_at_rest("p", "review: a done");

    let last = model.last_request("a");
    last.expect(&["Do a.", "user/tool_result: 42", "--mind the \"quotes\""]);
    assert_eq!(last.conversation, model.requests("a")[0].conversation);
    assert_eq!(launches(&done["tasks"][0]), [2]);
    assert_eq!(sandbox.landed("p", "early.txt").unwrap(), "42");

    // Every reply of the mock costs the same. There was one before the error, and three in all.
    let [one_reply, total] = [&failed, &done].map(|status| status["cost_usd"].as_f64().unwrap());
    assert!(one_reply > 0.0 && (total - 3.0 * one_reply).abs() < 1e-9, "{one_reply} then {total}");

    Transcript::of(&sandbox, &["p", "a"]).expect(&[
        ("user", "Do a."),
        ("tool", "-> 42"),
        ("notice", "529"),
        ("user", "--mind the"),
        ("assistant", "Done."),
    ]);
}

#[test]
fn a_stopped_agent_stays_stopped_and_then_continues_its_conversation() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first = vec![bash("echo kept > early.txt; hold a")];
    model.script("a", [first, vec![commit("a.txt"), say("Done.")]]);
    sandbox.start("p", &file("on_failure = 'auto-retry'\nbackoff = '10ms'", &["a"]));
    sandbox.wait_for_mark("a", 1);
    let pid = live_pid(&sandbox, "a");

    act(&sandbox, "stop", "a");
    let task = &sandbox.expect_at_rest("p", "halted: a stopped")["tasks"][0];
    assert!(!is_running(pid) && task["failure"].is_null(), "{task:#}");
    assert_eq!(task["actions"][0], "continue");

    act(&sandbox, "continue", "a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
    model.last_request("a").expect(&["hold a", "You were interrupted"]);
    assert_eq!(sandbox.landed("p", "early.txt").unwrap(), "kept");
}

#[test]
fn an_unknown_conversation_gets_one_cold_start_in_the_same_worktree() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first = vec![bash("echo kept > early.txt"), overloaded()];
    model.script("a", [first, vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("", &["a"])).exits(1);
    let before = model.requests("a");

    fs::remove_dir_all(sandbox.home().join(".claude/projects")).unwrap();
    sandbox.reprise(&["continue", "p", "a", "-m", "Use CRLF."]).success();
    sandbox.expect_at_rest("p", "review: a done");

    let [cold, last] = &model.requests("a")[before.len()..] else { panic!("not one cold start") };
    cold.expect(&["Do a.", "that conversation is gone", "Use CRLF."]);
    assert!(cold.conversation != before[0].conversation && cold.conversation == last.conversation);
    assert_eq!(sandbox.landed("p", "early.txt").unwrap(), "kept");
}

#[test]
fn continue_pressed_twice_or_on_a_live_agent_starts_one_process() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![overloaded()], vec![bash("hold a"), commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("", &["a"])).exits(1);

    let presses = [(); 3].map(|()| sandbox.reprise_in_background(&["continue", "p", "a"]));
    assert!(presses.map(|press| press.finish().code).contains(&0));
    sandbox.wait_for_mark("a", 1);
    sandbox.reprise(&["continue", "p", "a", "--json"]).refused("not_offered");

    sandbox.release("a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
    assert_eq!((sandbox.marks("a").len(), model.requests("a").len()), (1, 4));
}

#[test]
fn take_over_gives_the_command_that_opens_the_conversation_and_land_hands_it_back() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let by_hand = vec![commit("mine.txt"), say("As you wish.")];
    model.script("a", [vec![bash("echo kept > early.txt; hold a")], by_hand]);
    sandbox.start("p", &file("gate = 'test -f mine.txt'", &["a"]));
    sandbox.wait_for_mark("a", 1);
    let pid = live_pid(&sandbox, "a");
    act(&sandbox, "take-over", "a");
    assert!(!is_running(pid));

    let task = &sandbox.expect_at_rest("p", "halted: a stopped")["tasks"][0];
    let typed =
        format!("{} -p 'My turn.' --allowedTools Bash", task["take_over"].as_str().unwrap());
    Run::of(sandbox.command("/bin/sh").args(["-c", &typed])).success();
    model.last_request("a").expect(&["Do a.", "My turn."]);

    act(&sandbox, "land", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "early.txt", "mine.txt"]);
}

#[test]
fn notes_sent_together_each_get_a_receipt_and_show_in_their_place() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("hold a"), commit("a.txt"), say("Done.")]]);
    sandbox.start("p", &file("", &["a"]));
    sandbox.wait_for_mark("a", 1);
    live_pid(&sandbox, "a");
    let _sent = ["Use tabs.", "/tmp is full."].map(|words| {
        let nudge = sandbox.reprise_in_background(&["nudge", "p", "a", words]);
        sandbox.wait_until("it is sent", || {
            sandbox.task("p", "a")["inbox"].to_string().contains(words)
        });
        nudge
    });
    sandbox.wait_until("the CLI has queued both", || {
        let output = fs::read_to_string(sandbox.launches()[0].stdout_path()).unwrap();
        output.matches(r#""state":"queued""#).count() == 3
    });
    sandbox.release("a");

    let task = &sandbox.expect_at_rest("p", "review: a done")["tasks"][0];
    assert!(launches(task) == [1] && task["inbox"].as_array().unwrap().is_empty(), "{task:#}");
    Transcript::of(&sandbox, &["p", "a"]).expect(&[
        ("tool", "hold a"),
        ("user", "Use tabs."),
        ("user", "/tmp is full."),
        ("tool", "git commit"),
    ]);
}
