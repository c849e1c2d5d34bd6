//! The issues that `gh issue list --json` or `glab issue list --output json` prints.

use super::node::{Node, Record};
use crate::error::FileError;
use crate::import::plan::Plan;
use crate::import::{Format, Imported};
use reprise_core::Issue;

/// How many issues' numbers go into the piece's name.
const NAMED: usize = 3;

pub(super) fn is_issue(record: &Record<'_>) -> bool {
    record.has("title") && (record.has("number") || record.has("iid"))
}

pub(super) fn read<'a>(file: &'a str, issues: &[Node<'a>]) -> Result<Plan<'a>, FileError> {
    let mut plan = new_plan(file);
    for node in issues {
        let mut issue = node.record("An issue")?;
        let [number, body, url] = if issue.has("iid") {
            ["iid", "description", "web_url"]
        } else {
            ["number", "body", "url"]
        };
        let number = issue_number(&mut issue, number)?;
        if !issue.has(body) {
            plan.assumed.add(
                "Issues that were listed without their text have only their title",
                number.to_string(),
            );
        }
        // A number alone may be of another repository than the pull request's.
        let url = Some(issue.text(url)?).filter(|url| !url.is_empty());
        if url.is_none() {
            plan.assumed.add(
                "Issues that were listed without their `url` are not closed by the pull request",
                number.to_string(),
            );
        }
        let mut comments = Vec::new();
        for comment in issue
            .take("comments")
            .filter(|it| it.is_list())
            .map_or(Ok(Vec::new()), |it| it.list("`comments`"))?
        {
            comments.push(comment.record("A comment")?.text("body")?);
        }
        let (title, body, is_closed) =
            (issue.text("title")?, issue.text(body)?, issue.word("state")? == "closed");
        add(&mut plan, node.source, &Issue { number, url, title, body, comments, is_closed })?;
        issue.drop_unread(&mut plan.dropped);
    }
    Ok(plan)
}

fn issue_number(issue: &mut Record<'_>, key: &str) -> Result<u32, FileError> {
    let number = issue.text(key)?.parse().ok();
    number.ok_or_else(|| {
        issue.node.error(format!("This issue has no `{key}`."), "List the issues with that field.")
    })
}

/// Makes a piece of issues that came from the forge itself.
pub(crate) fn import(issues: &[Issue]) -> Result<Imported, FileError> {
    let mut plan = new_plan("");
    issues.iter().try_for_each(|issue| add(&mut plan, "", issue))?;
    let numbers =
        Vec::from_iter(issues.iter().take(NAMED).map(|issue| issue.number.to_string())).join("-");
    // "Resolve issues #1, #2" would make GitLab close both, whatever became of their tasks.
    plan.goal = match issues {
        [issue] => issue.piece_to_plan().goal,
        _ => Some(format!(
            "Work on issues {}",
            Vec::from_iter(issues.iter().map(|it| format!("#{}", it.number))).join(", ")
        )),
    };
    plan.finish(format!("issue{}-{numbers}", if issues.len() == 1 { "" } else { "s" }))
}

fn new_plan(file: &str) -> Plan<'_> {
    let mut plan = Plan::new(file, Format::Issues);
    plan.assumed.add_general("The issues do not depend on each other");
    plan
}

fn add<'a>(plan: &mut Plan<'a>, source: &'a str, issue: &Issue) -> Result<(), FileError> {
    if issue.is_cut() {
        plan.dropped.add("The end of a very long issue", issue.number.to_string());
    }
    plan.push_spec(source, issue.task())
}
