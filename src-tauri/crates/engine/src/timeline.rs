//! Attempts and waits over time, read from a piece's events.

use std::collections::HashMap;

use reprise_api::StretchKind::{Gate, NeedsYou, Review, Wait, Work};
use reprise_api::{GetEvents, Lane, Stretch, StretchKind, Timeline};
use reprise_core::text::shortened;
use reprise_core::{JUDGE, PieceId, Refusal, Task, Time};
use reprise_store::StoredEvent;

use crate::handle::Handle;

const TEXT_CHARS: usize = 300;

pub fn of(handle: &Handle, piece: PieceId) -> Result<Timeline, Refusal> {
    let (mut tracks, mut after) = (Tracks::default(), 0);
    // By pages, so that a long history does not hold the loop up.
    loop {
        let page = handle.ask(move |engine| {
            let project = engine.world.piece(piece)?.record().project;
            Ok(engine.store.events(project, Some(piece), after, GetEvents::LIMIT)?)
        })?;
        page.iter().for_each(|event| tracks.take(event));
        match page.last() {
            Some(last) if page.len() == GetEvents::LIMIT => after = last.seq,
            _ => break,
        }
    }
    handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        let record = piece.record();

        let end = record.rested_at.filter(|_| record.state.is_finished());
        let mut own = [tracks.piece.until(end), tracks.provider.until(end)].concat();
        own.sort_by_key(|stretch| stretch.from);
        let own = Lane { task: None, title: record.name.clone(), stretches: own };
        let stretches = tracks.gate.until(end);
        let gate = Lane { task: None, title: "Gate".into(), stretches };
        let tasks = piece.tasks().iter().filter_map(|task| {
            Some(task_lane(task, tracks.tasks.remove(&task.spec.id)?.until(end)))
        });
        let lanes = [own, gate].into_iter().chain(tasks).filter(|lane| !lane.stretches.is_empty());
        Ok(Timeline { lanes: lanes.collect() })
    })
}

fn task_lane(task: &Task, mut stretches: Vec<Stretch>) -> Lane {
    for stretch in &mut stretches {
        let begun = task.attempts.iter().filter(|attempt| attempt.started_at <= stretch.from);
        stretch.attempt = Some(begun.count() as u32).filter(|number| *number > 0);
    }
    Lane { task: Some(task.spec.id.clone()), title: task.spec.title().to_owned(), stretches }
}

#[derive(Default)]
struct Tracks {
    piece: Track,
    provider: Track,
    gate: Track,
    tasks: HashMap<String, Track>,
}

impl Tracks {
    fn take(&mut self, event: &StoredEvent) {
        let task = event.task.as_deref();
        match (event.kind.as_str(), task) {
            ("piece_reset", _) => *self = Self::default(),
            ("provider_waiting", _) => self.provider.turn(event, Some(Wait)),
            ("provider_held", _) => self.provider.turn(event, Some(NeedsYou)),
            ("provider_released", _) => self.provider.turn(event, None),
            ("checkpoint_reached" | "breaker_tripped" | "piece_paused", _) => {
                self.piece.turn(event, Some(NeedsYou));
            }
            ("checkpoint_passed" | "plan_approved" | "plan_superseded" | "piece_running", _) => {
                self.piece.turn(event, None);
            }
            ("piece_review" | "piece_done", _) => {
                self.piece.turn(event, None);
                self.provider.turn(event, None);
            }
            ("gate_started", _) => self.gate.turn(event, Some(Gate)),
            ("gate_passed" | "gate_failed" | "gate_stopped" | "base_passed" | "base_failed", _) => {
                self.gate.turn(event, None)
            }
            ("verdict_started", _) => self.of(JUDGE).turn(event, Some(Review)),
            ("verdict_given" | "verdict_degraded" | "verdict_stopped", _) => {
                self.of(JUDGE).turn(event, None)
            }
            (_, Some(task)) => self.take_of_task(task, event),
            _ => {}
        }
    }

    fn take_of_task(&mut self, task: &str, event: &StoredEvent) {
        let next = match event.kind.as_str() {
            "task_started" | "task_resumed" => Some(Work),
            "task_landing" => Some(Gate),
            "review_started" | "review_resumed" => Some(Review),
            "task_recovering"
            | "retry_scheduled"
            | "task_waiting"
            | "task_interrupted"
            | "task_awaiting_green" => Some(Wait),
            "task_failed" | "task_blocked" | "task_stopped" => Some(NeedsYou),
            "task_done" | "task_skipped" | "task_retried" | "task_continued" | "task_unblocked"
            | "task_reset" | "review_approved" | "review_degraded" | "task_approved"
            | "task_handed_back" | "task_accepted" | "task_released" => None,
            _ => return,
        };
        self.of(task).turn(event, next);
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
    fn turn(&mut self, event: &StoredEvent, next: Option<StretchKind>) {
        let text = shortened(&event.text, TEXT_CHARS);
        if let Some(open) = self.0.last_mut().filter(|last| last.to.is_none()) {
            open.to = Some(event.at.max(open.from));
            if matches!(open.kind, Work | Gate | Review) {
                let is_handed_over = event.kind == "review_started";
                open.text = if is_handed_over {
                    "Finished, and went to its reviewer.".into()
                } else {
                    text.clone()
                };
                open.failed = matches!(
                    event.kind.as_str(),
                    "task_failed"
                        | "task_recovering"
                        | "task_waiting"
                        | "task_awaiting_green"
                        | "gate_failed"
                        | "base_failed"
                );
            } else if open.from == event.at {
                self.0.pop();
            }
        }
        let begin =
            |kind| Stretch { kind, from: event.at, to: None, attempt: None, failed: false, text };
        self.0.extend(next.map(begin));
    }

    /// Nothing waits in a piece that is over, whatever was left undone.
    fn until(mut self, end: Option<Time>) -> Vec<Stretch> {
        if let Some(open) = self.0.last_mut().filter(|last| last.to.is_none()) {
            open.to = end.map(|end| end.max(open.from));
        }
        self.0
    }
}

#[cfg(test)]
mod tests {

    use reprise_core::transcript::Level;

    use super::*;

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
                task: is_own.then(|| "a".into()),
                kind: kind.into(),
                level: Level::Info,
                text: kind.into(),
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
