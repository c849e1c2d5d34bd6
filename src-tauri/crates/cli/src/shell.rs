//! Commands for the operator to paste into a shell.

use reprise_core::PieceAction;

use crate::safe_text;

/// The label of an action on a piece, and its command.
pub fn piece_action(action: PieceAction) -> (&'static str, &'static str) {
    match action {
        PieceAction::Start => ("Start", "start"),
        PieceAction::RetryAllFailed => ("Retry All Failed", "retry --all-failed"),
        PieceAction::Advance => ("Continue to Review", "advance"),
        PieceAction::Pause => ("Pause", "pause"),
        PieceAction::Drain => ("Drain", "drain"),
        PieceAction::Resume => ("Resume", "resume"),
        PieceAction::CheckAgain => ("Check Again", "resume"),
        PieceAction::Checkpoint => ("Checkpoint", "checkpoint"),
        PieceAction::ApprovePlan => ("Approve Plan", "resume"),
        PieceAction::CompleteSprint => ("Complete Sprint", "resume"),
        PieceAction::OpenNextPhase => ("Open the Next Phase", "resume"),
        PieceAction::Proceed => ("Resume", "resume"),
        PieceAction::AskForVerdict => ("Ask for a Verdict", "review --verdict"),
        PieceAction::Close => ("Close", "close"),
        PieceAction::Stop => ("Stop", "stop"),
        PieceAction::ForceQuit => ("Force Quit", "force-quit"),
        PieceAction::Reset => ("Reset", "reset"),
    }
}

/// Spells commands about one piece.
pub struct Commands<'a> {
    pub piece: &'a str,
    /// Set if the current folder does not lead to the piece's project.
    pub repo: Option<&'a str>,
}

impl Commands<'_> {
    /// `command` may carry flags of its own.
    pub fn on_piece(&self, command: &str) -> String {
        self.spell(command, &[], "")
    }

    pub fn on_task(&self, command: &str, task: &str) -> String {
        self.spell(command, &[task], "")
    }

    /// `words` follow the piece's name. `options` are as typed, each after a space.
    pub fn spell(&self, command: &str, words: &[&str], options: &str) -> String {
        let names = [&[self.piece], words].concat();
        let repo = self.repo.map(|repo| format!(" --repo {}", quote(repo))).unwrap_or_default();
        let like_a_flag = names.iter().any(|name| name.starts_with('-'));
        let names = names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" ");
        if like_a_flag {
            format!("reprise {command}{options}{repo} -- {names}")
        } else {
            format!("reprise {command} {names}{options}{repo}")
        }
    }
}

fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@+".contains(c))
    {
        return word.to_owned();
    }
    // A character that must not be printed is spelled as its bytes, between two quoted parts.
    safe_text::escape(&format!("'{}'", word.replace('\'', r"'\''")), |c| {
        let bytes: String = c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect();
        format!("'$'{bytes}''")
    })
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use reprise_core::Action;
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::args::Cli;

    /// From serde's own list of the names that it expects, so that no new action is left out.
    fn every<T: DeserializeOwned>() -> Vec<T> {
        let expected = serde_json::from_value::<T>("?".into()).err().unwrap().to_string();
        let names = expected.split('`').skip(3).step_by(2);
        names.map(|name| serde_json::from_value(name.into()).unwrap()).collect()
    }

    #[test]
    fn every_action_is_a_real_command() {
        let commands = Commands { piece: "p", repo: None };
        let on_task = |action: Action| {
            assert_eq!(serde_json::json!(action), action.command());
            let note = if action == Action::Nudge { " note" } else { "" };
            commands.on_task(action.command(), "t") + note
        };
        let on_piece = |action| commands.on_piece(piece_action(action).1);
        let lines = every().into_iter().map(on_task).chain(every().into_iter().map(on_piece));
        let lines: Vec<_> = lines.collect();
        for known in ["reprise try-again p t", "reprise retry --all-failed p"] {
            assert!(lines.iter().any(|line| line == known), "{lines:?}");
        }
        for line in lines {
            Cli::try_parse_from(line.split(' ')).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }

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
