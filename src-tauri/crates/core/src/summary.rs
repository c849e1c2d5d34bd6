//! What a person reads at a checkpoint and in Review. It is drawn from the record, by no agent.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Denial;
use crate::text::{headline, shortened};
use crate::{
    AgentReport, Piece, PlanState, ReviewOutcome, SprintPhase, Task, TaskStatus, VerdictOutcome,
};

/// The most lines of one kind in a summary.
const MOST_LINES: usize = 100;
const LANDED_CHARS: usize = 200;

/// The most urgent first. Each list holds at most 100 lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Summary {
    /// Blocked tasks with their questions, and then failed ones.
    pub blocked: Vec<TaskLine>,
    pub anomalies: Vec<TaskLine>,
    pub decisions: Vec<TaskLine>,
    /// The last tasks that landed, each with the first line of its closing words.
    pub landed: Vec<TaskLine>,
    pub landed_count: u32,
    #[specta(type = u32)]
    pub cost_usd: f64,
}

/// Something about a task, with the transcript that tells more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskLine {
    pub task: String,
    pub title: String,
    /// From 1. `None` if it has not run.
    pub attempt: Option<u32>,
    pub text: String,
}

/// Something that the piece's result lacks, or that was not checked as usual.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Hole {
    pub kind: HoleKind,
    pub label: String,
    #[serde(flatten)]
    pub line: TaskLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum HoleKind {
    Failed,
    Skipped,
    AcceptedByHand,
    Degraded,
    /// Only before Review.
    Unfinished,
}

impl HoleKind {
    fn label(self) -> &'static str {
        match self {
            Self::Failed => "Failed",
            Self::Skipped => "Skipped",
            Self::AcceptedByHand => "Accepted by hand",
            Self::Degraded => "Degraded",
            Self::Unfinished => "Unfinished",
        }
    }
}

impl Task {
    fn line(&self, text: impl Into<String>) -> TaskLine {
        TaskLine {
            task: self.spec.id.clone(),
            title: self.spec.title().to_owned(),
            attempt: Some(self.attempts.len() as u32).filter(|count| *count > 0),
            text: text.into(),
        }
    }

    pub(crate) fn closing_line(&self) -> TaskLine {
        self.line(headline(self.closing_words(), LANDED_CHARS))
    }

    fn hole(&self, kind: HoleKind, text: impl Into<String>) -> Hole {
        Hole { kind, label: kind.label().to_owned(), line: self.line(text) }
    }

    fn own_hole(&self) -> Option<Hole> {
        Some(match self.status() {
            TaskStatus::Failed { failure, .. } => {
                self.hole(HoleKind::Failed, self.describe(failure))
            }
            TaskStatus::Skipped { with_need: true } => {
                self.hole(HoleKind::Skipped, "A task that it needs is not done.")
            }
            TaskStatus::Skipped { .. } => self.hole(HoleKind::Skipped, "You left it out."),
            TaskStatus::Done { by_hand: true, .. } => {
                self.hole(HoleKind::AcceptedByHand, "It landed without the gate or a reviewer.")
            }
            TaskStatus::Done { .. } => {
                let opinion = self.progress.reviews.last()?.opinion.as_ref();
                let opinion = opinion.filter(|it| it.outcome == ReviewOutcome::Degraded)?;
                self.hole(HoleKind::Degraded, format!("It landed unreviewed. {}", opinion.summary))
            }
            _ => self.hole(HoleKind::Unfinished, "It has not landed."),
        })
    }
}

impl Piece {
    pub fn summary(&self) -> Summary {
        let stuck = |is_blocked: bool| {
            self.tasks().iter().filter_map(move |task| match task.status() {
                TaskStatus::Blocked(block) if is_blocked => {
                    Some(task.line(task.describe(&block.failure)))
                }
                TaskStatus::Failed { failure, .. } if !is_blocked => {
                    Some(task.line(task.describe(failure)))
                }
                _ => None,
            })
        };
        let landed = self.tasks().iter().filter(|task| task.is_done() && !task.spec.done);
        let landed_count = landed.clone().count();

        Summary {
            blocked: stuck(true).chain(stuck(false)).take(MOST_LINES).collect(),
            anomalies: self.anomalies().take(MOST_LINES).collect(),
            decisions: self.decisions().take(MOST_LINES).collect(),
            landed: landed
                .skip(landed_count.saturating_sub(MOST_LINES))
                .map(Task::closing_line)
                .collect(),
            landed_count: landed_count as u32,
            cost_usd: self.cost_usd(),
        }
    }

    pub fn holes(&self) -> Vec<Hole> {
        let verdict = self.record.lifecycle.verdict.as_ref();
        let degraded = verdict.filter(|verdict| verdict.outcome == VerdictOutcome::Degraded);
        let of_verdict = degraded
            .zip(self.verdict_task())
            .map(|(verdict, task)| task.hole(HoleKind::Degraded, &verdict.summary));
        self.tasks()
            .iter()
            .filter_map(Task::own_hole)
            .chain(self.never_made())
            .chain(of_verdict)
            .collect()
    }

    /// What a person left out by going on to Review, or closing the piece, before it became a task.
    fn never_made(&self) -> impl Iterator<Item = Hole> {
        let lifecycle = &self.record.lifecycle;
        let dropped = self.planning().plans.iter().filter(|plan| plan.state == PlanState::Dropped);
        let of_plans = dropped.filter_map(|plan| {
            let author = self.task(self.index.key_of(plan.authors.last()?)?);
            let titles: Vec<_> = plan.tasks.iter().map(|it| it.task.title()).collect();
            let text = format!(
                "What it proposed was never made: {}.",
                shortened(&titles.join(", "), LANDED_CHARS)
            );
            (!titles.is_empty()).then(|| author.hole(HoleKind::Skipped, text))
        });
        let integrate = SprintPhase::Integrate;
        let is_left_out = lifecycle.cut_short
            && self.flow().phases.contains(&integrate)
            && lifecycle.sprint().is_some_and(|sprint| sprint.phase < integrate);
        let text = "The built tasks were never checked together.".to_owned();
        let line = TaskLine {
            task: integrate.name().into(),
            title: integrate.label().into(),
            attempt: None,
            text,
        };
        let kind = HoleKind::Skipped;
        of_plans.chain(is_left_out.then(|| Hole { kind, label: kind.label().to_owned(), line }))
    }

    /// The defaults that agents reported choosing.
    pub fn decisions(&self) -> impl Iterator<Item = TaskLine> {
        self.reported(|report| match report {
            AgentReport::Decision { text } => Some(text.clone()),
            _ => None,
        })
    }

    /// The tasks that are done with no change, each with the reason that its agent reported.
    pub fn unchanged(&self) -> impl Iterator<Item = TaskLine> {
        self.tasks()
            .iter()
            .filter(|task| matches!(task.status(), TaskStatus::Done { by_hand: false, .. }))
            .filter_map(|task| Some(task.line(task.attempts.last()?.why_unchanged()?)))
    }

    /// What has landed, but deserves a second look.
    pub fn cautions(&self) -> impl Iterator<Item = TaskLine> {
        self.tasks().iter().filter(|task| task.is_done()).flat_map(|task| {
            let cautions = &task.progress.cautions;
            let flaky = cautions.passed_second_run.then(|| {
                task.line("The gate passed only on its second run, so a test may be flaky.")
            });
            let overlaps = cautions.setup_overlaps.iter().map(|path| {
                task.line(format!(
                    "The task and `setup` edited the same lines of `{path}`. The task's version landed."
                ))
            });
            let permissions = cautions.other_permissions.iter().map(|text| task.line(text));
            flaky.into_iter().chain(overlaps).chain(permissions)
        })
    }

    /// Who worked or reviewed in place of a task's first choice, and why.
    pub fn stand_ins(&self) -> impl Iterator<Item = TaskLine> {
        self.all_tasks().flat_map(|task| {
            let line = |attempt, text| TaskLine { attempt: Some(attempt), ..task.line(text) };
            let attempts = task.attempts.iter().zip(1..);
            let own = attempts.filter_map(move |(it, number)| {
                Some(line(number, it.stand_in.as_ref()?.sentence()))
            });
            own.chain(task.progress.reviews.iter().filter_map(move |review| {
                let text = format!("As its reviewer, {}", review.stand_in.as_ref()?.sentence());
                Some(line(review.attempt, text))
            }))
        })
    }

    /// The calls that agents were denied, each with what would permit it.
    pub fn denials(&self) -> impl Iterator<Item = TaskLine> {
        self.tasks().iter().flat_map(|task| {
            let attempts = task.attempts.iter().zip(1..);
            let all =
                attempts.flat_map(|(it, number)| it.denials.iter().map(move |it| (it, number)));
            all.map(|(Denial { call, allow }, number)| {
                let fix = match allow {
                    Some(item) => format!("add `{item}` to `allow`"),
                    None => "widen `permissions`".to_owned(),
                };
                let text = format!("{call} was denied. To permit it, {fix}.");
                TaskLine { attempt: Some(number), ..task.line(text) }
            })
        })
    }

    pub fn anomalies(&self) -> impl Iterator<Item = TaskLine> {
        self.reported(|report| match report {
            AgentReport::Anomaly { kind, key, text } => Some(format!("{kind} ({key}): {text}")),
            _ => None,
        })
    }

    fn reported(
        &self,
        words: fn(&AgentReport) -> Option<String>,
    ) -> impl Iterator<Item = TaskLine> {
        self.tasks().iter().flat_map(move |task| {
            task.attempts.iter().zip(1..).flat_map(move |(attempt, number)| {
                let texts = attempt.reports.iter().filter_map(words);
                texts.map(move |text| TaskLine { attempt: Some(number), ..task.line(text) })
            })
        })
    }
}
