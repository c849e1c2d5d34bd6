//! Takes each order to the part that carries it out, and holds what all jobs share.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reprise_agents::Templates;
use reprise_core::flow::Agent;
use reprise_core::{Environment, JobRef, Note, PieceId, StopReason};
use reprise_git::Interrupt;
use reprise_host::{DataFolder, Launch};

use crate::monitor::FileWatcher;
use crate::order::{JobOrder, Order, SandboxSettings};
use crate::places::LaunchRef;
use crate::pod::Pods;
use crate::sandbox::{SandboxCache, Sandboxes};
use crate::spares::{self, SparePools};
use crate::start_limiter::StartLimiter;
use crate::update::{Outbox, Update};
use crate::{concealing, job};

/// The worktrees, sandboxes and launches of one data folder.
pub struct Workspace {
    pub(crate) data: DataFolder,
    /// The `reprise` that keepers run, and that launches find on their PATH.
    pub(crate) program: PathBuf,
    pub(crate) outbox: Outbox,
    pub(crate) file_watcher: FileWatcher,
    pub(crate) start_limiter: StartLimiter,
    pub(crate) spares: SparePools,
    pub(crate) pods: Pods,
    pub(crate) last_seen: job::LastSeen,
    sandbox_caches: Mutex<HashMap<PieceId, Arc<SandboxCache>>>,
    running: Mutex<HashMap<JobRef, RunningJob>>,
}

/// How later orders reach the thread of a job.
struct RunningJob {
    /// Ends the job's git commands.
    interrupt: Interrupt,
    answers: Sender<bool>,
}

impl Workspace {
    /// `receive` is called on the jobs' own threads, so it must return quickly.
    pub fn open(
        data: DataFolder,
        program: PathBuf,
        receive: impl Fn(Update) + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            data,
            program,
            outbox: Outbox(Box::new(receive)),
            file_watcher: FileWatcher::new(),
            start_limiter: StartLimiter::default(),
            spares: SparePools::default(),
            pods: Pods::default(),
            last_seen: job::LastSeen::default(),
            sandbox_caches: Mutex::default(),
            running: Mutex::default(),
        })
    }

    /// Returns quickly, since slow work gets a thread of its own. A stop or a note is on disk by then.
    pub fn send(self: &Arc<Self>, order: Order) {
        match order {
            Order::Run(order) => self.run(*order),
            Order::Stop { job, launch } => {
                self.signal(&job, launch, |launch| launch.stop(StopReason::Operator));
            }
            Order::Kill { job, launch } => self.signal(&job, launch, Launch::force_quit),
            Order::SendNotes { launch, agent, notes, checkout } => {
                send_notes(&launch.locate(&self.data), agent, &notes, &checkout);
                self.pods.wakeups.wake_all();
            }
            Order::Answer { job, may_go_on } => {
                if let Some(running) = lock(&self.running).get(&job) {
                    let _ = running.answers.send(may_go_on);
                }
            }
            Order::ConfigureCluster(piece, settings) => self.pods.configure(piece, settings),
            Order::ReleasePods { piece, token, environment } => {
                self.release_pods(piece, &token, environment)
            }
            Order::ClearCache(piece) => drop(lock(&self.sandbox_caches).remove(&piece)),
            Order::MakeSpare { piece, branch, sandbox } => {
                spares::make(self, piece, branch, sandbox);
            }
            Order::CancelSpare(piece) => self.spares.cancel(piece),
            Order::DiscardSpare { piece, environment } => spares::discard(self, piece, environment),
            Order::DiscardOldSpares { environment } => spares::discard_old(&self.data, environment),
        }
    }

    /// Returns a piece's sandboxes. Without a piece, what they find out is not cached.
    pub fn sandboxes(&self, piece: Option<PieceId>, settings: SandboxSettings) -> Arc<Sandboxes> {
        let cache = piece.map(|piece| lock(&self.sandbox_caches).entry(piece).or_default().clone());
        let (data, program) = (self.data.clone(), self.program.clone());
        Arc::new(Sandboxes::new(settings, data, program, cache.unwrap_or_default()))
    }

    fn run(self: &Arc<Self>, order: JobOrder) {
        let (reference, interrupt) = (order.reference.clone(), Interrupt::default());
        let (answers, answer_receiver) = mpsc::channel();
        let mut running = lock(&self.running);
        if running.contains_key(&reference) {
            return;
        }
        running.insert(reference.clone(), RunningJob { interrupt: interrupt.clone(), answers });
        concealing::learn_from(&order.sandbox.environment);
        order
            .flow
            .cluster()
            .into_iter()
            .for_each(|settings| self.pods.configure(reference.piece, settings));
        // The stop may have been ordered before a restart of the engine.
        if order.job.stop.is_some() {
            interrupt.raise();
        }
        let (workspace, job) = (self.clone(), reference.clone());
        let started = std::thread::Builder::new().spawn(move || {
            let report = job::run(&workspace, &order, interrupt, answer_receiver);
            lock(&workspace.running).remove(&reference);
            workspace.outbox.report(&reference, report);
        });
        if started.is_err() {
            running.remove(&job);
            self.outbox.send(Update::NotBegun(job));
        }
    }

    /// Without a thread the Pods stay, and end by themselves once they are idle.
    fn release_pods(self: &Arc<Self>, piece: PieceId, token: &str, environment: Environment) {
        let (workspace, own_folders) = (self.clone(), self.data.sandboxes().join(token));
        let _ = std::thread::Builder::new().spawn(move || {
            let is_at_rest = || lock(&workspace.running).keys().all(|job| job.piece != piece);
            for own in std::fs::read_dir(own_folders)
                .into_iter()
                .flatten()
                .flatten()
                .take_while(|_| is_at_rest())
            {
                crate::pod::release(&own.path(), &environment);
            }
        });
    }

    fn signal(&self, job: &JobRef, launch: Option<LaunchRef>, send: fn(&Launch) -> io::Result<()>) {
        if let Some(running) = lock(&self.running).get(job) {
            running.interrupt.raise();
        }
        let Some(launch) = launch.map(|launch| launch.locate(&self.data)) else { return };
        // A stop is a file, for which a full disk has no room.
        if self.data.is_full() {
            self.data.free_some_reserved_space();
        }
        if let Err(error) = send(&launch) {
            tracing::error!(%error, ?job, "a stop could not be passed on");
        }
        self.pods.wakeups.wake_all();
    }
}

/// A note that cannot be sent stays in the task's inbox, and goes into the next prompt.
fn send_notes(launch: &Launch, agent: Agent, notes: &[Note], checkout: &Path) {
    // A faulty template is not reported here, because that event would order the notes again.
    let (templates, _faults) = Templates::of_project(checkout);
    for note in notes {
        let line = reprise_agents::note_line(agent, note, &templates);
        if let Some(Err(error)) = line.map(|line| launch.send_note(note.id, &line)) {
            tracing::warn!(%error, launch = %launch.folder().display(), "a note could not be posted");
        }
    }
}

/// A panic ends only its own job, so the others go on using a lock that it has poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
