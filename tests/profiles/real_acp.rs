//! A real ACP agent. Each start of one costs seconds, so a test covers several things.

use reprise_testkit::claude::{api_error, bash, commit, say, with, write};
use reprise_testkit::{Sandbox, acp};
use serde_json::{Value, json};

use crate::piece::{Transcript, act, conversations, expect_failure, file, launches};

fn error(status: u16, message: &str) -> Value {
    with(api_error(status, "error", message), json!({"headers": {"retry-after": "0"}}))
}

#[test]
fn a_task_stops_resumes_warm_passes_its_review_and_lands() {
    let (sandbox, model) = Sandbox::new().with_acp_agent();
    let secret = sandbox.write(sandbox.home().join(".ssh/id_key"), "private");
    let looks = with(
        bash(&format!("echo first; cat {}", secret.display())),
        json!({"thinking": "Hmm.", "text": "I look first."}),
    );
    model.script("a", [vec![looks, bash("hold a")], vec![commit("a.txt"), say("All done now.")]]);
    let answer = json!({"outcome": "approved", "summary": "It is sound.", "findings": []});
    model.script(
        "a.review",
        [vec![
            bash("echo no > meddling.txt"),
            json!({"tool": "StructuredOutput", "input": answer}),
        ]],
    );
    sandbox.start("p", &file("review = true\nmodel = 'mock/other'", &["a"]));
    sandbox.wait_for_mark("a", 1);
    let worktree = sandbox.task("p", "a")["worktree"].as_str().unwrap().to_owned();
    model.script(
        "a",
        [
            vec![],
            vec![
                write(&format!("{worktree}/b.txt"), "one\ntwo\n"),
                commit("a.txt"),
                say("All done now."),
            ],
        ],
    );
    act(&sandbox, "stop", "a");
    sandbox.expect_at_rest("p", "halted: a stopped");
    act(&sandbox, "continue", "a");

    let task = &sandbox.expect_at_rest("p", "review: a done")["tasks"][0];
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "b.txt"]);
    assert_eq!((launches(task), conversations(&model, "a")), (vec![2], 1));
    assert_eq!(task["attempts"][0]["summary"], "All done now.");
    assert!(task["attempts"][0]["tokens"].as_u64() > Some(0), "{task:#}");
    assert_eq!(task["reviews"][0]["opinion"]["summary"], "It is sound.", "{task:#}");
    let last = model.last_request("a");
    assert!(last.model.ends_with("other") && !last.history.contains("private"), "{last:?}");
    assert_eq!(
        (last.history.matches("I look first.").count(), &*last.credentials[0]),
        (1, "made-up-key")
    );

    let transcript = Transcript::of(&sandbox, &["p", "a"]);
    transcript.expect(&[
        ("user", "Do a."),
        ("thinking", "Hmm."),
        ("assistant", "I look first."),
        ("tool: Shell echo first", "-> first"),
        ("tool: Shell hold a", ""),
        ("notice", "resumed"),
        ("tool: Edit b.txt", ""),
        ("assistant", "All done now."),
        ("assistant", "**Summary:** It is sound."),
    ]);
    let all = |field: &'static str| {
        transcript.entries.iter().filter(move |entry| entry.pointer(field).is_some())
    };
    assert_eq!(all("/text").filter(|entry| entry["text"] == "I look first.").count(), 1);
    assert_eq!(all("/call/diff/1").next().unwrap()["call"]["diff"][1]["text"], "two");
}

#[test]
fn no_error_is_called_done() {
    let (sandbox, model) = Sandbox::new().with_acp_agent();
    model.script("a", [vec![commit("a.txt"), error(400, "The request is malformed.")]]);
    sandbox.start("p", &file("", &["a"]));
    let failed = || sandbox.expect_at_rest("p", "halted: a failed");
    expect_failure(&failed()["tasks"][0], "turn_error", "malformed");
    // Gemini CLI forgets a prompt that got no answer, so the mock could not tell these launches apart.
    for (status, message, kind) in [
        (429, "Rate limit reached for requests.", "rate_limited"),
        (401, "Incorrect API key provided.", "turn_auth"),
    ] {
        model.script("a", [vec![error(status, message)]]);
        act(&sandbox, "continue", "a");
        expect_failure(&failed()["tasks"][0], kind, "");
    }
    assert!(failed()["holds"][0]["fix"].as_str().unwrap().contains(&format!("`{}", acp::agent())));
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
}

/// The bridge of this sandbox's one launch.
#[cfg(target_os = "linux")]
fn bridge(sandbox: &Sandbox) -> u32 {
    let is_ours = |pid: &u32| {
        let line = std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        let words = Vec::from_iter(line.split('\0'));
        words.get(1) == Some(&"acp-bridge")
            && words[0].starts_with(sandbox.data().to_str().unwrap())
    };
    let pids = std::fs::read_dir("/proc").unwrap().flatten();
    pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).find(is_ours).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn permissions_are_answered_while_no_engine_runs_and_review_lists_what_was_denied() {
    let (sandbox, model) = Sandbox::new().with_acp_agent();
    let rest =
        vec![bash("git commit -qm Work --allow-empty && mark committed"), say("Done without it.")];
    let asks =
        [bash("hold a"), bash("touch a.txt && git add -A && mark asked"), bash("rm -f README.md")];
    model.script("a", [[&asks[..], &rest].concat(), rest]);
    sandbox.start("p", &file("permissions = 'edits'\nallow = ['hold', 'mark', 'touch']", &["a"]));
    sandbox.wait_for_mark("a", 1);
    // The bridge answers at once, so only a frozen one leaves a request open.
    let bridge = bridge(&sandbox);
    reprise_testkit::signal(bridge, "STOP");
    sandbox.release("a");
    sandbox.wait_until("the model has asked for the next call", || model.requests("a").len() == 2);
    sandbox.kill_engine("KILL");
    assert!(sandbox.marks("asked").is_empty());
    reprise_testkit::signal(bridge, "CONT");
    sandbox.wait_for_mark("committed", 1);
    assert_eq!(sandbox.engine_pid(), None);

    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt"]);
    let review = sandbox.reprise(&["review", "p", "--json"]).success().json();
    assert_eq!(
        review["denied"][0]["text"],
        "Shell `rm -f README.md` was denied. To permit it, add `rm` to `allow`."
    );
}
