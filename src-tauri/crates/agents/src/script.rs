//! Analyses the shell scripts that an agent runs.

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

/// What a script is for. While work runs in the background, any command counts as waiting, since it
/// may be a check on that work.
pub(crate) fn purpose(script: &str, has_background: bool) -> Purpose {
    let commands = commands_of(script);
    let runs = |command: &str, programs: &[&str]| {
        programs.iter().any(|program| runs(command.trim_start_matches("do "), program))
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

/// Commands that change no file whatever their arguments are, but for git's `--output`.
const READING_COMMANDS: [&str; 14] = [
    "reprise report",
    "cat",
    "cd",
    "echo",
    "grep",
    "head",
    "ls",
    "pwd",
    "tail",
    "wc",
    "git diff",
    "git log",
    "git show",
    "git status",
];

/// Whether a script could change a file. Only the plainest scripts count as read-only, since a
/// change that went unnoticed would not land.
pub(crate) fn may_write(script: &str) -> bool {
    let script = script.replace(" 2>&1 ", " ").replace(" 2>/dev/null ", " ");
    let script = script.trim_end_matches(" 2>&1").trim_end_matches(" 2>/dev/null");
    let only_reads = |command: &&str| READING_COMMANDS.iter().any(|name| runs(command, name));
    // Without these characters, the shell expands and redirects nothing, so the script can be read
    // literally.
    let is_plain =
        !script.contains(['<', '>', '`', '$', '\\', '#']) && !script.contains("--output");
    !is_plain || has_bare_parenthesis(script) || !commands_of(script).iter().all(only_reads)
}

/// Whether the script has a `(` outside quotes. That starts a subshell, or in zsh a glob qualifier
/// that can run a command.
fn has_bare_parenthesis(script: &str) -> bool {
    let mut quote = None;
    script.chars().any(|c| {
        match (quote, c) {
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '\'' | '"') => quote = Some(c),
            (None, _) => return c == '(',
        }
        false
    })
}

/// Whether a command runs only the program that it names, and redirects nothing to a file. Within
/// single quotes the shell expands nothing.
pub(crate) fn is_literal(command: &str) -> bool {
    let mut quote = None;
    command.replace(" 2>&1", "").replace(" 2>/dev/null", "").chars().all(|c| {
        match (quote, c) {
            (Some('\''), _) => quote = (c != '\'').then_some('\''),
            (_, '`' | '$' | '\\') | (None, '<' | '>' | '(' | '#') => return false,
            (Some(_), '"') => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        true
    })
}

/// The item of `allow` that would permit a command: its program, with its subcommand if it has one.
pub(crate) fn allow_item(command: &str) -> Option<String> {
    let mut words = command.split_whitespace();
    let program = words.next().filter(|_| is_literal(command))?;
    let verb = words.next().filter(|word| word.chars().all(|c| c.is_ascii_lowercase()));
    Some(verb.map_or(program.to_owned(), |verb| format!("{program} {verb}")))
}

pub(crate) fn runs(command: &str, program: &str) -> bool {
    command.strip_prefix(program).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::may_write;

    #[test]
    fn only_a_plain_script_of_reading_commands_cannot_write() {
        for script in [
            "ls",
            "cd src && grep -rn 'a|b' . | head -5",
            "git status 2>&1 | tail",
            "git log --oneline 2>/dev/null",
            "reprise report unchanged \"It's there already (see a.rs); rm is not needed\"",
        ] {
            assert!(!may_write(script), "{script}");
        }
        for script in [
            "make",
            "lsof",
            "ls; touch a",
            "ls & touch a",
            "ls\ntouch a",
            "cat a | tee b",
            "echo a > b",
            "ls 2>/dev/null.txt",
            "cat <(touch a)",
            "ls *(e:'touch a':)",
            "echo \"$(touch a)\"",
            "reprise report stage \"`touch a`\"",
            "ls # it's\ntouch a # '",
            "echo 'a\\'; touch b; echo '",
            "git diff --output=a",
            "git commit -m status",
            "PAGER=tee git log",
        ] {
            assert!(may_write(script), "{script}");
        }
    }
}
