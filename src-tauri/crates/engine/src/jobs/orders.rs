//! Builds the workspace's orders from the world.

use reprise_core::flow::Flow;
use reprise_core::{Environment, JobRef, Member, Piece, ProjectId, Refusal, Work, World};
use reprise_workspace::{
    GateFacts, JobOrder, JobOwner, LaunchRef, Order, SandboxSettings, TaskFacts, TaskName,
};

use super::briefing;
use crate::engine::Engine;

pub fn job_order(engine: &Engine, reference: &JobRef) -> Option<JobOrder> {
    let (piece, job) = (engine.world.piece(reference.piece).ok()?, engine.world.job(reference)?);
    let flow = engine.world.launch_flow(piece);
    let owner = match &reference.task {
        Some(id) => {
            JobOwner::Task(task_facts(engine, piece, piece.find(id).ok()?, &job.work, &flow))
        }
        None => JobOwner::Gate(gate_facts(piece)?),
    };
    Some(JobOrder {
        reference: reference.clone(),
        job: job.clone(),
        names: piece.into(),
        flow,
        sandbox: sandbox_of(engine, piece).ok()?,
        owner,
    })
}

fn task_facts(engine: &Engine, piece: &Piece, at: usize, work: &Work, flow: &Flow) -> TaskFacts {
    let task = &piece.tasks()[at];
    TaskFacts {
        name: task.into(),
        spec: task.spec.clone(),
        attempt_count: task.attempts.len(),
        saved: task.progress.saved.clone(),
        has_work: task.progress.has_work,
        is_verdict: task.is_judge(),
        leftovers: piece.leftovers(at),
        merges: task.merges().map(str::to_owned),
        briefing: briefing::of(engine, piece, at, work, flow),
    }
}

fn gate_facts(piece: &Piece) -> Option<GateFacts> {
    let gating = &piece.record().gating;
    let members = gating.batch().map_or(&[][..], |batch| &batch.members);
    let task = |member: &Member| Some(&piece.tasks()[piece.find(&member.task).ok()?]);
    let lone_task = match members {
        [lone] => Some((lone.task.clone(), task(lone)?.attempts.len())),
        _ => None,
    };
    let to_stack = |member| task(member).filter(|it| it.has_commits_to_land()).map(TaskName::from);
    let stack = members.iter().skip(1).map(to_stack).collect();
    Some(GateFacts { run: gating.run.clone(), lone_task, stack })
}

pub fn notes_order(world: &World, job: &JobRef) -> Option<Order> {
    let piece = world.piece(job.piece).ok()?;
    let task = &piece.tasks()[piece.find(job.task.as_ref()?).ok()?];
    Some(Order::SendNotes {
        launch: launch_of(world, job)?,
        agent: task.agent(piece.flow())?,
        notes: piece.notes_to_post(job).into_iter().cloned().collect(),
        checkout: world.project(piece.record().project).ok()?.path.clone().into(),
    })
}

/// Returns `None` for a job that only runs git, and for one that is over.
pub fn launch_of(world: &World, job: &JobRef) -> Option<LaunchRef> {
    match world.job(job)?.work {
        Work::Prepare(_)
        | Work::Launch(_)
        | Work::Setup
        | Work::Gate
        | Work::Recover
        | Work::Diagnose => Some(LaunchRef {
            token: world.piece(job.piece).ok()?.record().token.clone(),
            job: job.id,
        }),
        Work::Handoff(_)
        | Work::Merge { .. }
        | Work::Seal { .. }
        | Work::Rebase
        | Work::Land { .. }
        | Work::Tidy(_)
        | Work::CheckOut
        | Work::RemoveCheckout
        | Work::Clean => None,
    }
}

pub fn sandbox_of(engine: &Engine, piece: &Piece) -> Result<SandboxSettings, Refusal> {
    let environment = engine.environment(piece.record().id).clone();
    sandbox_settings(&engine.world, piece.record().project, piece.flow(), environment)
}

pub fn sandbox_settings(
    world: &World,
    project: ProjectId,
    flow: &Flow,
    environment: Environment,
) -> Result<SandboxSettings, Refusal> {
    let others = world.projects().filter(|other| other.id != project);
    Ok(SandboxSettings {
        is_on: flow.is_sandboxed(),
        allow: flow.allow.clone(),
        environment,
        project,
        checkout: world.project(project)?.path.clone().into(),
        other_projects: others.map(|other| other.path.clone().into()).collect(),
    })
}
