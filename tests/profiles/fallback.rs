//! A usage limit with somebody else to turn to.

use std::time::SystemTime;

use reprise_testkit::claude::{Model, bash, commit, say, usage_limit, with};
use reprise_testkit::{Sandbox, codex};
use serde_json::{Value, json};

use crate::piece::{conversations, night};

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// Task `a` leaves a draft, and meets a limit that ends within seconds. `hold stand-in` must be its
/// stand-in's first step, and `later` are the launches that Claude Code's mock plays after the limit.
fn ride_out_a_limit(
    sandbox: &Sandbox,
    claude: &Model,
    fallback: &str,
    later: Vec<Vec<Value>>,
) -> Value {
    let draft =
        with(bash("echo draft > a.txt; hold first"), json!({"text": "The draft comes first."}));
    claude.script("a", [vec![draft.clone(), say("Too early.")]]);
    claude.script("b", [vec![commit("b.txt"), say("Done.")]]);
    let flow = format!("fallback = ['{fallback}']\nfallback_after = '0s'");
    sandbox.start("p", &(night(&flow, &["a", "b"]) + "needs = ['a']"));
    sandbox.wait_for_mark("first", 1);
    let reset = now() + 4;
    claude.script("a", [vec![vec![draft, usage_limit(reset)]], later].concat());
    sandbox.release("first");
    sandbox.wait_for_mark("stand-in", 1);
    sandbox.kill_engine("KILL");
    sandbox.wait_until("the limit has reset", || now() > reset + 1);
    sandbox.release("stand-in");

    let status = sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!(sandbox.landed("p", "a.txt").as_deref(), Some("draft\nwork"));
    let (a, b) = (&status["tasks"][0], &status["tasks"][1]);
    assert_eq!(
        (&a["retries"], &b["agent"], &b["stand_in"]),
        (&json!(0), &json!("claude"), &Value::Null)
    );
    assert!(!claude.last_request("b").has_api_key && status["holds"] == json!([]));
    sandbox.reprise(&["review", "p", "--json"]).success().json()["stand_ins"][0]["text"].clone()
}

const NOTE: [&str; 3] = ["Its handoff note", "- a.txt", "The draft comes first."];

#[test]
fn codex_finishes_from_the_note_and_new_tasks_go_back_after_the_reset() {
    let (sandbox, claude) = Sandbox::new().with_subscription();
    let (sandbox, other) = sandbox.with_codex();
    other.script("a", [vec![codex::shell("hold stand-in"), codex::commit("a.txt"), say("Done.")]]);
    let told = ride_out_a_limit(&sandbox, &claude, "codex", vec![]);
    assert_eq!(told, "Codex took over from Claude Code. Cause: Usage limit reached.");
    other.requests("a")[0].expect(&NOTE);
    assert!(sandbox.reprise(&["needs-you"]).stdout.contains("Codex took over"));
}

#[test]
fn a_second_account_does_the_same_and_neither_sees_the_others_folder() {
    let (sandbox, claude) = Sandbox::new().with_subscription();
    let sandbox = sandbox.with_var("WORK_TOKEN", "made-up-work-key");
    sandbox.write(sandbox.home().join(".claude/first.txt"), "of the first");
    sandbox.write(sandbox.home().join("work/second.txt"), "of the second");
    let profile =
        ["claude@work.config_dir=~/work", "claude@work.env=ANTHROPIC_API_KEY=$WORK_TOKEN"];
    sandbox.reprise(&[&["config", "--app"], &profile[..]].concat()).success();
    let look = "cat ~/.claude/first.txt ~/work/second.txt";
    let stand_in = vec![bash(&format!("hold stand-in; {look}")), commit("a.txt"), say("Done.")];
    let told = ride_out_a_limit(&sandbox, &claude, "claude@work", vec![stand_in]);
    assert_eq!(told, "Claude Code (work) took over from Claude Code. Cause: Usage limit reached.");
    let last = claude.last_request("a");
    last.expect(&NOTE).expect(&["of the second"]);
    assert!(last.has_api_key && !last.history.contains("of the first"), "{last:?}");

    claude.script("c", [vec![bash(look), commit("c.txt"), say("Done.")]]);
    sandbox.run("q", &night("", &["c"])).success();
    assert!(!claude.last_request("c").expect(&["of the first"]).history.contains("of the second"));
}

#[test]
fn a_models_limit_spares_the_others_and_continue_with_resumes_on_one() {
    let (sandbox, model) = Sandbox::new().with_subscription();
    let mut limit = usage_limit(now() + 3600);
    limit["headers"]["anthropic-ratelimit-unified-representative-claim"] = json!("seven_day_opus");
    model.script("a", [vec![bash("true"), limit], vec![commit("a.txt"), say("Done.")]]);
    model.script("b", [vec![commit("b.txt"), say("Done.")]]);
    sandbox.start("p", &(night("model = 'opus'\nparallel = 1", &["a", "b"]) + "model = 'haiku'"));
    let status = sandbox.expect_soon("p", "running: a waiting, b done");
    assert_eq!(status["holds"][0]["model"], "opus");
    let waits = sandbox.reprise(&["wait", "p", "--timeout", "0.1"]).exits(3);
    assert!(
        waits.stderr.contains("Claude Code with opus is waiting: Usage limit reached, until "),
        "{waits}"
    );

    sandbox.reprise(&["retry", "p", "--model", "sonnet"]).success();
    sandbox.expect_at_rest("p", "review: a done, b done");
    assert!(model.last_request("a").model.contains("sonnet") && conversations(&model, "a") == 1);
}
