//! `reprise try` and Try It: a worktree at the piece's tip, its `setup`, and then `try_command`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use parking_lot::Mutex;
use reprise_api::{TryStage, TryView};
use reprise_core::Environment;
use reprise_core::flow::Flow;
use reprise_core::{Code, Exit, ExitStatus, Failure, PieceId, Refusal, StopReason};
use reprise_workspace::{TryStep, Tryout};

use crate::handle::Handle;
use crate::housekeeping::remove_orphan;
use crate::places::Places;
use crate::review::Branch;

const OUTPUT_BYTES: u64 = 64 << 10;
/// Two clients must not make or replace the worktree at once.
static ADVANCING: Mutex<()> = Mutex::new(());

pub fn advance(handle: &Handle, id: PieceId, environment: Environment) -> Result<TryView, Refusal> {
    let (_guard, (tryout, flow)) = (ADVANCING.lock(), read(handle, id)?);
    let (branch, sandboxes) = handle.read(|state| {
        let piece = state.world.piece(id)?;
        let settings =
            state.sandbox_settings(piece.record().project, &flow, environment.clone())?;
        Ok((Branch::of(state, piece, environment)?, state.workspace.sandboxes(None, settings)))
    })?;
    sandboxes.secrets();
    let refused = |failure: Failure| {
        Refusal::new(Code::RepositoryNotReady, failure.reason())
            .hint("Put that right, and try again.")
    };
    let (tip, mut kept) = (branch.last_tip()?, None);
    if tryout.commit().as_ref() != Some(&tip) {
        tryout.stop();
        let removed =
            remove_orphan(&sandboxes.repo(), &tryout.folder, &handle.folder.large_files());
        kept = removed
            .map_err(|reason| refused(Failure::unexplained(reason)))?
            .filter(|it| it.commits + it.edits > 0)
            .map(|it| it.reference);
        tryout.check_out(&sandboxes, &tip).map_err(refused)?;
    }
    let next = match stage(&tryout, &flow) {
        TryStage::Unprepared => flow.setup.as_ref().map(|setup| (TryStep::Setup, setup)),
        TryStage::Ready | TryStage::Ended => {
            tryout.record_setup(&sandboxes).map_err(refused)?;
            flow.try_command.as_ref().map(|command| (TryStep::Command, command))
        }
        TryStage::SettingUp | TryStage::Running => None,
    };
    next.map_or(Ok(()), |(step, command)| tryout.start(&sandboxes, &flow, step, command))
        .map_err(refused)?;
    Ok(TryView { kept, ..view(handle, id, None)? })
}

pub fn stop(handle: &Handle, piece: PieceId) -> Result<TryView, Refusal> {
    read(handle, piece)?.0.stop();
    view(handle, piece, None)
}

pub fn view(handle: &Handle, piece: PieceId, after: Option<u32>) -> Result<TryView, Refusal> {
    let (tryout, flow) = read(handle, piece)?;
    let stage = stage(&tryout, &flow);
    let step = if matches!(stage, TryStage::Running | TryStage::Ended) {
        TryStep::Command
    } else {
        TryStep::Setup
    };
    let is_live = matches!(stage, TryStage::SettingUp | TryStage::Running);
    let (output, output_end) =
        output_of(&tryout, step, after.unwrap_or_default(), is_live).unwrap_or_default();
    Ok(TryView {
        folder: tryout.folder.display().to_string(),
        commit: tryout.commit(),
        stage,
        command: flow.try_command,
        problem: tryout.exit(step).filter(|_| !is_live).and_then(|exit| problem(step, &exit)),
        output,
        output_end,
        kept: None,
    })
}

fn read(handle: &Handle, piece: PieceId) -> Result<(Tryout, Flow), Refusal> {
    handle.read(|state| {
        let piece = state.world.piece(piece)?;
        Ok((Tryout::of(&Places::of(piece, &state.folder)), state.world.flow_in_force(piece)))
    })
}

fn stage(tryout: &Tryout, flow: &Flow) -> TryStage {
    let has_passed = || {
        tryout.exit(TryStep::Setup) == Some(Exit { status: ExitStatus::Code(0), stopped_for: None })
    };
    let is_set_up = || {
        flow.setup.is_none()
            || (tryout.launch(TryStep::Setup).label() == flow.setup && has_passed())
    };
    match tryout.running() {
        Some(TryStep::Setup) => TryStage::SettingUp,
        Some(TryStep::Command) => TryStage::Running,
        None if tryout.commit().is_none() || !is_set_up() => TryStage::Unprepared,
        None if tryout.launch(TryStep::Command).is_started() && flow.try_command.is_some() => {
            TryStage::Ended
        }
        None => TryStage::Ready,
    }
}

fn problem(step: TryStep, exit: &Exit) -> Option<String> {
    let (subject, limit) = if step == TryStep::Setup {
        ("Setup", "setup_timeout")
    } else {
        ("The command", "task_timeout")
    };
    Some(match (exit.stopped_for, &exit.status) {
        (Some(StopReason::Operator), _) | (None, ExitStatus::Code(0)) => return None,
        (Some(StopReason::Timeout), _) => format!("{subject} was stopped at `{limit}`."),
        (None, ExitStatus::Code(code)) => format!("{subject} exited with status {code}."),
        (None, ExitStatus::NotSpawned(cause) | ExitStatus::NoFolder(cause)) => {
            format!("{subject} could not be started: {cause}.")
        }
        _ => format!("{subject} was cut short."),
    })
}

/// Only whole lines are given while the step runs, since half of a secret could not be concealed.
fn output_of(
    tryout: &Tryout,
    step: TryStep,
    after: u32,
    is_live: bool,
) -> std::io::Result<(String, u32)> {
    let (mut file, mut bytes) = (File::open(tryout.launch(step).stdout_path())?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(OUTPUT_BYTES).max(after.into());
    file.seek(SeekFrom::Start(start))?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    if is_live {
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    }
    Ok((
        reprise_agents::as_displayed(&String::from_utf8_lossy(&bytes)),
        (start + bytes.len() as u64) as u32,
    ))
}
