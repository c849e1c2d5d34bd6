//! Gathers what the task for a response needs: a log, the comments, or a fetched commit.

use reprise_api::{AnswerPullRequest, Answered};
use reprise_core::Environment;
use reprise_core::{
    ForgeCheck, ForgeComment, ForgeError, ForgeErrorKind, ForgeStatus, Input, MOST_LOGS, Material,
    PieceId, PullRequestInput, Refusal, Response,
};
use reprise_git::review::{DropExtras, Source};

use super::poll::Pushed;
use super::{refusal, trouble};
use crate::handle::Handle;
use crate::review::Branch;

const LOG_LINES: usize = 200;
const LOG_BYTES: usize = 16_000;

pub fn answer_pull_request(
    handle: &Handle,
    AnswerPullRequest { piece, response }: AnswerPullRequest,
    environment: Environment,
) -> Result<Answered, Refusal> {
    let pushed = Pushed::read(handle, piece, &environment)?;
    let status = match (pushed.following.as_ref().map(|it| pushed.poll(it)), response) {
        (Some(Err(error)), Response::Fix | Response::Address) => return Err(refusal(error)),
        (status, _) => status.and_then(Result::ok).unwrap_or_default(),
    };
    handle.read(|state| state.world.check_offered(state.world.piece(piece)?, response))?;
    let material =
        Pushed::read(handle, piece, &environment)?.gather(response, &status).map_err(refusal)?;
    respond(handle, piece, material, &environment)
}

/// Takes in a commit of the piece's own branch on a remote.
pub fn take_in(
    handle: &Handle,
    piece: PieceId,
    branch: &Branch,
    commit: String,
    environment: &Environment,
) -> Result<Answered, Refusal> {
    respond(handle, piece, commits_to_take_in(branch, commit)?, environment)
}

fn respond(
    handle: &Handle,
    piece: PieceId,
    material: Material,
    environment: &Environment,
) -> Result<Answered, Refusal> {
    let before = handle.read(|state| Ok(state.world.piece(piece)?.tasks().len()))?;
    handle.apply_from(
        environment,
        piece,
        Input::PullRequest {
            piece,
            input: PullRequestInput::Respond { material, by_itself: false },
        },
    )?;
    let piece = crate::views::of_piece(handle, piece)?;
    Ok(Answered { task: piece.tasks.get(before).map(|task| task.id.clone()), piece })
}

fn commits_to_take_in(branch: &Branch, commit: String) -> Result<Material, Refusal> {
    Ok(Material::TakeIn {
        is_new: branch.repo.commits_behind(&branch.tip()?, &commit)? > 0,
        commit,
    })
}

impl Pushed<'_> {
    pub fn gather(&self, response: Response, status: &ForgeStatus) -> Result<Material, ForgeError> {
        Ok(match response {
            Response::TakeIn => {
                let fetch = || {
                    self.branch
                        .repo
                        .fetch(&Source::remote(&self.pull_request.remote), &self.branch.name)
                };
                let commit =
                    status.foreign.as_ref().map_or_else(fetch, |push| Ok(push.commit.clone()));
                commit
                    .and_then(|commit| commits_to_take_in(&self.branch, commit))
                    .map_err(trouble)?
            }
            Response::Update => self.fetch_base().map_err(trouble)?,
            Response::Fix => {
                let log = |check: &ForgeCheck| Ok((check.name.clone(), self.log_of(check)?));
                Material::Fix {
                    logs: status
                        .failed_checks()
                        .take(MOST_LOGS)
                        .map(log)
                        .collect::<Result<_, _>>()?,
                }
            }
            Response::Address => Material::Address {
                comments: status
                    .comments
                    .iter()
                    .map(|it| self.with_line(it, &status.head))
                    .collect(),
            },
        })
    }

    fn fetch_base(&self) -> Result<Material, Refusal> {
        let (repo, remote, target) =
            (&self.branch.repo, &self.pull_request.remote, &self.pull_request.target);
        let source = match &self.following {
            Some(following) => repo.source_of(remote, &following.id.repository.path)?,
            None => Source::remote(remote),
        };
        let (base, commit, tip) =
            (source.name_of(target), repo.fetch(&source, target)?, self.branch.tip()?);
        Ok(Material::Update {
            commit: repo.prepare_sync(
                &self.branch.history(&tip),
                &base,
                &commit,
                DropExtras::Nothing,
            )?,
            base,
        })
    }

    /// A log may have expired, or be on another service. The check's summary then has to do.
    fn log_of(&self, check: &ForgeCheck) -> Result<String, ForgeError> {
        let read = |(log, following): (&String, &reprise_core::Following)| {
            self.branch.repo.forge_client(&following.id.repository).log(log)
        };
        let text = match check.log.as_ref().zip(self.following.as_ref()).map(read) {
            Some(Ok(log)) if !log.trim().is_empty() => log,
            Some(Err(error))
                if !matches!(error.kind, ForgeErrorKind::NotFound | ForgeErrorKind::Refused) =>
            {
                return Err(error);
            }
            _ => format!(
                "{}\nThe forge has no log of it. {}",
                check.summary,
                check.url.as_deref().unwrap_or_default()
            ),
        };
        let shown = reprise_agents::as_displayed(&text);
        let lines = Vec::from_iter(shown.lines());
        let end = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
        Ok(end[end.ceil_char_boundary(end.len().saturating_sub(LOG_BYTES))..].to_owned())
    }

    fn with_line(&self, comment: &ForgeComment, head: &str) -> (ForgeComment, Option<String>) {
        let commit = comment
            .commit
            .as_deref()
            .filter(|it| it.chars().all(|c| c.is_ascii_hexdigit()))
            .unwrap_or(head);
        let code =
            comment.path.as_ref().zip(comment.line).and_then(|(path, line)| {
                self.branch.repo.line_of(&format!("{commit}:{path}"), line)
            });
        (comment.clone(), code)
    }
}
