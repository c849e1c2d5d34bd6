//! Gathers what a launch is told of its piece: the spec, its ancestors, and what it is to judge.

use std::path::PathBuf;

use reprise_agents::{Background, RedBase};
use reprise_core::text::{headline, shortened};
use reprise_core::{AgentReport, Duty, Failure, Piece, Task};
use reprise_git::{Repo, Worktree};

use crate::places::Places;

/// Leaves most of a model's context for the files that it reads.
const DIFF_BYTES: usize = 200 << 10;
const MOST_LINES: usize = 500;
const LINE_CHARS: usize = 300;

/// All but what is read from disk, which is too slow for the engine's own thread.
pub struct Gathered {
    pub background: Background,
    range: Option<(String, String)>,
    /// The name of a red tip, and the file with what the gate printed there.
    red_tip: Option<(String, PathBuf)>,
}

impl Gathered {
    pub fn of(piece: &Piece, at: usize, places: &Places) -> Self {
        let (record, task) = (piece.record(), &piece.tasks()[at]);
        let parent = |task: &&Task| {
            Some(&piece.tasks()[piece.find(task.progress.origin.parent.as_ref()?).ok()?])
        };
        let mut ancestors: Vec<_> =
            std::iter::successors(parent(&task), parent).map(output).collect();
        ancestors.reverse();
        let mut background =
            Background { spec_file: record.spec_file.clone(), ancestors, ..Background::default() };
        let branch = format!("refs/heads/{}", record.branch);
        let range = match piece.duty(at) {
            Duty::Work { .. } => None,
            Duty::Review { .. } => {
                background.closing_words = task.closing_words().to_owned();
                background.resolution = task.resolution();
                background.proposal = task.progress.proposal.clone();
                Some((branch, format!("refs/heads/{}", places.task_branch(task))))
            }
            Duty::Judge => {
                background.tasks = bounded(piece.listed().iter().map(task_line));
                background.holes = bounded(piece.holes().into_iter().map(|hole| {
                    format!(
                        "- {}: {}. {}",
                        hole.label,
                        hole.line.title,
                        headline(&hole.line.text, LINE_CHARS)
                    )
                }));
                piece.base_commit().map(|base| (base.to_owned(), branch))
            }
        };
        let red_tip =
            piece.red_tip().map(|red| (piece.red_tip_name(), places.launch(red.job).stdout_path()));
        Self { background, range, red_tip }
    }

    /// Adds the causes of a failed gate that lie outside the task's commits.
    pub fn add_other_causes(&mut self, worktree: &Worktree) {
        self.background.ignored_files = worktree.ignored_work().unwrap_or_default();
        self.background.red_base = self.red_tip.take().map(|(name, output)| RedBase {
            name,
            output: reprise_agents::evidence(&output).unwrap_or_default(),
        });
    }

    pub fn add_diff(&mut self, repo: &Repo) -> Result<(), Failure> {
        let only = &self.background.resolution;
        let diff =
            self.range.as_ref().map(|(from, to)| repo.patch_text(from, to, only, DIFF_BYTES));
        let diff = diff.transpose().map_err(|refusal| {
            Failure::unexplained(format!("The change cannot be read. {}", refusal.message))
        })?;
        self.background.diff = diff.unwrap_or_default();
        Ok(())
    }
}

fn output(task: &Task) -> (String, String) {
    let mut text = task.closing_words().to_owned();
    for report in task.attempts.iter().flat_map(|attempt| &attempt.reports) {
        if let AgentReport::Decision { text: decision } = report {
            text += &format!("\n\nIt decided: {decision}");
        }
    }
    if let Some(commit) = &task.progress.landed {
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
    let more = lines.len().checked_sub(MOST_LINES).filter(|more| *more > 0);
    lines.take(MOST_LINES).chain(more.map(|more| format!("- and {more} more"))).collect()
}
