//! A pull request, as its forge last described it.

use reprise_api::{Commands, CommentView, ForgeView, PieceView};
use reprise_core::transcript::Level;
use reprise_core::{CheckState, Mergeability, PullRequestState, Response};

use super::{command_list, dim, mark_and_style, paragraphs, sentence, table, task_item, warning};
use crate::safe_text;

pub fn status(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    let url = piece.pull_request.as_ref().and_then(|it| it.url.as_deref());
    let lead = piece
        .forge
        .as_ref()
        .map_or(sentence("Its branch has no pull request that is followed."), |_| Vec::new());
    paragraphs([lead, section(piece, commands), url.map(safe_text::line).into_iter().collect()])
}

pub fn section(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    let Some(forge) = &piece.forge else { return needs(piece, commands) };
    let check = |check: &reprise_core::ForgeCheck| {
        let (level, word) = match check.state {
            CheckState::Failed => (Level::Error, "failed"),
            CheckState::Running => (Level::Info, "running"),
            CheckState::Undecided => (Level::Info, "no result"),
            CheckState::Passed => (Level::Success, "passed"),
        };
        let (mark, style) = mark_and_style(level);
        [format!("  {} {}", style.apply_to(mark), safe_text::line(&check.name)), dim(word)]
    };
    let reviews = forge.reviews.iter().flat_map(|it| {
        task_item(&it.author, if it.approves { "Approves." } else { "Requests changes." })
    });
    let lines = [
        sentence(&summary(forge)),
        table(forge.checks.iter().map(check)),
        reviews.chain(forge.comments.iter().flat_map(comment)).collect(),
    ];
    paragraphs([lines.concat(), needs(piece, commands)])
}

pub fn summary(forge: &ForgeView) -> String {
    let ForgeView { name, number, target, .. } = forge;
    match (forge.state, forge.mergeability) {
        (PullRequestState::Merged, _) => {
            format!("Pull request #{number} was merged into {target} on {name}.")
        }
        (PullRequestState::Closed, _) => {
            format!("Pull request #{number} was closed on {name}, without a merge.")
        }
        (_, Mergeability::Clean) => {
            format!("Pull request #{number} is open on {name}, and has no conflict with {target}.")
        }
        _ => format!("Pull request #{number} is open on {name}."),
    }
}

/// What the pull request calls for, each with its command.
pub fn needs(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    let problem = piece
        .pull_request
        .as_ref()
        .and_then(|it| it.problem.as_deref())
        .filter(|_| piece.actions.contains(&reprise_core::PieceAction::Close));
    let problem = problem.map(|text| {
        [
            warning("The branch is pushed, but its pull request needs you", text),
            command_list("  ", [("Try again", commands.on_piece("pr"))]),
        ]
        .concat()
    });
    let trouble = piece
        .forge
        .as_ref()
        .and_then(|it| it.trouble.as_ref())
        .map(|it| warning("Its pull request cannot be followed for now", &it.text));
    let offers = piece.forge.iter().flat_map(|it| &it.offers).map(|offer| {
        let step = match offer.is_automatic {
            true => vec![format!("  {}", dim("`follow_pr` sees to that."))],
            false => command_list("  ", [(&*offer.button, command(offer.response, commands))]),
        };
        [warning(&offer.title, &offer.reason), step].concat()
    });
    paragraphs(problem.into_iter().chain(trouble).chain(offers))
}

pub fn command(response: Response, commands: &Commands<'_>) -> String {
    commands.build("pr", &[], &format!(" {}", response.option()))
}

fn comment(CommentView { comment, is_addressed }: &CommentView) -> Vec<String> {
    let place = comment
        .path
        .iter()
        .map(|path| comment.line.map_or(path.clone(), |line| format!("{path}:{line}")));
    let marks = [(!comment.can_write, "no writer"), (*is_addressed, "addressed")]
        .into_iter()
        .filter(|it| it.0)
        .map(|it| it.1.to_owned());
    task_item(
        &Vec::from_iter([comment.author.clone()].into_iter().chain(place).chain(marks)).join(", "),
        &comment.text,
    )
}
