//! The checks that a piece must pass, wherever it came from.

use std::collections::{HashMap, HashSet};

use super::flaw::{at, flaw};
use super::graph::{check_acyclic, resolve_needs};
use super::{Flaw, MAX_TASKS, PieceSpec, Place, SpecFile, TaskSpec};
use crate::VERDICT_TASK;
use crate::flow::Scope;

const MAX_BRIEF_BYTES: usize = 1 << 20;
const MAX_NAME_CHARS: usize = 200;

impl PieceSpec {
    /// Accepts the piece whole, with its settings in their canonical spelling, or names its first flaw.
    pub fn checked(mut self) -> Result<Self, Flaw> {
        check_name("The piece's name", &self.name, Place::Piece("name"))?;
        if self.base.as_ref().is_some_and(|base| base.trim().is_empty()) {
            let hint = "Name a branch or commit, or leave `base` out.";
            return Err(flaw(Place::Piece("base"), "The base is empty.".into(), hint));
        }
        for (key, value) in std::mem::take(&mut self.flow.0) {
            self.flow
                .set(Scope::Piece, &key, &value)
                .map_err(|refusal| Flaw { place: Place::Flow(key), refusal })?;
        }
        self.check_purpose()?;
        check_closes(self.closes.as_deref(), Place::Piece("closes"))?;
        check_tasks(&self.tasks, |_| false)?;
        Ok(self)
    }

    fn check_purpose(&self) -> Result<(), Flaw> {
        if let Some(SpecFile { name, text }) = &self.spec_file {
            let fault = match text {
                _ if text.trim().is_empty() => Some(("is empty", "Write in it what is wanted.")),
                _ if text.len() > SpecFile::MAX_BYTES => Some((
                    "is larger than 256 KB",
                    "Commit it, and name its path in the goal instead.",
                )),
                _ if text.contains('\0') => Some(("is not text", "Save it as Markdown or text.")),
                _ => None,
            };
            if let Some((fault, hint)) = fault {
                let message = format!("The spec file `{name}` {fault}.");
                return Err(flaw(Place::Piece("spec"), message, hint));
            }
        }
        let has_goal = self.goal.as_ref().is_some_and(|goal| !goal.trim().is_empty());
        if self.tasks.is_empty() && !has_goal && self.spec_file.is_none() {
            let hint = "Add a task with an id, and a brief or a command. Or give it a `goal`, and \
                        an agent plans the tasks.";
            return Err(flaw(Place::Piece("task"), "The piece has no tasks.".into(), hint));
        }
        Ok(())
    }
}

/// `exists` knows the ids of other tasks, which these may need.
pub(crate) fn check_tasks(tasks: &[TaskSpec], exists: impl Fn(&str) -> bool) -> Result<(), Flaw> {
    tasks.iter().enumerate().try_for_each(|(index, task)| check_task(index, task))?;
    check_graph(tasks, exists)
}

fn check_graph(tasks: &[TaskSpec], exists: impl Fn(&str) -> bool) -> Result<(), Flaw> {
    if tasks.len() > MAX_TASKS {
        let message = format!("The piece has more than {MAX_TASKS} tasks.");
        return Err(flaw(at(MAX_TASKS, "id", None), message, "Split it into several pieces."));
    }
    let mut indices = HashMap::new();
    for (index, task) in tasks.iter().enumerate() {
        if indices.insert(task.id.as_str(), index).is_some() {
            let message = format!("Duplicate task id `{}`.", task.id);
            return Err(flaw(at(index, "id", None), message, "Give each task an id of its own."));
        }
    }
    check_acyclic(tasks, &resolve_needs(tasks, &indices, exists)?)
}

/// The flaws for an editor to show: the first of each task, and then the first of their graph. The
/// tasks may need the `others`.
pub fn flaws_of(tasks: &[TaskSpec], others: &[String]) -> Vec<Flaw> {
    let others: HashSet<_> = others.iter().map(String::as_str).collect();
    let own = tasks.iter().enumerate().filter_map(|(index, task)| check_task(index, task).err());
    own.chain(check_graph(tasks, |id| others.contains(id)).err()).collect()
}

fn check_name(what: &str, name: &str, place: Place) -> Result<(), Flaw> {
    let fault = if name.trim().is_empty() {
        "is empty".to_owned()
    } else if name.chars().any(char::is_control) {
        "holds a control character".to_owned()
    } else if name.chars().count() > MAX_NAME_CHARS {
        format!("is longer than {MAX_NAME_CHARS} characters")
    } else {
        return Ok(());
    };
    Err(flaw(place, format!("{what} {fault}."), "Use a short name on one line."))
}

fn check_closes(closes: Option<&str>, place: Place) -> Result<(), Flaw> {
    match closes.filter(|it| !crate::issue::is_reference(it)) {
        Some(text) => Err(flaw(
            place,
            format!("`{text}` names no issue."),
            "Write its address, or its number like \"#12\".",
        )),
        None => Ok(()),
    }
}

fn check_task(index: usize, task: &TaskSpec) -> Result<(), Flaw> {
    check_name("A task's id", &task.id, at(index, "id", None))?;
    let id = &task.id;
    if id == VERDICT_TASK {
        let message = format!("The id `{id}` is Reprise's own.");
        return Err(flaw(at(index, "id", None), message, "Choose another."));
    }
    let non_blank =
        |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
    if !non_blank(&task.brief) && !non_blank(&task.command) {
        let message = format!("Task `{id}` has neither a brief nor a command.");
        let hint = "Give it a `brief` for an agent, or a `command` for the shell.";
        return Err(flaw(at(index, "id", None), message, hint));
    }
    if task.command.is_some() && !non_blank(&task.command) {
        let message = format!("The command of task `{id}` is empty.");
        return Err(flaw(
            at(index, "command", None),
            message,
            "Write the command, or leave the key out.",
        ));
    }
    for (key, text) in [("brief", &task.brief), ("command", &task.command), ("gate", &task.gate)] {
        let text = text.as_deref().unwrap_or_default();
        if text.len() > MAX_BRIEF_BYTES {
            let message = format!("The {key} of task `{id}` is larger than 1 MB.");
            let hint = "Put the long part in a file of the repository and point to it.";
            return Err(flaw(at(index, key, None), message, hint));
        }
        if text.contains('\0') {
            let message = format!("The {key} of task `{id}` holds a NUL character.");
            return Err(flaw(at(index, key, None), message, "Remove it."));
        }
    }
    check_closes(task.closes.as_deref(), at(index, "closes", None))?;
    if task.task_timeout.is_some_and(|timeout| timeout.0.is_zero()) {
        let message = format!("The `task_timeout` of task `{id}` is zero.");
        return Err(flaw(
            at(index, "task_timeout", None),
            message,
            "Write it like \"90m\", or leave the key out.",
        ));
    }
    for (item, glob) in task.touches.iter().enumerate() {
        if let Err(error) = globset::Glob::new(glob) {
            let message =
                format!("Task `{id}` touches `{glob}`, which is no glob: {}.", error.kind());
            return Err(flaw(
                at(index, "touches", Some(item)),
                message,
                "Write it like `src/**/*.rs`.",
            ));
        }
    }
    Ok(())
}
