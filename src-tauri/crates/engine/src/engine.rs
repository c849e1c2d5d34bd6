//! The loop: take a message, apply its input, store what changed, and then act on it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use reprise_api::{Change, EngineView};
use reprise_core::JobUpdate;
use reprise_core::{Changes, Code, Effect, Input, JobRef, JobReport, Refusal, Span, Time, World};
use reprise_host::{Build, DataFolder, EngineLock, environment};
use reprise_store::{Error, Store};
use reprise_workspace::{Order, Update, Workspace};
use tokio::sync::broadcast;

use crate::awake::KeepAwake;
use crate::clock::{now, wall_clock};
use crate::forge::Followers;
use crate::handle::{Handle, STORAGE_RETRY};
use crate::health::{self, RoutineBackups};
use crate::jobs::{Deferred, Jobs};
use crate::live_output::LiveOutput;
use crate::message::{Client, ExitReason, Message};
use crate::notices::Notices;
use crate::state::State;
use crate::watchdog::{Handover, WatchdogLink};
use crate::{concealing, environments, upgrade};

const IDLE_EXIT: Duration = Duration::from_secs(60);
const FOLLOW_EVERY: Duration = Duration::from_secs(30);
const PATROL_EVERY: Duration = Duration::from_secs(2 * 60);
/// The wall clock is read at least this often, because a wait does not count the time that the
/// machine sleeps.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// How often an engine that is idle but for a notice checks whether that has been sent.
const NOTICE_CHECK: Duration = Duration::from_millis(200);

/// The parts of the engine that only its loop touches.
pub struct Engine {
    pub handle: Handle,
    pub feed: broadcast::Sender<Change>,
    inbox: Receiver<Message>,
    state: Arc<RwLock<State>>,
    /// This is dropped before `store`, because only the last connection to close writes SQLite's
    /// log into the database.
    backups: RoutineBackups,
    store: Store,
    build: Build,
    jobs: Jobs,
    notices: Notices,
    followers: Followers,
    /// `None` until this engine has taken over.
    watchdog: Option<WatchdogLink>,
    clients: usize,
    exit: Option<Result<ExitReason, Refusal>>,
}

impl Engine {
    pub fn open(folder: DataFolder, lock: &EngineLock) -> Result<Self, Refusal> {
        let own_environment = environment::current();
        concealing::learn_from(&own_environment);
        let store = Store::open(&folder.database())?;
        let world = load(&store)?;
        let install = || {
            let program = std::env::current_exe()?;
            Ok((Build::of(&program)?, folder.publish_binary(&program)?))
        };
        let (build, binary) =
            install().map_err(crate::cannot("link its own program into the data folder"))?;
        folder.prune_programs(&build);
        folder.reserve_space();
        let (feed, (sender, inbox)) = (broadcast::channel(1024).0, mpsc::channel());
        let output = LiveOutput::new(feed.clone());
        let (to_clients, to_loop) = (output.clone(), sender.clone());
        let workspace = Workspace::open(folder.clone(), binary, move |update| match update {
            Update::Output { job, stage } => to_clients.note(job, stage),
            update => drop(to_loop.send(Message::Workspace(update))),
        });
        let backups = RoutineBackups::start(folder.clone(), &world).map_err(crate::no_thread)?;
        let about = EngineView {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: wall_clock(),
            data_folder: folder.root().display().to_string(),
            predecessor_died: lock.predecessor_died(),
        };
        let state = Arc::new(RwLock::new(State {
            world,
            folder,
            about,
            workspace,
            own_environment,
            environments: HashMap::new(),
            restored_environments: HashMap::new(),
            running: HashSet::new(),
            output,
        }));
        let handle = Handle::new(state.clone(), sender);
        let notices = Notices::new(handle.clone(), &state.read().world);
        let followers = Followers::new(
            handle.clone(),
            span_in(&state.read(), "REPRISE_FOLLOW_EVERY", FOLLOW_EVERY),
        );
        let jobs = Jobs::new(handle.clone());
        Ok(Self {
            handle,
            feed,
            inbox,
            state,
            backups,
            store,
            build,
            jobs,
            notices,
            followers,
            watchdog: None,
            clients: 0,
            exit: None,
        })
    }

    /// Resumes the work that an earlier engine left. It must run before any request is answered.
    pub fn take_over(&mut self, lock: &EngineLock, handover: Option<Handover>) {
        let state = self.state.clone();
        let state = &mut *state.write();
        handover.unwrap_or_default().give_to(state);
        let missing_variables = environments::restore(state);
        self.watchdog = Some(WatchdogLink::start(state));
        self.notices.look_for_news();
        if self.store.was_migrated() {
            upgrade::end_dropped_jobs(state);
            self.apply_best_effort(state, [Input::Tick]);
        }
        let remarks = health::takeover_remarks(state, lock, &self.build);
        self.apply_best_effort(state, remarks.into_iter().chain(missing_variables));
        state
            .workspace
            .send(Order::DiscardOldSpares { environment: state.own_environment.clone() });
        self.followers.start(state.world.pieces());
        for effect in state.world.pending_effects() {
            self.jobs.carry_out(state, effect);
        }
    }

    pub fn run(mut self) -> Result<ExitReason, Refusal> {
        let (shared, mut keep_awake) = (self.state.clone(), KeepAwake::default());
        let span = |variable, default| span_in(&shared.read(), variable, default);
        let idle_exit = span("REPRISE_IDLE_EXIT", IDLE_EXIT);
        health::start_patrol(self.handle.clone(), span("REPRISE_PATROL_EVERY", PATROL_EVERY));
        let (mut idle_since, mut message) = (Instant::now(), None);
        loop {
            let mut state = shared.write();
            if let Some(message) = message {
                self.receive(&mut state, message);
            }
            let until_deadline = self.tick_if_due(&mut state);
            keep_awake.update(&state.world, &state.own_environment);
            let until_retry = self.retry_deferred(&mut state);
            self.jobs.after_turn(&state);
            let is_idle = self.clients == 0
                && !state.world.has_work()
                && self.jobs.is_idle()
                && self.followers.is_idle();
            drop(state);
            if let Some(exit) = self.exit.take() {
                return exit;
            }
            let wait = match is_idle {
                true if self.notices.is_idle() => {
                    Some(idle_exit.saturating_sub(idle_since.elapsed()))
                }
                true => Some(NOTICE_CHECK),
                false => until_deadline.into_iter().chain(until_retry).min(),
            };
            message = self.inbox.recv_timeout(wait.unwrap_or(Duration::MAX)).ok();
            match message {
                None if is_idle && idle_since.elapsed() >= idle_exit && self.notices.is_idle() => {
                    return Ok(ExitReason::Idle);
                }
                // The patrol's messages do not keep an idle engine alive.
                _ if is_idle => {}
                _ => idle_since = Instant::now(),
            }
        }
    }

    fn receive(&mut self, state: &mut State, message: Message) {
        tracing::debug!(%message, "received");
        match message {
            Message::Apply { inputs, client, reply } => {
                let apply = |input| self.apply(state, input, client.as_ref());
                let jobs = inputs.into_iter().map(apply).collect::<Result<Vec<_>, _>>();
                let _ = reply.send(jobs.map(|jobs| jobs.concat()));
            }
            Message::Workspace(Update::Report { job, report }) if !report.is_final() => {
                if matches!(*report, JobReport::Update(JobUpdate::RunnerWait(Some(_)))) {
                    state.configure_cluster(job.piece);
                }
                self.store_report(state, job, *report)
            }
            Message::Workspace(update) => {
                let remark = self.jobs.receive(state, update);
                self.apply_best_effort(state, remark);
            }
            Message::JobFinished { job, report } if report.is_shortage() => {
                // The core repeats the job at once, so the pause that lets the host recover is made here.
                self.jobs.defer(Deferred::Store(job, *report));
            }
            Message::JobFinished { job, report } => self.store_report(state, job, *report),
            Message::ClientInProject { project, environment } => {
                let probes = environments::complete_from(state, project, &environment);
                self.watchdog.iter().for_each(|watchdog| watchdog.update(state));
                self.apply_best_effort(state, probes);
            }
            Message::RestartDroppedJobs { reply } => {
                drop(reply.send(self.jobs.restart_dropped(state)))
            }
            Message::FollowingEnded => {}
            Message::ClientConnected => self.clients += 1,
            Message::ClientLeft => self.clients -= 1,
            Message::Exit(reason) => self.exit = Some(Ok(reason)),
        }
    }

    /// Sends the core a tick if a deadline has passed. Returns how long to wait for the next one.
    fn tick_if_due(&mut self, state: &mut State) -> Option<Duration> {
        if state.world.next_deadline()? <= wall_clock()
            && self.apply(state, Input::Tick, None).is_err()
        {
            return Some(STORAGE_RETRY);
        }
        // The clock is read in whole milliseconds, so a shorter wait would spin.
        let wait = state.world.next_deadline()?.since(wall_clock());
        Some(wait.clamp(Duration::from_millis(1), MAX_WAIT))
    }

    /// Tries again what the host had no room for. Returns how long to wait for the next try.
    fn retry_deferred(&mut self, state: &mut State) -> Option<Duration> {
        for deferred in self.jobs.take_due() {
            match deferred {
                Deferred::Start(job) => self.jobs.carry_out(state, Effect::Run(job)),
                Deferred::Check(job, report) => self.jobs.check_before_report(job, report),
                Deferred::Store(job, report) => self.store_report(state, job, report),
            }
        }
        self.jobs.until_retry()
    }

    /// A report that cannot be stored, as on a full disk, is tried again until it can be. The job's
    /// later reports wait behind it.
    fn store_report(&mut self, state: &mut State, job: JobRef, report: JobReport) {
        let must_wait = self.jobs.has_unstored(&job) || {
            let input = Input::Report { job: job.clone(), report: report.clone() };
            self.apply(state, input, None).is_err_and(|refusal| refusal.code == Code::Storage)
        };
        if must_wait {
            self.jobs.defer(Deferred::Store(job, report));
        } else if report.is_final() {
            self.jobs.forget(state, &job);
            self.watchdog.iter_mut().for_each(|watchdog| watchdog.note_progress(state));
        }
    }

    /// Applies inputs that no caller waits for. Errors are ignored, so that the work goes on even
    /// if the inputs cannot be stored.
    fn apply_best_effort(&mut self, state: &mut State, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| drop(self.apply(state, input, None)));
    }

    /// Returns the jobs that the input ordered, once its changes are on disk.
    fn apply(
        &mut self,
        state: &mut State,
        mut input: Input,
        client: Option<&Client>,
    ) -> Result<Vec<JobRef>, Refusal> {
        input.conceal(&concealing::known());
        if let Some(Client { accounts, .. }) = client {
            input = Input::FromClient { input: Box::new(input), accounts: accounts.clone() };
        }
        let now = now();
        let changes = state.world.apply(now, input)?;
        self.save(state, &changes, now.wall)?;
        environments::update(state, &changes, client.map(|client| &client.environment));
        changes.pieces.keys().for_each(|piece| state.release_pods_at_rest(*piece));
        self.announce(state, &changes);
        let mut jobs = Vec::new();
        for effect in changes.effects {
            if let Effect::Run(job) = &effect {
                jobs.push(job.clone());
            }
            self.jobs.carry_out(state, effect);
        }
        Ok(jobs)
    }

    /// Stores the changes. After an error the world is reloaded from the database, so that memory
    /// never holds a change that is not on disk.
    fn save(&mut self, state: &mut State, changes: &Changes, at: Time) -> Result<(), Refusal> {
        let mut saved = self.store.save(&state.world, changes, at);
        let is_full = |error: &Error| matches!(error, Error::Full) || state.folder.is_full();
        // The reserved space makes room for this change, and for the pause that follows it.
        while saved.as_ref().is_err_and(is_full) && state.folder.free_some_reserved_space() {
            saved = self.store.save(&state.world, changes, at).inspect(|()| {
                let (inputs, reply) = (health::full_disk_pauses(state, None), mpsc::channel().0);
                self.handle.send(Message::Apply { inputs, client: None, reply });
            });
        }
        let Err(error) = saved else { return Ok(()) };
        tracing::error!(%error, "a change could not be stored");
        let is_damaged = matches!(error, Error::Damaged(_));
        let refusal = Refusal::from(error);
        match load(&self.store) {
            Ok(world) if !is_damaged => state.world = world,
            Ok(_) => self.exit = Some(Err(refusal.clone())),
            Err(error) => self.exit = Some(Err(error.into())),
        }
        Err(refusal)
    }

    /// Announces a stored change to the notices, the watchdog, the backups, the watching clients and the waiting requests.
    fn announce(&mut self, state: &State, changes: &Changes) {
        let world = &state.world;
        if changes.app_or_projects {
            self.notices.reconfigure(world);
        }
        self.notices.look_for_news();
        if changes.app_or_projects
            || !changes.deleted.is_empty()
            || changes.pieces.values().any(|it| it.takes_environment)
        {
            self.watchdog.iter().for_each(|watchdog| watchdog.update(state));
        }
        self.backups.note(world, changes);
        self.followers.start(changes.pieces.keys().filter_map(|id| world.piece(*id).ok()));
        if changes.app_or_projects || changes.providers || !changes.deleted.is_empty() {
            self.publish(Change::Everything);
        }
        for piece in changes.pieces.keys().filter_map(|id| world.piece(*id).ok()) {
            self.publish(Change::Piece { piece: piece.record().id, at_rest: piece.is_at_rest() });
        }
        self.handle.wake_waiters();
    }

    fn publish(&self, change: Change) {
        // This fails only if no client watches.
        let _ = self.feed.send(change);
    }
}

/// Tests shorten the engine's intervals through these variables.
fn span_in(state: &State, variable: &str, default: Duration) -> Duration {
    let given = state.own_environment.get(variable).map(str::parse::<Span>);
    given.and_then(Result::ok).map_or(default, |span| span.0)
}

fn load(store: &Store) -> Result<World, Error> {
    let mut world = store.load()?;
    world.set_zone(jiff::tz::TimeZone::system());
    world.set_host_capacity(reprise_host::shortage::task_capacity());
    Ok(world)
}
