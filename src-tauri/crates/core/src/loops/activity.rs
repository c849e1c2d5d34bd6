//! What the detector is told: an agent's activity, and how its worktree stands.

use std::hash::{DefaultHasher, Hash, Hasher};

/// What an agent does, whichever CLI it is.
#[derive(Clone, Debug)]
pub enum Activity<'a> {
    /// A tool call has its result.
    Call(Call, &'a str),
    /// The summary that replaced its context.
    Summary(&'a str),
    Compaction,
    /// With its closing words.
    TurnEnded(&'a str),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// For people: "Read `src/main.rs`".
    pub name: String,
    /// A [`digest`] of all that decides what the call does.
    pub key: u64,
    pub purpose: Purpose,
    /// Only a look at the worktree can show whether the call changed a file.
    pub may_write: bool,
    /// A subagent made the call. Parallel subagents repeat each other, so it counts only as
    /// progress.
    pub delegated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Search,
    Write,
    /// Sleeping, or polling something that runs by itself.
    Wait,
    Other,
}

/// The worktree as it stands now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tree {
    /// Changes with HEAD or any content.
    pub fingerprint: u64,
    /// Nothing has changed since its base.
    pub untouched: bool,
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
