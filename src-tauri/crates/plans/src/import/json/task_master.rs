//! Task Master's `tasks.json`: `{tag: {tasks}}`, or the older `{tasks}`.

use super::node::{Node, Record};
use super::section;
use crate::error::{FileError, excerpt};
use crate::import::Format;
use crate::import::plan::{Item, Plan};

const DEFAULT_TAG: &str = "master";

pub(super) fn is_plan(root: &Record<'_>) -> bool {
    let is_tag = |node: Node<'_>| node.record("A tag").is_ok_and(|tag| tag.has("tasks"));
    is_untagged(root) || root.rest().any(|(_, node)| is_tag(node))
}

fn is_untagged(root: &Record<'_>) -> bool {
    root.rest().any(|(key, node)| key.eq_ignore_ascii_case("tasks") && node.is_list())
}

pub(super) fn read<'a>(
    file: &'a str,
    mut root: Record<'a>,
    tag: Option<&str>,
) -> Result<Plan<'a>, FileError> {
    let mut plan = Plan::new(file, Format::TaskMaster);
    let tasks = if is_untagged(&root) {
        let tasks = root.list("tasks")?;
        root.drop_unread(&mut plan.dropped);
        tasks
    } else {
        tasks_of_tag(&mut plan, &root, tag)?
    };
    for node in tasks {
        add_task(&mut plan, node.record("A task")?)?;
    }
    Ok(plan)
}

fn tasks_of_tag<'a>(
    plan: &mut Plan<'a>,
    root: &Record<'a>,
    wanted: Option<&str>,
) -> Result<Vec<Node<'a>>, FileError> {
    let mut tags = Vec::new();
    for (name, node) in root.rest().filter(|(_, node)| node.is_record()) {
        tags.push((name, node.record("A tag")?.list("tasks")?));
    }
    tags.retain(|(_, tasks)| !tasks.is_empty());
    let first = wanted.unwrap_or(DEFAULT_TAG);
    tags.sort_by_key(|(name, tasks)| (!name.eq_ignore_ascii_case(first), tasks[0].source.as_ptr()));
    plan.tags = tags.iter().map(|(name, _)| (*name).to_owned()).collect();
    let mut tags = tags.into_iter();
    let Some((name, tasks)) = tags.next() else { return Ok(Vec::new()) };
    if wanted.is_some() && !name.eq_ignore_ascii_case(first) {
        let cause = format!("The file has no tag `{}` with tasks.", excerpt(first));
        return Err(FileError::new(cause, format!("Choose one of {}.", plan.tags.join(", "))));
    }
    if wanted.is_none() && plan.tags.len() > 1 {
        plan.assumed.add("No tag was chosen, so this one is imported", name);
    }
    tags.for_each(|(other, _)| plan.dropped.add("The tasks of the other tags", other));
    plan.name = (!name.eq_ignore_ascii_case(DEFAULT_TAG)).then(|| name.to_owned());
    Ok(tasks)
}

fn add_task<'a>(plan: &mut Plan<'a>, mut task: Record<'a>) -> Result<(), FileError> {
    let (id, status, needs) = (task.id()?, task.word("status")?, task.texts("dependencies")?);
    let mut subtasks = Vec::new();
    for node in task.list("subtasks")? {
        subtasks.push(subtask(plan, &id, node.record("A subtask")?)?);
    }
    let done = match status.as_str() {
        "done" | "completed" => true,
        "pending" | "" => false,
        "in-progress" | "review" | "blocked" => {
            plan.assumed.add("Tasks in progress, in review or blocked are unfinished", &id);
            false
        }
        "cancelled" | "canceled" | "deferred" => {
            let is_deferred = status == "deferred";
            plan.dropped.add(if is_deferred { "Deferred tasks" } else { "Cancelled tasks" }, &id);
            return plan.redirect(task.node.source, &id, needs);
        }
        _ => {
            let cause = format!("Task `{id}` has the unknown status `{}`.", excerpt(&status));
            let fix = "Use pending, in-progress, review, blocked, done, deferred or cancelled.";
            return Err(task.node.error(cause, fix));
        }
    };
    let title = task.text("title")?;
    let brief = vec![
        title.clone(),
        task.prose("description")?,
        section("Details", &task.prose("details")?),
        section("Test strategy", &task.prose("testStrategy")?),
        section("Subtasks", &subtasks.join("\n")),
    ];
    plan.push(Item { source: task.node.source, id, title, brief, area: None, done, needs })?;
    task.drop_unread(&mut plan.dropped);
    Ok(())
}

/// Returns the subtask's lines for the brief of `parent`.
fn subtask(
    plan: &mut Plan<'_>,
    parent: &str,
    mut subtask: Record<'_>,
) -> Result<String, FileError> {
    let in_full = |id: String| if id.contains('.') { id } else { format!("{parent}.{id}") };
    let id = in_full(subtask.text("id")?);
    plan.redirect(subtask.node.source, &id, vec![parent.to_owned()])?;
    let status = subtask.word("status")?;
    let mark = if matches!(status.as_str(), "done" | "completed") { 'x' } else { ' ' };
    let mut text = format!("- [{mark}] {id} {}", subtask.text("title")?);
    if matches!(status.as_str(), "cancelled" | "canceled" | "deferred") {
        text += &format!(" ({status}: leave it out)");
    }
    let needs: Vec<_> = subtask.texts("dependencies")?.into_iter().map(in_full).collect();
    if !needs.is_empty() {
        text += &format!(" (after {})", needs.join(", "));
    }
    for need in needs.iter().filter(|need| need.split('.').next() != Some(parent)) {
        let cause = "A subtask's dependency on another task, which only its brief mentions";
        plan.dropped.add(cause, format!("{id} on {need}"));
    }
    for key in ["description", "details", "testStrategy"] {
        for line in subtask.prose(key)?.lines().filter(|line| !line.trim().is_empty()) {
            text += &format!("\n  {line}");
        }
    }
    Ok(text)
}
