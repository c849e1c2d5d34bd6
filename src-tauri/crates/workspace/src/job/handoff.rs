//! Looks at what a conversation left, and chooses or writes the note for the next one.

use reprise_agents::{HandoffFacts, OutputWatcher, transcript};
use reprise_core::flow::Agent;
use reprise_core::{Attempt, Failure, HandedOff, HandoffOrder, Step, StopReason, WRAP_UP_CALLS};
use reprise_git::Worktree;
use reprise_host::Launch;

use super::runner::Runner;
use crate::places::Places;
use crate::transcript::transcript_parts;

const ITEMS_LISTED: usize = 30;

pub fn run(
    runner: &Runner,
    worktree: &Worktree,
    order: &HandoffOrder,
    attempt: Option<&Attempt>,
) -> Result<HandedOff, Failure> {
    let summary = worktree.work_summary(order.commit_since)?;
    let launch = attempt.and_then(|attempt| last_launch(attempt, runner.places));
    let shortfall = order.commit_since.and_then(|_| {
        let ran_out = launch.is_some_and(|(agent, launch)| ran_out_of_calls(agent, &launch));
        shortfall(ran_out, summary.real_commit.is_some())
    });
    let agents_note = order.words.clone().filter(|it| shortfall.is_none() && !it.trim().is_empty());
    let note = agents_note.map_or_else(|| written_note(runner, worktree, attempt), Ok)?;
    Ok(HandedOff { note, shortfall })
}

/// The note that Reprise writes for an agent that left none.
pub fn written_note(
    runner: &Runner,
    worktree: &Worktree,
    attempt: Option<&Attempt>,
) -> Result<String, Failure> {
    let summary = worktree.work_summary(None)?;
    let parts = attempt.map(|attempt| transcript_parts(attempt, runner.places, &[]));
    let recap = transcript::recap(&parts.unwrap_or_default()).unwrap_or_default();
    Ok(runner.templates().handoff_note(HandoffFacts {
        commits: &listed(&summary.commits),
        parked: &listed(&summary.uncommitted),
        last_words: recap.last_words.as_deref().unwrap_or("None."),
    }))
}

fn last_launch(attempt: &Attempt, places: &Places) -> Option<(Agent, Launch)> {
    attempt.steps.iter().rev().find_map(|step| match step {
        Step::Launch { job, .. } => Some((attempt.agent?, places.launch(*job))),
        _ => None,
    })
}

/// Returns whether a wrap-up used more tool calls than it may. The output is checked too, because
/// the agent may have ended before a stop could reach it, as when no engine was running.
fn ran_out_of_calls(agent: Agent, launch: &Launch) -> bool {
    let status = || OutputWatcher::new(agent, launch.stdout_path(), false).advance(&mut || None);
    launch.exit().is_some_and(|exit| exit.stopped_for == Some(StopReason::WrapUpSpent))
        || status().wrap_up_calls.is_some_and(|calls| calls > WRAP_UP_CALLS)
}

fn shortfall(ran_out: bool, has_committed: bool) -> Option<String> {
    let calls = format!("The wrap-up's {WRAP_UP_CALLS} tool calls ran out");
    let what = match (ran_out, has_committed) {
        (false, true) => return None,
        (false, false) => "No real commit came of the wrap-up".to_owned(),
        (true, true) => calls,
        (true, false) => format!("{calls} and no real commit came"),
    };
    Some(format!("{what}, so Reprise wrote the handoff note."))
}

fn listed(items: &[String]) -> String {
    let mut lines: Vec<_> =
        items.iter().take(ITEMS_LISTED).map(|item| format!("- {item}")).collect();
    match items.len() {
        0 => lines.push("- None.".into()),
        count if count > ITEMS_LISTED => {
            lines.push(format!("- And {} more.", count - ITEMS_LISTED))
        }
        _ => {}
    }
    lines.join("\n")
}
