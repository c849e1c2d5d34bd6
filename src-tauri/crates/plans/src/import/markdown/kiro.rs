//! Kiro's `tasks.md`: `- [ ] 2.` with subtasks such as `2.1`, and perhaps a closing block of waves.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::labels;
use super::lines::{Checkbox, Kind, Line};
use super::outline::{Part, parts, plain_text};
use super::{drop_checkbox, note_criteria};
use crate::error::{FileError, offset_in};
use crate::import::plan::{Item, Plan};

#[derive(Deserialize)]
struct Graph<'a> {
    #[serde(borrow)]
    waves: Vec<Wave<'a>>,
}

#[derive(Deserialize)]
struct Wave<'a> {
    /// The numbers as written, since `2.10` is not `2.1`.
    #[serde(borrow)]
    tasks: Vec<&'a RawValue>,
}

pub(super) fn read<'a>(plan: &mut Plan<'a>, lines: &[Line<'a>]) -> Result<(), FileError> {
    let block = waves_block(lines);
    let (above, below) =
        block.map_or((lines, &[][..]), |(from, to)| (&lines[..from], &lines[to + 1..]));
    let (mut heading, mut area) = ("", None);
    // This maps the number of each task and subtask to its task's index.
    let mut owners = HashMap::new();
    for part in parts(above, adopts).chain(parts(below, adopts)) {
        match part {
            Part::Heading { level, text } => {
                heading = text;
                area = (level > 1 && !text.eq_ignore_ascii_case("tasks")).then(|| plain_text(text));
            }
            Part::Prose(lines) => note_criteria(plan, lines),
            Part::Entry(entry) if entry.is_legend(heading) => drop_checkbox(plan, entry.source),
            Part::Entry(entry) => {
                let (id, text) = labels::number(entry.checkbox.text).unwrap_or_else(|| {
                    let id = format!("task-{}", plan.len() + 1);
                    plan.assumed.add("Tasks without a number are named by their place", &id);
                    (id, entry.checkbox.text)
                });
                let subtasks =
                    entry.body.iter().filter_map(|line| labels::number(line.checkbox()?.text));
                owners.extend(subtasks.map(|(number, _)| (number, plan.len())));
                owners.insert(id.clone(), plan.len());
                let item = entry.item(plan, id, text)?;
                plan.push(Item { area: area.clone(), ..item })?;
            }
        }
    }
    let Some((from, to)) = block else {
        plan.assumed.add_general("The tasks run one after another, in the order of the file");
        return plan.chain();
    };
    let start = |line: &Line<'_>| offset_in(plan.file, line.text);
    let json = &plan.file[start(&lines[from]) + lines[from].text.len()..start(&lines[to])];
    order_in_waves(plan, json, &owners)
}

/// Whether an unindented line belongs to the task. Kiro does not always indent subtasks or details.
fn adopts(task: Checkbox<'_>, line: &Line<'_>) -> bool {
    let Some(other) = line.checkbox() else { return line.heading().is_none() };
    let numbers = labels::number(task.text).zip(labels::number(other.text));
    numbers.is_some_and(|((task, _), (other, _))| other.starts_with(&format!("{task}.")))
}

/// Returns the indices of the two fences around the block of waves.
fn waves_block(lines: &[Line<'_>]) -> Option<(usize, usize)> {
    let is_fence = |line: &Line<'_>| matches!(line.kind, Kind::Fence);
    let last_task = lines.iter().rposition(|line| line.checkbox().is_some())?;
    let names_waves = |line: &Line<'_>| {
        matches!(line.kind, Kind::Code) && line.text.to_lowercase().contains("\"waves\"")
    };
    let at = lines.iter().rposition(names_waves).filter(|&at| at > last_task)?;
    Some((lines[..at].iter().rposition(is_fence)?, at + lines[at..].iter().position(is_fence)?))
}

/// Orders the tasks by wave. Waves order subtasks, and those of two tasks may interleave. A task
/// runs whole, so it takes the wave of its last subtask, by when all that it could need is done.
fn order_in_waves(
    plan: &mut Plan<'_>,
    json: &str,
    owners: &HashMap<String, usize>,
) -> Result<(), FileError> {
    let lowered = json.to_lowercase();
    let graph: Graph<'_> = serde_json::from_str(&lowered).map_err(|error| {
        let line = json.lines().take(error.line()).last().unwrap_or(json);
        let fix = r#"Write it like `{"waves": [{"tasks": ["1.1", "2"]}]}`, or remove the block."#;
        FileError::new("The block of waves cannot be read.", fix).on(plan.file, line)
    })?;
    plan.assumed
        .add_general("Each task runs in the wave of its last subtask, after the wave before");
    let mut waves = vec![None; plan.len()];
    for (wave, Wave { tasks }) in graph.waves.iter().enumerate() {
        for number in tasks.iter().map(|task| task.get().trim_matches(['"', '.', ' '])) {
            match owners.get(number) {
                Some(&index) => waves[index] = Some(wave),
                None => plan.dropped.add("Entries of the waves that are no tasks", number),
            }
        }
    }
    let (mut steps, mut latest) = (BTreeMap::<_, Vec<usize>>::new(), None);
    for (index, wave) in waves.into_iter().enumerate() {
        latest = latest.max(wave);
        if wave.is_none() {
            let id = plan.task(index).id.clone();
            plan.assumed.add("Tasks in no wave run alone, after all the tasks above them", id);
        }
        let step = if wave.is_some() { (wave, None) } else { (latest, Some(index)) };
        steps.entry(step).or_default().push(index);
    }
    plan.order_in_steps(steps.into_values())
}
