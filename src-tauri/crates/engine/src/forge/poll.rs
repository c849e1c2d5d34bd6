//! Asks the forge about a piece's pull request once, and tells the core.

use reprise_api::{CheckPullRequest, PieceView};
use reprise_core::Environment;
use reprise_core::{
    Code, Following, ForgeError, ForgeErrorKind, ForgeRepo, ForgeStatus, Input, PieceId,
    PullRequest, PullRequestId, PullRequestInput, PullRequestState, Refusal,
};
use reprise_git::review::Source;

use super::{forge_repo, refusal, trouble};
use crate::handle::Handle;
use crate::review::Branch;

/// A piece that has been pushed, as it stood at one moment.
pub struct Pushed<'a> {
    pub handle: &'a Handle,
    pub piece: PieceId,
    pub branch: Branch,
    pub pull_request: PullRequest,
    pub following: Option<Following>,
}

pub fn check_pull_request(
    handle: &Handle,
    CheckPullRequest { piece }: CheckPullRequest,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    Pushed::read(handle, piece, &environment)?.find_if_unknown(&environment)?;
    let pushed = Pushed::read(handle, piece, &environment)?;
    if let Some(following) = &pushed.following {
        pushed.tell(PullRequestInput::Trouble(pushed.poll(following).err()))?;
    }
    crate::views::of_piece(handle, piece)
}

impl<'a> Pushed<'a> {
    pub fn read(
        handle: &'a Handle,
        id: PieceId,
        environment: &Environment,
    ) -> Result<Self, Refusal> {
        handle.read(|state| {
            let piece = state.world.piece(id)?;
            let pull_request = piece.record().lifecycle.pull_request.clone().ok_or_else(|| {
                Refusal::new(
                    Code::NotOffered,
                    format!("The piece `{}` has not been pushed.", piece.record().name),
                )
                .hint("`reprise pr` opens its pull request.")
            })?;
            Ok(Self {
                handle,
                piece: id,
                branch: Branch::of(state, piece, environment.clone())?,
                pull_request,
                following: piece.followed().cloned(),
            })
        })
    }

    pub fn tell(&self, input: PullRequestInput) -> Result<(), Refusal> {
        self.handle.apply(Input::PullRequest { piece: self.piece, input })
    }

    /// A person may have opened the pull request by hand, or reopened it.
    pub fn find_if_unknown(&self, environment: &Environment) -> Result<(), Refusal> {
        let (repo, remote) = (&self.branch.repo, &self.pull_request.remote);
        let hosted =
            self.following.is_none().then(|| repo.hosted_repo(remote)).transpose()?.flatten();
        let Some(repository) = hosted.and_then(|hosted| forge_repo(repo, &hosted, environment))
        else {
            return Ok(());
        };
        let route = repo.route(remote, &repository).map_err(refusal)?;
        let found =
            repo.forge_client(&repository).find(&route, &self.branch.name).map_err(refusal)?;
        let repository = ForgeRepo { path: route.base.path, ..repository };
        let open = found.map(|it| (PullRequestId { repository, number: it.number }, it.url));
        let tip = self.branch.last_tip()?;
        let tracked = repo.resolve(&Source::remote(remote).name_of(&self.branch.name))?;
        let commit = repo.shared_commit(&tip, tracked.as_ref().unwrap_or(&tip))?.unwrap_or(tip);
        self.tell(PullRequestInput::Found { open, commit })
    }

    /// Returns the whole status, of which the core keeps only a part.
    pub fn poll(&self, following: &Following) -> Result<ForgeStatus, ForgeError> {
        let (repo, PullRequestId { repository, number }) = (&self.branch.repo, &following.id);
        let mut status = repo.forge_client(repository).status(&repository.path, *number)?;
        let mut pushed = following.pushed.clone();
        // The API may lag behind a push, so git says where the branch is.
        if status.state == PullRequestState::Open && status.head != pushed {
            let known = following
                .status
                .as_ref()
                .and_then(|it| it.foreign.as_ref())
                .filter(|it| it.commit == status.head);
            let fetch =
                || repo.fetch(&Source::remote(&self.pull_request.remote), &self.branch.name);
            let theirs = known.map_or_else(fetch, |it| Ok(it.commit.clone())).map_err(trouble)?;
            status.foreign = self
                .branch
                .last_tip()
                .and_then(|tip| repo.foreign_push(&theirs, &pushed, &tip))
                .map_err(trouble)?;
            if status.foreign.is_none() {
                pushed = theirs;
            }
        }
        let seen = PullRequestInput::Seen {
            asked_at: following.pushed.clone(),
            pushed,
            status: status.clone(),
        };
        self.tell(seen).map_err(|refusal| ForgeError {
            kind: ForgeErrorKind::Unreachable,
            text: refusal.message,
        })?;
        Ok(status)
    }
}
