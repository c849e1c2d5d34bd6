//! Following a pull request: taking in what the forge says, and what that calls for.

use std::collections::BTreeSet;

use super::Transition;
use crate::text::{counted, headline, shortened};
use crate::{
    CheckState, Conclusion, Event, FollowStep, Following, ForgeComment, ForgeError, ForgeStatus,
    Matter, Mergeability, Now, Offer, Piece, PieceId, PieceState, PullRequest, PullRequestId,
    PullRequestInput, PullRequestState, Refusal, Response, Role, Task, Trouble, World,
};

const MOST_FIXES: u32 = 3;
/// This ends an exchange with a bot that can write, and that comments on every push.
const MOST_RESPONSES: u32 = 20;
/// The record is rewritten at each step of a task, so it keeps only the start of this many items.
const MOST_KEPT: usize = 100;
const KEPT_CHARS: usize = 300;
const NAMED: usize = 3;

impl Piece {
    /// `None` unless the piece has an open pull request that is followed.
    pub fn followed(&self) -> Option<&Following> {
        self.record.lifecycle.following.as_ref().filter(|it| it.state() == PullRequestState::Open)
    }

    /// What could not be done at the last push. It stays until a later push, a merge or a close.
    pub fn pull_request_problem(&self) -> Option<&str> {
        let lifecycle = &self.record.lifecycle;
        let is_sent = matches!(lifecycle.conclusion.as_ref()?.how, Conclusion::Sent { .. });
        lifecycle.pull_request.as_ref().filter(|_| is_sent)?.problem.as_deref()
    }

    /// The issues that its pull request closes: only those whose work is done.
    pub fn closes(&self) -> Vec<&str> {
        let is_whole = self.has_no_work_left()
            && self.tasks().iter().all(Task::is_done)
            && !self.record.lifecycle.cut_short;
        let own = self.definition().closes.as_deref().filter(|_| is_whole);
        let worked =
            self.tasks().iter().filter(|task| task.is_done() && task.progress.landed.is_some());
        own.into_iter().chain(worked.filter_map(|task| task.spec.closes.as_deref())).collect()
    }

    /// Whether `follow_pr` has added tasks since the last push, nobody else has, and all are done.
    pub(crate) fn has_only_responses_to_push(&self) -> bool {
        let Some(following) = self.followed().filter(|it| !it.unpushed.is_empty()) else {
            return false;
        };
        let is_response = |task: &Task| {
            following.unpushed.contains(&task.spec.id) || task.progress.origin.role == Role::Repair
        };
        let mut added =
            self.tasks().iter().filter(|task| task.progress.serial > following.pushed_serial);
        added.all(|task| is_response(task) && task.is_done())
            && self.is_green()
            && !self.record.lifecycle.cut_short
    }

    /// A matter that was handled is offered again once the piece is done, since its task has not settled it.
    pub(super) fn offers(&self, follow_pr: bool) -> Vec<Offer> {
        let Some(following) = self.followed().filter(|_| self.is_finished()) else {
            return Vec::new();
        };
        let Some(status) = &following.status else { return Vec::new() };
        let is_done = self.record.state == PieceState::Done;
        let may_act = follow_pr
            && following.responses < MOST_RESPONSES
            && (is_done || self.has_only_responses_to_push());
        let offer = |response: Response, title: &str, mut reason: String, is_allowed: bool| {
            let is_new =
                following.matters(response).iter().any(|it| !following.handled.contains(it));
            if !is_new {
                reason += " A task has tried to settle that.";
            }
            let (title, button) = (title.to_owned(), response.label().to_owned());
            (is_new || is_done).then_some(Offer {
                response,
                title,
                reason,
                button,
                is_automatic: may_act && is_new && is_allowed,
            })
        };
        let pushed = status.foreign.as_ref().and_then(|push| match push.is_rewrite {
            true => {
                let reason = "Someone pushed by force. Taking that in merges it, which brings back any commit that they dropped.";
                offer(Response::TakeIn, "Its branch was rewritten", reason.into(), false)
            }
            false => offer(Response::TakeIn, "Someone pushed to its branch", "Their commits are not in the piece yet.".into(), true),
        });
        let current = following.current_status();
        let conflict =
            current.filter(|it| it.mergeability == Mergeability::Conflict).and_then(|_| {
                offer(
                    Response::Update,
                    "Its pull request has a conflict",
                    format!("It cannot be merged into {} as it is.", status.target),
                    true,
                )
            });
        let failed = Vec::from_iter(
            current.into_iter().flat_map(ForgeStatus::failed_checks).map(|it| &*it.name),
        );
        let checks = failed.first().and_then(|_| {
            let has_fixes_left = following.fixes < MOST_FIXES;
            let spent = if has_fixes_left {
                String::new()
            } else {
                format!(" {MOST_FIXES} fixes in a row have not made it green.")
            };
            offer(
                Response::Fix,
                "Its pull request fails a check",
                format!("Failed: {}.{spent}", listed(&failed)),
                has_fixes_left,
            )
        });
        let unread = Vec::from_iter(status.comments.iter().filter(|it| !following.is_handled(it)));
        let comments = unread.first().and_then(|_| {
            let authors = Vec::from_iter(BTreeSet::from_iter(unread.iter().map(|it| &*it.author)));
            let mut reason =
                format!("{} from {}.", counted(unread.len(), "comment"), listed(&authors));
            if unread.iter().any(|it| !it.can_write) {
                reason +=
                    " Not all are from people who can write to the repository, so read them first.";
            }
            offer(
                Response::Address,
                "Its pull request has comments",
                reason,
                unread.iter().any(|it| it.can_write),
            )
        });
        [pushed, conflict, checks, comments].into_iter().flatten().collect()
    }
}

impl Following {
    /// What a response would settle.
    pub(crate) fn matters(&self, response: Response) -> Vec<Matter> {
        let Some(status) = &self.status else { return Vec::new() };
        let head = || status.head.clone();
        match response {
            Response::TakeIn => {
                status.foreign.iter().map(|it| Matter::Push { commit: it.commit.clone() }).collect()
            }
            Response::Update => vec![Matter::Conflict { head: head() }],
            Response::Fix => status
                .failed_checks()
                .map(|it| Matter::Check { head: head(), name: it.name.clone() })
                .collect(),
            Response::Address => status
                .comments
                .iter()
                .filter(|it| !self.is_handled(it))
                .map(|it| Matter::Comment { id: it.id.clone() })
                .collect(),
        }
    }

    /// A quick check may pass before the others are listed, so those that were fixed must pass too.
    fn is_green(&self) -> bool {
        self.current_status().is_some_and(|status| {
            let has_passed = |name: &String| {
                status.checks.iter().any(|it| it.name == *name && it.state == CheckState::Passed)
            };
            let is_open =
                status.has_check(CheckState::Failed) || status.has_check(CheckState::Running);
            status.has_check(CheckState::Passed)
                && !is_open
                && self.fixed_checks.iter().all(has_passed)
        })
    }

    fn failed_checks(&self) -> Vec<String> {
        self.current_status()
            .into_iter()
            .flat_map(ForgeStatus::failed_checks)
            .map(|it| it.name.clone())
            .collect()
    }
}

fn listed(names: &[&str]) -> String {
    let more = names
        .len()
        .checked_sub(NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!(" and {more} more"));
    names[..names.len().min(NAMED)].join(", ") + &more.unwrap_or_default()
}

impl World {
    fn follows_by_itself(&self, piece: &Piece) -> bool {
        piece.followed().is_some() && piece.is_finished() && self.flow_in_force(piece).follow_pr
    }

    /// What the piece's pull request calls for, the first thing first.
    pub fn offers(&self, piece: &Piece) -> Vec<Offer> {
        piece.offers(self.follows_by_itself(piece))
    }

    pub fn next_follow_step(&self, piece: &Piece) -> Option<FollowStep> {
        let following = piece.followed().filter(|_| self.follows_by_itself(piece))?;
        let (offers, is_done) = (piece.offers(true), piece.record.state == PieceState::Done);
        let is_running = following.status.as_ref()?.has_check(CheckState::Running);
        let is_due = |offer: &&Offer| match offer.response {
            Response::TakeIn => true,
            // One fix is to see every check that fails.
            Response::Fix => is_done && !is_running,
            Response::Update | Response::Address => is_done,
        };
        match offers.iter().filter(|offer| offer.is_automatic).find(is_due) {
            _ if offers.iter().any(|it| it.response == Response::TakeIn && !it.is_automatic) => {
                None
            }
            Some(offer) => Some(FollowStep::Respond(offer.response)),
            None => self.will_push(piece).then_some(FollowStep::Push),
        }
    }

    /// Whether the piece is in Review only until `follow_pr` has pushed it.
    pub(crate) fn will_push(&self, piece: &Piece) -> bool {
        piece.record.state == PieceState::Review
            && piece.has_only_responses_to_push()
            && self.follows_by_itself(piece)
    }

    pub(crate) fn on_pull_request(
        &mut self,
        now: Now,
        id: PieceId,
        input: PullRequestInput,
    ) -> Result<(), Refusal> {
        match input {
            PullRequestInput::Respond { material, by_itself } => {
                return self.respond(now, id, material, by_itself);
            }
            PullRequestInput::Pushed {
                pull_request,
                id: opened,
                commit,
                skipped_gate,
                by_itself,
            } => {
                let mut transition = self.transition(id, now)?;
                transition.pushed(&pull_request, opened, commit, by_itself);
                transition.conclude_if_finished(Conclusion::Sent { pull_request }, skipped_gate);
            }
            PullRequestInput::Found { open, commit } => {
                self.transition(id, now)?.found(open, commit)
            }
            PullRequestInput::Seen { asked_at, pushed, status } => {
                self.transition(id, now)?.seen(&asked_at, pushed, status)
            }
            PullRequestInput::Trouble(error) => self.transition(id, now)?.note_trouble(error),
        }
        Ok(())
    }
}

impl Transition<'_> {
    fn pushed(
        &mut self,
        pull_request: &PullRequest,
        id: Option<PullRequestId>,
        commit: String,
        by_itself: bool,
    ) {
        let PullRequest { remote, url, problem, .. } = pull_request.clone();
        self.log(Event::PieceSent { remote, url, by_itself });
        problem.into_iter().for_each(|problem| self.log(Event::PullRequestFailed { problem }));
        self.piece.edit().lifecycle.pull_request = Some(pull_request.clone());
        self.follow(id, commit);
        if !by_itself {
            // The forge is asked with this client's login from now on.
            self.piece.journal.takes_environment = true;
            self.piece.edit().lifecycle.following.iter_mut().for_each(Following::reset_limits);
        }
    }

    fn found(&mut self, open: Option<(PullRequestId, String)>, commit: String) {
        if self.piece.followed().is_some() {
            return;
        }
        let lifecycle = &mut self.piece.edit().lifecycle;
        let Some(pull_request) = &mut lifecycle.pull_request else { return };
        pull_request.opened = open.is_some();
        let Some((id, url)) = open else { return };
        (pull_request.url, pull_request.problem) = (Some(url), None);
        if let Some(Conclusion::Sent { pull_request: sent }) =
            lifecycle.conclusion.as_mut().map(|it| &mut it.how)
        {
            sent.clone_from(pull_request);
        }
        self.follow(Some(id), commit);
    }

    fn follow(&mut self, id: Option<PullRequestId>, pushed: String) {
        let pushed_serial = self.piece.last_serial();
        let earlier = self.piece.followed().filter(|it| Some(&it.id) == id.as_ref()).cloned();
        self.piece.edit().lifecycle.following = id.map(|id| {
            let mut following = earlier.unwrap_or_else(|| Following::new(id));
            following.status.iter_mut().for_each(|status| status.foreign = None);
            Following { pushed, pushed_serial, unpushed: BTreeSet::new(), ..following }
        });
    }

    fn seen(&mut self, asked_at: &str, pushed: String, status: ForgeStatus) {
        // An answer from before a later push may take that push for a stranger's.
        let Some(before) = self.piece.followed().filter(|it| it.pushed == asked_at).cloned() else {
            return;
        };
        let (state, target) = (status.state, status.target.clone());
        let mut after = Following { pushed, status: Some(kept(status, &before)), ..before.clone() };
        if after == before {
            return;
        }
        let names = after.failed_checks();
        let event = match state {
            PullRequestState::Merged => Some(Event::PullRequestMerged { into: target.clone() }),
            PullRequestState::Closed => Some(Event::PullRequestClosed),
            _ if names.iter().any(|it| !before.failed_checks().contains(it)) => {
                Some(Event::ChecksFailed { names })
            }
            _ => (after.is_green() && !before.is_green()).then_some(Event::ChecksPassed),
        };
        if after.is_green() {
            (after.fixes, after.fixed_checks) = (0, BTreeSet::new());
        }
        let is_open = state == PullRequestState::Open;
        after.trouble.take_if(|_| !is_open);
        let lifecycle = &mut self.piece.edit().lifecycle;
        lifecycle.following = Some(after);
        if let Some(pull_request) = &mut lifecycle.pull_request {
            (pull_request.opened, pull_request.target) = (is_open, target);
            pull_request.problem.take_if(|_| !is_open);
        }
        event.into_iter().for_each(|event| self.log(event));
    }

    fn note_trouble(&mut self, error: Option<ForgeError>) {
        let Some(earlier) = self.piece.followed().map(|it| it.trouble.clone()) else { return };
        let since = earlier.as_ref().map_or(self.now.wall, |it| it.since);
        let trouble = error.map(|error| Trouble { error, since });
        let kind = |trouble: &Option<Trouble>| {
            trouble.as_ref().map(|it| std::mem::discriminant(&it.error.kind))
        };
        if kind(&trouble) != kind(&earlier) {
            self.log(
                trouble
                    .clone()
                    .map_or(Event::FollowingResumed, |it| Event::FollowingInterrupted(it.error)),
            );
        }
        if trouble != earlier {
            self.piece
                .edit()
                .lifecycle
                .following
                .iter_mut()
                .for_each(|it| it.trouble.clone_from(&trouble));
        }
    }
}

/// The part of a status that is stored. What calls for a response is kept first, so that no flood hides it.
fn kept(mut status: ForgeStatus, following: &Following) -> ForgeStatus {
    status.checks.sort_by(|one, other| (one.state, &one.name).cmp(&(other.state, &other.name)));
    status.checks.truncate(MOST_KEPT);
    status.checks.iter_mut().for_each(|check| check.summary = headline(&check.summary, KEPT_CHARS));
    status.reviews.truncate(MOST_KEPT);
    if status.comments.len() > MOST_KEPT {
        status.comments.sort_by_key(|it: &ForgeComment| (following.is_handled(it), !it.can_write));
        status.comments.truncate(MOST_KEPT);
    }
    status
        .comments
        .iter_mut()
        .for_each(|comment| comment.text = shortened(&comment.text, KEPT_CHARS));
    status
}
