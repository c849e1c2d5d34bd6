//! Agents that were added with one setting, and that break the protocol.

use reprise_testkit::Sandbox;

use crate::piece::{Transcript, act, events, expect_failure, file};

fn start(command: &str, flow: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_tool("python3");
    sandbox.write(sandbox.home().join("my agent.py"), include_str!("../mock/faulty_agent.py"));
    let command =
        command.replace("FAULTY", &format!("python3 '{}/my agent.py'", sandbox.home().display()));
    sandbox.reprise(&["config", "--app", &format!("acp@own.command={command}")]).success();
    sandbox.start("p", &file(&format!("agent = 'acp@own'\n{flow}"), &["a"]));
    sandbox
}

#[test]
fn other_text_and_an_unknown_method_are_shown_and_stop_nothing() {
    let sandbox = start("FAULTY noisy", "permissions = 'edits'");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed("p", "work.txt").as_deref(), Some("work"));
    Transcript::of(&sandbox, &["p", "a"]).expect(&[
        ("notice", "not ACP: Update available"),
        ("notice", "`editor/open`, which Reprise does not offer"),
        ("assistant", "It said -32601. Done."),
    ]);
    assert!(
        events(&sandbox, "other_permissions")[0]
            .contains("ran Shell `touch work.txt` without asking")
    );
}

#[test]
fn an_agent_that_dies_in_mid_line_has_crashed_and_its_work_is_kept() {
    let sandbox = start("FAULTY dies", "");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "crashed", "own exited with status 1 before it finished: Out of luck.");
    assert_eq!(task["attempts"][0]["edits"], 1);
    // It cannot load a conversation, so a new one takes over.
    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed("p", "work.txt").as_deref(), Some("work"));
}

#[test]
fn an_agent_that_never_answers_its_prompt_has_stalled() {
    let sandbox = start("FAULTY mute", "stall_after = '3s'");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "stalled", "silent");
    assert_eq!(task["attempts"][0]["edits"], 1);
}

#[test]
fn a_program_that_speaks_no_acp_holds_its_profile() {
    for (command, cause) in [
        ("FAULTY deaf", "own gave no answer when it was started as an ACP agent"),
        (
            "sh -c 'echo Usage: own FILE; exit 2'",
            "exited with status 2 when it was started as an ACP agent: Usage: own FILE",
        ),
        ("nowhere acp", "The command `nowhere` of the profile `acp@own` was not found"),
    ] {
        let status = start(command, "stall_after = '2s'").expect_at_rest("p", "halted: a failed");
        expect_failure(&status["tasks"][0], "never_started", cause);
        assert!(status["holds"][0]["fix"].as_str().unwrap().contains("acp@own.command"));
    }
}
