//! Reports what waits for a person: holds, parked tasks and stranded pieces.

use reprise_core::transcript::Level;
use reprise_core::{Fate, Holds, Pause, Piece, PieceState, TaskKey, TaskStatus, Trigger, World};

use super::finding::{Problem, Subject};

pub fn awaiting_a_person(world: &World) -> Vec<Problem> {
    let mut all = Vec::new();
    let mut reported_holds = std::collections::BTreeSet::new();
    for piece in world
        .pieces()
        .filter(|piece| !matches!(piece.record().state, PieceState::Draft | PieceState::Done))
    {
        let subject = Subject::of(world, piece);
        let parked = |at| parked_task(piece, at, &subject, world.holds());
        // One press lifts a hold for every piece, so it is reported once.
        let (held, mut problems) = (holds(piece, &subject, world.holds()), Vec::new());
        let is_held = !held.is_empty();
        problems.extend(
            held.into_iter()
                .filter(|(agent, _)| reported_holds.insert(agent.clone()))
                .map(|(_, problem)| problem),
        );
        problems.extend(piece.keys().filter_map(parked));
        problems.extend(stranded(piece, &subject, world.holds(), is_held || !problems.is_empty()));
        all.extend(problems);
    }
    all
}

fn holds(
    piece: &Piece,
    subject: &Subject,
    holds: &Holds,
) -> Vec<(reprise_core::Provider, Problem)> {
    let unprobed = piece.holds(holds).into_iter().filter(|(_, hold)| hold.probe.is_none());
    let problems = unprobed.map(|(provider, hold)| {
        let title = format!("{}. {}", hold.title(provider), hold.cause.reason());
        let problem = match hold.until {
            Some(_) => Problem::new(
                "provider_waiting",
                Level::Info,
                format!("{title} It goes on by itself."),
            ),
            None => {
                let fix = reprise_agents::hold_fix(provider.agent, hold.cause.kind);
                Problem::new("provider_held", Level::Error, format!("{title} {fix}"))
            }
        };
        (provider.clone(), problem.resume(subject))
    });
    problems.collect()
}

fn parked_task(piece: &Piece, at: TaskKey, subject: &Subject, holds: &Holds) -> Option<Problem> {
    let task = piece.task(at);
    let (code, level, text) = match task.status() {
        _ if task.ignores_stop() => {
            ("stop_ignored", Level::Error, "It ignores the request to stop.".to_owned())
        }
        _ if task.progress.job.is_some() => return None,
        TaskStatus::Failed { failure, fate: Fate::AwaitsPerson, .. } => {
            ("task_failed", Level::Warning, format!("It failed. {}", failure.reason()))
        }
        TaskStatus::Blocked(block) => {
            let level = if block.acknowledged { Level::Info } else { Level::Warning };
            ("task_blocked", level, format!("It is blocked. {}", block.failure.reason()))
        }
        TaskStatus::Stopped { unstarted: None } => {
            ("task_stopped", Level::Warning, "It is stopped.".to_owned())
        }
        _ => return None,
    };
    let leading = *piece.task_actions(at, holds).first()?;
    Some(Problem::new(code, level, text).task_action(subject, &task.spec.id, leading))
}

/// Reports a piece that will not go on by itself. A halt is left out if a hold or a parked task
/// already explains it.
fn stranded(
    piece: &Piece,
    subject: &Subject,
    holds: &Holds,
    is_explained: bool,
) -> Option<Problem> {
    use reprise_core::PieceAction::{Advance, Resume};
    let record = piece.record();
    if let Some(pause) = record.pause.as_ref().filter(|_| record.state == PieceState::Paused) {
        let level = match pause {
            Pause::Operator | Pause::Drain => Level::Info,
            Pause::Restored => Level::Warning,
            _ => Level::Error,
        };
        let problem = Problem::new("piece_paused", level, pause.reason()).resume(subject);
        if *pause != Pause::Budget {
            return Some(problem);
        }
        let doubled = format!("piece_budget_usd={:.2}", (piece.cost_usd() * 2.0).max(1.0));
        let command =
            format!("{} && {}", subject.command("config", &[&doubled]), problem.finding.command);
        return Some(problem.resolved_by(command, None));
    }
    if let Some((checkpoint, action)) = piece.checkpoint().zip(piece.checkpoint_action()) {
        let trigger = checkpoint.trigger;
        let text = format!("{}. {}", trigger.title(), piece.checkpoint_reason(trigger));
        let level = if trigger == Trigger::CircuitBreaker { Level::Warning } else { Level::Info };
        let remedy = reprise_api::Remedy::Piece { action };
        let problem = Problem::new("piece_checkpoint", level, text).about(subject, None);
        return Some(problem.resolved_by(subject.command("resume", &[]), Some(remedy)));
    }
    if record.state != PieceState::Halted || is_explained || !piece.is_at_rest() {
        return None;
    }
    let problem = Problem::new(
        "piece_stranded",
        Level::Warning,
        "It is halted, and what is left of it will not start by itself.",
    );
    Some(if piece.actions(holds).contains(&Resume) {
        problem.resume(subject)
    } else {
        let remedy = reprise_api::Remedy::Piece { action: Advance };
        problem.about(subject, None).resolved_by(subject.command("advance", &[]), Some(remedy))
    })
}
