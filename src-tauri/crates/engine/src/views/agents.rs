//! Lists every process that is running under a keeper.

use reprise_api::LiveAgent;
use reprise_core::flow::Agent;
use reprise_core::{JobRef, Purpose, Refusal, Work};
use reprise_host::Launch;

use crate::handle::Handle;
use crate::state::State;

pub fn live_agents(handle: &Handle) -> Result<Vec<LiveAgent>, Refusal> {
    let candidates = handle.read(|state| {
        let mut jobs: Vec<_> = state.running.iter().collect();
        jobs.sort_by_key(|job| (job.piece, job.id));
        Ok(Vec::from_iter(
            jobs.into_iter().filter_map(|job| state.launch(job).zip(without_pid(state, job))),
        ))
    })?;
    let if_alive = |(launch, agent): (Launch, LiveAgent)| {
        let (pid, pod) = (launch.pid(), reprise_workspace::pod::pod_name(&launch));
        ((pid.is_some() || pod.is_some()) && launch.exit().is_none()).then_some(LiveAgent {
            pid,
            pod,
            ..agent
        })
    };
    Ok(candidates.into_iter().filter_map(if_alive).collect())
}

/// The pid is in the launch's folder, which a query may not read.
fn without_pid(state: &State, reference: &JobRef) -> Option<LiveAgent> {
    let (piece, job) = (state.world.piece(reference.piece).ok()?, state.world.job(reference)?);
    // The gate of a batch is listed under its first task.
    let first = || Some(piece.record().gating.batch()?.members[0].task.clone());
    let task = reference.task.clone().or_else(first);
    let at = task.as_ref().and_then(|id| piece.find(id).ok());
    let attempt = at.and_then(|at| piece.task(at).attempts.last());
    let label = match job.work {
        Work::Launch(_) => {
            &piece.task(at?).agent(piece.flow()).map_or("Shell command".into(), Agent::label)
        }
        Work::Setup | Work::Gate if piece.record().gating.runs_for(&Purpose::Base) => {
            "Check of the base"
        }
        Work::Gate => "Gate",
        Work::Diagnose => "Diagnosis",
        _ => "Setup",
    };
    Some(LiveAgent {
        piece_id: reference.piece,
        piece: piece.record().name.clone(),
        repo: state.world.project(piece.record().project).ok()?.path.clone(),
        task,
        label: label.to_owned(),
        pid: None,
        pod: None,
        started_at: attempt.map(|attempt| attempt.started_at),
        stage: at
            .and_then(|at| state.world.stage(piece, at))
            .or_else(|| state.output.stage(reference)),
        stalled: job.stats.silent_since.is_some(),
    })
}
