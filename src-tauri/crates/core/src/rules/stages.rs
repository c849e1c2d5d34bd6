//! In a few words: what a task is doing, and why it did or did not start.

use crate::Role;
use crate::job::Work;
use crate::piece::Piece;
use crate::task::TaskStatus;
use crate::{TaskKey, Time, World};

impl World {
    /// What the task is doing, in a few words. It is `None` where the state says enough.
    pub fn stage(&self, piece: &Piece, at: TaskKey) -> Option<String> {
        let task = piece.task(at);
        let job = task.progress.job.as_ref();
        let words = match (task.status(), job.map(|job| &job.work)) {
            (TaskStatus::Done { .. }, _) => {
                let missing = piece.record.missing.as_ref()?;
                missing.tasks.contains(&task.spec.id).then_some("Its work is missing")?
            }
            _ if task.ignores_stop() => "Ignores the request to stop",
            _ if job.is_some_and(|job| job.stop.is_some()) => "Stopping",
            (TaskStatus::Working { spawned: false }, _) | (TaskStatus::Pending(_), _)
                if piece.runner_hold().is_some() =>
            {
                "Waits for Kubernetes"
            }
            (TaskStatus::Working { spawned: false }, _) if piece.runner_wait().is_some() => {
                "Waits for room in the cluster"
            }
            (_, Some(Work::Diagnose)) => "Being diagnosed",
            (_, Some(Work::Recover)) => "Recovering its worktree",
            (_, Some(Work::Clean)) => "Removing its worktree",
            (TaskStatus::Pending(_), _) => return self.why_pending(piece, at),
            (TaskStatus::Working { .. }, _) if task.is_in_review() => "With its reviewer",
            (_, Some(Work::Merge(_))) if piece.is_restorer(at) => "Merging the missing work",
            (_, Some(Work::Merge(_)))
                if matches!(task.progress.origin.role, Role::TakeIn { .. }) =>
            {
                "Merging the pushed commits"
            }
            (_, Some(Work::Merge(_))) => "Merging the base",
            (TaskStatus::Backoff { is_retry: false, .. }, _) => "No retry spent",
            (TaskStatus::Backoff { .. }, _) => {
                return Some(format!(
                    "Retry {} of {}",
                    task.progress.retries,
                    piece.flow().max_retries
                ));
            }
            (TaskStatus::Skipped { with_need: true }, _) => {
                return Some(format!("Left out with {}", tasks(&piece.unmet_needs(at))?));
            }
            (TaskStatus::Stopped { unstarted: Some(_) }, _) => "Starts on resume",
            (TaskStatus::Working { spawned: true }, Some(Work::Prepare(_))) => "Running setup",
            (_, Some(Work::Prepare(_))) => "Preparing its worktree",
            (_, Some(Work::Handoff(_))) => "Handing off",
            (TaskStatus::Working { spawned: false }, _) => "Starting",
            (TaskStatus::Working { .. }, _) if task.progress.wrap_up.is_some() => "Wrapping up",
            (_, Some(Work::Seal(_))) => "Committing its work",
            (TaskStatus::Landing { .. }, None) => return Some(self.stage_in_queue(piece, at)),
            (TaskStatus::AwaitingGreen { .. }, _) => "Waits for the branch to pass the gate",
            (_, Some(Work::Rebase)) => "Rebasing",
            (_, Some(Work::Land(_))) => "Moving the branch",
            _ => return None,
        };
        Some(words.to_owned())
    }

    fn stage_in_queue(&self, piece: &Piece, at: TaskKey) -> String {
        let (gating, id) = (&piece.record.gating, &piece.task(at).spec.id);
        if let Some(batch) = gating.batch().filter(|it| it.members.iter().any(|it| it.task == *id))
        {
            let step = match gating.job.as_ref().map(|job| &job.work) {
                Some(Work::Gate) => "Running the gate",
                Some(Work::Setup) => "Running setup for the gate",
                None if batch.members[0].commit.is_some() => "Moving the branch",
                _ => "Preparing the gate",
            };
            return match batch.members.len() - 1 {
                0 if batch.is_second_run => format!("{step} once more"),
                0 => step.to_owned(),
                others => format!("In a batch of {}", others + 1),
            };
        }
        let is_ahead = |other: &&Piece| gating.run.is_none() && other.record.gating.run.is_some();
        if let Some(resolver) = piece.awaited_resolver(at, &piece.resolvers(self.holds())) {
            format!("Waits for task {} to resolve a conflict", number(resolver))
        } else if let Some(other) = self.pieces_of(piece.record.project).find(is_ahead) {
            format!("Waits for the gate of {}", other.record.name)
        } else {
            "Queued to land".to_owned()
        }
    }

    /// Why an unfinished task did or did not start.
    pub fn frontier(&self, piece: &Piece, at: TaskKey) -> Option<String> {
        let task = piece.task(at);
        Some(match task.status() {
            TaskStatus::Done { .. } | TaskStatus::Skipped { .. } => return None,
            TaskStatus::Pending(_) => self
                .why_pending(piece, at)
                .unwrap_or_else(|| "The piece has not been started".into()),
            TaskStatus::Working { .. } | TaskStatus::Landing { .. } => {
                match tasks(piece.index.needs(at)) {
                    Some(needs) => format!("Started once {needs} had landed and a slot was free"),
                    None => "Started, since it needs nothing and a slot was free".into(),
                }
            }
            TaskStatus::Backoff { failure, .. } => format!(
                "Waits out a backoff after: {}",
                task.label_of(failure).unwrap_or("a failure")
            ),
            TaskStatus::AwaitingGreen { .. } => {
                format!("{} fails the gate, so it waits", piece.red_tip_name())
            }
            TaskStatus::Failed { .. } => "Failed, and waits for you".into(),
            TaskStatus::Blocked(_) => "Blocked, and waits for you".into(),
            TaskStatus::Stopped { .. } => "Stopped by you".into(),
        })
    }

    pub fn waiting_until(&self, piece: &Piece, at: TaskKey) -> Option<Time> {
        match piece.task(at).status() {
            TaskStatus::Backoff { until, .. } => Some(*until),
            _ => piece.awaited_hold(at, self.holds())?.1.until,
        }
    }

    fn why_pending(&self, piece: &Piece, at: TaskKey) -> Option<String> {
        let unmet = piece.unmet_needs(at);
        let is_stuck = |need: &TaskKey| {
            let status = piece.task(*need).status();
            matches!(
                status,
                TaskStatus::Failed { .. }
                    | TaskStatus::Blocked(_)
                    | TaskStatus::Stopped { .. }
                    | TaskStatus::Skipped { .. }
            )
        };
        let stuck: Vec<_> = unmet.iter().copied().filter(is_stuck).collect();
        let governor = piece.provider(at).filter(|account| self.throttled().contains(account));
        let governor = governor.and_then(|account| self.providers.concurrency(&account));
        Some(if let Some(stuck) = tasks(&stuck) {
            format!("Held up by {stuck}")
        } else if let Some(unmet) = tasks(&unmet) {
            format!("Needs {unmet}")
        } else if piece.record.start.is_none() {
            return None;
        } else if let Some((provider, hold)) = piece.awaited_hold(at, self.holds()) {
            hold.title(provider)
        } else if piece.is_queued() {
            "Waits for the piece's turn".to_owned()
        } else if !piece.may_start(at) && piece.task(at).is_in_review() {
            "Its review starts on resume".to_owned()
        } else if !piece.may_start(at) {
            "Starts on resume".to_owned()
        } else if let Some(overlapping_task) = piece.overlapping_task(at) {
            format!("Touches the same files as task {}", number(overlapping_task))
        } else if piece.waits_for_landing() && piece.index.working == 0 {
            "Waits for the task before it to land".to_owned()
        } else if let Some(limit) = governor {
            format!("Waits for a free slot: rate limits allow {limit} at once")
        } else if let Some(limit) =
            self.host_limit().filter(|limit| *limit < piece.flow().parallel as usize)
        {
            format!("Waits for a free slot: this machine's limits allow {limit} at once")
        } else {
            "Waits for a free slot".to_owned()
        })
    }
}

impl Piece {
    fn unmet_needs(&self, at: TaskKey) -> Vec<TaskKey> {
        self.index.needs(at).iter().copied().filter(|need| !self.task(*need).is_done()).collect()
    }
}

fn number(at: TaskKey) -> usize {
    at.number().unwrap_or_default()
}

/// "task 3", "tasks 4, 5 and 6", "12 tasks".
fn tasks(positions: &[TaskKey]) -> Option<String> {
    let (last, rest) = positions.split_last()?;
    let numbers = || rest.iter().map(|at| number(*at).to_string()).collect::<Vec<_>>().join(", ");
    Some(match rest.len() {
        0 => format!("task {}", number(*last)),
        1..=3 => format!("tasks {} and {}", numbers(), number(*last)),
        _ => format!("{} tasks", positions.len()),
    })
}
