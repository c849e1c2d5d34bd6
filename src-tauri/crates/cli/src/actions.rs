//! The command that carries out each action on a piece.

use reprise_core::PieceAction;

pub fn piece_command(action: PieceAction) -> &'static str {
    match action {
        PieceAction::Start => "start",
        PieceAction::RetryAllFailed => "retry --all-failed",
        PieceAction::Advance => "advance",
        PieceAction::Pause => "pause",
        PieceAction::Drain => "drain",
        PieceAction::Resume
        | PieceAction::CheckAgain
        | PieceAction::ApprovePlan
        | PieceAction::CompleteSprint
        | PieceAction::OpenNextPhase
        | PieceAction::Proceed => "resume",
        PieceAction::Checkpoint => "checkpoint",
        PieceAction::AskForVerdict => "review --verdict",
        PieceAction::Close => "close",
        PieceAction::Stop => "stop",
        PieceAction::ForceQuit => "force-quit",
        PieceAction::Reset => "reset",
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use reprise_api::Commands;
    use reprise_core::Action;
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::args::Cli;

    /// Lists every variant, from the names in serde's error, so that a new action cannot be left
    /// out.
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
        let on_piece = |action| commands.on_piece(piece_command(action));
        let lines = every().into_iter().map(on_task).chain(every().into_iter().map(on_piece));
        let lines: Vec<_> = lines.collect();
        for known in ["reprise try-again p t", "reprise retry --all-failed p"] {
            assert!(lines.iter().any(|line| line == known), "{lines:?}");
        }
        for line in lines {
            Cli::try_parse_from(line.split(' ')).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }
}
