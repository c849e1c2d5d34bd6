//! Pushes a piece's branch, and opens or updates its pull request.

use reprise_api::{
    DraftPullRequest, OpenPullRequest, PullRequestDraft, PullRequestResult, RemoteView,
};
use reprise_core::{Code, Environment, PieceId, PullRequest, Refusal};
use reprise_core::{ForgeError, ForgeErrorKind, ForgeRepo, Input, PullRequestId, PullRequestInput};
use reprise_git::Repo;
use reprise_git::forge::{HostedRepo, PullRequestEdit, PullRequestParams, Route};
use reprise_git::review::Source;

use super::branch::{Branch, BranchLock};
use super::review_gate::ReviewGate;
use super::wording;
use crate::forge::forge_repo;
use crate::handle::{Caller, Handle};

/// These are GitHub's limits, which are the tightest of the supported forges.
const MAX_TITLE_CHARS: usize = 255;
const MAX_BODY_CHARS: usize = 65_536;

pub fn draft_pull_request(
    handle: &Handle,
    call: DraftPullRequest,
    environment: Environment,
) -> Result<PullRequestDraft, Refusal> {
    prepare(handle, call.piece, &environment).map(|(_, draft, _)| draft)
}

/// Returns the branch, the draft, and the pull request that was sent before, if any.
fn prepare(
    handle: &Handle,
    piece: PieceId,
    environment: &Environment,
) -> Result<(Branch, PullRequestDraft, Option<PullRequest>), Refusal> {
    let (branch, title, body, earlier) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        piece.check_reviewed("sent as a pull request")?;
        let earlier = piece.record().lifecycle.pull_request.clone();
        let branch = Branch::of(state, piece, environment.clone())?;
        Ok((branch, wording::title(piece), wording::body(piece), earlier))
    })?;
    let mut remotes = Vec::new();
    for name in branch.repo.remotes()? {
        let hosted_repo = branch.repo.hosted_repo(&name)?;
        let program = hosted_repo
            .as_ref()
            .and_then(|it| forge_repo(&branch.repo, it, environment))
            .map(|it| it.forge.program().to_owned());
        remotes.push(RemoteView { name, url: hosted_repo.as_ref().map(HostedRepo::url), program });
    }
    remotes.sort_by_key(|remote| earlier.as_ref().is_some_and(|it| it.remote != remote.name));
    let target = earlier.as_ref().map(|earlier| earlier.target.clone());
    let target = target.or(branch.repo.branch_of_base(&branch.base_name)?);
    Ok((branch, PullRequestDraft { title, body, target, remotes }, earlier))
}

pub fn open_pull_request(
    handle: &Handle,
    caller: &Caller,
    call: OpenPullRequest,
    environment: Environment,
) -> Result<PullRequestResult, Refusal> {
    let (branch, draft, earlier) = prepare(handle, call.piece, &environment)?;
    let (_lock, repo, piece) = (BranchLock::acquire(&branch)?, &branch.repo, call.piece);
    let tip = branch.reviewed_tip(call.seen.as_deref())?;
    let target = call.target.clone().or(draft.target).ok_or_else(|| branch.needs_target())?;
    let remote = choose_remote(call.remote.as_deref(), &draft.remotes)?;
    let (title, body) =
        (call.title.as_ref().unwrap_or(&draft.title), call.body.as_ref().unwrap_or(&draft.body));
    let params =
        PullRequestParams { branch: &branch.name, target: &target, title, body, draft: call.draft };
    check(repo, &params)?;

    let hosted_repo = repo.hosted_repo(&remote)?;
    let repository = hosted_repo.as_ref().and_then(|it| forge_repo(repo, it, &environment));
    let route = repository
        .map(|repository| repo.route(&remote, &repository).map(|route| (repository, route)));
    let source = match &route {
        Some(Ok((_, route))) => repo.source_of(&remote, &route.base.path)?,
        _ => Source::remote(&remote),
    };
    // A fork's own copy of the target is often far behind upstream's.
    if source.prefix != remote {
        let _ = repo.fetch(&source, &target);
    }
    let into = branch.target_on(&source.prefix, &target)?;
    let extras = repo.preview_merge(&branch.history(&tip), &into.commit)?.extras;
    if let Some(extras) = extras.filter(|_| !call.with_extras) {
        return Err(extras.unconfirmed(&into.name));
    }

    let sending = Sending { handle, piece, branch: &branch, environment: &environment };
    let skipped_gate = sending.gate_and_push(caller, call.no_gate, &remote, &tip)?;
    let noted = wording::with_skipped_gate(body);
    let params = PullRequestParams {
        body: if skipped_gate && *body == draft.body { &noted } else { body },
        ..params
    };

    let url =
        hosted_repo.as_ref().map(|hosted_repo| hosted_repo.compare_page(&branch.name, &target));
    let pushed = PullRequest {
        remote: remote.clone(),
        target: target.clone(),
        url,
        opened: false,
        problem: None,
    };
    // If the forge cannot be asked, the push is taken to have updated the pull request that was open.
    let earlier = earlier.filter(|earlier| earlier.opened && earlier.remote == remote);
    let followed =
        handle.read(|state| Ok(state.world.piece(piece)?.followed().map(|it| it.id.clone())))?;
    let mut outcome = Outcome {
        id: followed.filter(|_| earlier.is_some()),
        updated: earlier.is_some(),
        pull_request: earlier.unwrap_or(pushed.clone()),
    };
    let edit = PullRequestEdit {
        title: call.title.as_deref(),
        body: call.body.as_deref(),
        target: call.target.as_deref(),
    };
    let proposed = route.map(|route| {
        route.and_then(|(repository, route)| {
            outcome.propose(repo, repository, &route, &params, edit, pushed)
        })
    });
    let is_enough = |error: &ForgeError| {
        outcome.updated
            && edit == PullRequestEdit::default()
            && matches!(error.kind, ForgeErrorKind::Unreachable | ForgeErrorKind::RateLimit { .. })
    };
    let problem =
        proposed.and_then(Result::err).filter(|error| !is_enough(error)).map(|error| error.text);

    let Outcome { pull_request, id, updated } = outcome;
    let pull_request = PullRequest { problem: problem.clone(), ..pull_request };
    let page =
        hosted_repo.as_ref().filter(|_| !pull_request.opened).map(|it| it.prefilled_page(&params));
    let input = PullRequestInput::Pushed {
        pull_request: pull_request.clone(),
        id,
        commit: tip,
        skipped_gate,
        by_itself: false,
    };
    handle.apply_from(&environment, piece, Input::PullRequest { piece, input })?;
    Ok(PullRequestResult {
        pull_request,
        updated,
        page,
        problem,
        piece: crate::views::of_piece(handle, piece)?,
    })
}

/// Pushes what `follow_pr` has landed. That comes from agents or from the remote, so it holds no extras.
pub fn push_responses(
    handle: &Handle,
    piece: PieceId,
    environment: &Environment,
) -> Result<(), Refusal> {
    let branch =
        handle.read(|state| Branch::of(state, state.world.piece(piece)?, environment.clone()))?;
    let (_lock, tip) = (BranchLock::acquire(&branch)?, branch.tip()?);
    let due = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        let (record, is_due) = (
            piece.record(),
            state.world.next_follow_step(piece) == Some(reprise_core::FollowStep::Push),
        );
        let known =
            record.lifecycle.pull_request.clone().zip(piece.followed().map(|it| it.id.clone()));
        Ok(known.filter(|_| is_due).map(|known| (known, record.landed_tip.clone())))
    })?;
    let Some(((pull_request, id), landed_tip)) = due else { return Ok(()) };
    if landed_tip.is_some_and(|landed| landed != tip) {
        let message = format!(
            "{} has a commit that no task landed, so it is not pushed unasked.",
            branch.name
        );
        return Err(Refusal::new(Code::NotOffered, message)
            .hint("Push it from Review, or with `reprise pr`."));
    }
    Sending { handle, piece, branch: &branch, environment }.gate_and_push(
        &Caller::default(),
        false,
        &pull_request.remote,
        &tip,
    )?;
    let input = PullRequestInput::Pushed {
        pull_request,
        id: Some(id),
        commit: tip,
        skipped_gate: false,
        by_itself: true,
    };
    handle.apply(Input::PullRequest { piece, input })
}

struct Sending<'a> {
    handle: &'a Handle,
    piece: PieceId,
    branch: &'a Branch,
    environment: &'a Environment,
}

impl Sending<'_> {
    /// Returns true if the gate was owed and the user skipped it.
    fn gate_and_push(
        &self,
        caller: &Caller,
        may_skip: bool,
        remote: &str,
        tip: &str,
    ) -> Result<bool, Refusal> {
        let Self { handle, piece, branch, environment } = *self;
        let subject = &format!("A fresh clone of {}", branch.name);
        let gate = ReviewGate {
            handle,
            caller,
            environment,
            piece,
            may_skip,
            subject,
            fix: "A follow-up task can mend that.",
        };
        let skipped_gate = gate.pass(&branch.repo, tip)?;
        branch.reviewed_tip(Some(tip))?;
        branch.repo.push(remote, &branch.name, tip)?;
        Ok(skipped_gate)
    }
}

struct Outcome {
    pull_request: PullRequest,
    id: Option<PullRequestId>,
    updated: bool,
}

impl Outcome {
    /// The forge is asked first, because the earlier pull request may have been merged, or a person may
    /// have opened one by hand. What is learnt before an error stays.
    fn propose(
        &mut self,
        repo: &Repo,
        repository: ForgeRepo,
        route: &Route,
        params: &PullRequestParams<'_>,
        edit: PullRequestEdit<'_>,
        pushed: PullRequest,
    ) -> Result<(), ForgeError> {
        let client = repo.forge_client(&repository);
        let found = client.find(route, params.branch)?;
        *self = Self { pull_request: pushed, id: None, updated: found.is_some() };
        let open = found.map_or_else(|| client.create(route, params), Ok)?;
        (self.pull_request.url, self.pull_request.opened) = (Some(open.url), true);
        self.id = Some(PullRequestId {
            repository: ForgeRepo { path: route.base.path.clone(), ..repository },
            number: open.number,
        });
        if self.updated && edit != PullRequestEdit::default() {
            client.edit(&route.base.path, open.number, edit)
        } else {
            Ok(())
        }
    }
}

fn choose_remote(named: Option<&str>, remotes: &[RemoteView]) -> Result<String, Refusal> {
    let mut names = remotes.iter().map(|remote| remote.name.as_str());
    match (names.find(|name| named.is_none_or(|named| named == *name)), named) {
        (Some(name), _) => Ok(name.to_owned()),
        (None, Some(named)) => {
            let known = remotes.iter().map(|remote| remote.name.as_str());
            Err(Refusal::new(Code::BadUsage, format!("The repository has no remote `{named}`."))
                .suggest(named, known, "`git remote` lists them."))
        }
        (None, None) => {
            Err(Refusal::new(Code::RepositoryNotReady, "The repository has no remote to push to.")
                .hint("Add one with `git remote add origin URL`, or merge the piece here."))
        }
    }
}

fn check(repo: &Repo, proposal: &PullRequestParams<'_>) -> Result<(), Refusal> {
    let PullRequestParams { branch, target, title, body, .. } = *proposal;
    let fault = if title.trim().is_empty() || title.contains(['\n', '\0']) {
        "The title must be one line of text.".to_owned()
    } else if title.chars().count() > MAX_TITLE_CHARS {
        format!("The title is longer than {MAX_TITLE_CHARS} characters.")
    } else if body.chars().count() > MAX_BODY_CHARS {
        format!("The description is longer than {MAX_BODY_CHARS} characters.")
    } else if target == branch || !repo.is_branch_name(target)? {
        format!("`{target}` cannot be the target branch.")
    } else {
        return Ok(());
    };
    Err(Refusal::new(Code::BadUsage, fault).hint("Nothing was pushed. Change it, and try again."))
}
