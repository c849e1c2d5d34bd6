//! A piece as its author wrote it, and the checks that it must pass wherever it came from.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::{Agent, Flow, Layer, Scope};
use crate::{Code, JUDGE, Piece, Refusal};

pub const MAX_TASKS: usize = 20_000;
pub const MAX_BRIEF_BYTES: usize = 1 << 20;
/// It goes into every prompt of its piece.
pub const MAX_SPEC_FILE_BYTES: usize = 256 << 10;
const MAX_NAME_CHARS: usize = 200;
const NAME_WORDS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PieceSpec {
    pub name: String,
    pub goal: Option<String>,
    /// Any branch or commit. `None` is whatever the project has checked out at the start.
    pub base: Option<String>,
    pub flow: Layer,
    /// With none, an agent plans them from the goal or the spec file.
    pub tasks: Vec<TaskSpec>,
    #[serde(default)]
    pub spec_file: Option<SpecFile>,
}

/// Kept with the piece, since the file need not be committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SpecFile {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskSpec {
    pub id: String,
    pub title: Option<String>,
    pub brief: Option<String>,
    /// Run by the shell, in place of an agent.
    pub command: Option<String>,
    pub needs: Vec<String>,
    pub agent: Option<Agent>,
    pub model: Option<String>,
    /// Replaces the flow's gate. An empty one means no gate.
    pub gate: Option<String>,
    pub area: Option<String>,
    pub touches: Vec<String>,
    pub done: bool,
    pub may_be_empty: Option<bool>,
}

impl TaskSpec {
    pub fn title(&self) -> &str {
        self.title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or(&self.id)
    }

    pub fn may_be_empty(&self) -> bool {
        self.may_be_empty.unwrap_or(self.command.is_some())
    }
}

/// What is wrong with a piece and where, so that a file's reader can name the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub place: Place,
    pub refusal: Refusal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// A top-level key.
    Piece(&'static str),
    Flow(String),
    /// A key of the task at this index, and the index in that key's list if it is one.
    Task {
        index: usize,
        key: &'static str,
        item: Option<usize>,
    },
}

impl From<Flaw> for Refusal {
    fn from(flaw: Flaw) -> Self {
        flaw.refusal
    }
}

fn flaw(place: Place, message: String, hint: &str) -> Flaw {
    Flaw { place, refusal: Refusal::new(Code::BadPiece, message).hint(hint) }
}

fn at(index: usize, key: &'static str, item: Option<usize>) -> Place {
    Place::Task { index, key, item }
}

/// A name for a piece that has only a goal or a spec file: its first words that say something.
pub fn name_for(
    goal: Option<&str>,
    spec_file: Option<&SpecFile>,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    const FILLERS: [&str; 14] = [
        "a", "an", "and", "any", "as", "for", "in", "of", "on", "our", "please", "the", "to",
        "with",
    ];
    let stem =
        spec_file.map(|file| file.name.rsplit_once('.').map_or(&*file.name, |split| split.0));
    let text = goal.or(stem).unwrap_or_default().to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty() && !FILLERS.contains(it));
    let name: String =
        words.take(NAME_WORDS).collect::<Vec<_>>().join("-").chars().take(40).collect();
    let name = if name.is_empty() { "piece" } else { name.trim_end_matches('-') };
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

impl PieceSpec {
    /// The agents that it would use under these settings.
    pub fn agents(&self, flow: &Flow) -> BTreeSet<Agent> {
        Piece::unsaved(self.clone()).agents(flow)
    }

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
        check_tasks(&self.tasks, |_| false)?;
        Ok(self)
    }

    fn check_purpose(&self) -> Result<(), Flaw> {
        if let Some(SpecFile { name, text }) = &self.spec_file {
            let fault = match text {
                _ if text.trim().is_empty() => Some(("is empty", "Write in it what is wanted.")),
                _ if text.len() > MAX_SPEC_FILE_BYTES => Some((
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
    if tasks.len() > MAX_TASKS {
        let message = format!("The piece has more than {MAX_TASKS} tasks.");
        return Err(flaw(at(MAX_TASKS, "id", None), message, "Split it into several pieces."));
    }
    let mut indices = HashMap::new();
    for (index, task) in tasks.iter().enumerate() {
        check_task(index, task)?;
        if indices.insert(task.id.as_str(), index).is_some() {
            let message = format!("Duplicate task id `{}`.", task.id);
            return Err(flaw(at(index, "id", None), message, "Give each task an id of its own."));
        }
    }
    check_acyclic(tasks, &resolve_needs(tasks, &indices, exists)?)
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

fn check_task(index: usize, task: &TaskSpec) -> Result<(), Flaw> {
    check_name("A task's id", &task.id, at(index, "id", None))?;
    let id = &task.id;
    if id == JUDGE {
        let message = format!("The id `{id}` is Reprise's own.");
        return Err(flaw(at(index, "id", None), message, "Choose another."));
    }
    let filled = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
    if !filled(&task.brief) && !filled(&task.command) {
        let message = format!("Task `{id}` has neither a brief nor a command.");
        let hint = "Give it a `brief` for an agent, or a `command` for the shell.";
        return Err(flaw(at(index, "id", None), message, hint));
    }
    if task.command.is_some() && !filled(&task.command) {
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

fn resolve_needs(
    tasks: &[TaskSpec],
    indices: &HashMap<&str, usize>,
    exists: impl Fn(&str) -> bool,
) -> Result<Vec<Vec<usize>>, Flaw> {
    let resolve = |index: usize, item: usize, need: &String| {
        indices.get(need.as_str()).copied().ok_or_else(|| {
            let message = format!("Task `{}` needs the unknown task `{need}`.", tasks[index].id);
            let ids = tasks.iter().map(|task| task.id.as_str()).filter(|id| *id != tasks[index].id);
            let refusal = Refusal::new(Code::BadPiece, message).suggest(
                need,
                ids,
                "Add that task, or drop it from `needs`.",
            );
            Flaw { place: at(index, "needs", Some(item)), refusal }
        })
    };
    let needs_of = |(index, task): (usize, &TaskSpec)| {
        let needs = task.needs.iter().enumerate();
        let own = needs.filter(|(_, need)| indices.contains_key(need.as_str()) || !exists(need));
        own.map(|(item, need)| resolve(index, item, need)).collect()
    };
    tasks.iter().enumerate().map(needs_of).collect()
}

/// A depth-first walk with its own stack, since a chain may be 20,000 tasks long.
fn check_acyclic(tasks: &[TaskSpec], needs: &[Vec<usize>]) -> Result<(), Flaw> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Clear,
    }
    let mut marks = vec![Mark::New; tasks.len()];
    for root in 0..tasks.len() {
        let mut path = vec![(root, 0)];
        while let Some((index, item)) = path.pop() {
            let Some(&need) = needs[index].get(item).filter(|_| marks[index] != Mark::Clear) else {
                marks[index] = Mark::Clear;
                continue;
            };
            marks[index] = Mark::OnPath;
            path.push((index, item + 1));
            match marks[need] {
                Mark::New => path.push((need, 0)),
                Mark::Clear => {}
                Mark::OnPath => {
                    let cycle = path.iter().map(|step| step.0).skip_while(|step| *step != need);
                    let mut ids: Vec<_> =
                        cycle.chain([need]).map(|step| tasks[step].id.as_str()).collect();
                    if ids.len() > 12 {
                        ids.splice(6..ids.len() - 5, ["…"]);
                    }
                    let message = format!("The tasks form a cycle: {}.", ids.join(" needs "));
                    return Err(flaw(
                        at(index, "needs", Some(item)),
                        message,
                        "Drop one of those needs.",
                    ));
                }
            }
        }
    }
    Ok(())
}
