//! Pushes a piece's branch, and opens or updates its pull request.

use reprise_api::{
    DraftPullRequest, OpenPullRequest, PullRequestDraft, PullRequestResult, RemoteView,
};
use reprise_core::{Code, Conclusion, Environment, PieceId, PullRequest, Refusal};
use reprise_git::Repo;
use reprise_git::review::{Forge, HostedRepo, PullRequestParams};
use reprise_host::environment::find_program;

use super::branch::{Branch, BranchLock, conclude};
use super::review_gate::ReviewGate;
use super::wording;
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
        let program =
            forges(hosted_repo.as_ref(), environment).next().map(|it| it.program().to_owned());
        remotes.push(RemoteView { name, url: hosted_repo.as_ref().map(HostedRepo::url), program });
    }
    remotes.sort_by_key(|remote| earlier.as_ref().is_some_and(|it| it.remote != remote.name));
    let target = earlier.as_ref().map(|earlier| earlier.target.clone());
    let target = target.or(branch.repo.branch_of_base(&branch.base_name)?);
    Ok((branch, PullRequestDraft { title, body, target, remotes }, earlier))
}

/// Returns the forges that fit the host and whose CLI is installed. Every forge fits a host whose
/// name does not show its kind.
fn forges(
    hosted_repo: Option<&HostedRepo>,
    environment: &Environment,
) -> impl Iterator<Item = Forge> {
    let known = hosted_repo.and_then(HostedRepo::forge);
    let fitting = Forge::ALL.into_iter().filter(move |it| known.is_none_or(|known| known == *it));
    fitting.filter(|forge| find_program(forge.program(), environment).is_some())
}

pub fn open_pull_request(
    handle: &Handle,
    caller: &Caller,
    call: OpenPullRequest,
    environment: Environment,
) -> Result<PullRequestResult, Refusal> {
    let (branch, draft, earlier) = prepare(handle, call.piece, &environment)?;
    let (_lock, repo) = (BranchLock::acquire(&branch)?, &branch.repo);
    let tip = branch.reviewed_tip(call.seen.as_deref())?;
    let target = call.target.clone().or(draft.target);
    let target = target.ok_or_else(|| branch.needs_target())?;
    let remote = choose_remote(call.remote.as_deref(), &draft.remotes)?;
    let hosted_repo = repo.hosted_repo(&remote)?;
    let proposal = PullRequestParams {
        hosted_repo: hosted_repo.as_ref(),
        branch: &branch.name,
        target: &target,
        title: call.title.as_ref().unwrap_or(&draft.title),
        body: call.body.as_ref().unwrap_or(&draft.body),
        draft: call.draft,
    };
    check(repo, &proposal)?;
    let into = branch.target_on(&remote, &target)?;
    let extras = repo.preview_merge(&branch.history(&tip), &into.commit)?.extras;
    if let Some(extras) = extras.filter(|_| !call.with_extras) {
        return Err(extras.unconfirmed(&into.name));
    }
    let gate = ReviewGate {
        handle,
        caller,
        environment: &environment,
        piece: call.piece,
        may_skip: call.no_gate,
        subject: &format!("A fresh clone of {}", branch.name),
        fix: "A follow-up task can mend that.",
    };
    let skipped_gate = gate.pass(repo, &tip)?;
    branch.reviewed_tip(Some(&tip))?;
    let noted = wording::with_skipped_gate(proposal.body);
    let is_noted = skipped_gate && proposal.body == draft.body;
    let proposal =
        PullRequestParams { body: if is_noted { &noted } else { proposal.body }, ..proposal };
    repo.push(&remote, &branch.name)?;

    let earlier = earlier.filter(|earlier| earlier.opened && earlier.remote == remote);
    let url =
        hosted_repo.as_ref().map(|hosted_repo| hosted_repo.compare_page(&branch.name, &target));
    let pushed = PullRequest { remote, target: target.clone(), url, opened: false };
    let mut outcome = Outcome::of(earlier.as_ref(), &pushed);
    for forge in forges(hosted_repo.as_ref(), &environment) {
        let tried = propose(forge, repo, &proposal, &call, earlier.as_ref(), &pushed);
        if tried.pull_request.opened || outcome.problem.is_none() {
            outcome = tried;
        }
        if outcome.problem.is_none() {
            break;
        }
    }
    let Outcome { pull_request, updated, problem } = outcome;
    let page = hosted_repo
        .as_ref()
        .filter(|_| !pull_request.opened)
        .map(|it| it.prefilled_page(&proposal));
    let conclusion = Conclusion::Sent { pull_request: pull_request.clone() };
    let piece = conclude(handle, call.piece, conclusion, skipped_gate)?;
    Ok(PullRequestResult { pull_request, updated, page, problem, piece })
}

struct Outcome {
    pull_request: PullRequest,
    updated: bool,
    problem: Option<String>,
}

impl Outcome {
    /// Returns the outcome of the push alone, which is enough to update an open pull request.
    fn of(open: Option<&PullRequest>, pushed: &PullRequest) -> Self {
        let pull_request = open.unwrap_or(pushed).clone();
        Self { pull_request, updated: open.is_some(), problem: None }
    }
}

fn propose(
    forge: Forge,
    repo: &Repo,
    proposal: &PullRequestParams<'_>,
    call: &OpenPullRequest,
    earlier: Option<&PullRequest>,
    pushed: &PullRequest,
) -> Outcome {
    let opened = |url| PullRequest { url, opened: true, ..pushed.clone() };
    // The forge is asked first, because the earlier pull request may have been merged, or a person
    // may have opened one by hand.
    let open = match forge.find(repo, proposal) {
        Ok(found) => found.map(|url| opened(Some(url))),
        Err(_) => earlier.cloned(),
    };
    let mut outcome = Outcome::of(open.as_ref(), pushed);
    let edits = [&call.title, &call.body, &call.target].map(Option::as_deref);
    let done = match open {
        None => forge.create(repo, proposal).map(|url| outcome.pull_request = opened(url)),
        Some(_) if edits == [None; 3] => Ok(()),
        Some(_) => forge.edit(repo, proposal, edits),
    };
    Outcome { problem: done.err(), ..outcome }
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
