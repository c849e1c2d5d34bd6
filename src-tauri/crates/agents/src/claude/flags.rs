//! The command line. A resume remembers no flag, so every launch gets them all.

use reprise_core::flow::Permissions;

use crate::Assignment;

pub(super) fn of(assignment: &Assignment) -> Vec<String> {
    let flow = assignment.flow;
    let (mode, mut rules) = match flow.permissions {
        Permissions::Edits => ("acceptEdits", git_and_gate_rules(assignment.gate)),
        Permissions::Shell => ("acceptEdits", vec!["Bash".to_owned()]),
        Permissions::Auto => ("auto", Vec::new()),
        Permissions::Bypass => ("bypassPermissions", Vec::new()),
    };
    rules.extend(flow.allow.iter().map(|item| allow_rule(item)));
    let (simple, intricate): (Vec<_>, Vec<_>) = rules.into_iter().partition(|rule| is_simple(rule));

    let mut args = vec!["-p".to_owned(), "--verbose".to_owned()];
    let mut option = |name: &str, value: &str| {
        if value.starts_with('-') {
            args.push(format!("{name}={value}"));
        } else {
            args.extend([name.to_owned(), value.to_owned()]);
        }
    };
    option("--output-format", "stream-json");
    option("--max-turns", &flow.max_turns.to_string());
    option("--permission-mode", mode);
    if !simple.is_empty() {
        option("--allowedTools", &simple.join(","));
    }
    if !intricate.is_empty() {
        let settings = serde_json::json!({"permissions": {"allow": intricate}});
        option("--settings", &settings.to_string());
    }
    if let Some(model) = assignment.model.map(str::trim).filter(|model| !model.is_empty()) {
        option("--model", model);
    }
    if let Some(conversation) = assignment.resume {
        option("--resume", conversation);
    }
    args
}

/// `--allowedTools` splits its value outside parentheses, so nested ones would tear a rule apart.
fn is_simple(rule: &str) -> bool {
    rule.matches(['(', ')']).count() <= 2 && !rule.contains('\n')
}

/// The CLI judges each command of a list or a pipeline by itself, so each gets a rule.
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

/// Splits at the shell's separators, outside quotes and parentheses.
fn commands_of(script: &str) -> Vec<&str> {
    let (mut quote, mut depth, mut previous) = (None, 0_u32, ' ');
    let is_separator = |c: char| {
        let before = std::mem::replace(&mut previous, c);
        match (quote, c) {
            _ if before == '\\' => previous = ' ',
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '\'' | '"' | '`') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, ';' | '|' | '\n') => return depth == 0,
            (None, '&') => return depth == 0 && before != '>',
            _ => {}
        }
        false
    };
    script.split(is_separator).map(str::trim).filter(|command| !command.is_empty()).collect()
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
