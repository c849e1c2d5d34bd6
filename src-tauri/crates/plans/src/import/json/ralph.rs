//! Ralph's `prd.json`: user stories, in a chain by priority unless they name their dependencies.

use super::node::Record;
use super::section;
use crate::error::FileError;
use crate::import::Format;
use crate::import::plan::{Item, Plan};

pub(super) fn read<'a>(file: &'a str, mut root: Record<'a>) -> Result<Plan<'a>, FileError> {
    let mut plan = Plan::new(file, Format::Ralph);
    plan.name = Some(root.text(if root.has("project") { "project" } else { "name" })?);
    plan.goal = Some(root.text("description")?).filter(|goal| !goal.is_empty());
    let mut stories = Vec::new();
    for node in root.list("userStories")? {
        stories.push((priority(&mut node.record("A story")?)?, node));
    }
    root.drop_unread(&mut plan.dropped);
    stories.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut without_needs = Vec::new();
    for (_, node) in &stories {
        let mut story = node.record("A story")?;
        if !story.has("dependsOn") {
            without_needs.push(plan.len());
        }
        story.take("priority");
        plan.push(item(&mut story)?)?;
        story.drop_unread(&mut plan.dropped);
    }
    if without_needs.len() < plan.len() {
        for index in without_needs {
            let id = plan.task(index).id.clone();
            plan.assumed.add("Stories without `dependsOn` wait for nothing", id);
        }
        return Ok(plan);
    }
    plan.assumed.add_general("The stories run one after another, by priority");
    for index in (1..stories.len()).filter(|&at| stories[at - 1].0 == stories[at].0) {
        for id in [index - 1, index].map(|at| plan.task(at).id.clone()) {
            plan.assumed.add("Stories of equal priority keep the file's order", id);
        }
    }
    plan.chain()?;
    Ok(plan)
}

/// Reads a story's priority. A story without one comes last.
fn priority(story: &mut Record<'_>) -> Result<f64, FileError> {
    let Some(node) = story.take("priority") else { return Ok(f64::INFINITY) };
    let number = node.text("`priority`")?.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| node.wrong_type("`priority`", "a number"))
}

fn item<'a>(story: &mut Record<'a>) -> Result<Item<'a>, FileError> {
    let done = match story.take("passes") {
        None => false,
        Some(node) => (node.text("`passes`")?.to_lowercase().parse())
            .map_err(|_| node.wrong_type("`passes`", "true or false"))?,
    };
    let title = story.text("title")?;
    let brief = vec![
        title.clone(),
        story.prose("description")?,
        section("Acceptance criteria", &story.prose("acceptanceCriteria")?),
        section("Notes", &story.prose("notes")?),
    ];
    let (id, needs) = (story.id()?, story.texts("dependsOn")?);
    Ok(Item { source: story.node.source, id, title, brief, area: None, done, needs })
}
