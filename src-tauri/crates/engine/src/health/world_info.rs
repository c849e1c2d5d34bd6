//! A copy of what the checks need from the world, so that slow checks do not block the engine.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_core::{
    Environment, JobId, Piece, PieceId, PieceRecord, PieceState, Progress, Role, Task, World,
};
use reprise_git::{LandedWork, Repo, Worktree};
use reprise_host::DataFolder;

use super::finding::Subject;
use crate::landed_work;
use crate::places::Places;

const GIT_TIMEOUT: Duration = Duration::from_secs(30);

/// The pieces that have been started.
pub struct WorldInfo(pub Vec<PieceInfo>);

pub struct PieceInfo {
    pub subject: Subject,
    pub record: PieceRecord,
    pub repo: Repo,
    pub places: Places,
    pub is_at_rest: bool,
    /// The tasks that are under way or may have a worktree, sorted by id.
    pub tasks: Vec<TaskInfo>,
    pub landed: Vec<LandedWork>,
}

pub struct TaskInfo {
    pub id: String,
    pub progress: Progress,
    pub path: PathBuf,
    pub worktree: Worktree,
    /// The commit of the piece's branch on which the task's latest snapshot is based.
    pub base: Option<String>,
}

/// A value that changes whenever something happens that could make a finding out of date.
type Fingerprint<'a> = (&'a str, &'a str, Option<PieceState>, Option<(u32, Option<JobId>, bool)>);

impl WorldInfo {
    pub fn of<'a>(
        world: &World,
        folder: &DataFolder,
        environment: impl Fn(PieceId) -> &'a Environment,
    ) -> Self {
        let started = world.pieces().filter(|piece| piece.record().start.is_some());
        let info =
            |piece: &Piece| PieceInfo::of(world, piece, folder, environment(piece.record().id));
        Self(started.map(info).collect())
    }

    /// Returns the piece that owns the launch or worktree at `path`.
    pub fn owner(&self, path: &Path) -> Option<&PieceInfo> {
        let token = path.parent()?.file_name()?;
        self.0.iter().find(|piece| *piece.record.token == *token)
    }

    pub fn fingerprint(&self, piece: PieceId, task: Option<&str>) -> Option<Fingerprint<'_>> {
        let piece = self.0.iter().find(|info| info.record.id == piece)?;
        let (token, repo) = (piece.record.token.as_str(), piece.subject.repo.as_str());
        let Some(id) = task else { return Some((token, repo, Some(piece.record.state), None)) };
        let task = &piece.tasks[piece.tasks.binary_search_by(|task| (*task.id).cmp(id)).ok()?];
        let Progress { revision, has_worktree, .. } = task.progress;
        Some((token, repo, None, Some((revision, task.job(), has_worktree))))
    }
}

impl PieceInfo {
    fn of(world: &World, piece: &Piece, folder: &DataFolder, environment: &Environment) -> Self {
        let (subject, places) = (Subject::of(world, piece), Places::of(piece, folder));
        let repo =
            Repo::at(Path::new(&subject.repo), environment.clone()).with_timeout(GIT_TIMEOUT);
        let info = |task: &Task| {
            let snapshot = task.attempts.iter().rev().find_map(|attempt| attempt.snapshot.as_ref());
            TaskInfo {
                id: task.spec.id.clone(),
                progress: task.progress.clone(),
                path: places.worktree(task),
                worktree: places
                    .task_worktree(&repo, task)
                    .with_snapshot(task.progress.saved().map(str::to_owned)),
                base: snapshot.map(|snapshot| snapshot.base.clone()),
            }
        };
        let matters = |task: &&Task| {
            let has_begun = !task.is_done() && !task.attempts.is_empty();
            has_begun || task.progress.has_worktree || task.progress.job.is_some()
        };
        let mut tasks: Vec<_> = piece.all_tasks().filter(matters).map(info).collect();
        tasks.sort_by(|a, b| a.id.cmp(&b.id));
        let landed = landed_work::of(piece);
        let (record, is_at_rest) = (piece.record().clone(), piece.is_at_rest());
        Self { subject, record, repo, places, is_at_rest, tasks, landed }
    }

    pub fn has_job(&self, id: JobId) -> bool {
        self.record.gating.job.as_ref().is_some_and(|job| job.id == id)
            || self.tasks.iter().any(|task| task.job() == Some(id))
    }

    pub fn is_finished(&self) -> bool {
        self.record.state.is_finished()
    }
}

impl TaskInfo {
    pub fn job(&self) -> Option<JobId> {
        self.progress.job.as_ref().map(|job| job.id)
    }

    /// The verdict's worktree holds no work, and is recreated for each verdict.
    pub fn is_verdict(&self) -> bool {
        self.progress.origin.role == Role::Verdict
    }
}
