//! The preview "If this task fails", which runs the real rules on a copy of the piece.

use std::collections::{BTreeSet, VecDeque};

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

use crate::flow::Flow;
use crate::spec::TaskSpec;
use crate::{Fate, TaskStatus};

const PROJECT: ProjectId = ProjectId(1);
const PIECE: PieceId = PieceId(1);

/// What the policy would do if one task failed every time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Preview {
    /// The kinds of failure that this task can meet, each with its label.
    pub kinds: Vec<(FailureKind, String)>,
    /// The kind that is previewed. It is the first of `kinds` if the one asked for cannot happen.
    pub kind: FailureKind,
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
    /// The app's settings, which hold the profiles.
    app: Layer,
    spec: PieceSpec,
    failing: usize,
    /// The other tasks that would not go on by themselves, each with its status.
    parked: Vec<(TaskKey, TaskStatus)>,
}

fn possible_kinds(task: &TaskSpec, flow: &Flow) -> Vec<FailureKind> {
    use FailureKind::*;
    let is_agent = task.command.is_none();
    let gate = task.gate.as_ref().or(flow.gate.as_ref());
    let kinds = [
        (Crashed, true),
        (GateFailed, gate.is_some_and(|gate| !gate.trim().is_empty())),
        (TimedOut, true),
        (TurnTemporary, is_agent),
        (TurnContentFilter, is_agent),
        (TurnAuth, is_agent),
        (NoChanges, !task.may_be_empty()),
        (NeverStarted, true),
        (SetupFailed, flow.setup.is_some()),
    ];
    kinds.into_iter().filter_map(|(kind, can_happen)| can_happen.then_some(kind)).collect()
}

impl PreviewPiece {
    pub fn preview(self, kind: FailureKind) -> Result<Preview, Refusal> {
        let Self { app, mut spec, failing, parked } = self;
        let id = spec.tasks[failing].id.clone();
        let flow = Resolved::from_layers(&[(Scope::Piece, &spec.flow)]).flow();
        let (kinds, is_agent) =
            (possible_kinds(&spec.tasks[failing], &flow), spec.tasks[failing].command.is_none());
        let kind = if kinds.contains(&kind) { kind } else { kinds[0] };
        let first = first_step_in_words(kind, &flow).filter(|_| is_agent);
        // The preview shows the policy, which applies once the first step has run out.
        spec.flow.0.extend([
            ("ride_out".into(), Value::Flag(false)),
            ("repair_rounds".into(), Value::Whole(0)),
        ]);
        let mut copy = World::default();
        copy.app = app;
        let (start, now) = (
            Input::Start {
                piece: PIECE,
                branch: String::new(),
                base_name: String::new(),
                base_commit: String::new(),
            },
            Now { wall: Time::default(), entropy: 0 },
        );
        copy.apply(now, Input::AddProject { path: String::new() })?;
        copy.apply(
            now,
            Input::SaveDraft { project: PROJECT, spec, branch: String::new(), replace: None },
        )?;
        copy.transition(PIECE, now)?.park_for_preview(parked.clone(), TaskKey::Listed(failing));
        // An agent never starts when its CLI is missing, which no other task of it would survive.
        let outcome = match kind {
            FailureKind::NeverStarted if is_agent => Outcome::Unavailable { reason: String::new() },
            _ => Outcome::Failed(Failure::new(kind, "")),
        };
        copy.play([start].into(), &id, &outcome)?;
        let played = copy.piece(PIECE)?;
        let others_that = |fit: fn(TaskState) -> bool| {
            let open = played
                .keys()
                .zip(1..)
                .filter(|(at, _)| *at != TaskKey::Listed(failing) && !played.task(*at).spec.done);
            // A task that was left out already is not affected.
            let open = open.filter(|(at, _)| {
                let task = played.task(*at);
                !(task.is_settled()
                    && parked.iter().any(|(key, status)| key == at && status == task.status()))
            });
            let fitting = open.filter(|(at, _)| fit(played.task_state(*at, copy.holds())));
            fitting.map(|(_, number)| number).collect()
        };
        let retries = 0..played.tasks()[failing].progress.retries;
        Ok(Preview {
            kinds: kinds.into_iter().map(|kind| (kind, kind.label().to_owned())).collect(),
            kind,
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
        // The task can only fail once its needs have landed, however they stand now.
        let (mut needed, mut unvisited) = (BTreeSet::new(), vec![TaskKey::Listed(failing)]);
        while let Some(at) = unvisited.pop() {
            unvisited.extend(piece.index.needs(at).iter().filter(|need| needed.insert(**need)));
        }
        let mut parked = Vec::new();
        for (at, copy) in piece.keys().zip(&mut spec.tasks) {
            let (task, is_other) = (piece.task(at), at != TaskKey::Listed(failing));
            let status = match task.status() {
                TaskStatus::Failed { failure, fate: Fate::OnHold, .. } => {
                    Some(TaskStatus::failed(failure.clone(), Fate::AwaitsPerson))
                }
                TaskStatus::Failed { failure, fate, .. } => {
                    Some(TaskStatus::failed(failure.clone(), *fate))
                }
                status @ (TaskStatus::Blocked(_)
                | TaskStatus::Stopped { .. }
                | TaskStatus::Skipped { .. }) => Some(status.clone()),
                _ => None,
            };
            copy.done = is_other && (task.is_done() || (status.is_some() && needed.contains(&at)));
            parked.extend(status.filter(|_| is_other && !copy.done).map(|status| (at, status)));
        }
        // A fallback that repeats the first choice is fine if inherited, but not as the copy's own.
        let mut app = self.app.clone();
        app.0.extend(spec.flow.0.remove_entry("fallback"));
        Ok(PreviewPiece { app, spec, failing, parked })
    }

    /// Runs until nothing moves. Every job goes well but the launches of `failing`.
    fn play(
        &mut self,
        mut inputs: VecDeque<Input>,
        failing: &str,
        failure: &Outcome,
    ) -> Result<(), Refusal> {
        let mut now = Now { wall: Time::default(), entropy: 0 };
        while let Some(input) = inputs.pop_front() {
            for effect in self.apply(now, input)?.effects {
                let Effect::Run(job) = effect else { continue };
                let outcome = if job.task.as_deref() == Some(failing) {
                    failure.clone()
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
