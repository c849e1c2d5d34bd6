//! Attempts and waits over time, read from the kinds of a piece's events.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use self::StretchKind::{Gate, NeedsYou, Review, Wait, Work};
use crate::EventKind::*;
use crate::text::shortened;
use crate::{Piece, StoredEvent, Task, Time, VERDICT_TASK};

const TEXT_CHARS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Timeline {
    /// The piece's own first, and then its tasks in their order. One with nothing to show is left out.
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Lane {
    /// `None` for the piece's two: its pauses, checkpoints and waits for a provider, and the runs of its gate.
    pub task: Option<String>,
    pub title: String,
    /// Oldest first.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Stretch {
    pub kind: StretchKind,
    pub from: Time,
    /// `None` while it lasts.
    pub to: Option<Time>,
    /// The attempt whose transcript tells of it.
    pub attempt: Option<u32>,
    /// Work, a gate or a review that ended in a failure.
    pub failed: bool,
    /// How the work ended, or why it waits.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StretchKind {
    /// The agent or the command.
    Work,
    /// A task's wait in the landing queue with its gate, or one run of the gate.
    Gate,
    /// A reviewer, or the verdict.
    Review,
    /// A wait that ends by itself.
    Wait,
    /// A wait that ends when a person acts.
    NeedsYou,
}

fn task_lane(task: &Task, mut stretches: Vec<Stretch>) -> Lane {
    for stretch in &mut stretches {
        let begun = task.attempts.iter().filter(|attempt| attempt.started_at <= stretch.from);
        stretch.attempt = Some(begun.count() as u32).filter(|number| *number > 0);
    }
    Lane { task: Some(task.spec.id.clone()), title: task.spec.title().to_owned(), stretches }
}

/// Builds a timeline from a piece's events, oldest first.
#[derive(Default)]
pub struct Tracks {
    piece: Track,
    provider: Track,
    gate: Track,
    tasks: HashMap<String, Track>,
}

impl Tracks {
    pub fn into_timeline(mut self, piece: &Piece) -> Timeline {
        let record = piece.record();
        let end = record.rested_at.filter(|_| record.state.is_finished());
        let mut own = [self.piece.until(end), self.provider.until(end)].concat();
        own.sort_by_key(|stretch| stretch.from);
        let own = Lane { task: None, title: record.name.clone(), stretches: own };
        let gate = Lane { task: None, title: "Gate".into(), stretches: self.gate.until(end) };
        let tasks = piece
            .all_tasks()
            .filter_map(|task| Some(task_lane(task, self.tasks.remove(&task.spec.id)?.until(end))));
        let lanes = [own, gate].into_iter().chain(tasks).filter(|lane| !lane.stretches.is_empty());
        Timeline { lanes: lanes.collect() }
    }

    pub fn take(&mut self, event: &StoredEvent) {
        let task = event.entry.task.as_deref();
        match (event.entry.kind, task) {
            (PieceReset, _) => *self = Self::default(),
            (ProviderWaiting, _) => self.provider.switch(event, Some(Wait)),
            (ProviderHeld, _) => self.provider.switch(event, Some(NeedsYou)),
            (ProviderReleased, _) => self.provider.switch(event, None),
            (CheckpointReached | BreakerTripped | PiecePaused, _) => {
                self.piece.switch(event, Some(NeedsYou));
            }
            (CheckpointPassed | PlanApproved | PlanSuperseded | PieceRunning, _) => {
                self.piece.switch(event, None);
            }
            (PieceReview | PieceDone, _) => {
                self.piece.switch(event, None);
                self.provider.switch(event, None);
            }
            (GateStarted, _) => self.gate.switch(event, Some(Gate)),
            (GatePassed | GateFailed | GateStopped | BasePassed | BaseFailed, _) => {
                self.gate.switch(event, None)
            }
            (VerdictStarted, _) => self.of(VERDICT_TASK).switch(event, Some(Review)),
            (VerdictGiven | VerdictDegraded | VerdictStopped, _) => {
                self.of(VERDICT_TASK).switch(event, None)
            }
            (_, Some(task)) => self.take_of_task(task, event),
            _ => {}
        }
    }

    fn take_of_task(&mut self, task: &str, event: &StoredEvent) {
        let next = match event.entry.kind {
            TaskStarted | TaskResumed => Some(Work),
            TaskLanding => Some(Gate),
            ReviewStarted | ReviewResumed => Some(Review),
            TaskRecovering | RetryScheduled | TaskWaiting | TaskInterrupted | TaskAwaitingGreen => {
                Some(Wait)
            }
            TaskFailed | TaskBlocked | TaskStopped => Some(NeedsYou),
            TaskDone | TaskSkipped | TaskRetried | TaskContinued | TaskUnblocked | TaskReset
            | ReviewApproved | ReviewDegraded | TaskApproved | TaskHandedBack | TaskAccepted
            | TaskReleased => None,
            _ => return,
        };
        self.of(task).switch(event, next);
    }

    fn of(&mut self, task: &str) -> &mut Track {
        self.tasks.entry(task.to_owned()).or_default()
    }
}

/// Stretches that follow one another. Only the last can be open.
#[derive(Default)]
struct Track(Vec<Stretch>);

impl Track {
    /// The event ends the open stretch, and begins one of the kind `next`.
    fn switch(&mut self, event: &StoredEvent, next: Option<StretchKind>) {
        let text = shortened(&event.entry.text, TEXT_CHARS);
        if let Some(open) = self.0.last_mut().filter(|last| last.to.is_none()) {
            open.to = Some(event.at.max(open.from));
            if matches!(open.kind, Work | Gate | Review) {
                let is_handed_over = event.entry.kind == ReviewStarted;
                open.text = if is_handed_over {
                    "Finished, and went to its reviewer.".into()
                } else {
                    text.clone()
                };
                open.failed = matches!(
                    event.entry.kind,
                    TaskFailed
                        | TaskRecovering
                        | TaskWaiting
                        | TaskAwaitingGreen
                        | GateFailed
                        | BaseFailed
                );
            } else if open.from == event.at {
                self.0.pop();
            }
        }
        let begin =
            |kind| Stretch { kind, from: event.at, to: None, attempt: None, failed: false, text };
        self.0.extend(next.map(begin));
    }

    /// Ends any open wait when the piece is over, even if work was left undone.
    fn until(mut self, end: Option<Time>) -> Vec<Stretch> {
        if let Some(open) = self.0.last_mut().filter(|last| last.to.is_none()) {
            open.to = end.map(|end| end.max(open.from));
        }
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::Level;
    use crate::{LogEntry, PieceId};

    /// Each event is `MILLISECOND KIND`, and concerns the task `a` unless its kind says otherwise.
    fn tracks(events: &str) -> Tracks {
        let mut tracks = Tracks::default();
        for (at, kind) in events.split(", ").filter_map(|event| event.split_once(' ')) {
            let is_own = ["task", "re"].iter().any(|start| kind.starts_with(start));
            tracks.take(&StoredEvent {
                seq: 0,
                at: Time::from_unix_ms(at.parse().unwrap()),
                piece: PieceId(1),
                piece_name: "p".into(),
                entry: LogEntry {
                    task: is_own.then(|| "a".into()),
                    kind: serde_json::from_value(kind.into()).unwrap(),
                    level: Level::Info,
                    text: kind.into(),
                    setback: None,
                },
            });
        }
        tracks
    }

    fn told(track: &Track) -> String {
        let tell = |it: &Stretch| {
            let to = it.to.map(|to| to.unix_ms().to_string()).unwrap_or_default();
            format!("{:?} {}-{to}{}", it.kind, it.from.unix_ms(), if it.failed { "!" } else { "" })
        };
        track.0.iter().map(tell).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_tasks_events_become_work_reviews_and_waits() {
        for (events, expected) in [
            ("1 task_started, 2 task_silent, 5 task_done", "Work 1-5"),
            (
                "1 task_started, 3 task_failed, 3 retry_scheduled, 7 task_started, 9 task_failed",
                "Work 1-3!, Wait 3-7, Work 7-9!, NeedsYou 9-",
            ),
            (
                "1 task_started, 2 review_started, 3 task_recovering, 4 task_resumed, \
                 5 review_started, 6 review_approved, 6 task_landing, 7 task_done",
                "Work 1-2, Review 2-3!, Wait 3-4, Work 4-5, Review 5-6, Gate 6-7",
            ),
            (
                "1 task_started, 2 task_landing, 5 gate_rerun, 9 task_failed",
                "Work 1-2, Gate 2-9!, NeedsYou 9-",
            ),
            (
                "1 task_started, 2 task_blocked, 8 task_unblocked, 9 task_resumed",
                "Work 1-2, NeedsYou 2-8, Work 9-",
            ),
            ("1 task_started, 2 task_done, 3 piece_reset, 4 task_started", "Work 4-"),
            ("5 task_started, 2 task_done", "Work 5-5"),
        ] {
            assert_eq!(told(&tracks(events).tasks["a"]), expected, "{events}");
        }
    }

    #[test]
    fn a_providers_wait_and_a_checkpoint_overlap_and_end_apart() {
        let tracks = tracks(
            "1 provider_waiting, 2 checkpoint_reached, 3 plan_approved, 4 provider_released, \
             5 piece_paused",
        );
        assert_eq!(told(&tracks.provider), "Wait 1-4");
        assert_eq!(told(&tracks.piece), "NeedsYou 2-3, NeedsYou 5-");
    }
}
