//! The agents' CLIs work as the user set them up, and leave the user logged in.

use std::fs;
use std::path::Path;

use reprise_testkit::claude::{Model, bash, say};
use reprise_testkit::{Sandbox, codex};
use serde_json::{Value, json};

use crate::agent_task;
use crate::piece::{P, piece};

const TASKS: [&str; 4] = ["a", "b", "c", "d"];

/// The token expires while all four are in a call, so they meet the refusal together.
fn run_through_a_refresh(
    sandbox: &Sandbox,
    model: &Model,
    agent: &str,
    shell: fn(&str) -> Value,
    login: &Path,
) {
    let mut file = piece()
        .flow("verdict", false)
        .flow("backoff", "100ms")
        .flow("allow", [sandbox.shared().to_str()])
        .toml();
    for id in TASKS {
        model.script(id, [vec![shell(&format!("touch {id}; hold call")), say("Done.")]]);
        file += &agent_task(id, agent);
    }
    sandbox.start(P, &file);
    sandbox.wait_for_mark("call", TASKS.len());
    model.expire_login();
    sandbox.release("call");
    sandbox.expect_at_rest(P, "review: a done, b done, c done, d done");
    let (stored, token) = (fs::read_to_string(login).unwrap(), model.refresh_token());
    assert!(
        token != "refresh-0" && stored.contains(&format!("\"{token}\"")),
        "{token} is not in {stored}"
    );
}

#[test]
fn four_claude_agents_run_through_a_refresh() {
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    let sandbox = sandbox.without_var("ANTHROPIC_API_KEY");
    let hour_on =
        std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + 3_600_000;
    let login = json!({"claudeAiOauth": {
        "accessToken": "access-0", "refreshToken": "refresh-0", "expiresAt": hour_on, "scopes": ["user:inference"],
    }});
    let login = sandbox.write(sandbox.home().join(".claude/.credentials.json"), &login.to_string());
    run_through_a_refresh(&sandbox, &model, "claude", bash, &login);
}

#[test]
fn four_codex_agents_run_through_a_refresh() {
    let (sandbox, model) = Sandbox::new().with_pasta().with_codex();
    let endpoint = format!("{}/oauth/token", model.url());
    let sandbox =
        sandbox.without_var("CODEX_API_KEY").with_var("CODEX_REFRESH_TOKEN_URL_OVERRIDE", endpoint);
    // The id token is an unsigned one with no claims.
    let tokens = json!({"id_token": "e30.e30.e30", "access_token": "access-0", "refresh_token": "refresh-0", "account_id": "made-up"});
    let login = json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": reprise_core::Time::from_unix_ms(now_ms())});
    let login = sandbox.write(sandbox.home().join(".codex/auth.json"), &login.to_string());
    run_through_a_refresh(&sandbox, &model, "codex", codex::shell, &login);
}

fn now_ms() -> i64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

#[test]
fn an_agent_has_its_settings_and_servers_and_neither_the_others_login_nor_old_conversations() {
    let (sandbox, model) =
        Sandbox::new().with_pasta().with_var("TRACKER_TOKEN", "made-up-tracker").with_claude();
    let sandbox = sandbox
        .with_var("CODEX_API_KEY", "made-up-other")
        .with_script("server", "mark server $GIVEN");
    let servers = json!({"mcpServers": {"tracker": {"command": "server", "env": {"GIVEN": "${TRACKER_TOKEN}"}}}});
    for (path, text) in [
        (".claude/.claude.json", &*servers.to_string()),
        (".claude/CLAUDE.md", "Always hum."),
        (
            ".claude/skills/sing/SKILL.md",
            "---\nname: sing\ndescription: Sings a scale.\n---\nSing.",
        ),
        (".claude/projects/other/old.jsonl", "made-up-talk"),
        (".codex/auth.json", "made-up-other"),
    ] {
        sandbox.write(sandbox.home().join(path), text);
    }
    let look =
        "mark seen $CODEX_API_KEY $(cat ~/.codex/auth.json ~/.claude/projects/other/*); touch a";
    model.script("a", [vec![bash(look), say("Done.")]]);
    sandbox.run(P, &(piece().flow("verdict", false).toml() + &agent_task("a", "claude"))).success();

    let request = model.last_request("a");
    request.expect(&["Always hum.", "Sings a scale."]);
    assert!(!request.tools.iter().any(|tool| tool.contains("Worktree")), "{:?}", request.tools);
    assert_eq!(sandbox.marks("server")[0], "made-up-tracker");
    assert_eq!(sandbox.marks("seen"), [""]);
    // Take Over resumes it with the user's own CLI.
    let kept =
        crate::sh(&sandbox, &format!("ls ~/.claude/projects/*/{}.jsonl", request.conversation));
    assert_eq!(kept.lines().count(), 1);
}
