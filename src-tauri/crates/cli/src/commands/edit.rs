//! `add`, `edit` and `remove`.

use reprise_api::{EditTasks, GetSpec};
use reprise_core::spec::{PieceSpec, TaskSpec};
use reprise_core::{Code, PieceId, Refusal, TaskEdit};

use crate::args::{TaskArgs, TaskFields, TaskName};
use crate::context::{Context, or_unknown_option, unknown_task};
use crate::exit::CommandResult;
use crate::show;

pub fn add(context: &Context, TaskArgs { task: name, fields }: TaskArgs) -> CommandResult {
    let piece = context.piece(&name.piece)?;
    let spec = context.engine.call(GetSpec { piece })?;
    let task = changed(TaskSpec { id: name.id.clone(), ..TaskSpec::default() }, fields, &spec)?;
    apply(context, piece, TaskEdit::Add { task }, "Added", &name.id)
}

pub fn replace(context: &Context, TaskArgs { task: name, fields }: TaskArgs) -> CommandResult {
    if fields == TaskFields::default() {
        let refusal = Refusal::new(Code::BadUsage, "No change was given.");
        return Err(refusal.hint("Give an option such as --brief. --help lists them.").into());
    }
    let piece = context.piece(&name.piece)?;
    let spec = context.engine.call(GetSpec { piece })?;
    let task = spec.tasks.iter().find(|task| task.id == name.id);
    let ids = spec.tasks.iter().map(|task| task.id.as_str());
    let task = task.ok_or_else(|| unknown_task(&spec.name, &name.id, ids))?;
    let task = changed(task.clone(), fields, &spec)?;
    apply(context, piece, TaskEdit::Replace { task }, "Changed", &name.id)
}

pub fn remove(context: &Context, name: TaskName) -> CommandResult {
    let edit = TaskEdit::Remove { id: name.id.clone() };
    apply(context, context.piece(&name.piece)?, edit, "Removed", &name.id)
}

fn apply(context: &Context, piece: PieceId, edit: TaskEdit, verb: &str, id: &str) -> CommandResult {
    let view = context.engine.call_once(EditTasks { piece, edit });
    let view = view.map_err(|refusal| or_unknown_option(refusal, id))?;
    context.print(&view, || {
        let outcome = show::piece::after_action(&view, Some(id), &context.commands(&view));
        show::with_heading(&format!("{verb} the task `{id}`."), outcome)
    })
}

fn changed(mut task: TaskSpec, fields: TaskFields, spec: &PieceSpec) -> Result<TaskSpec, Refusal> {
    let non_empty = |text: String| Some(text).filter(|text| !text.trim().is_empty());
    if fields.brief.is_some() || fields.command.is_some() {
        (task.brief, task.command) = (fields.brief, fields.command);
    }
    if let Some(agent) = fields.agent {
        task.agent = non_empty(agent).map(|agent| agent.parse()).transpose()?;
    }
    if let Some(needs) = fields.needs {
        task.needs =
            needs.iter().flat_map(|word| ids_in(word, spec)).filter_map(non_empty).collect();
    }
    if let Some(timeout) = fields.task_timeout {
        let bad = |cause| {
            Refusal::new(Code::BadUsage, format!("{cause}."))
                .hint("Write it like --task-timeout 90m.")
        };
        task.task_timeout = non_empty(timeout).map(|span| span.parse().map_err(bad)).transpose()?;
    }
    if let Some(touches) = fields.touches {
        task.touches = touches.into_iter().filter_map(non_empty).collect();
    }
    Ok(TaskSpec {
        title: fields.title.map_or(task.title, non_empty),
        model: fields.model.map_or(task.model, non_empty),
        area: fields.area.map_or(task.area, non_empty),
        gate: fields.gate.or(task.gate),
        may_be_empty: fields.may_be_empty.or(task.may_be_empty),
        ..task
    })
}

/// Splits the word at commas, unless the whole word is the id of a task.
fn ids_in(word: &str, spec: &PieceSpec) -> Vec<String> {
    if spec.tasks.iter().any(|task| task.id == word) {
        return vec![word.to_owned()];
    }
    word.split(',').map(|id| id.trim().to_owned()).collect()
}
