//! Turns the workspace's updates into inputs for the core, and answers its questions.

use std::thread;

use reprise_api::Change;
use reprise_core::{Code, Input, JobRef, Observation, PieceId, Refusal, Report, World};
use reprise_workspace::{Order, Update};

use crate::engine::{Engine, STORAGE_RETRY};
use crate::handle::Message;
use crate::health;

pub fn receive(engine: &mut Engine, update: Update) {
    match update {
        Update::Report { job, report } if is_final(&report) => finish(engine, job, report),
        Update::Report { job, report } => store_report(engine, job, *report),
        Update::Output { job, stage } => {
            if let Some(stage) = stage {
                engine.stages.insert(job.clone(), stage);
            }
            if let Some(task) = job.task {
                engine.publish(Change::Transcript { piece: job.piece, task });
            }
        }
        Update::WorktreeRemark { job, text } => {
            let text = format!("Task `{}`: {text}", job.task.unwrap_or_default());
            tracing::info!(text, "a remark on a worktree");
            remark(engine, job.piece, "worktree_remark", text);
        }
        Update::PromptIgnored { piece, fault: Refusal { message, hint, .. } } => {
            let text = format!("{message} It is left out. {}", hint.unwrap_or_default());
            remark(engine, piece, "prompt_ignored", text);
        }
        Update::MayLaunch(job) => {
            let may_go_on = !is_held_back(&engine.world, &job);
            engine.workspace.send(Order::Answer { job, may_go_on });
        }
        Update::MayTidy(job) => engine.jobs.waiting_to_tidy.push(job),
        Update::SpareCount { piece, ready } => engine.spares.set_ready(piece, ready),
        Update::SpareOrderDone { piece, ready, succeeded } => {
            engine.spares.end_order(piece, ready, succeeded);
        }
    }
}

/// Tells the core of lost work or a full disk before it gets the job's final report, so that it does
/// not blame the task. Both checks read the disk, so they run off the loop.
fn finish(engine: &mut Engine, job: JobRef, report: Box<Report>) {
    let (handle, branch_check) = (engine.handle.clone(), engine.jobs.branch_checks.remove(&job));
    thread::spawn(move || {
        branch_check.into_iter().for_each(|check| check.run(&handle));
        health::pause_if_disk_is_to_blame(&handle, &job, &report);
        handle.send(Message::JobFinished { job, report });
    });
}

/// Gives a report to the core. One that cannot be stored, as on a full disk, is tried again until it
/// can, and the job's later reports wait behind it.
pub fn store_report(engine: &mut Engine, job: JobRef, report: Report) {
    let must_wait = engine.jobs.unstored.iter().any(|(earlier, _)| *earlier == job) || {
        let input = Input::Report { job: job.clone(), report: report.clone() };
        engine.apply(input, None).is_err_and(|refusal| refusal.code == Code::Storage)
    };
    if must_wait {
        if engine.jobs.unstored.is_empty() {
            let handle = engine.handle.clone();
            thread::spawn(move || {
                thread::sleep(STORAGE_RETRY);
                handle.send(Message::RetryReports);
            });
        }
        engine.jobs.unstored.push((job, report));
    } else if is_final(&report) {
        engine.running.remove(&job);
        engine.stages.remove(&job);
        engine.jobs.landings.remove(&job);
    }
}

pub fn retry_reports(engine: &mut Engine) {
    for (job, report) in std::mem::take(&mut engine.jobs.unstored) {
        store_report(engine, job, report);
    }
}

fn is_final(report: &Report) -> bool {
    !matches!(report, Report::Sign(_))
}

/// Whether a pause or a checkpoint keeps the job's task from launching.
fn is_held_back(world: &World, job: &JobRef) -> bool {
    let (Ok(piece), Some(id)) = (world.piece(job.piece), &job.task) else { return false };
    world.job(job).is_some() && piece.find(id).is_ok_and(|at| !piece.may_start(at))
}

fn remark(engine: &mut Engine, piece: PieceId, kind: &'static str, text: String) {
    let observation = Observation::Remark { kind, text };
    let _ = engine.apply(Input::Observe { piece, observation }, None);
}
