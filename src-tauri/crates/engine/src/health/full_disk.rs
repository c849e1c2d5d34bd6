//! A full disk pauses the pieces that it touches, before any task is blamed for it.

use std::path::{Path, PathBuf};

use reprise_core::{Code, Failure, Input, JobRef, Observation, Outcome, Piece, Refusal, Report};
use reprise_host::Room;

use crate::engine::{Engine, STORAGE_RETRY};
use crate::handle::Handle;

const COMPLAINTS: [&str; 3] =
    ["no space left on device", "quota exceeded", "not enough space on the disk"];

/// Returns once the pause is stored, so that the core hears of it before the report.
pub fn pause_if_disk_is_to_blame(handle: &Handle, job: &JobRef, report: &Report) {
    let failure = match report {
        Report::Failed(failure) => Some(failure),
        Report::Ended { ending, .. } => match &ending.outcome {
            Outcome::Failed(failure) => Some(failure),
            _ => return,
        },
        Report::Interrupted => None,
        _ => return,
    };
    let piece = job.piece;
    let places = handle.ask(move |engine| {
        let project = engine.world.project(engine.world.piece(piece)?.record().project)?;
        Ok((engine.folder.clone(), PathBuf::from(&project.path)))
    });
    let Ok((folder, repo)) = places else { return };
    // A program that met a full disk may have removed much since. Its word alone is no proof.
    let is_short = |room: Room| room.is_full() || (room.is_low() && failure.is_some_and(complains));
    let full_repo = if folder.is_full() || Room::at(folder.root()).is_some_and(is_short) {
        None
    } else if Room::at(&repo).is_some_and(is_short) {
        Some(repo)
    } else {
        return;
    };
    loop {
        let repo = full_repo.clone();
        match handle.ask(move |engine| engine.pause_for_room(repo.as_deref())) {
            Err(refusal) if refusal.code == Code::Storage => std::thread::sleep(STORAGE_RETRY),
            _ => return,
        }
    }
}

fn complains(failure: &Failure) -> bool {
    let reason = failure.reason.to_lowercase();
    COMPLAINTS.iter().any(|words| reason.contains(words))
}

impl Engine {
    /// Pauses the pieces at work in `repo`, or all of them if it is the data folder that is full.
    pub fn pause_for_room(&mut self, repo: Option<&Path>) -> Result<(), Refusal> {
        let cause =
            format!("there is no room left for {}.", repo.unwrap_or(self.folder.root()).display());
        let is_touched = |piece: &&Piece| {
            let project = self.world.project(piece.record().project);
            piece.is_locked()
                && repo.is_none_or(|repo| project.is_ok_and(|project| repo == &project.path))
        };
        let pieces: Vec<_> =
            self.world.pieces().filter(is_touched).map(|piece| piece.record().id).collect();
        pieces.into_iter().try_for_each(|piece| {
            let observation = Observation::DiskFull { cause: cause.clone() };
            self.apply(Input::Observe { piece, observation }, None)
        })
    }
}
