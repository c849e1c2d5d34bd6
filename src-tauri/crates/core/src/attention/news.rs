//! What happened to a piece since a mark: what landed, what was put right unaided, and the cost.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use specta::Type;

use super::Mark;
use crate::text::headline;
use crate::{Phase, Piece, Task, TaskLine};

const MOST_LINES: usize = 50;
const LINE_CHARS: usize = 200;

/// The kinds of event that [`Piece::news`] reads.
pub const NEWSWORTHY: [&str; 12] = [
    "task_done",
    "task_failed",
    "task_recovering",
    "task_waiting",
    "retry_scheduled",
    "gate_rerun",
    "conversation_lost",
    "patrol_fixed",
    "task_retried",
    "task_continued",
    "task_accepted",
    "task_handed_back",
];

/// An event of the piece.
#[derive(Clone, Copy, Debug)]
pub struct Happening<'a> {
    pub task: Option<&'a str>,
    pub kind: &'a str,
    pub text: &'a str,
}

/// Each list holds its last 50 lines at most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct News {
    /// Each with the first line of its closing words.
    pub landed: Vec<TaskLine>,
    pub landed_count: u32,
    pub recovered: Vec<Mended>,
    /// How many times something was put right.
    pub recovered_count: u32,
    /// The defaults that the agents of the landed tasks chose.
    pub decisions: Vec<TaskLine>,
    #[specta(type = u32)]
    pub cost_usd: f64,
}

/// Trouble that the engine dealt with by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Mended {
    pub task: Option<String>,
    pub title: Option<String>,
    pub cause: String,
    pub how: String,
    pub times: u32,
}

impl Piece {
    /// From its events since the mark, oldest first. `None` if there is nothing to tell.
    pub fn news<'a>(
        &self,
        since: &Mark,
        events: impl Iterator<Item = Happening<'a>>,
    ) -> Option<News> {
        let mut landed = BTreeSet::new();
        let mut mended = BTreeMap::<Option<usize>, Vec<Mended>>::new();
        let mut last_failures = BTreeMap::new();
        for event in events {
            let at = event.task.and_then(|id| self.index.position(id));
            let (cause, how) = match event.kind {
                "task_done" => {
                    landed.extend(at.filter(|at| self.tasks()[*at].is_done()));
                    continue;
                }
                "task_failed" => {
                    last_failures.insert(at, label(event.text));
                    continue;
                }
                // A person stepped in, so what the engine tried before was not enough.
                "task_retried" | "task_continued" | "task_accepted" | "task_handed_back" => {
                    mended.remove(&at);
                    continue;
                }
                "retry_scheduled" => {
                    (last_failures.remove(&at).unwrap_or("Failed".into()), "Retried".into())
                }
                "task_recovering" if event.text.contains('\n') => {
                    (label(event.text), first_step(event.text))
                }
                "task_recovering" => ("Cut short by a shutdown".into(), "Run again".into()),
                "task_waiting" => (label(event.text), "Waited for the provider".into()),
                "gate_rerun" => ("Gate failed".into(), "Run again".into()),
                "conversation_lost" => ("Conversation lost".into(), "Began a new one".into()),
                "patrol_fixed" => ("Found by the patrol".into(), headline(event.text, LINE_CHARS)),
                _ => continue,
            };
            let task = at.map(|at| &self.tasks()[at]);
            count_in(mended.entry(at).or_default(), task, cause, how);
        }
        mended.retain(|at, _| at.is_none_or(|at| !has_come_to_grief(&self.tasks()[at])));
        let recovered: Vec<_> = mended.into_values().flatten().collect();
        landed.retain(|at| Some(*at) != self.judge());

        let before = since.costs.get(&self.record.token).copied().unwrap_or(0.0);
        let cost_usd = (self.cost_usd() - before).max(0.0);
        let has_landed = |line: &TaskLine| {
            self.index.position(&line.task).is_some_and(|at| landed.contains(&at))
        };
        (!landed.is_empty() || !recovered.is_empty() || cost_usd >= 0.005).then(|| News {
            landed: last_of(landed.iter().map(|at| self.tasks()[*at].closing_line()).collect()),
            landed_count: landed.len() as u32,
            recovered_count: recovered.iter().map(|mended| mended.times).sum(),
            recovered: last_of(recovered),
            decisions: last_of(self.decisions().filter(has_landed).collect()),
            cost_usd,
        })
    }
}

fn has_come_to_grief(task: &Task) -> bool {
    matches!(task.phase(), Phase::Failed { .. } | Phase::Skipped { .. })
}

/// One line for each cause, with the last thing that was done about it.
fn count_in(lines: &mut Vec<Mended>, task: Option<&Task>, cause: String, how: String) {
    match lines.iter_mut().find(|line| line.cause == cause) {
        Some(line) if line.how == how => line.times += 1,
        Some(line) => (line.how, line.times) = (how, 1),
        None => lines.push(Mended {
            task: task.map(|task| task.spec.id.clone()),
            title: task.map(|task| task.spec.title().to_owned()),
            cause,
            how,
            times: 1,
        }),
    }
}

/// A failure is told as "Label: reason".
fn label(text: &str) -> String {
    headline(text.split_once(':').map_or(text, |(label, _)| label), LINE_CHARS)
}

/// A first step is told on the last line, as "Repair round, 1 of 2. No retry is spent."
fn first_step(text: &str) -> String {
    let told = text.lines().last().unwrap_or_default();
    let step = told.split(|c: char| c == '.' || c.is_ascii_digit()).next().unwrap_or_default();
    step.trim_end_matches([',', ' ']).to_owned()
}

fn last_of<T>(mut lines: Vec<T>) -> Vec<T> {
    lines.split_off(lines.len().saturating_sub(MOST_LINES))
}
