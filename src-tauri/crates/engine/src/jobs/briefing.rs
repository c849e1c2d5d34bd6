//! Gathers what an agent is told about its task, its piece and the work that it reviews.

use reprise_core::flow::AgentChoice;
use reprise_core::flow::{Agent, Flow};
use reprise_core::text::{headline, shortened};
use reprise_core::{Account, Action, AgentReport, Duty, JobId, Piece, Step, Task, TaskKey, Work};
use reprise_workspace::{Briefing, DiagnosisBriefing, LaunchBriefing, PromptContext};

use crate::places::Places;
use crate::state::State;

const MAX_LINES: usize = 500;
const LINE_CHARS: usize = 300;

pub fn of(state: &State, piece: &Piece, at: TaskKey, work: &Work, flow: &Flow) -> Briefing {
    let task = piece.task(at);
    match work {
        Work::Launch(order) => {
            let agent = task.agent(flow);
            let is_new = order.resume.is_none() && !task.only_reads();
            let earlier = task.attempts.iter().rfind(|attempt| attempt.turns > 0);
            Briefing::Launch(Box::new(LaunchBriefing {
                agent,
                model: task.present_model().map(str::to_owned),
                duty: piece.duty(at),
                timeout: if task.only_reads() {
                    flow.review_timeout.0
                } else {
                    task.timeout(flow).0
                },
                earlier_account: agent.and_then(|agent| earlier_account(state, piece, agent)),
                gate: task.gate(flow).map(str::to_owned),
                last_gate: last_gate(task),
                takes_over_from: earlier.filter(|it| is_new && it.agent != agent).cloned(),
                context: prompt_context(piece, at, &Places::of(piece, &state.folder)),
            }))
        }
        Work::Handoff(_) => Briefing::Handoff(task.attempts.last().cloned().map(Box::new)),
        Work::Diagnose => {
            let AgentChoice { agent, model } = piece.diagnoser(at);
            let mut actions = piece.status_actions(at, state.world.holds());
            actions.retain(|action| *action != Action::Diagnose);
            Briefing::Diagnosis(Box::new(DiagnosisBriefing {
                agent,
                model,
                earlier_account: earlier_account(state, piece, agent),
                last_gate: last_gate(task),
                failure: task.failure().cloned(),
                attempts: task.attempts.clone(),
                actions,
            }))
        }
        _ => Briefing::None,
    }
}

/// Returns the account that paid under an earlier engine, unless a client has since given this
/// engine the piece's environment.
fn earlier_account(state: &State, piece: &Piece, agent: Agent) -> Option<Account> {
    let record = piece.record();
    record.accounts.get(&agent).filter(|_| !state.environments.contains_key(&record.id)).cloned()
}

/// Returns the task's last run of the gate, unless an agent has worked since and made it outdated.
fn last_gate(task: &Task) -> Option<JobId> {
    let mut steps = task.attempts.iter().flat_map(|attempt| &attempt.steps).rev();
    match steps
        .find(|step| matches!(step, Step::Gate(_) | Step::GateSetup(_) | Step::Launch { .. }))?
    {
        Step::Gate(job) | Step::GateSetup(job) => Some(*job),
        _ => None,
    }
}

fn prompt_context(piece: &Piece, at: TaskKey, places: &Places) -> PromptContext {
    let (record, task) = (piece.record(), piece.task(at));
    let parent =
        |task: &&Task| Some(piece.task(piece.find(task.progress.origin.parent.as_ref()?).ok()?));
    let mut ancestors: Vec<_> = std::iter::successors(parent(&task), parent).map(output).collect();
    ancestors.reverse();
    let closing_words =
        |need: &Task| (need.spec.title().to_owned(), need.closing_words().to_owned());
    let mut context = PromptContext {
        goal: piece.definition().goal.clone(),
        spec_file: piece.definition().spec_file.clone(),
        leaves_out_work: piece.leaves_out_work_of(at),
        needs: piece.needs(at).map(closing_words).collect(),
        ancestors,
        red_tip: piece.red_tip().map(|red| (piece.red_tip_name(), red.job)),
        ..PromptContext::default()
    };
    let branch = format!("refs/heads/{}", record.branch);
    match piece.duty(at) {
        Duty::Work { .. } => {}
        Duty::Review { .. } => {
            context.closing_words = task.closing_words().to_owned();
            context.resolution = task.resolution();
            context.proposal = task.progress.proposal.clone();
            context.diff_range = Some((branch, format!("refs/heads/{}", places.task_branch(task))))
                .filter(|_| !context.leaves_out_work);
        }
        Duty::Verdict => {
            context.tasks = bounded(piece.tasks().iter().map(task_line));
            context.holes = bounded(piece.holes().into_iter().map(|hole| {
                let text = headline(&hole.line.text, LINE_CHARS);
                format!("- {}: {}. {text}", hole.label, hole.line.title)
            }));
            context.diff_range = piece.base_commit().map(|base| (base.to_owned(), branch));
        }
    }
    context
}

fn output(task: &Task) -> (String, String) {
    let mut text = task.closing_words().to_owned();
    for report in task.attempts.iter().flat_map(|attempt| &attempt.reports) {
        if let AgentReport::Decision { text: decision } = report {
            text += &format!("\n\nIt decided: {decision}");
        }
    }
    if let Some(reprise_core::Landed { commit, .. }) = &task.progress.landed {
        text += &format!("\n\nIts work ends in commit {commit}.");
    }
    (task.spec.title().to_owned(), text)
}

fn task_line(task: &Task) -> String {
    let asked = task.spec.command.as_ref().or(task.spec.brief.as_ref());
    let asked = asked.map(|asked| shortened(asked, LINE_CHARS).replace('\n', " "));
    let state = if task.is_done() { "done" } else { "not done" };
    format!("- {} ({state}): {}", task.spec.title(), asked.unwrap_or_default())
}

fn bounded(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().checked_sub(MAX_LINES).filter(|more| *more > 0);
    lines.take(MAX_LINES).chain(more.map(|more| format!("- and {more} more"))).collect()
}
