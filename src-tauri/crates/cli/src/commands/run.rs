//! `run`, `demo` and `wait`: the commands that follow a piece until it is at rest.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use reprise_api::{ActOnPiece, EventView, GetPiece, PieceView, RunPiece, SettingsOf, StartSample};
use reprise_core::spec::PieceSpec;
use reprise_core::{PieceAction, PieceState, Trigger};
use reprise_core::{Refusal, TurnRequest};

use super::billing;
use super::config;
use crate::args::FollowArgs;
use crate::context::Context;
use crate::exit::{self, CommandResult};
use crate::follow::{Changes, EventLog, FollowEnd, follow_until_rest};
use crate::{output, safe_text, show};

/// How long --stop-on-exit waits for the agents to end. The stop is stored even if they take
/// longer.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// When a command that follows a piece exits 0.
#[derive(Clone, Copy, PartialEq)]
pub enum SuccessRule {
    Success,
    /// Also when a plan waits for approval.
    Plan,
}

/// The file is read here, because the engine cannot see this process's /dev/stdin.
pub fn read(file: &Path, name: Option<String>, settings: &[String]) -> Result<PieceSpec, Refusal> {
    let mut spec = reprise_plans::read(file)?;
    spec.name = name.unwrap_or(spec.name);
    config::set_in(&mut spec, settings)?;
    Ok(spec)
}

pub fn run(
    context: &Context,
    spec: PieceSpec,
    turn: TurnRequest,
    following: &FollowArgs,
) -> CommandResult {
    let project = context.project()?;
    let changes = subscribe(context, following)?;
    let earlier = project.pieces.iter().find(|piece| piece.name == spec.name);
    let is_start = earlier.is_none_or(|piece| piece.state == PieceState::Draft);
    if is_start {
        let of =
            earlier.map_or(SettingsOf::Project(project.id), |draft| SettingsOf::Piece(draft.id));
        billing::announce_for(context, &spec, of)?;
    }
    let was_finished = earlier
        .is_some_and(|it| it.at_rest && matches!(it.state, PieceState::Review | PieceState::Done));
    let earlier = earlier.filter(|_| !following.detach);
    let log = earlier.map(|piece| EventLog::from_now(&context.engine, project.id, piece.id));
    let log = log.transpose()?;
    let piece = context.start(RunPiece { project: project.id, spec, turn })?;
    if was_finished && piece.at_rest {
        let text = format!(
            "Nothing ran: `{}` has finished already. To run the file as another piece, add --name.",
            piece.name
        );
        output::notice(&text, context.json);
    }
    if !is_start && !piece.at_rest {
        billing::announce(context, piece.billing.as_deref());
    }
    let log = log.unwrap_or_else(|| EventLog::new(project.id, Some(piece.id)));
    follow(context, changes, log, piece, following, SuccessRule::Success)
}

pub fn demo(mut context: Context, following: &FollowArgs) -> CommandResult {
    let changes = subscribe(&context, following)?;
    let piece = context.engine.call_once(StartSample)?;
    context.repo = Some(piece.repo.clone().into());
    if !context.json {
        output::lines([
            "This sample is scripted: no model is called, and it costs nothing.".to_owned(),
            format!("Its repository is {}", safe_text::line(&piece.repo)),
            String::new(),
        ])?;
    }
    let (id, log) = (piece.id, EventLog::new(piece.project, Some(piece.id)));
    let code = follow(&context, changes, log, piece, following, SuccessRule::Success)?;
    if !context.json && context.engine.call(GetPiece { piece: id })?.state == PieceState::Halted {
        let text = "These failures are part of the sample. Paste the commands above to finish it.";
        output::lines([vec![String::new()], show::sentence(text)].concat())?;
    }
    Ok(code)
}

pub fn wait(context: &Context, name: &str, timeout: Option<Duration>) -> CommandResult {
    let following = FollowArgs { detach: false, stop_on_exit: false, timeout };
    let project = context.project()?.id;
    let piece = context.piece_in(project, name)?;
    let changes = subscribe(context, &following)?;
    let log = EventLog::from_now(&context.engine, project, piece)?;
    follow(
        context,
        changes,
        log,
        context.engine.call(GetPiece { piece })?,
        &following,
        SuccessRule::Success,
    )
}

/// Subscribes to changes and signals. Call it before the piece is started or read, so that none is
/// missed.
pub fn subscribe(context: &Context, following: &FollowArgs) -> CommandResult<Changes> {
    let changes = Changes::open(&context.engine)?;
    changes.catch_signals(following.stop_on_exit)?;
    Ok(changes)
}

pub fn follow(
    context: &Context,
    mut changes: Changes,
    mut log: EventLog,
    piece: PieceView,
    following: &FollowArgs,
    success_rule: SuccessRule,
) -> CommandResult {
    if following.detach {
        print_start_warnings(context, &piece)?;
        // Outside JSON, who pays has just been printed, so it is not repeated.
        let billing = piece.billing.clone().filter(|_| context.json);
        return report(context, &PieceView { billing, ..piece }, ExitCode::SUCCESS);
    }
    if !piece.at_rest {
        let waits = show::limits::waits(&piece, std::time::SystemTime::now().into());
        waits.iter().for_each(|line| output::notice(line, context.json));
    }
    let id = piece.id;
    let deadline = following.timeout.map(|timeout| Instant::now() + timeout);
    let (why, code) = match follow_until_rest(context, &mut changes, &mut log, piece, deadline) {
        Ok(FollowEnd::AtRest(piece)) => {
            let has_plan =
                piece.checkpoint.as_ref().is_some_and(|it| it.trigger == Trigger::PlanningComplete);
            let code = if piece.succeeded || (success_rule == SuccessRule::Plan && has_plan) {
                0
            } else {
                exit::UNFINISHED
            };
            return report(context, &piece, code.into());
        }
        Ok(FollowEnd::TimedOut) => ("The time is up", Ok(exit::TIMED_OUT)),
        Ok(FollowEnd::Signalled { exit_code }) => ("Interrupted", Ok(exit_code)),
        Err(abort) if following.stop_on_exit => ("Following failed", Err(abort)),
        Err(abort) => return Err(abort),
    };
    let piece = context.engine.call(GetPiece { piece: id })?;
    if piece.at_rest {
        return report(context, &piece, code?.into());
    }
    if !following.stop_on_exit {
        output::notice(&format!("{why}: no longer following. The piece goes on."), context.json);
        return report(context, &piece, code?.into());
    }
    let piece = context.engine.call(ActOnPiece { piece: id, action: PieceAction::Stop })?;
    let code = code?;
    output::notice(&format!("{why}: stopping the piece. Its work is kept."), context.json);
    follow_until_rest(context, &mut changes, &mut log, piece, Some(Instant::now() + STOP_TIMEOUT))?;
    report(context, &context.engine.call(GetPiece { piece: id })?, code.into())
}

/// Prints the warnings from the piece's start. A user who does not follow the piece would otherwise
/// miss them.
pub fn print_start_warnings(context: &Context, piece: &PieceView) -> CommandResult<()> {
    EventLog::new(piece.project, Some(piece.id)).catch_up(&context.engine, |events| {
        let is_warning = |event: &&EventView| {
            use reprise_core::EventKind::{CapUncounted, NoGate, RepositoryWarning, SandboxNotice};
            matches!(event.kind, RepositoryWarning | NoGate | CapUncounted | SandboxNotice)
                && Some(event.at) >= piece.started_at
        };
        events
            .iter()
            .filter(is_warning)
            .for_each(|event| output::notice(&event.text, context.json));
        Ok(())
    })
}

fn report(context: &Context, piece: &PieceView, code: ExitCode) -> CommandResult {
    context.print(piece, || show::piece::status(piece, &context.commands(piece)))?;
    Ok(code)
}
