//! Parses the keys of a piece file, and finds the line to report for each error.

use std::borrow::Cow;
use std::path::Path;

use reprise_core::flow::{Layer, Scope, Setting};
use reprise_core::spec::{PieceSpec, Place, TaskSpec};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::FileError;
use crate::field::Field;
use crate::{limits, spec_file, syntax};

const PIECE_KEYS: &[&str] = &["name", "goal", "base", "closes", "spec", "flow", "task"];
const TASK_KEYS: &[&str] = &[
    "id",
    "title",
    "brief",
    "command",
    "needs",
    "agent",
    "model",
    "gate",
    "area",
    "touches",
    "done",
    "may_be_empty",
    "task_timeout",
    "closes",
];
const MOVE_TO_TOP: &str = "Move it to the top of the file, above `[flow]` and `[[task]]`.";
const MOVE_TO_FLOW: &str = "Move it below a `[flow]` line.";
const MOVE_TO_TASK: &str = "Put a `[[task]]` line above each task's keys.";

/// Whether the text starts like a piece file, perhaps under a title.
pub(crate) fn is_piece_file(text: &str) -> bool {
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.take(2).any(|line| {
        let key = line.split(['=', '.']).next().unwrap_or_default();
        let key = key.split(']').next().unwrap_or_default().trim_matches(['[', '"', ' ', '\t']);
        let is_table = line.split('#').next().is_some_and(|code| code.trim_end().ends_with(']'));
        (line.contains('=') || is_table) && is_key(&key.to_lowercase())
    })
}

fn is_key(word: &str) -> bool {
    PIECE_KEYS.contains(&word) || TASK_KEYS.contains(&word) || Setting::named(word).is_ok()
}

/// Turns a title above the first key into a comment, which keeps the line numbers as they are.
fn with_title_as_comment(file: &str) -> Cow<'_, str> {
    let title = file.trim_start().lines().next().unwrap_or_default();
    let word = title.split([' ', ':']).next().unwrap_or_default().to_lowercase();
    let is_words = title.starts_with(char::is_alphanumeric) && !title.contains(['=', '"', '[']);
    if is_words && !is_key(&word) && is_piece_file(file) {
        file.replacen(title, "#", 1).into()
    } else {
        file.into()
    }
}

/// Parses a piece file. `path` gives the default name, and the folder that `spec` is relative to.
pub(crate) fn parse(file: &str, path: &Path) -> Result<PieceSpec, FileError> {
    let file = &*with_title_as_comment(file);
    limits::check(file)?;
    let root = DeTable::parse(file).map_err(|error| syntax::error(file, &error))?.into_inner();
    let root = syntax::with_lower_case_keys(file, root)?;
    let default_name = path.file_stem().unwrap_or_default().to_string_lossy();
    if root.is_empty() {
        let fix = "Add a `[[task]]` with an `id`, and a `brief` or a `command`.";
        return Err(FileError::new("The file is empty: it has no tasks.", fix));
    }
    let mut spec = PieceSpec { name: default_name.into_owned(), ..PieceSpec::default() };
    for field in Field::all(file, &root) {
        match field.key {
            "name" => spec.name = field.text()?,
            "goal" => spec.goal = Some(field.text()?),
            "base" => spec.base = Some(field.text()?),
            "closes" => spec.closes = Some(issue(field)?),
            "spec" => spec.spec_file = Some(spec_file::of_field(file, field, path)?),
            "flow" => spec.flow = flow(file, field)?,
            "task" => spec.tasks = tasks(file, field)?,
            _ => {
                return Err(misplaced(field, "at the top of the file")
                    .unwrap_or_else(|| field.unknown("at the top of the file", PIECE_KEYS)));
            }
        }
    }
    spec.checked().map_err(|flaw| match offset_of(&root, &flaw.place) {
        Some(offset) => FileError::from(flaw.refusal).at(file, offset),
        None => flaw.refusal.into(),
    })
}

/// Returns the error for a key that is known, but belongs in another part of the file.
fn misplaced(field: Field<'_>, place: &str) -> Option<FileError> {
    let fix = if PIECE_KEYS.contains(&field.key) {
        MOVE_TO_TOP
    } else if Setting::named(field.key).is_ok() {
        MOVE_TO_FLOW
    } else if TASK_KEYS.contains(&field.key) {
        MOVE_TO_TASK
    } else {
        return None;
    };
    Some(field.error(format!("The key `{}` does not belong {place}.", field.key), fix))
}

fn flow<'a>(file: &'a str, field: Field<'a>) -> Result<Layer, FileError> {
    let table = field.value.get_ref().as_table();
    let table = table.ok_or_else(|| field.wrong_type("a table", "[flow]"))?;
    let mut layer = Layer::default();
    for field in Field::all(file, table) {
        if let Err(unknown) = Setting::named(field.key) {
            return Err(misplaced(field, "in `[flow]`").unwrap_or_else(|| field.place(unknown)));
        }
        layer.set(Scope::Piece, field.key, &field.setting()?).map_err(|bad| field.place(bad))?;
    }
    Ok(layer)
}

fn tasks<'a>(file: &'a str, field: Field<'a>) -> Result<Vec<TaskSpec>, FileError> {
    let not_tasks = || {
        let fix = "Start every task with `[[task]]`, in double brackets.";
        field.error("`task` must be a list of tables.", fix)
    };
    let read = |item: &'a Spanned<DeValue<'a>>| {
        let table = item.get_ref().as_table().ok_or_else(not_tasks)?;
        let task = task(file, table)?;
        if table.contains_key("id") {
            return Ok(task);
        }
        Err(FileError::new("This task has no `id`.", "Give it one, such as `id = \"writer\"`.")
            .at(file, item.span().start))
    };
    field.value.get_ref().as_array().ok_or_else(not_tasks)?.iter().map(read).collect()
}

fn task<'a>(file: &'a str, table: &'a DeTable<'a>) -> Result<TaskSpec, FileError> {
    let mut task = TaskSpec::default();
    for field in Field::all(file, table) {
        match field.key {
            "id" => task.id = field.text()?,
            "title" => task.title = Some(field.text()?),
            "brief" => task.brief = Some(field.text()?),
            "command" => task.command = Some(field.text()?),
            "needs" => task.needs = field.list()?,
            "agent" => task.agent = Some(field.text()?.parse().map_err(|bad| field.place(bad))?),
            "model" => task.model = Some(field.text()?),
            "gate" => task.gate = Some(field.text()?),
            "area" => task.area = Some(field.text()?),
            "closes" => task.closes = Some(issue(field)?),
            "touches" => task.touches = field.list()?,
            "done" => task.done = field.flag()?,
            "may_be_empty" => task.may_be_empty = Some(field.flag()?),
            "task_timeout" => {
                let bad = |cause: String| {
                    field.error(format!("{cause}."), "Write it like `task_timeout = \"90m\"`.")
                };
                task.task_timeout = Some(field.setting()?.to_string().parse().map_err(bad)?);
            }
            "name" => {
                let fix = "A task has an `id` and a `title`. The piece's `name` goes at the top.";
                return Err(field.error("Unknown key `name` in a task.", fix));
            }
            _ => {
                return Err(misplaced(field, "in a task")
                    .unwrap_or_else(|| field.unknown("in a task", TASK_KEYS)));
            }
        }
    }
    Ok(task)
}

/// An issue may be written as a bare number.
fn issue(field: Field<'_>) -> Result<String, FileError> {
    let text = field.setting()?.to_string().trim().to_owned();
    Ok(if text.parse::<u32>().is_ok() { format!("#{text}") } else { text })
}

/// Returns where a value is in the file, or `None` if it is not there, as with a default name.
fn offset_of(root: &DeTable<'_>, place: &Place) -> Option<usize> {
    let value = match place {
        Place::Piece(key) => root.get(*key)?,
        Place::Flow(key) => root.get("flow")?.get_ref().get(key)?,
        Place::Task { index, key, item } => {
            let value = root.get("task")?.get_ref().get(index)?.get_ref().get(key)?;
            item.and_then(|item| value.get_ref().get(item)).unwrap_or(value)
        }
    };
    Some(value.span().start)
}
