//! What happened to a piece since a mark: what landed, what was put right unaided, and the cost.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use specta::Type;

use super::Mark;
use crate::text::headline;
use crate::{EventKind, LogEntry, Piece, Task, TaskKey, TaskLine};

const MOST_LINES: usize = 50;
const LINE_CHARS: usize = 200;
const WAITED: &str = "Waited for the provider";

/// The kinds of event that [`Piece::news`] reads.
pub const NEWSWORTHY: [EventKind; 15] = [
    EventKind::StandInStarted,
    EventKind::TaskDone,
    EventKind::TaskFailed,
    EventKind::TaskRecovering,
    EventKind::TaskWaiting,
    EventKind::RetryScheduled,
    EventKind::GateRerun,
    EventKind::ConversationLost,
    EventKind::PatrolFixed,
    EventKind::TaskRetried,
    EventKind::TaskContinued,
    EventKind::TaskAccepted,
    EventKind::TaskHandedBack,
    EventKind::TaskUnblocked,
    EventKind::TaskApproved,
];

/// Each list holds its last 50 lines at most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct News {
    /// The tasks that landed, each with the first line of its closing words.
    pub landed: Vec<TaskLine>,
    pub landed_count: u32,
    pub recovered: Vec<AutoRecovery>,
    /// How many times something was put right.
    pub recovered_count: u32,
    /// The defaults that the agents of the finished tasks chose.
    pub decisions: Vec<TaskLine>,
    /// Who worked on the finished tasks in place of their first choice, and why.
    pub stand_ins: Vec<TaskLine>,
    #[specta(type = u32)]
    pub cost_usd: f64,
}

/// Trouble that the engine dealt with by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AutoRecovery {
    pub task: Option<String>,
    pub title: Option<String>,
    pub cause: String,
    pub how: String,
    pub times: u32,
}

impl Piece {
    /// Builds the news from the piece's events since the mark, oldest first. It is `None` if there
    /// is none.
    pub fn news<'a>(
        &self,
        since: &Mark,
        events: impl Iterator<Item = &'a LogEntry>,
    ) -> Option<News> {
        let mut done = BTreeSet::new();
        let mut recoveries = BTreeMap::<Option<TaskKey>, Vec<AutoRecovery>>::new();
        let mut last_failures = BTreeMap::new();
        for event in events {
            use EventKind::*;
            let at = event.task.as_ref().and_then(|id| self.index.key_of(id));
            let setback = event.setback.as_ref();
            let cause = setback.map_or("Failed", |setback| &setback.cause);
            let (cause, how) = match event.kind {
                TaskDone => {
                    done.extend(at.filter(|at| self.task(*at).is_done()));
                    continue;
                }
                TaskFailed => {
                    last_failures.insert(at, cause);
                    continue;
                }
                // A person stepped in, so what the engine tried before was not enough.
                TaskRetried | TaskContinued | TaskAccepted | TaskHandedBack | TaskUnblocked
                | TaskApproved => {
                    recoveries.remove(&at);
                    continue;
                }
                StandInStarted => {
                    // The task did not wait after all. Without a setback, a person moved it.
                    let lines = recoveries.entry(at).or_default();
                    let waits = [WAITED, crate::Remedy::AwaitReset.label()];
                    let had_waited =
                        lines.extract_if(.., |line| waits.contains(&&*line.how)).count() > 0;
                    if setback.is_none() || !(had_waited || last_failures.remove(&at).is_some()) {
                        continue;
                    }
                    (cause, "Went to the fallback")
                }
                RetryScheduled => (last_failures.remove(&at).unwrap_or(cause), "Retried"),
                TaskRecovering if let Some(remedy) = setback.and_then(|it| it.remedy) => {
                    (cause, remedy.label())
                }
                TaskWaiting => (cause, WAITED),
                GateRerun => ("Gate failed", "Run again"),
                ConversationLost => ("Conversation lost", "Began a new one"),
                PatrolFixed => ("Found by the patrol", &*event.text),
                _ => continue,
            };
            let (cause, how) = (cause.to_owned(), headline(how, LINE_CHARS));
            let task = at.map(|at| self.task(at));
            count_in(recoveries.entry(at).or_default(), task, cause, how);
        }
        // Trouble is over only once its task is done.
        recoveries.retain(|at, _| at.is_some_and(|at| done.contains(&at)));
        let has_new_work = |at: &TaskKey| {
            let task = self.task(*at);
            task.landed_attempt() == Some(task.attempts.len() as u32)
        };
        let landed: BTreeSet<_> = done.iter().copied().filter(has_new_work).collect();
        let recovered: Vec<_> = recoveries.into_values().flatten().collect();

        let before = since.costs.get(&self.record.token).copied().unwrap_or(0.0);
        let cost_usd = (self.cost_usd() - before).max(0.0);
        let is_done =
            |line: &TaskLine| self.index.key_of(&line.task).is_some_and(|at| done.contains(&at));
        (!landed.is_empty() || !recovered.is_empty() || cost_usd >= 0.005).then(|| News {
            landed: last_of(landed.iter().map(|at| self.task(*at).closing_line()).collect()),
            landed_count: landed.len() as u32,
            recovered_count: recovered.iter().map(|line| line.times).sum(),
            recovered: last_of(recovered),
            decisions: last_of(self.decisions().filter(is_done).collect()),
            stand_ins: last_of(self.stand_ins().filter(is_done).collect()),
            cost_usd,
        })
    }
}

/// One line for each cause and what was done about it.
fn count_in(lines: &mut Vec<AutoRecovery>, task: Option<&Task>, cause: String, how: String) {
    match lines.iter_mut().find(|line| line.cause == cause && line.how == how) {
        Some(line) => line.times += 1,
        None => lines.push(AutoRecovery {
            task: task.map(|task| task.spec.id.clone()),
            title: task.map(|task| task.spec.title().to_owned()),
            cause,
            how,
            times: 1,
        }),
    }
}

fn last_of<T>(mut lines: Vec<T>) -> Vec<T> {
    lines.split_off(lines.len().saturating_sub(MOST_LINES))
}
