//! What planners, reviewers and the verdict are told.

use reprise_core::spec::{SpecFile, TaskSpec};
use reprise_core::{Duty, SprintPhase};

use super::{Writer, non_blank, path_list};

/// What a launch knows of its piece beyond its own task. Each text is ready to show.
#[derive(Clone, Debug, Default)]
pub struct Background {
    /// What another agent left, for the one that takes over from it.
    pub handoff_note: Option<String>,
    pub spec_file: Option<SpecFile>,
    /// Nothing that the task commits will land, since it only plans.
    pub leaves_out_work: bool,
    /// The title and the output of the task that proposed this one, of the task that proposed that,
    /// and so on. The earliest is first.
    pub ancestors: Vec<(String, String)>,
    /// For a reviewer: the closing message of the task's agent, and the tasks that it proposes.
    pub closing_words: String,
    pub proposal: Vec<TaskSpec>,
    /// For a reviewer or the verdict.
    pub diff: String,
    /// For the verdict: one line for each task, and for each hole.
    pub tasks: Vec<String>,
    pub holes: Vec<String>,
    /// For a repair after a failed gate: new files of the task's that git ignores.
    pub ignored_files: Vec<String>,
    /// For a repair after a failed gate.
    pub red_base: Option<RedBase>,
    /// For a reviewer that has approved the task before: the paths of a conflict resolved since.
    pub resolution: Vec<String>,
}

/// A base on which the gate fails without any task's work.
#[derive(Clone, Debug)]
pub struct RedBase {
    pub name: String,
    /// What the gate printed there.
    pub output: String,
}

impl Writer<'_> {
    pub(super) fn purpose(&self) -> Vec<String> {
        let (assignment, templates) = (self.assignment, self.templates);
        let background = assignment.background;
        let has_share = match assignment.duty {
            Duty::Work { phase, .. } => {
                phase == SprintPhase::Build || !background.ancestors.is_empty()
            }
            _ => false,
        };
        let name = if has_share { "goal" } else { "whole-goal" };
        let goal = non_blank(assignment.goal).map(|goal| templates.fill(name, &[("goal", goal)]));
        let spec = background.spec_file.as_ref().map(|SpecFile { name, text }| {
            templates.fill("spec-file", &[("name", name), ("text", text.trim())])
        });
        let heading = (!background.ancestors.is_empty()).then(|| self.template("parents"));
        let ancestors = background.ancestors.iter().map(|(title, said)| self.summary(title, said));
        goal.into_iter().chain(spec).chain(heading).chain(ancestors).collect()
    }

    pub(super) fn phase(&self) -> Vec<String> {
        let Duty::Work { phase, .. } = self.assignment.duty else { return Vec::new() };
        let document =
            if self.assignment.background.leaves_out_work { "plan-left-out" } else { "plan-kept" };
        let document = (phase == SprintPhase::Plan).then(|| self.template(document));
        [self.template(&format!("phase/{}", phase.name()))].into_iter().chain(document).collect()
    }

    pub(super) fn proposal_request(&self) -> Option<String> {
        let Duty::Work { proposes: Some(next), .. } = self.assignment.duty else { return None };
        Some(self.templates.fill("propose", &[("phase", next.name())]))
    }

    pub(super) fn replan(&self, earlier: &[TaskSpec], feedback: Option<&str>) -> String {
        let feedback = non_blank(feedback).unwrap_or("Nothing. Try another way to split the work.");
        self.templates.fill("replan", &[("earlier", &listed(earlier)), ("feedback", feedback)])
    }

    pub(super) fn review(&self, phase: SprintPhase) -> Vec<String> {
        let (task, background) = (self.assignment.task, self.assignment.background);
        let brief = match &task.command {
            Some(command) => format!("It is this shell command, with no agent:\n\n{command}"),
            None => task.brief.as_deref().unwrap_or_default().trim().to_owned(),
        };
        let summary = non_blank(Some(&background.closing_words)).unwrap_or("It left no summary.");
        let values = [("title", task.title()), ("brief", &brief), ("summary", summary)];
        let mut sections =
            [vec![self.templates.fill("review/task", &values)], self.purpose()].concat();
        if !background.proposal.is_empty() {
            let tasks = listed(&background.proposal);
            sections.push(self.templates.fill("review/proposal", &[("tasks", &tasks)]));
        }
        let criteria = match &background.resolution[..] {
            [] => self.template(&format!("review/{}", phase.name())),
            paths => self.templates.fill("review/resolution", &[("paths", &path_list(paths))]),
        };
        sections.extend([self.diff(), criteria, self.template("review/answer")]);
        sections
    }

    pub(super) fn verdict(&self) -> Vec<String> {
        let Background { tasks, holes, .. } = self.assignment.background;
        let holes = if holes.is_empty() { "None.".to_owned() } else { holes.join("\n") };
        let values = [("tasks", &*tasks.join("\n")), ("holes", &holes)];
        [vec![self.templates.fill("verdict", &values)], self.purpose(), vec![self.diff()]].concat()
    }

    fn diff(&self) -> String {
        let diff =
            non_blank(Some(&self.assignment.background.diff)).unwrap_or("No file has changed.");
        self.templates.fill("diff", &[("diff", diff)])
    }
}

fn listed(tasks: &[TaskSpec]) -> String {
    let item = |task: &TaskSpec| {
        let needs = match task.needs.join(", ") {
            needs if needs.is_empty() => needs,
            needs => format!(" (needs {needs})"),
        };
        let work = task.command.as_ref().or(task.brief.as_ref()).map_or("", |work| work.trim());
        format!("- `{}`, {}{needs}: {}", task.id, task.title(), work.replace('\n', "\n  "))
    };
    tasks.iter().map(item).collect::<Vec<_>>().join("\n")
}
