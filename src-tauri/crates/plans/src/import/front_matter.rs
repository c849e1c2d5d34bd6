//! The plans that keep their tasks in YAML front matter: Backlog.md's one task, and Cursor's `todos`.

use serde_norway::Value;

use super::Format;
use super::plan::{Item, Plan};
use crate::error::FileError;

struct Document<'a> {
    file: &'a str,
    matter: &'a str,
    body: &'a str,
}

enum Status {
    Open,
    Done,
    Cancelled,
}

/// Returns `None` unless the text is one of these plans.
pub(super) fn read<'a>(file: &'a str, text: &'a str) -> Result<Option<Plan<'a>>, FileError> {
    let Some(document) = Document::of(file, text) else { return Ok(None) };
    if let Value::Sequence(todos) = document.field("todos")?
        && !todos.is_empty()
    {
        return cursor(&document, &todos).map(Some);
    }
    let mut plan = Plan::new(file, Format::Backlog);
    if !add_task(&mut plan, text)? {
        return Ok(None);
    }
    plan.goal = Some(text_of(&document.field("title")?));
    Ok(Some(plan))
}

/// Adds the task that `text` is, and returns whether it is one.
pub(super) fn add_task<'a>(plan: &mut Plan<'a>, text: &'a str) -> Result<bool, FileError> {
    let Some(document) = Document::of(plan.file, text) else { return Ok(false) };
    let (id, title) = (document.id()?, text_of(&document.field("title")?));
    if id.is_empty() || title.is_empty() {
        return Ok(false);
    }
    let (brief, needs) = (
        vec![title.clone(), document.body.trim().to_owned()],
        texts_of(&document.field("dependencies")?),
    );
    let item = Item { source: document.matter, id, title, brief, needs, ..Item::default() };
    add(plan, item, &document.field("status")?).map(|()| true)
}

fn cursor<'a>(document: &Document<'a>, todos: &[Value]) -> Result<Plan<'a>, FileError> {
    let mut plan = Plan::new(document.file, Format::Cursor);
    plan.name = Some(text_of(&document.field("name")?));
    plan.goal = Some(text_of(&document.field("overview")?)).filter(|goal| !goal.is_empty());
    for (number, todo) in (1..).zip(todos) {
        let id =
            Some(text_of(&todo["id"])).filter(|id| !id.is_empty()).unwrap_or(format!("{number}"));
        let title = text_of(todo.get("content").unwrap_or(todo));
        let (brief, needs) = (vec![title.clone()], texts_of(&todo["dependencies"]));
        add(
            &mut plan,
            Item { source: document.matter, id, title, brief, needs, ..Item::default() },
            &todo["status"],
        )?;
    }
    if todos.iter().all(|todo| todo.get("dependencies").is_none()) {
        plan.assumed.add_general("The tasks run one after another, in the order of the file");
        plan.chain()?;
    }
    Ok(plan)
}

fn add<'a>(plan: &mut Plan<'a>, item: Item<'a>, status: &Value) -> Result<(), FileError> {
    match Status::of(&text_of(status)) {
        Status::Cancelled => {
            plan.dropped.add("Cancelled tasks", &item.id);
            plan.redirect(item.source, &item.id, item.needs)
        }
        status => plan.push(Item { done: matches!(status, Status::Done), ..item }),
    }
}

impl Status {
    /// Backlog.md lets a project name its own columns, so any other word is open.
    fn of(word: &str) -> Self {
        match &*word.to_lowercase().replace('’', "'") {
            "done" | "complete" | "completed" | "closed" => Self::Done,
            "cancelled" | "canceled" | "archived" | "won't do" | "wont do" | "wontfix" => {
                Self::Cancelled
            }
            _ => Self::Open,
        }
    }
}

impl<'a> Document<'a> {
    fn of(file: &'a str, text: &'a str) -> Option<Self> {
        let (first, rest) = text.trim_start().split_once('\n')?;
        let end =
            rest.split_inclusive('\n').take_while(|line| line.trim() != "---").map(str::len).sum();
        let (matter, closing) = rest.split_at(end);
        let body = closing.trim_start().strip_prefix("---").filter(|_| first.trim() == "---")?;
        Some(Self { file, matter, body })
    }

    /// Only the wanted field is parsed, since others are often no valid YAML, as `assignee: @name` is.
    fn field(&self, key: &str) -> Result<Value, FileError> {
        let Some(entry) = self.entry(key) else { return Ok(Value::Null) };
        match serde_norway::from_str::<serde_norway::Mapping>(entry) {
            Ok(mapping) => Ok(mapping.into_values().next().unwrap_or_default()),
            Err(_) => {
                let fix = "Correct its YAML. Text that holds a colon needs quotes.";
                Err(FileError::new(format!("The field `{key}` cannot be read."), fix)
                    .on(self.file, entry))
            }
        }
    }

    /// The id is taken as it is written, since YAML would read `4.10` as `4.1`.
    fn id(&self) -> Result<String, FileError> {
        let written = self
            .entry("id")
            .and_then(|entry| entry.split_once(':'))
            .map(|it| it.1.trim().to_owned());
        self.field("id")
            .map(|id| written.filter(|_| id.is_number()).unwrap_or_else(|| text_of(&id)))
    }

    /// The lines of a top-level field.
    fn entry(&self, key: &str) -> Option<&'a str> {
        let is_it = |line: &&str| {
            line.split_once(':').is_some_and(|(name, _)| name.trim_end().eq_ignore_ascii_case(key))
        };
        let first = self.matter.split_inclusive('\n').find(is_it)?;
        let rest = &self.matter[crate::error::offset_in(self.matter, first)..];
        let more = rest
            .split_inclusive('\n')
            .skip(1)
            .take_while(|line| !line.starts_with(char::is_alphabetic));
        Some(&rest[..first.len() + more.map(str::len).sum::<usize>()])
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

fn texts_of(value: &Value) -> Vec<String> {
    let all = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
    let words = all
        .iter()
        .flat_map(|it| Vec::from_iter(text_of(it).split(',').map(|word| word.trim().to_owned())));
    words.filter(|word| !word.is_empty()).collect()
}
