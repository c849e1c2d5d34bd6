//! Pauses the pieces that a full disk affects, before any task is blamed for it.

use std::path::{Path, PathBuf};

use reprise_core::{
    Code, Completion, Input, JobRef, JobReport, JobResult, Observation, Piece, PieceId, Refusal,
};
use reprise_host::DiskSpace;

use crate::handle::{Handle, STORAGE_RETRY};
use crate::state::State;

const DISK_FULL_MESSAGES: [&str; 3] =
    ["no space left on device", "quota exceeded", "not enough space on the disk"];

/// Returns only when any pause is stored, so that the core gets the pause before the report.
pub fn pause_if_disk_is_to_blame(handle: &Handle, job: &JobRef, report: &JobReport) {
    use JobResult::{Gate, Prepare, Recover, Setup};
    let failure = report.failure();
    let was_interrupted = matches!(report, JobReport::Finished(Prepare(how) | Recover(how) | Setup(how) | Gate(how)) if *how == Completion::Interrupted);
    if failure.is_none() && !was_interrupted {
        return;
    }
    let repo = handle.read(|state| {
        Ok(PathBuf::from(
            &state.world.project(state.world.piece(job.piece)?.record().project)?.path,
        ))
    });
    let (Ok(repo), folder) = (repo, &handle.folder) else { return };
    // A program that hit a full disk may have freed space since, so low space counts if the program
    // reported a full disk. Its message alone is not proof.
    let is_short = |room: DiskSpace| {
        room.is_full()
            || (room.is_low() && failure.is_some_and(|it| it.quotes_any(&DISK_FULL_MESSAGES)))
    };
    let full_repo = if folder.is_full() || DiskSpace::at(folder.root()).is_some_and(is_short) {
        None
    } else if DiskSpace::at(&repo).is_some_and(is_short) {
        Some(repo)
    } else {
        return;
    };
    loop {
        let pauses = handle.read(|state| Ok(full_disk_pauses(state, full_repo.as_deref())));
        match pauses.and_then(|inputs| handle.apply_all(inputs, None)) {
            Err(refusal) if refusal.code == Code::Storage => std::thread::sleep(STORAGE_RETRY),
            _ => return,
        }
    }
}

/// Refuses to set a piece going on a full disk, where it would use up the room that a stop needs.
pub fn check_room(handle: &Handle, piece: PieceId) -> Result<(), Refusal> {
    let repo = handle.read(|state| {
        Ok(PathBuf::from(&state.world.project(state.world.piece(piece)?.record().project)?.path))
    })?;
    let full = match DiskSpace::at(&repo) {
        _ if handle.folder.is_full() => handle.folder.root(),
        Some(room) if room.is_full() => &repo,
        _ => return Ok(()),
    };
    Err(Refusal::new(
        Code::Storage,
        format!("The disk of {} is full, so the piece cannot go on.", full.display()),
    )
    .hint("Make room first. `reprise clean` shows what Reprise holds."))
}

/// Returns the inputs that pause the working pieces of `repo`. `None` means that the data folder is
/// full, which pauses them all.
pub fn full_disk_pauses(state: &State, repo: Option<&Path>) -> Vec<Input> {
    let cause =
        format!("there is no room left for {}.", repo.unwrap_or(state.folder.root()).display());
    let is_affected = |piece: &&Piece| {
        let project = state.world.project(piece.record().project);
        piece.is_locked()
            && repo.is_none_or(|repo| project.is_ok_and(|project| repo == &project.path))
    };
    let pause = |piece: &Piece| Input::Observe {
        piece: piece.record().id,
        observation: Observation::DiskFull { cause: cause.clone() },
    };
    state.world.live_pieces().filter(is_affected).map(pause).collect()
}
