//! Imports beads' `issues.jsonl`, which has one issue on each line. Epics group issues and do not
//! run.

use std::collections::{HashMap, HashSet};

use super::node::Node;
use super::section;
use crate::error::{FileError, excerpt};
use crate::import::Format;
use crate::import::plan::{Item, Plan};

/// beads nests issues three deep. This bound also ends a cycle of parents.
const MAX_DEPTH: usize = 16;

struct Issue<'a> {
    item: Item<'a>,
    status: String,
    is_epic: bool,
    parent: Option<String>,
}

pub(super) fn read<'a>(file: &'a str, nodes: &[Node<'a>]) -> Result<Plan<'a>, FileError> {
    let mut plan = Plan::new(file, Format::Beads);
    let (mut issues, mut ids) = (Vec::new(), HashSet::new());
    for node in nodes {
        let issue = issue(&mut plan, *node)?;
        if !ids.insert(issue.item.id.clone()) {
            let cause = format!("Duplicate issue id `{}`.", excerpt(&issue.item.id));
            return Err(node.error(cause, "Keep the line that is right, or run `bd export` again."));
        }
        issues.push(issue);
    }
    let hierarchy = Hierarchy::of(&issues);
    for (index, Issue { item, status, is_epic, .. }) in issues.iter().enumerate() {
        let mut needs = hierarchy.all_blockers(index);
        let left_out = match status.as_str() {
            "tombstone" => Some("Deleted issues"),
            _ if *is_epic => Some("Epics, which only group their issues"),
            "deferred" => Some("Deferred issues"),
            _ => None,
        };
        if let Some(cause) = left_out {
            plan.dropped.add(cause, &item.id);
            needs.extend(
                hierarchy.children[index].iter().map(|&child| issues[child].item.id.clone()),
            );
            plan.redirect(item.source, &item.id, needs)?;
            continue;
        }
        if !matches!(status.as_str(), "open" | "closed" | "") {
            plan.assumed.add("Issues that are neither open nor closed are unfinished", &item.id);
        }
        let epic = hierarchy.above(index).map(|at| &issues[at]).find(|above| above.is_epic);
        let epic = epic.filter(|epic| epic.status != "tombstone").map(|epic| &epic.item);
        let context = epic.map(|epic| plan.context(&epic.title, &epic.brief[1]));
        plan.push(Item {
            id: item.id.clone(),
            title: item.title.clone(),
            brief: item.brief.iter().cloned().chain(context).collect(),
            area: epic.map(|epic| epic.title.clone()),
            needs,
            ..*item
        })?;
    }
    Ok(plan)
}

fn issue<'a>(plan: &mut Plan<'a>, node: Node<'a>) -> Result<Issue<'a>, FileError> {
    let mut issue = node.record("An issue")?;
    let (id, title, status) = (issue.id()?, issue.text("title")?, issue.word("status")?);
    let (mut needs, mut parent) = (Vec::new(), None);
    for node in issue.list("dependencies")? {
        let mut link = node.record("A dependency")?;
        let other = link.text("depends_on_id")?;
        if other.is_empty() {
            let cause = format!("A dependency of `{id}` has no `depends_on_id`.");
            return Err(node.error(cause, "Write the file with `bd export`."));
        }
        match link.word("type")?.as_str() {
            "blocks" | "" => needs.push(other),
            "parent-child" => parent = Some(other),
            kind => plan.dropped.add(
                "Links other than `blocks` and `parent-child`",
                format!("{id} {kind} {other}"),
            ),
        }
    }
    let brief = vec![
        title.clone(),
        issue.prose("description")?,
        section("Design", &issue.prose("design")?),
        section("Acceptance criteria", &issue.prose("acceptance_criteria")?),
        section("Notes", &issue.prose("notes")?),
    ];
    let is_epic = issue.word("issue_type")? == "epic";
    issue.drop_unread(&mut plan.dropped);
    let done = status == "closed";
    let item = Item { source: node.source, id, title, brief, area: None, done, needs };
    Ok(Issue { item, status, is_epic, parent })
}

struct Hierarchy<'i, 'a> {
    issues: &'i [Issue<'a>],
    indices: HashMap<&'i str, usize>,
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    blockers: Vec<Vec<&'i String>>,
}

impl<'i, 'a> Hierarchy<'i, 'a> {
    fn of(issues: &'i [Issue<'a>]) -> Self {
        let indices: HashMap<_, _> = issues.iter().map(|it| it.item.id.as_str()).zip(0..).collect();
        // Without a link, `bd-a3.1` is still a child of `bd-a3`.
        let parent_of = |issue: &Issue<'_>| {
            let by_id = issue.item.id.rsplit_once('.').map(|(parent, _)| parent);
            indices.get(issue.parent.as_deref().or(by_id)?).copied()
        };
        let parents: Vec<Option<usize>> = issues.iter().map(parent_of).collect();
        let mut children = vec![Vec::new(); issues.len()];
        for (child, parent) in parents.iter().enumerate() {
            parent.iter().for_each(|&parent| children[parent].push(child));
        }
        let mut hierarchy = Self { issues, indices, parents, children, blockers: Vec::new() };
        hierarchy.blockers = (0..issues.len()).map(|at| hierarchy.outside_blockers(at)).collect();
        hierarchy
    }

    fn above(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[index], |&at| self.parents[at]).take(MAX_DEPTH)
    }

    /// Lists an issue's blockers. A link between an epic and its own issue only groups them, and is
    /// left out.
    fn outside_blockers(&self, index: usize) -> Vec<&'i String> {
        let holds = |epic: usize, issue| {
            self.issues[epic].is_epic && self.above(issue).any(|at| at == epic)
        };
        let only_groups = |&other: &usize| holds(index, other) || holds(other, index);
        let needs = self.issues[index].item.needs.iter();
        needs.filter(|need| !self.indices.get(need.as_str()).is_some_and(only_groups)).collect()
    }

    /// Lists an issue's own blockers, and those of its epics.
    fn all_blockers(&self, index: usize) -> Vec<String> {
        let owners =
            [index].into_iter().chain(self.above(index).filter(|&at| self.issues[at].is_epic));
        owners.flat_map(|owner| &self.blockers[owner]).map(|need| (*need).clone()).collect()
    }
}
