//! The command line. A resume remembers no flag, so every launch gets them all.

use reprise_core::flow::Permissions;
use reprise_core::{Environment, reach};
use serde_json::json;
use std::fs;
use std::path::Path;

use crate::args::{Args, allowed_folder};
use crate::diagnosis::DIAGNOSIS_TURNS;
use crate::script::commands_of;
use crate::{Assignment, DiagnosisRequest};

const MODE_FILE: &str = "permission-mode";
const REPORT: &str = "reprise report";
/// The CLI refuses a budget of zero.
const SMALLEST_BUDGET_USD: f64 = 0.000_001;
/// The tools with which an agent would leave its own worktree.
const WORKTREE_TOOLS: &str = "EnterWorktree,ExitWorktree";
const READING_TOOLS: &str = "Read,Grep,Glob";
/// The tools that run commands. On Windows the CLI may use either.
const SHELLS: &[&str] = if cfg!(windows) { &["Bash", "PowerShell"] } else { &["Bash"] };

pub(super) fn of(assignment: &Assignment, env: &Environment) -> Vec<String> {
    let mut args = match assignment.duty.only_reads() {
        true => reading("--replay-user-messages", assignment.flow.max_turns),
        false => working(assignment, env),
    };
    args.option("--input-format", "stream-json");
    if let Some(schema) = assignment.duty.schema() {
        args.option("--json-schema", &schema.to_string());
    }
    if let Some(usd) = assignment.allowance_usd {
        args.option("--max-budget-usd", &format!("{:.6}", usd.max(SMALLEST_BUDGET_USD)));
    }
    args.model(assignment.model);
    if let Some(conversation) = assignment.resume {
        args.option("--resume", conversation);
    }
    args.0
}

fn mode(permissions: Permissions) -> &'static str {
    match permissions {
        Permissions::Edits | Permissions::Shell => "acceptEdits",
        Permissions::Auto => "auto",
        Permissions::Bypass => "bypassPermissions",
    }
}

/// Stores the mode that is asked for, since another engine may read how the launch ended. Without
/// the file only a remark is lost.
pub(super) fn record_mode(Assignment { duty, flow, launch_folder, .. }: &Assignment) {
    if !duty.only_reads() {
        let _ = fs::create_dir_all(launch_folder)
            .and_then(|()| fs::write(launch_folder.join(MODE_FILE), mode(flow.permissions)));
    }
}

/// Says so if the CLI runs in another mode than was asked for, as a managed setting can make it.
pub(super) fn other_mode(who: &str, stdout: &Path, actual: &str) -> Option<String> {
    let asked = fs::read_to_string(stdout.with_file_name(MODE_FILE))
        .ok()
        .filter(|asked| asked != actual)?;
    Some(format!(
        "{who} ran in its permission mode `{actual}`, although Reprise asked for `{asked}`. Its own settings or its plan may forbid that mode."
    ))
}

fn working(assignment: &Assignment, env: &Environment) -> Args {
    let flow = assignment.flow;
    let mut rules = match flow.permissions {
        Permissions::Edits => git_and_gate_rules(assignment.gate),
        Permissions::Shell => SHELLS.iter().map(|tool| (*tool).to_owned()).collect(),
        Permissions::Auto | Permissions::Bypass => Vec::new(),
    };
    if matches!(flow.permissions, Permissions::Edits | Permissions::Auto) {
        rules.push(prefix_rule(REPORT));
    }
    let mut args = headless("--replay-user-messages", flow.max_turns, mode(flow.permissions));
    args.option("--disallowedTools", WORKTREE_TOOLS);
    for item in &flow.allow {
        match allowed_folder(item, env) {
            Some(folder) => args.add_dir(&folder),
            None if item.starts_with('$') => {}
            None => rules.push(allow_rule(item)),
        }
    }
    let (simple, intricate): (Vec<_>, Vec<_>) = rules.into_iter().partition(|rule| is_simple(rule));
    if !simple.is_empty() {
        args.option("--allowedTools", &simple.join(","));
    }
    let mut settings = serde_json::Map::new();
    if !intricate.is_empty() {
        settings.insert("permissions".into(), json!({"allow": intricate}));
    }
    if cfg!(target_os = "macos") && flow.is_sandboxed() {
        settings.insert("sandbox".into(), own_sandbox(assignment, env));
    }
    if !settings.is_empty() {
        args.option("--settings", &json!(settings).to_string());
    }
    args
}

/// Settings for the CLI's own sandbox, which confines its shell commands where Reprise has no
/// sandbox.
fn own_sandbox(assignment: &Assignment, env: &Environment) -> serde_json::Value {
    let allowed = reach::allowed_paths(&assignment.flow.allow, env);
    let hidden = [reach::CREDENTIALS, reach::REGISTRY_CREDENTIALS]
        .map(|list| reach::paths(list, env))
        .concat();
    // The CLI's own folder stays visible, since its shell reads a snapshot of the user's profile
    // there.
    let hidden = hidden
        .into_iter()
        .filter(|path| !allowed.contains(path) && Some(path) != super::config_folder(env).as_ref());
    let writable =
        [reach::paths(reach::CACHES, env), allowed.clone(), vec![assignment.launch_folder.into()]]
            .concat();
    json!({
        "enabled": true,
        "failIfUnavailable": true,
        "allowUnsandboxedCommands": false,
        "autoAllowBashIfSandboxed": false,
        "filesystem": {"denyRead": Vec::from_iter(hidden), "allowWrite": writable},
        "network": {"allowedDomains": ["*"], "allowLocalBinding": true},
    })
}

pub(super) fn of_diagnosis(request: &DiagnosisRequest) -> Vec<String> {
    let mut args = reading("--no-session-persistence", DIAGNOSIS_TURNS);
    args.option("--json-schema", &request.schema().to_string());
    args.model(request.model);
    args.0
}

fn headless(switch: &str, turns: u32, permission_mode: &str) -> Args {
    let mut args = Args::new(&["-p", "--verbose", switch]);
    args.option("--output-format", "stream-json");
    args.option("--max-turns", &turns.to_string());
    args.option("--permission-mode", permission_mode);
    args
}

/// The arguments of a read-only launch. Hooks and MCP servers could write, so they are off too.
fn reading(switch: &str, turns: u32) -> Args {
    let mut args = headless(switch, turns, "dontAsk");
    args.option("--tools", READING_TOOLS);
    args.word("--strict-mcp-config");
    args.option("--settings", &json!({"disableAllHooks": true}).to_string());
    args
}

/// Whether a rule can go in `--allowedTools`. That splits its value outside parentheses, so nested
/// ones would tear a rule apart.
fn is_simple(rule: &str) -> bool {
    rule.matches(['(', ')']).count() <= 2 && !rule.contains('\n')
}

/// The rules that allow git and the gate. The CLI checks each command of a list or a pipeline by
/// itself, so each gets a rule.
fn git_and_gate_rules(gate: Option<&str>) -> Vec<String> {
    let gate = gate.unwrap_or_default().trim();
    let mut rules = vec![prefix_rule("git")];
    let commands = commands_of(gate);
    if commands.len() > 1 {
        rules.push(format!("Bash({})", escaped(gate)));
    }
    rules.extend(commands.into_iter().map(prefix_rule));
    rules
}

/// An item of `allow` is a rule in the CLI's own form, or else a command.
fn allow_rule(item: &str) -> String {
    let tool =
        item.strip_suffix(')').and_then(|rule| Some(rule.split_once('(')?.0)).unwrap_or(item);
    let is_tool = (tool.starts_with(|c: char| c.is_ascii_uppercase()) || tool.starts_with("mcp__"))
        && tool.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '*'));
    if is_tool { item.to_owned() } else { prefix_rule(item.trim_end_matches(" *")) }
}

/// Allows a command, with or without further arguments.
fn prefix_rule(command: &str) -> String {
    format!("Bash({} *)", escaped(command))
}

fn escaped(command: &str) -> String {
    command.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)")
}
