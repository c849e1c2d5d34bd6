//! `try`: the piece's result in a worktree of its own, with the output of what runs there.

use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use reprise_api::{GetTry, StopTry, TryPiece, TryStage, TryView};
use reprise_core::PieceId;

use crate::args::TryArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::{follow, output, safe_text, show};

const POLL: Duration = Duration::from_millis(200);

pub fn run(context: &Context, args: TryArgs) -> CommandResult {
    let piece = context.piece(&args.piece.name)?;
    if args.stop {
        let view = context.engine.call(StopTry { piece })?;
        return context
            .print(&view, || show::sentence(&format!("Nothing runs in {} now.", view.folder)));
    }
    let (sender, signals) = mpsc::channel();
    // Without a listener Ctrl-C only ends this command, and `--stop` ends the rest.
    let _ = follow::signals::on_first(true, move |code| _ = sender.send(code));
    let mut view = context.engine.call(TryPiece { piece })?;
    if let Some(snapshot) = &view.kept {
        output::notice(
            &format!("Your edits in the earlier worktree are in {snapshot}."),
            context.json,
        );
    }
    output::notice(
        &format!("Trying {:.8} in {}", view.commit.as_deref().unwrap_or_default(), view.folder),
        context.json,
    );
    let mut signal = stream(context, piece, &mut view, &signals)?;
    if signal.is_none() && view.stage == TryStage::Ready {
        view = context.engine.call(TryPiece { piece })?;
        // Without a command the view is still that of setup, whose output has been shown.
        if view.stage != TryStage::Ready {
            signal = stream(context, piece, &mut view, &signals)?;
        }
    }
    if let Some(code) = signal {
        context.engine.call(StopTry { piece })?;
        return Ok(code.into());
    }
    let view = context.engine.call(GetTry { piece, after: None })?;
    context.print(&view, || match (&view.problem, view.stage) {
        (Some(problem), _) => show::sentence(problem),
        (None, TryStage::Ready) => show::sentence(
            "It is set up. Go there to try it, or set `try_command` to have it started.",
        ),
        (None, _) => Vec::new(),
    })?;
    Ok(if view.problem.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Prints a step's output until it ends. Returns the exit code for a signal, if one came first.
fn stream(
    context: &Context,
    piece: PieceId,
    view: &mut TryView,
    signals: &Receiver<u8>,
) -> CommandResult<Option<u8>> {
    loop {
        if !context.json {
            output::lines(safe_text::lines(&view.output))?;
        }
        if !matches!(view.stage, TryStage::SettingUp | TryStage::Running) {
            return Ok(None);
        }
        if let Ok(code) = signals.try_recv() {
            return Ok(Some(code));
        }
        std::thread::sleep(POLL);
        *view = context.engine.call(GetTry { piece, after: Some(view.output_end) })?;
    }
}
