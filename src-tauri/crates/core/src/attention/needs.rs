//! What waits for a person, how urgently, and which button leads.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Action, Attempt, FailureKind, Fate, Holds, Pause, Piece, PieceAction, PieceState, TaskKey,
    TaskStatus, Trigger, World, counted,
};

/// The kinds of need, most urgent first: those that hold up every piece, one piece, or one task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum NeedKind {
    Hold,
    Pause,
    Breaker,
    Question,
    Block,
    Failure,
    /// A task ignores a request to stop.
    Stuck,
    /// A launch prints nothing, and Reprise cannot tell whether it hangs.
    Silent,
    Checkpoint,
    Stopped,
    PullRequest,
    Review,
}

/// What the leading button does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Lead {
    Task {
        action: Action,
    },
    Piece {
        action: PieceAction,
    },
    Respond {
        response: crate::Response,
    },
    RaiseBudget,
    OpenReview,
    /// Opens the settings at the one that is likely at fault. Without one, it opens the checks of health.
    FixRunner {
        setting: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    /// An id that is stable while this need lasts, and changes if the task fails again.
    pub key: String,
    pub kind: NeedKind,
    pub task: Option<TaskKey>,
    pub provider: Option<crate::Provider>,
    pub title: String,
    pub reason: String,
    pub lead: Lead,
    pub button: &'static str,
    /// False for what a person brought about themselves.
    pub is_news: bool,
}

impl Need {
    /// Distinguishes the need from others of the same kind in the same piece.
    fn about(self, subject: impl std::fmt::Debug) -> Self {
        Self { key: format!("{}/{subject:?}", self.key), ..self }
    }
}

impl World {
    /// Each provider that waits for a person, with the pieces that it holds up. One press in any of
    /// them lifts it for all. A hold with an end is a wait, and asks nothing of anyone.
    pub fn hold_needs(&self) -> Vec<(Need, Vec<&Piece>)> {
        let lasting = self.holds().iter().filter(|(_, hold)| hold.until.is_none());
        let need = |(provider, hold): crate::Held| {
            let is_held_up = |piece: &&Piece| {
                piece.may_need_a_person()
                    && piece.holds(self.holds()).iter().any(|(held, _)| *held == provider)
            };
            let pieces: Vec<_> = self.live_pieces().filter(is_held_up).collect();
            let (title, lead) =
                (hold.title(provider), Lead::Piece { action: PieceAction::CheckAgain });
            let need = pieces.first()?.need(NeedKind::Hold, &title, hold.cause.reason(), lead);
            let key = format!("{provider:?}/{:?}", hold.cause.kind);
            Some((Need { key, provider: Some(provider.clone()), ..need }, pieces))
        };
        lasting.filter_map(need).collect()
    }

    /// Each piece with needs of its own. The pieces and their needs come most urgent first.
    pub fn needs(&self) -> Vec<(&Piece, Vec<Need>)> {
        let mut needy = Vec::new();
        for piece in self.pieces().filter(|piece| piece.may_need_a_person()) {
            let mut needs = piece.needs_of_a_person(self.holds());
            needs.extend(self.turn_need(piece));
            needs.retain(|need| need.kind != NeedKind::Review || !self.will_push(piece));
            needs.extend(self.pull_request_needs(piece));
            needs.sort_by_key(|need| need.kind);
            if !needs.is_empty() {
                needy.push((piece, needs));
            }
        }
        needy.sort_by_key(|(_, needs)| needs[0].kind);
        needy
    }

    pub fn pull_request_needs(&self, piece: &Piece) -> Vec<Need> {
        let need =
            |title: &str, reason, lead| piece.need(NeedKind::PullRequest, title, reason, lead);
        let problem = piece.pull_request_problem().map(|problem| Need {
            is_news: false,
            ..need("Its pull request needs you", problem.to_owned(), Lead::OpenReview)
        });
        let Some(following) = piece.followed() else { return Vec::from_iter(problem) };
        let trouble = following.trouble.as_ref().filter(|it| it.needs_a_person()).map(|trouble| {
            need(
                "Its pull request cannot be followed",
                trouble.error.text.clone(),
                Lead::OpenReview,
            )
            .about(trouble.since)
        });
        let offers =
            self.offers(piece).into_iter().filter(|offer| !offer.is_automatic).map(|offer| {
                let response = offer.response;
                need(&offer.title, offer.reason, Lead::Respond { response })
                    .about((response, following.matters(response).first()))
            });
        problem.into_iter().chain(trouble).chain(offers).collect()
    }

    /// The other piece has told of its own trouble, so this need is no news.
    fn turn_need(&self, piece: &Piece) -> Option<Need> {
        let obstacle = self.obstacle(piece).filter(|it| it.is_stuck)?;
        let action =
            piece.actions(self.holds()).into_iter().find(|it| *it == PieceAction::Start)?;
        let need = piece.need(
            NeedKind::Stopped,
            "Waits for its turn",
            obstacle.reason,
            Lead::Piece { action },
        );
        Some(Need { is_news: false, ..need })
    }
}

impl Piece {
    fn may_need_a_person(&self) -> bool {
        self.record.state != PieceState::Draft && !self.is_over()
    }

    fn needs_of_a_person(&self, holds: &Holds) -> Vec<Need> {
        if self.record.state == PieceState::Done {
            return Vec::new();
        }
        // A piece may have ten thousand tasks, and mostly none of them needs anyone.
        let at_issue: Vec<_> = match self.index.needs_you {
            0 => self.index.busy.iter().copied().collect(),
            _ => self.keys().chain(self.verdict_key()).collect(),
        };
        // One card stands for all the tasks that a red tip has failed or keeps waiting.
        let on_red = self.failed_on_red();
        let waiting = self.index.awaiting_green.len();
        let own_card = at_issue.into_iter().filter(|at| !on_red.iter().skip(1).any(|it| it == at));
        let of_tasks = own_card.filter_map(|at| {
            let mut need = self.task_need(at, holds)?;
            let failed = if on_red.first() == Some(&at) { on_red.len() - 1 } else { 0 };
            let others = failed + if self.repairer() == Some(at) { waiting } else { 0 };
            if others > 0 {
                let (name, others) = (self.red_tip_name(), counted(others, "more task"));
                need.title = format!("{name} fails the gate");
                need.reason += &format!("\n\nThat holds up {others}, until the gate passes there.");
            }
            Some(need)
        });
        let of_piece =
            [self.runner_need(), self.pause_need(), self.checkpoint_need(), self.review_need()];
        of_piece.into_iter().flatten().chain(of_tasks).collect()
    }

    fn need(&self, kind: NeedKind, title: &str, reason: String, lead: Lead) -> Need {
        let button = match lead {
            Lead::Task { action } => action.label(),
            Lead::Piece { action: PieceAction::CheckAgain } => "Check Again",
            Lead::Piece { action: PieceAction::Start } => "Start Now",
            Lead::Piece { action: PieceAction::Resume } => "Resume",
            Lead::Piece { .. } => self.checkpoint_button().unwrap_or_default(),
            Lead::Respond { response } => response.label(),
            Lead::RaiseBudget => "Raise the Cap",
            Lead::OpenReview => "Open Review",
            Lead::FixRunner { setting: Some(_) } => "Open Settings",
            Lead::FixRunner { setting: None } => "Check the Cluster",
        };
        let (key, title) = (format!("{}/{kind:?}", self.record.id.0), title.to_owned());
        Need { key, kind, task: None, provider: None, title, reason, lead, button, is_news: true }
    }

    fn runner_need(&self) -> Option<Need> {
        let wait = self.runner_wait().filter(|wait| wait.needs_person)?;
        let lead = Lead::FixRunner { setting: wait.trouble.setting().map(str::to_owned) };
        Some(
            self.need(NeedKind::Hold, wait.trouble.title(), wait.reason(), lead)
                .about(wait.trouble),
        )
    }

    fn pause_need(&self) -> Option<Need> {
        let pause = self.record.pause.as_ref()?;
        let resume = Lead::Piece { action: PieceAction::Resume };
        let need = |title, lead| {
            let need = self.need(NeedKind::Pause, title, pause.reason(), lead);
            need.about(std::mem::discriminant(pause))
        };
        Some(match pause {
            Pause::Operator | Pause::Drain => return None,
            Pause::Budget => need("Paused at its spending cap", Lead::RaiseBudget),
            Pause::DiskFull(_) => need("Paused for lack of room", resume),
            Pause::WorkMissing(_) if self.is_restoring() => return None,
            Pause::WorkMissing(_) => {
                Need { button: "Land Again", ..need("Landed work is missing", resume) }
            }
            Pause::BaseUnusable(_) => need("It could not start", resume),
            Pause::Restored => need("Paused after a restore", resume),
        })
    }

    /// A paused piece has no such need, because no checkpoint is passed until the pause is lifted.
    fn checkpoint_need(&self) -> Option<Need> {
        let trigger = self.checkpoint().filter(|_| !self.is_paused())?.trigger;
        let kind = match trigger {
            Trigger::CircuitBreaker => NeedKind::Breaker,
            _ => NeedKind::Checkpoint,
        };
        let lead = Lead::Piece { action: self.checkpoint_action()? };
        let need = self.need(kind, trigger.title(), self.checkpoint_reason(trigger), lead);
        Some(Need { is_news: trigger != Trigger::Manual, ..need.about(trigger) })
    }

    /// This need waits for the verdict, so that a person is notified once, when everything is
    /// ready.
    fn review_need(&self) -> Option<Need> {
        if self.record.state != PieceState::Review
            || self.is_verdict_pending()
            || self.awaits_final_check()
        {
            return None;
        }
        let mut reason = self.outcome();
        if let Some(verdict) = self.record.lifecycle.verdict.as_ref().filter(|it| !it.outdated) {
            reason += &format!(" {}: {}", verdict.outcome.label(), verdict.summary);
        }
        Some(self.need(NeedKind::Review, "Ready for review", reason, Lead::OpenReview))
    }

    fn task_need(&self, at: TaskKey, holds: &Holds) -> Option<Need> {
        let task = self.task(at);
        let reason = task.failure().map(|failure| failure.reason());
        let (kind, reason) = match task.status() {
            _ if task.ignores_stop() => {
                (NeedKind::Stuck, "It ignores the request to stop.".to_owned())
            }
            TaskStatus::Failed { fate: Fate::PassedOver, .. } => return None,
            // The hold's own need covers every task that is on hold.
            TaskStatus::Failed { fate: Fate::OnHold, .. } if self.hold_of(at, holds).is_some() => {
                return None;
            }
            TaskStatus::Failed { .. } => (NeedKind::Failure, reason?),
            TaskStatus::Blocked(block) if block.acknowledged => return None,
            TaskStatus::Blocked(block) if block.failure.is(FailureKind::Question) => {
                (NeedKind::Question, reason?)
            }
            TaskStatus::Blocked(_) => (NeedKind::Block, reason?),
            TaskStatus::Working { .. } if task.is_unresponsive() => {
                let flow = self.flow();
                let (silence, limit) = (
                    flow.stall_after.in_words(),
                    if task.only_reads() { flow.review_timeout } else { task.timeout(flow) },
                );
                let reason = format!(
                    "It has printed nothing for over {silence}, and may hang. Left alone, it is stopped {} after its start.",
                    limit.in_words()
                );
                (NeedKind::Silent, reason)
            }
            TaskStatus::Stopped { unstarted: None } if task.progress.last_error.is_some() => {
                (NeedKind::Stopped, "It is stopped.".to_owned())
            }
            TaskStatus::Stopped { unstarted: None } => {
                (NeedKind::Stopped, "It is stopped, and its work is kept.".to_owned())
            }
            _ => return None,
        };
        let action = match kind {
            NeedKind::Silent => Action::Stop,
            _ => *self.task_actions(at, holds).first()?,
        };
        let launches: usize = task.attempts.iter().map(Attempt::launches).sum();
        let (piece, attempts) = (self.record.id.0, task.attempts.len());
        Some(Need {
            key: format!("{piece}/{}/{kind:?}/{attempts}/{launches}", task.spec.id),
            task: Some(at),
            is_news: kind != NeedKind::Stopped,
            ..self.need(kind, task.spec.title(), reason, Lead::Task { action })
        })
    }
}
