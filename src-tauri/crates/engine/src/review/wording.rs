//! Drafts a pull request and a merge's commit message from the piece's record, without an agent.

use reprise_core::diff::MergeMethod;
use reprise_core::text::{headline, shortened};
use reprise_core::{Piece, Task, TaskLine, VerdictOutcome};

const TITLE_CHARS: usize = 72;
const GOAL_CHARS: usize = 8000;
const LINE_CHARS: usize = 200;
const MAX_LINES: usize = 50;

pub fn title(piece: &Piece) -> String {
    let line = headline(goal(piece), TITLE_CHARS);
    let line = line.trim_start_matches("# ").trim_end_matches('.');
    if line.is_empty() { piece.record().name.clone() } else { line.to_owned() }
}

pub fn body(piece: &Piece) -> String {
    let section = |heading: &str, text: String| match text.trim() {
        "" => String::new(),
        text => format!("## {heading}\n\n{text}"),
    };
    let titled = |line: TaskLine| format!("{}: {}", line.title, line.text);
    let holes = piece.holes().into_iter();
    let holes =
        holes.map(|hole| format!("{}: {}. {}", hole.label, hole.line.title, hole.line.text));
    let verdict = piece.record().lifecycle.verdict.as_ref();
    let verdict = verdict.filter(|it| !it.outdated && it.outcome != VerdictOutcome::Degraded).map(
        |verdict| {
            let findings = list(verdict.findings.iter().map(ToString::to_string));
            // GitLab would run a line such as `/merge` as a command.
            let summary = shortened(&verdict.summary, GOAL_CHARS).replace("\n/", "\n\\/");
            format!("**{}.** {summary}\n\n{findings}", verdict.outcome.label())
        },
    );
    paragraphs([
        shortened(goal(piece), GOAL_CHARS),
        closes(piece),
        section("Tasks", tasks(piece)),
        section("Holes", list(holes)),
        section("Needed no change", list(piece.unchanged().map(titled))),
        section("Check these", list(piece.cautions().map(titled))),
        section("Decisions that agents made", list(piece.decisions().map(|line| line.text))),
        section("An agent's verdict", verdict.unwrap_or_default()),
    ])
}

pub fn with_skipped_gate(body: &str) -> String {
    paragraphs([
        body.to_owned(),
        "**The gate has not passed on this branch.** It was skipped.".into(),
    ])
}

pub fn commit_message(piece: &Piece, method: MergeMethod) -> String {
    let merge = || format!("Merge branch '{}'", piece.record().branch);
    let subject = (method != MergeMethod::Squash).then(merge).unwrap_or_default();
    paragraphs([subject, title(piece), tasks(piece), closes(piece)])
}

fn closes(piece: &Piece) -> String {
    Vec::from_iter(piece.closes().iter().map(|issue| format!("Closes {issue}"))).join("\n")
}

fn goal(piece: &Piece) -> &str {
    piece.definition().goal.as_deref().unwrap_or_default().trim()
}

/// Lists the finished tasks that built something. Planning and Update from Base would not interest
/// a reader.
fn tasks(piece: &Piece) -> String {
    let has_built = |task: &&Task| task.builds() && task.is_done();
    list(
        piece
            .tasks()
            .iter()
            .filter(has_built)
            .map(|task| reprise_agents::as_subject(task.spec.title())),
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<_> =
        items.map(|item| format!("- {}", headline(&item, LINE_CHARS))).collect();
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("- and {more} more"));
    }
    lines.join("\n")
}

fn paragraphs<const N: usize>(texts: [String; N]) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}
