//! Any Markdown checklist: a task for each top-level item, in the order of the document.

use super::lines::Line;
use super::outline::{Part, by_indent, parts, plain_text};
use super::{drop_checkbox, note_criteria};
use crate::error::FileError;
use crate::import::plan::{Item, Plan};

pub(super) fn read<'a>(plan: &mut Plan<'a>, lines: &[Line<'a>]) -> Result<(), FileError> {
    plan.assumed
        .add_general("The tasks are numbered, and run one after another, in the order of the file");
    let (mut heading, mut area) = ("", None);
    for part in parts(lines, by_indent) {
        match part {
            Part::Heading { level, text } => {
                (heading, area) = (text, (level > 1).then(|| plain_text(text)))
            }
            Part::Prose(lines) => note_criteria(plan, lines),
            Part::Entry(entry) if entry.is_legend(heading) => drop_checkbox(plan, entry.source),
            Part::Entry(entry) => {
                let id = (plan.len() + 1).to_string();
                let mut item = entry.item(plan, id, entry.checkbox.text)?;
                item.brief.extend(area.as_deref().map(|area| plan.context(area, "")));
                plan.push(Item { area: area.clone(), ..item })?;
            }
        }
    }
    plan.chain()
}
