//! What a shell script that an agent runs is made of.

use reprise_core::loops::Purpose;

/// Splits at the shell's separators, outside quotes and parentheses.
pub(crate) fn commands_of(script: &str) -> Vec<&str> {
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

/// With work in the background, any command may be a look at how that is getting on.
pub(crate) fn purpose(script: &str, has_background: bool) -> Purpose {
    let commands = commands_of(script);
    let runs = |command: &str, programs: &[&str]| {
        let rest = |program: &&str| command.trim_start_matches("do ").strip_prefix(*program);
        programs.iter().filter_map(rest).any(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let first = commands.iter().find(|command| !runs(command, &["cd"])).unwrap_or(&"");
    let sleeps = commands.iter().any(|command| runs(command, &["sleep", "wait", "watch"]));
    let polls = runs(first, &["tail", "ps", "pgrep", "jobs", "gh run", "gh pr checks"]);
    if sleeps || polls || has_background {
        Purpose::Wait
    } else if runs(first, &["grep", "rg", "find", "fd", "git grep"]) {
        Purpose::Search
    } else if runs(first, &["cat", "head", "nl", "sed -n", "git show"]) {
        Purpose::Read
    } else {
        Purpose::Other
    }
}
