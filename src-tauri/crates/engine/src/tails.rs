//! Follows the output of live launches. The core hears only what affects a decision.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use reprise_agents::Watcher;
use reprise_api::Change;
use reprise_core::flow::Agent;
use reprise_core::{Input, JobRef, Report, Sign, StopReason};
use reprise_host::Launch;

use crate::handle::Handle;

/// How long a CLI may stay alive after its result.
const LINGER_GRACE: Duration = Duration::from_secs(10);
/// A burst of output makes one change.
const COALESCE: Duration = Duration::from_millis(100);
/// For a launch that the OS will not watch, as when its watches are used up.
const BLIND_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Tails(Sender<Message>);

/// What it takes to judge a live agent.
pub struct Watched {
    pub agent: Agent,
    pub worktree: reprise_git::Worktree,
    pub expects_changes: bool,
    pub stall_after: Duration,
}

/// The launch is followed for as long as this lives.
pub struct Following(Sender<Message>, PathBuf);

enum Message {
    Follow(PathBuf, Box<Tail>),
    Grew(PathBuf),
    Forget(PathBuf),
}

struct Tail {
    job: JobRef,
    launch: Launch,
    reader: Option<Watcher>,
    grew: bool,
    blind: bool,
    answered: bool,
    stop_at: Option<Instant>,
}

impl Tails {
    pub fn start(handle: Handle) -> Self {
        let (sender, inbox) = mpsc::channel();
        let grown = sender.clone();
        let files = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Our own reads are events too.
            let written =
                event.into_iter().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            for folder in written
                .flat_map(|event| event.paths)
                .filter_map(|path| path.parent().map(Path::to_owned))
            {
                let _ = grown.send(Message::Grew(folder));
            }
        });
        let files =
            files.inspect_err(|error| tracing::warn!(%error, "files cannot be watched")).ok();
        std::thread::spawn(move || follow_all(&inbox, files, &handle));
        Self(sender)
    }

    pub fn follow(&self, job: &JobRef, launch: &Launch, agent: Option<Agent>) -> Following {
        let stdout = launch.stdout_path();
        let folder = stdout.parent().unwrap_or(&stdout).to_owned();
        let tail = Tail {
            job: job.clone(),
            launch: launch.clone(),
            reader: agent.map(|agent| Watcher::new(agent, stdout)),
            grew: true,
            blind: false,
            answered: false,
            stop_at: None,
        };
        let _ = self.0.send(Message::Follow(folder.clone(), Box::new(tail)));
        Following(self.0.clone(), folder)
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Forget(self.1.clone()));
    }
}

fn follow_all(inbox: &Receiver<Message>, mut files: Option<RecommendedWatcher>, handle: &Handle) {
    let mut tails = HashMap::<PathBuf, Box<Tail>>::new();
    loop {
        let first = match tails.values().filter_map(|tail| tail.next_look()).min() {
            Some(wait) => inbox.recv_timeout(wait).ok(),
            None => inbox.recv().ok(),
        };
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Follow(folder, mut tail) => {
                    tail.blind = files.as_mut().is_none_or(|files| {
                        files.watch(&folder, RecursiveMode::NonRecursive).is_err()
                    });
                    tails.insert(folder, tail);
                }
                Message::Grew(folder) => {
                    tails.get_mut(&folder).into_iter().for_each(|tail| tail.grew = true)
                }
                Message::Forget(folder) => {
                    let _ = files.as_mut().map(|files| files.unwatch(&folder));
                    tails.remove(&folder);
                }
            }
        }
        tails.values_mut().for_each(|tail| tail.look(handle));
        std::thread::sleep(COALESCE);
    }
}

impl Tail {
    fn next_look(&self) -> Option<Duration> {
        let until_stop = self.stop_at.map(|at| at.saturating_duration_since(Instant::now()));
        until_stop.into_iter().chain(self.blind.then_some(BLIND_INTERVAL)).min()
    }

    fn look(&mut self, handle: &Handle) {
        if std::mem::take(&mut self.grew) || self.blind {
            self.read(handle);
        }
        if self.stop_at.take_if(|at| *at <= Instant::now()).is_some()
            && let Err(error) = self.launch.stop(StopReason::Lingering)
        {
            tracing::error!(%error, job = ?self.job, "a lingering agent could not be stopped");
        }
    }

    fn read(&mut self, handle: &Handle) {
        let (mut stage, mut first_answer) = (None, false);
        if let Some(signs) = self.reader.as_mut().map(Watcher::advance) {
            self.stop_at =
                signs.finished.then(|| self.stop_at.unwrap_or(Instant::now() + LINGER_GRACE));
            first_answer = signs.answered && !std::mem::replace(&mut self.answered, true);
            stage = signs.stage;
        }
        let job = self.job.clone();
        handle.tell(move |engine| {
            if let Some(stage) = stage.filter(|_| engine.running.contains(&job)) {
                engine.stages.insert(job.clone(), stage);
            }
            if let Some(task) = job.task.clone() {
                engine.publish(Change::Transcript { piece: job.piece, task });
            }
            if first_answer {
                // The launch's ending says the same, should this not be stored.
                let _ =
                    engine.apply(Input::Report { job, report: Report::Sign(Sign::Answered) }, None);
            }
        });
    }
}
