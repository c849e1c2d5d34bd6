//! The loop: apply an input, store what changed, then act on it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use reprise_api::{Change, EngineView};
use reprise_core::{
    Changes, Effect, Environment, Input, JobRef, Now, PieceCommand, PieceId, Refusal, Span, Time,
    World,
};
use reprise_host::{Build, DataFolder, EngineLock, environment};
use reprise_store::{Error, Store};
use reprise_workspace::{Order, Workspace};
use tokio::sync::broadcast;

use crate::awake::Wakefulness;
use crate::handle::{Handle, Message, Waiter};
use crate::health::{self, RoutineBackups};
use crate::jobs::{self, JobState, SpareCounts};
use crate::{concealing, environments};

const IDLE_EXIT: Duration = Duration::from_secs(60);
/// A wait does not count the time that the machine sleeps, so the wall clock is read this often.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
pub const STORAGE_RETRY: Duration = Duration::from_secs(2);

pub struct Engine {
    pub world: World,
    /// Before the store, which is closed last and so folds its log into the database.
    backups: RoutineBackups,
    pub store: Store,
    build: Build,
    pub folder: DataFolder,
    pub about: EngineView,
    pub handle: Handle,
    pub feed: broadcast::Sender<Change>,
    pub workspace: Arc<Workspace>,
    pub jobs: JobState,
    pub spares: SpareCounts,
    /// That of the client that started this engine. It serves pieces that have none of their own.
    pub own_environment: Environment,
    /// As each piece's client gave it to this engine.
    pub environments: HashMap<PieceId, Environment>,
    /// As an earlier engine stored it, with such secrets as could be had again.
    pub restored_environments: HashMap<PieceId, Environment>,
    /// The jobs that have been started, and whose final report is not stored yet.
    pub running: HashSet<JobRef>,
    /// What each live agent is doing. Not worth storing.
    pub stages: HashMap<JobRef, String>,
    pub waiters: Vec<Waiter>,
    pub clients: usize,
    pub ending: Option<Result<Ending, Refusal>>,
}

#[derive(Debug)]
pub enum Ending {
    Idle,
    Asked,
    Interrupted,
}

impl Engine {
    pub fn open(
        folder: DataFolder,
        lock: &EngineLock,
    ) -> Result<(Self, Receiver<Message>), Refusal> {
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
        folder.lay_ballast();
        let (handle, inbox) = Handle::new();
        let (workspace, updates) = Workspace::open(folder.clone(), binary);
        let to_inbox = handle.clone();
        std::thread::spawn(move || {
            updates.iter().for_each(|it| to_inbox.send(Message::Workspace(it)))
        });
        let engine = Self {
            backups: RoutineBackups::start(folder.clone(), &world),
            world,
            store,
            build,
            about: EngineView {
                pid: std::process::id(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                started_at: wall_clock(),
                data_folder: folder.root().display().to_string(),
                predecessor_died: lock.predecessor_died(),
            },
            folder,
            workspace,
            jobs: JobState::default(),
            spares: SpareCounts::default(),
            handle,
            feed: broadcast::channel(1024).0,
            own_environment,
            environments: HashMap::new(),
            restored_environments: HashMap::new(),
            running: HashSet::new(),
            stages: HashMap::new(),
            waiters: Vec::new(),
            clients: 0,
            ending: None,
        };
        Ok((engine, inbox))
    }

    pub fn run(mut self, inbox: Receiver<Message>, lock: &EngineLock) -> Result<Ending, Refusal> {
        let idle_exit = self.span("REPRISE_IDLE_EXIT", IDLE_EXIT);
        let mut wakefulness = Wakefulness::default();
        self.restore_environments();
        if self.store.was_migrated() {
            self.finish_migration();
        }
        self.announce_takeover(lock, &self.build.clone());
        self.workspace.send(Order::DiscardOldSpares { environment: self.own_environment.clone() });
        self.carry_out(self.world.pending_effects());
        health::start_patrol(&self);
        let mut idle_since = Instant::now();
        loop {
            let until_deadline = self.pass_time();
            wakefulness.follow(&self.world, &self.own_environment);
            jobs::after_turn(&mut self);
            self.waiters.retain(|waiter| !waiter(&self.world));
            if let Some(ending) = self.ending.take() {
                return ending;
            }
            let is_idle = self.clients == 0 && !self.world.has_work() && self.spares.is_empty();
            let wait = if is_idle {
                Some(idle_exit.saturating_sub(idle_since.elapsed()))
            } else {
                until_deadline
            };
            match wait.map_or_else(|| inbox.recv().ok(), |wait| inbox.recv_timeout(wait).ok()) {
                Some(message) => self.receive(message),
                None if is_idle => return Ok(Ending::Idle),
                None => {}
            }
            // The patrol's messages do not keep an idle engine alive.
            if !is_idle {
                idle_since = Instant::now();
            }
        }
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Workspace(update) => jobs::receive(self, update),
            Message::JobFinished { job, report } => jobs::store_report(self, job, *report),
            Message::RetryReports => jobs::retry_reports(self),
            Message::Call(call) => call(self),
        }
    }

    /// A length of time that a variable may override.
    pub fn span(&self, variable: &str, default: Duration) -> Duration {
        let given = self.own_environment.get(variable).and_then(|text| text.parse::<Span>().ok());
        given.map_or(default, |span| span.0)
    }

    /// Lets the core act on a deadline that has come. Returns how long to wait for the next.
    fn pass_time(&mut self) -> Option<Duration> {
        if self.world.next_deadline()? <= wall_clock() && self.apply(Input::Tick, None).is_err() {
            return Some(STORAGE_RETRY);
        }
        // The clock is read in whole milliseconds, so a shorter wait would spin.
        Some(
            self.world
                .next_deadline()?
                .since(wall_clock())
                .clamp(Duration::from_millis(1), LONGEST_WAIT),
        )
    }

    /// Returns once the change is on disk. `client` is the environment of whoever asked.
    pub fn apply(&mut self, input: Input, client: Option<&Environment>) -> Result<(), Refusal> {
        let names_payer = matches!(
            input,
            Input::Start { .. }
                | Input::Steer { command: PieceCommand::Resume | PieceCommand::CheckAgain, .. }
        );
        let changes = self.apply_and_store(input)?;
        for changed in changes.pieces.iter().filter(|changed| changed.takes_environment) {
            if let Some(environment) = client {
                self.take_environment(changed.piece, environment, names_payer);
            }
        }
        self.carry_out(changes.effects);
        Ok(())
    }

    fn apply_and_store(&mut self, mut input: Input) -> Result<Changes, Refusal> {
        input.conceal(&concealing::known());
        let now = now();
        let changes = self.world.apply(now, input)?;
        if let Err(error) = self.save(&changes, now.wall) {
            tracing::error!(%error, "a change could not be stored");
            let is_damaged = matches!(error, Error::Damaged(_));
            let refusal = Refusal::from(error);
            // What is not on disk has not happened.
            match load(&self.store) {
                Ok(world) if !is_damaged => self.world = world,
                Ok(_) => self.ending = Some(Err(refusal.clone())),
                Err(error) => self.ending = Some(Err(error.into())),
            }
            return Err(refusal);
        }
        self.backups.note(&self.world, &changes);
        if changes.surroundings || changes.providers || !changes.deleted.is_empty() {
            self.publish(Change::Everything);
        }
        for changed in &changes.pieces {
            let at_rest = self.world.piece(changed.piece)?.is_at_rest();
            self.publish(Change::Piece { piece: changed.piece, at_rest });
        }
        Ok(changes)
    }

    /// On a full disk the ballast makes room for this change, and for the pause that follows it.
    fn save(&mut self, changes: &Changes, at: Time) -> Result<(), Error> {
        match self.store.save(&self.world, changes, at) {
            Err(error) if matches!(error, Error::Full) || self.folder.is_full() => {
                self.folder.drop_ballast();
                self.store.save(&self.world, changes, at)?;
                self.handle.tell(|engine| drop(engine.pause_for_room(None)));
                Ok(())
            }
            saved => saved,
        }
    }

    /// Only a start, a resume or a probe of a hold may change who pays. For any other action, an
    /// environment with another account is left with its client.
    fn take_environment(&mut self, id: PieceId, offered: &Environment, names_payer: bool) {
        let Ok(piece) = self.world.piece(id) else { return };
        let flow = self.world.launch_flow(piece);
        let accounts_in = |environment| -> BTreeMap<_, _> {
            let account = |agent| Some((agent, jobs::account(agent, &flow, environment)?));
            piece.agents(&flow).into_iter().filter_map(account).collect()
        };
        let mut accounts = accounts_in(offered);
        let earlier =
            self.environments.get(&id).map_or(piece.record().accounts.clone(), accounts_in);
        let changes_payer = earlier.iter().any(|(agent, account)| {
            !self.world.holds().contains_key(agent)
                && accounts.get(agent).is_some_and(|new| new.fingerprint != account.fingerprint)
        });
        if changes_payer && !names_payer {
            accounts = earlier;
        } else {
            if self.environments.insert(id, offered.clone()).as_ref() != Some(offered) {
                environments::store(&self.folder, piece.record(), offered);
            }
            self.workspace.send(Order::ClearCache(id));
        }
        if accounts != piece.record().accounts
            && let Ok(changes) = self.apply_and_store(Input::Accounts { piece: id, accounts })
        {
            self.carry_out(changes.effects);
        }
    }

    pub fn environment(&self, piece: PieceId) -> &Environment {
        self.environments
            .get(&piece)
            .or(self.restored_environments.get(&piece))
            .unwrap_or(&self.own_environment)
    }

    pub fn publish(&self, change: Change) {
        // It fails only if no one watches.
        let _ = self.feed.send(change);
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Run(job) => jobs::run(self, job),
                Effect::Stop(job) => jobs::stop(self, job),
                Effect::Kill(job) => jobs::kill(self, job),
                Effect::Post(job) => jobs::send_notes(self, &job),
            }
        }
    }
}

pub fn now() -> Now {
    Now { wall: wall_clock(), entropy: fastrand::u64(..) }
}

fn wall_clock() -> Time {
    SystemTime::now().into()
}

fn load(store: &Store) -> Result<World, Error> {
    let mut world = store.load()?;
    world.set_zone(jiff::tz::TimeZone::system());
    Ok(world)
}
