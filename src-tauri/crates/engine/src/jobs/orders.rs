//! Builds the workspace's orders from the world.

use reprise_core::flow::Flow;
use reprise_core::{JobRef, Member, Piece, TaskKey, Work};
use reprise_workspace::{GateFacts, JobOrder, JobOwner, Order, TaskFacts, TaskName};

use super::briefing;
use crate::state::State;

pub fn job_order(state: &State, reference: &JobRef) -> Option<JobOrder> {
    let (piece, job) = (state.world.piece(reference.piece).ok()?, state.world.job(reference)?);
    let flow = state.world.launch_flow(piece);
    let owner = match &reference.task {
        Some(id) => {
            // A job counts as running until the jobs that its report orders have started.
            let is_own = |job: &JobRef| job.piece == reference.piece && job.task == reference.task;
            let follows_at_once = state.running.iter().any(is_own);
            JobOwner::Task(task_facts(
                state,
                piece,
                piece.find(id).ok()?,
                &job.work,
                &flow,
                follows_at_once,
            ))
        }
        None => JobOwner::Gate(gate_facts(piece)?),
    };
    Some(JobOrder {
        reference: reference.clone(),
        job: job.clone(),
        names: piece.into(),
        flow,
        sandbox: state.sandbox_of(piece).ok()?,
        owner,
    })
}

fn task_facts(
    state: &State,
    piece: &Piece,
    at: TaskKey,
    work: &Work,
    flow: &Flow,
    follows_at_once: bool,
) -> TaskFacts {
    let task = piece.task(at);
    TaskFacts {
        name: task.into(),
        spec: task.spec.clone(),
        attempt_count: task.attempts.len(),
        saved: task.progress.saved().map(str::to_owned),
        has_work: task.progress.has_work(),
        follows_at_once,
        is_verdict: task.is_verdict(),
        leftovers: piece.leftovers(at),
        merges: task.merges().map(str::to_owned),
        briefing: briefing::of(state, piece, at, work, flow),
    }
}

fn gate_facts(piece: &Piece) -> Option<GateFacts> {
    let gating = &piece.record().gating;
    let members = gating.batch().map_or(&[][..], |batch| &batch.members);
    let task = |member: &Member| Some(piece.task(piece.find(&member.task).ok()?));
    let lone_task = match members {
        [lone] => Some((lone.task.clone(), task(lone)?.attempts.len())),
        _ => None,
    };
    let to_stack = |member| task(member).filter(|it| it.has_commits_to_land()).map(TaskName::from);
    let stack = members.iter().skip(1).map(to_stack).collect();
    Some(GateFacts { run: gating.run.clone(), lone_task, stack })
}

pub fn notes_order(state: &State, job: &JobRef) -> Option<Order> {
    let piece = state.world.piece(job.piece).ok()?;
    let task = piece.task(piece.find(job.task.as_ref()?).ok()?);
    Some(Order::SendNotes {
        launch: state.launch_ref(job)?,
        agent: task.agent(piece.flow())?,
        notes: piece.notes_to_send(job).into_iter().cloned().collect(),
        checkout: state.world.project(piece.record().project).ok()?.path.clone().into(),
    })
}
