//! Finding the absolute paths in a variable, a command or a file, and putting others in their place.

use std::path::{Path, PathBuf};

/// These variables say where code is found or built, so none of their paths may stay in the user's
/// checkout.
const CODE_PATHS: &str = "PATH PYTHONPATH MYPYPATH NODE_PATH RUBYLIB PERL5LIB CLASSPATH GOPATH GOBIN \
    CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH \
    PKG_CONFIG_PATH CMAKE_PREFIX_PATH LUA_PATH LUA_CPATH JULIA_LOAD_PATH CARGO_TARGET_DIR";
/// These say who the user is, and where Reprise, git and the agent CLIs keep their own files.
const PERSONAL: &str = "HOME USERPROFILE SHELL TMPDIR CLAUDE_CONFIG_DIR CODEX_HOME";
const PERSONAL_PREFIXES: [&str; 3] = ["REPRISE_", "GIT_", "XDG_"];

const ENDS_PATH: &str = "\"'`:;,=()[]{}<>|&*?$";

/// Which of a variable's paths into the user's checkout are moved to a launch's worktree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    All,
    /// All but the user's untracked files, such as credentials, which the worktree lacks.
    Sources,
    Nothing,
}

impl Moves {
    pub fn of_variable(name: &str) -> Self {
        let is_in = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        if is_in(CODE_PATHS) {
            Self::All
        } else if is_in(PERSONAL) || PERSONAL_PREFIXES.iter().any(|it| name.starts_with(it)) {
            Self::Nothing
        } else {
            Self::Sources
        }
    }
}

/// How a text spells its paths.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    /// A path ends at a space or at punctuation, except where that is part of this folder's name.
    pub root: &'a str,
    /// Whether the text is read by a shell, with its quotes and escapes.
    pub is_shell: bool,
    /// What `~` and `$HOME` stand for.
    pub home: Option<&'a str>,
}

/// The shell's quote that is open at some place in a text.
type Quote = Option<char>;

impl Spelling<'_> {
    /// Replaces each absolute path for which `moved` gives another.
    pub fn replace(&self, text: &str, mut moved: impl FnMut(&Path) -> Option<PathBuf>) -> String {
        let (mut result, mut at, mut quote) = (String::new(), 0, None);
        while let Some(next) = text[at..].chars().next() {
            if let Some((path, length, last_quote)) = self.path_at(text, at, quote) {
                match moved(Path::new(&path)) {
                    Some(new) => {
                        let new = new.to_string_lossy();
                        let slash = if path.ends_with('/') { "/" } else { "" };
                        let new = format!("{}{slash}", new.trim_end_matches('/'));
                        result += &self.spell(&new, quote, last_quote);
                    }
                    None => result += &text[at..at + length],
                }
                (at, quote) = (at + length, last_quote);
                continue;
            }
            // An apostrophe in a comment must not reach the next line.
            quote = if next == '\n' { None } else { self.after(next, quote).unwrap_or(quote) };
            result.push(next);
            at += next.len_utf8();
        }
        result
    }

    pub fn paths(&self, text: &str) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        self.replace(text, |path| {
            paths.push(path.to_owned());
            None
        });
        paths
    }

    /// The path that starts there, its length in the text, and the quote that is open after it.
    fn path_at(&self, text: &str, at: usize, mut quote: Quote) -> Option<(String, usize, Quote)> {
        let rest = &text[at..];
        let variable = ["$HOME", "${HOME}", "~"].into_iter().find(|name| rest.starts_with(name));
        let (mut path, mut length) = match variable.zip(self.home) {
            Some((name, home)) => (home.to_owned(), name.len()),
            None if rest.starts_with(self.root) => (String::new(), 0),
            None if rest.starts_with('/') && !rest.starts_with("//") => (String::new(), 0),
            None => return None,
        };
        // A path may follow a compiler's `-I`, or the slashes of `file://`.
        let before = text[..at].rsplit(ends_path).next().unwrap_or_default();
        let is_flag = before.len() == 2 && before.starts_with('-');
        if !is_flag && !before.chars().all(|c| c == '/') || text[..at].ends_with(":/") {
            return None;
        }
        let mut chars = rest[length..].chars();
        while let Some(next) = chars.next() {
            if let Some(changed) = self.after(next, quote) {
                quote = changed;
            } else if self.is_shell && next == '\\' && quote.is_none() {
                let Some(escaped) = chars.next().filter(|c| *c != '\n') else { break };
                path.push(escaped);
                length += escaped.len_utf8();
            } else if !ends_path(next) || self.root.starts_with(&format!("{path}{next}")) {
                path.push(next);
            } else {
                break;
            }
            length += next.len_utf8();
        }
        (length > 0).then_some((path, length, quote))
    }

    /// The quote that is open after `next`, if that opens or closes one.
    fn after(&self, next: char, quote: Quote) -> Option<Quote> {
        match quote {
            None if self.is_shell && "'\"".contains(next) => Some(Some(next)),
            Some(open) if open == next => Some(None),
            _ => None,
        }
    }

    fn spell(&self, path: &str, first: Quote, last: Quote) -> String {
        let (close, open) = (String::from_iter(first), String::from_iter(last));
        match first {
            _ if !self.is_shell => path.to_owned(),
            None => shell_word(path) + &open,
            Some(_) if path.contains(['\'', '"', '$', '`', '\\']) => {
                close + &shell_word(path) + &open
            }
            Some(_) if first == last => path.to_owned(),
            Some(_) => format!("{path}{close}{open}"),
        }
    }
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || ENDS_PATH.contains(c)
}

/// The text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The names of the conda environments that a command enters by itself.
pub fn conda_environments(command: &str) -> Vec<&str> {
    let words: Vec<_> = command.split(ends_path).filter(|word| !word.is_empty()).collect();
    let from_conda = words.iter().position(|it| it.ends_with("conda") || it.ends_with("mamba"));
    let pairs = words[from_conda.unwrap_or(words.len())..].windows(2);
    let naming = ["-n", "--name", "activate"];
    pairs.filter(|pair| naming.contains(&pair[0])).map(|pair| pair[1]).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn moved(root: &str, to: &str, is_shell: bool, text: &str) -> String {
        let spelling = Spelling { root, is_shell, home: is_shell.then_some("/h") };
        spelling.replace(text, |path| Some(Path::new(to).join(path.strip_prefix(root).ok()?)))
    }

    #[test]
    fn only_whole_paths_are_replaced() {
        for (text, expected) in [
            ("/h/p/src:/h/p2:/x/h/p:/h/p", "/w/src:/h/p2:/x/h/p:/w"),
            ("--require=/h/p/a.js -I/h/p/include", "--require=/w/a.js -I/w/include"),
            ("{'é': '/h/p/é'} file:///h/p http://h/p", "{'é': '/w/é'} file:///w http://h/p"),
        ] {
            assert_eq!(moved("/h/p", "/w", false, text), expected);
        }
        assert_eq!(moved("/h/p (2)", "/w", false, "/h/p (2)/a:/h/p"), "/w/a:/h/p");
    }

    #[test]
    fn a_command_keeps_its_meaning_whatever_the_folders_are_called() {
        for (root, to, text, expected) in [
            ("/h/p", "/w", "cd ~/p&&ls $HOME/p/*.c ${HOME}/q", "cd /w&&ls /w/*.c ${HOME}/q"),
            ("/h/p", "/w", r#"cd "$HOME"/p/a"#, r#"cd "/w/a""#),
            ("/h/p", "/w x", r#"a /h/p "/h/p/b" '/h/p'"#, r#"a '/w x' "/w x/b" '/w x'"#),
            ("/h/p", "/w's", r#"a "/h/p""#, r#"a ""'/w'\''s'"#),
            ("/h/p q", "/w", r"a /h/p\ q/b '/h/p q'", "a /w/b '/w'"),
            ("/h/p", "/w x", "# it's\nA=/h/p", "# it's\nA='/w x'"),
        ] {
            assert_eq!(moved(root, to, true, text), expected);
        }
    }
}
