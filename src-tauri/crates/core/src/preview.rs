//! The preview "If this task fails", which runs the real rules on a copy of the piece.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::{Layer, Resolved, SETTINGS, Scope, Value};
use crate::input::{Input, Now, SettingChange, SettingsOf};
use crate::job::Effect;
use crate::rules::{backoff, first_step_in_words};
use crate::spec::PieceSpec;
use crate::{
    Failure, FailureKind, Outcome, PieceId, PieceState, ProjectId, Refusal, TaskKey, TaskState,
    Time, World,
};

const PROJECT: ProjectId = ProjectId(1);
const PIECE: PieceId = PieceId(1);

/// What the policy would do if one task failed every time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Preview {
    /// What the engine would try by itself before the policy is asked.
    pub first: Option<String>,
    /// The delay before each automatic retry, in words, without jitter.
    pub retries: Vec<String>,
    /// The failure would hold the provider, whatever the policy.
    pub holds_provider: bool,
    pub ends: PieceState,
    /// Positions of the other tasks, by what would become of them.
    pub waiting: Vec<u32>,
    pub skipped: Vec<u32>,
    pub landed: Vec<u32>,
}

/// A detached copy of a piece, so that a preview does not block the engine's loop.
pub struct PreviewPiece {
    spec: PieceSpec,
    failing: usize,
}

impl PreviewPiece {
    pub fn preview(self, kind: FailureKind) -> Result<Preview, Refusal> {
        let Self { mut spec, failing } = self;
        let id = spec.tasks[failing].id.clone();
        let flow = Resolved::from_layers(&[(Scope::Piece, &spec.flow)]).flow();
        let first =
            first_step_in_words(kind, &flow).filter(|_| spec.tasks[failing].command.is_none());
        // The preview shows the policy, which applies once the first step has run out.
        spec.flow.0.extend([
            ("ride_out".into(), Value::Flag(false)),
            ("repair_rounds".into(), Value::Whole(0)),
        ]);
        let mut copy = World::default();
        let opening = [
            Input::AddProject { path: String::new() },
            Input::SaveDraft { project: PROJECT, spec, branch: String::new(), replace: None },
            Input::Start {
                piece: PIECE,
                branch: String::new(),
                base_name: String::new(),
                base_commit: String::new(),
            },
        ];
        // A limit is waited out for as long as it takes, so the task gets through in the end.
        let is_waited_out =
            first.is_some() && matches!(kind, FailureKind::RateLimited | FailureKind::UsageLimit);
        copy.play(opening.into(), if is_waited_out { "" } else { &id }, kind)?;

        let played = copy.piece(PIECE)?;
        let others_that = |fit: fn(TaskState) -> bool| {
            let open = played
                .keys()
                .zip(1..)
                .filter(|(at, _)| *at != TaskKey::Listed(failing) && !played.task(*at).spec.done);
            let fitting = open.filter(|(at, _)| fit(played.task_state(*at, copy.holds())));
            fitting.map(|(_, number)| number).collect()
        };
        let retries = 0..played.tasks()[failing].progress.retries;
        Ok(Preview {
            first,
            retries: retries
                .map(|retry| backoff(played.flow().backoff, retry, 0).in_words())
                .collect(),
            holds_provider: !copy.holds().is_empty(),
            ends: played.record.state,
            waiting: others_that(|state| !matches!(state, TaskState::Done | TaskState::Skipped)),
            skipped: others_that(|state| state == TaskState::Skipped),
            landed: others_that(|state| state == TaskState::Done),
        })
    }
}

impl World {
    /// The piece as it would be with `changes`, and with `task` still to run.
    pub fn preview_piece(
        &self,
        piece: PieceId,
        task: &str,
        changes: &[SettingChange],
    ) -> Result<PreviewPiece, Refusal> {
        let (_, settings) = self.try_changes(SettingsOf::Piece(piece), changes)?;
        let piece = self.piece(piece)?;
        let mut spec = piece.spec();
        let failing = spec.tasks.iter().position(|listed| listed.id == task);
        let failing = failing.ok_or_else(|| piece.unknown_task(task))?;
        let keys = SETTINGS.iter().filter(|setting| !setting.app_only).map(|setting| setting.key);
        spec.flow = Layer(
            keys.filter_map(|key| Some((key.to_owned(), settings.get(key)?.0.clone()))).collect(),
        );
        // The preview covers this sprint only, with everything off that could stop it but the
        // failure.
        spec.flow.0.retain(|key, _| !matches!(key.as_str(), "phases" | "deadline"));
        spec.flow.0.insert("protected".into(), Value::List(Vec::new()));
        let checks = ["review", "verdict", "breaker"];
        spec.flow.0.extend(checks.map(|key| (key.to_owned(), Value::Flag(false))));
        for (at, (copy, task)) in spec.tasks.iter_mut().zip(piece.tasks()).enumerate() {
            copy.done = task.is_done() && at != failing;
        }
        Ok(PreviewPiece { spec, failing })
    }

    /// Runs until nothing moves. Every job goes well but the launches of `failing`.
    fn play(
        &mut self,
        mut inputs: VecDeque<Input>,
        failing: &str,
        kind: FailureKind,
    ) -> Result<(), Refusal> {
        let mut now = Now { wall: Time::default(), entropy: 0 };
        while let Some(input) = inputs.pop_front() {
            for effect in self.apply(now, input)?.effects {
                let Effect::Run(job) = effect else { continue };
                let outcome = if job.task.as_deref() == Some(failing) {
                    Outcome::Failed(Failure::new(kind, ""))
                } else {
                    Outcome::Finished { summary: String::new(), denied: Vec::new() }
                };
                inputs.extend(
                    self.successful_report(&job, outcome)
                        .map(|report| Input::Report { job, report }),
                );
            }
            if let Some(deadline) = self.next_deadline().filter(|_| inputs.is_empty()) {
                now.wall = deadline;
                inputs.push_back(Input::Tick);
            }
        }
        Ok(())
    }
}
