//! What a person who is away from the desk is told, and through which channels.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Need, NeedKind};
use crate::text::shortened;
use crate::{Hold, Piece, Span, Time, World};

const LONG_WAIT: Duration = Duration::from_secs(60 * 60);
const REASON_CHARS: usize = 600;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, specta::Type,
)]
pub enum NoticeChannel {
    #[serde(rename = "notify_url")]
    Url,
    #[serde(rename = "notify_command")]
    Command,
}

impl NoticeChannel {
    pub const ALL: [Self; 2] = [Self::Url, Self::Command];

    /// The setting that says where the channel leads.
    pub fn key(self) -> &'static str {
        match self {
            Self::Url => "notify_url",
            Self::Command => "notify_command",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    NeedsYou,
    Review,
    Wait,
    /// The engine keeps dying.
    Engine,
    Test,
}

/// One thing to tell. Its fields are a contract with users' scripts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NoticeItem {
    /// This stays the same while the matter lasts, so that it is told once.
    #[serde(skip)]
    pub key: String,
    pub kind: NoticeKind,
    pub repo: Option<String>,
    pub piece: Option<String>,
    pub task: Option<String>,
    pub title: String,
    pub reason: String,
    /// Where a paired browser shows it. The sender sets this while `reprise serve` runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl NoticeItem {
    /// An item that concerns no piece.
    pub fn new(kind: NoticeKind, title: &str, reason: &str) -> Self {
        let (title, reason) = (title.to_owned(), shortened(reason, REASON_CHARS));
        Self {
            key: String::new(),
            kind,
            repo: None,
            piece: None,
            task: None,
            title,
            reason,
            link: None,
        }
    }
}

impl World {
    /// The address or the command of a channel that is set.
    pub fn notice_target(&self, channel: NoticeChannel) -> Option<String> {
        Some(self.app.0.get(channel.key())?.to_string()).filter(|target| !target.trim().is_empty())
    }

    /// All that is worth telling now, the most urgent first. The sender knows what it has told.
    pub fn notice_items(&self, now: Time) -> Vec<NoticeItem> {
        let holds = self.hold_needs().into_iter().map(|(need, pieces)| (pieces[0], need));
        let own = self
            .needs()
            .into_iter()
            .flat_map(|(piece, needs)| needs.into_iter().map(move |need| (piece, need)));
        let needs = holds
            .chain(own)
            .filter(|(_, need)| need.is_news)
            .map(|(piece, need)| self.of_need(piece, need));
        needs
            .chain(
                self.holds()
                    .iter()
                    .filter_map(|(provider, hold)| self.of_wait(provider, hold, now)),
            )
            .collect()
    }

    fn of_need(&self, piece: &Piece, need: Need) -> NoticeItem {
        let task = need.task.map(|at| piece.task(at));
        let reason =
            task.and_then(|task| Some(task.describe(task.failure()?))).unwrap_or(need.reason);
        let kind =
            if need.kind == NeedKind::Review { NoticeKind::Review } else { NoticeKind::NeedsYou };
        let item = NoticeItem {
            key: need.key,
            task: task.map(|it| it.spec.id.clone()),
            ..NoticeItem::new(kind, &need.title, &reason)
        };
        self.in_piece(piece, item)
    }

    /// A wait counts from its start, so a row of short ones is told once it adds up to a long one.
    fn of_wait(&self, provider: &crate::Provider, hold: &Hold, now: Time) -> Option<NoticeItem> {
        let (since, until) =
            hold.since.zip(hold.until).filter(|(since, until)| until.since(*since) > LONG_WAIT)?;
        let waits = |piece: &&Piece| {
            let holds = self.holds();
            let is_idle = |at| piece.hold_on(at, holds).is_some_and(|(it, _)| it == provider);
            !piece.is_at_rest() && piece.index.heads().any(is_idle)
        };
        let reason = format!(
            "{} It tries again by itself in {}.",
            hold.cause.reason(),
            Span(until.since(now)).in_words()
        );
        let item = NoticeItem {
            key: format!("{provider:?}/wait/{since}"),
            ..NoticeItem::new(NoticeKind::Wait, &hold.title(provider), &reason)
        };
        Some(self.in_piece(self.live_pieces().find(waits)?, item))
    }

    fn in_piece(&self, piece: &Piece, item: NoticeItem) -> NoticeItem {
        let repo = self.project(piece.record.project).ok().map(|project| project.path.clone());
        NoticeItem { repo, piece: Some(piece.record.name.clone()), ..item }
    }
}
