//! Each failure of a task that Codex can show.

use reprise_testkit::claude::{say, with};
use reprise_testkit::codex::{
    OWN_MODEL, answer, commit, http_error, scripted_shell, shell, stream_error,
};
use reprise_testkit::{Sandbox, signal};
use serde_json::json;

use crate::file;
use crate::piece::{act, expect_failure, live_pid};

#[test]
fn each_way_that_a_turn_fails_gets_its_kind() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let denied = shell(&format!("touch {}/no", sandbox.repo().display()));
    let asks = shell("reprise report blocked --question 'Which currency?'");
    let cases = [
        (vec![http_error(503, "server_is_overloaded", "")], "turn_temporary", "at capacity"),
        (vec![json!({"cut": true})], "turn_temporary", "stream disconnected"),
        (vec![stream_error("context_length_exceeded", "")], "turn_ceiling", "context is full"),
        (vec![stream_error("invalid_prompt", "Invalid prompt: no.")], "turn_content_filter", "no."),
        (
            vec![http_error(404, "model_not_found", "The model `x` does not exist.")],
            "turn_error",
            "not available",
        ),
        (vec![http_error(400, "bad_request", "Too odd.")], "turn_error", "error: Too odd."),
        (vec![denied, say("I could not.")], "permission", "denied: Shell `touch"),
        (vec![say("Nothing to do.")], "no_changes", "changed nothing"),
        (vec![asks, say("I wait.")], "question", "Which currency?"),
        (vec![http_error(429, "rate_limit_exceeded", "Slow down.")], "rate_limited", "429"),
    ];
    let ids: Vec<_> = (0..cases.len()).map(|n| format!("t{n}")).collect();
    ids.iter().zip(&cases).for_each(|(id, case)| model.script(id, [case.0.clone()]));
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    let status = sandbox.run("p", &file("ride_out = false", &ids)).exits(1).json();
    for (task, (_, kind, words)) in status["tasks"].as_array().unwrap().iter().zip(&cases) {
        expect_failure(task, kind, words);
    }
}

#[test]
fn calls_from_a_script_are_told_from_refused_ones_and_a_wider_allow_lets_them_through() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let folder = sandbox.repo().join("out");
    std::fs::create_dir(&folder).unwrap();
    let sandbox = sandbox.with_var("OUT", folder.to_str().unwrap());
    let work = scripted_shell("touch $OUT/x && echo work > a.txt");
    let quote = scripted_shell("echo Read-only file system");
    model.script("a", [vec![quote, work.clone(), say("I could not.")], vec![work, say("Done.")]]);
    let status = sandbox.run("p", &file(&format!("model = '{OWN_MODEL}'"), &["a"])).json();
    let denied = "were denied: Shell `touch $OUT/x && echo work > a.txt`.";
    expect_failure(&status["tasks"][0], "permission", denied);

    let allow = format!("allow={}", folder.display());
    sandbox.reprise(&["config", "p", &allow]).success();
    act(&sandbox, "unblock", "a");
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn a_killed_codex_has_crashed_and_its_diagnosis_reads_but_cannot_write() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let advice = json!({"action": "retry", "explanation": "It was killed."});
    let study = vec![shell("echo no > new.txt"), shell("wc -c a.txt"), answer(advice.clone())];
    model.script("a", [vec![commit("a.txt"), with(say("Late."), json!({"delay": 600}))], study]);
    sandbox.start("p", &file("", &["a"]));
    sandbox.wait_until("it has committed", || model.requests("a").len() == 2);
    signal(live_pid(&sandbox, "a"), "KILL");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "crashed", "Codex was killed by SIGKILL");

    act(&sandbox, "diagnose", "a");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert_eq!(task["diagnosis"], advice, "{task:#}");
    model.last_request("a").expect(&["Process crashed", "5 a.txt"]);
    let worktree = task["worktree"].as_str().unwrap().as_ref();
    assert_eq!(sandbox.git_in(worktree, &["status", "--porcelain", "--ignored"]), "");
}
