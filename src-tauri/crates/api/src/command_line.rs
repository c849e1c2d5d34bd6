//! Builds `reprise` command lines for the user to paste into a shell.

use reprise_core::text::escaped;

/// Builds the command lines that act on one piece.
pub struct Commands<'a> {
    pub piece: &'a str,
    /// The value for `--repo`. It is set if the current folder is not in the piece's project.
    pub repo: Option<&'a str>,
}

impl Commands<'_> {
    /// `command` may carry flags of its own.
    pub fn on_piece(&self, command: &str) -> String {
        self.build(command, &[], "")
    }

    pub fn on_task(&self, command: &str, task: &str) -> String {
        self.build(command, &[task], "")
    }

    /// Builds a command that names no piece.
    pub fn on_project(&self, command: &str) -> String {
        format!("reprise {command}{}", self.repo_option())
    }

    fn repo_option(&self) -> String {
        self.repo.map(|repo| format!(" --repo {}", quote(repo))).unwrap_or_default()
    }

    /// Builds a command in which `words` follow the piece's name. `options` are added unquoted, so
    /// each must start with a space.
    pub fn build(&self, command: &str, words: &[&str], options: &str) -> String {
        let names = [&[self.piece], words].concat();
        let repo = self.repo_option();
        let like_a_flag = names.iter().any(|name| name.starts_with('-'));
        let names = names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" ");
        if like_a_flag {
            format!("reprise {command}{options}{repo} -- {names}")
        } else {
            format!("reprise {command} {names}{options}{repo}")
        }
    }
}

/// Quotes a word for a shell. The `shlex` crate does not fit: it leaves control characters in the
/// result, and these commands are printed to a terminal.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@+=".contains(c);
    // zsh expands a leading `=`.
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A character that must not be printed is written as its bytes, between two quoted parts.
    escaped(&format!("'{}'", word.replace('\'', r"'\''")), |c| {
        let bytes: String = c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect();
        format!("'$'{bytes}''")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_quoted_only_where_a_shell_needs_it() {
        for (piece, task, repo, typed) in [
            ("csv", "docs/api", None, "reprise retry csv docs/api"),
            ("it's", "$(id)", Some("/a b"), r"reprise retry 'it'\''s' '$(id)' --repo '/a b'"),
            ("csv", "--json", Some("/a"), "reprise retry --repo /a -- csv --json"),
            ("csv", "a\u{202e}b", None, r"reprise retry csv 'a'$'\xe2\x80\xae''b'"),
        ] {
            assert_eq!(Commands { piece, repo }.on_task("retry", task), typed);
        }
    }
}
