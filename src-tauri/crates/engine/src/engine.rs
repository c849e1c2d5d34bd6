//! The loop: apply an input, store what changed, then act on it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use reprise_api::{Change, EngineView};
use reprise_core::{
    Changes, Effect, Environment, Input, JobRef, Now, PieceId, Refusal, Span, Time, World,
};
use reprise_host::{DataFolder, environment};
use reprise_store::Store;
use tokio::sync::broadcast;

use crate::awake::Wakefulness;
use crate::handle::{Errand, Handle, Waiter};
use crate::jobs::Stagger;
use crate::tails::Tails;

const IDLE_EXIT: Duration = Duration::from_secs(60);
/// A wait does not count the time that the machine sleeps, so the wall clock is read this often.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
pub const STORAGE_RETRY: Duration = Duration::from_secs(2);

pub struct Engine {
    pub world: World,
    pub store: Store,
    pub folder: DataFolder,
    pub about: EngineView,
    pub handle: Handle,
    pub feed: broadcast::Sender<Change>,
    pub tails: Tails,
    pub stagger: Stagger,
    /// The `reprise` that keepers run, and that launches find on their PATH.
    pub binary: PathBuf,
    /// That of the client that started this engine. It serves pieces that an earlier engine started.
    own_environment: Environment,
    pub environments: HashMap<PieceId, Environment>,
    pub running: HashSet<JobRef>,
    /// Carries a stop to the git commands of each running job.
    pub interrupts: HashMap<JobRef, reprise_git::Interrupt>,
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
        predecessor_died: bool,
    ) -> Result<(Self, Receiver<Errand>), Refusal> {
        let store = Store::open(&folder.database())?;
        let binary = std::env::current_exe().and_then(|exe| folder.publish_binary(&exe));
        let (handle, inbox) = Handle::new();
        let engine = Self {
            world: store.load()?,
            store,
            about: EngineView {
                pid: std::process::id(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                started_at: wall_clock(),
                data_folder: folder.root().display().to_string(),
                predecessor_died,
            },
            folder,
            tails: Tails::start(handle.clone()),
            stagger: Stagger::default(),
            handle,
            feed: broadcast::channel(1024).0,
            binary: binary.map_err(crate::cannot("link its own program into the data folder"))?,
            own_environment: environment::current(),
            environments: HashMap::new(),
            running: HashSet::new(),
            interrupts: HashMap::new(),
            stages: HashMap::new(),
            waiters: Vec::new(),
            clients: 0,
            ending: None,
        };
        Ok((engine, inbox))
    }

    pub fn run(mut self, inbox: Receiver<Errand>) -> Result<Ending, Refusal> {
        let idle_exit = self
            .own_environment
            .get("REPRISE_IDLE_EXIT")
            .and_then(|text| text.parse::<Span>().ok());
        let idle_exit = idle_exit.map_or(IDLE_EXIT, |span| span.0);
        let mut idle_since = Instant::now();
        let mut wakefulness = Wakefulness::default();
        self.carry_out(self.world.pending_effects());
        loop {
            let until_deadline = self.pass_time();
            wakefulness.follow(&self.world, &self.own_environment);
            self.waiters.retain(|waiter| !waiter(&self.world));
            if let Some(ending) = self.ending.take() {
                return ending;
            }
            let is_idle = self.clients == 0 && !self.world.has_work();
            let wait = if is_idle {
                Some(idle_exit.saturating_sub(idle_since.elapsed()))
            } else {
                until_deadline
            };
            match wait.map_or_else(|| inbox.recv().ok(), |wait| inbox.recv_timeout(wait).ok()) {
                Some(errand) => errand(&mut self),
                None if is_idle => return Ok(Ending::Idle),
                None => {}
            }
            idle_since = Instant::now();
        }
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
        let changes = self.apply_and_store(input)?;
        for changed in changes.pieces.iter().filter(|changed| changed.takes_environment) {
            if let Some(environment) = client {
                self.take_environment(changed.piece, environment);
            }
        }
        self.carry_out(changes.effects);
        Ok(())
    }

    fn apply_and_store(&mut self, input: Input) -> Result<Changes, Refusal> {
        let now = Now { wall: wall_clock(), entropy: fastrand::u64(..) };
        let changes = self.world.apply(now, input)?;
        if let Err(error) = self.store.save(&self.world, &changes, now.wall) {
            tracing::error!(%error, "a change could not be stored");
            // What is not on disk has not happened.
            match self.store.load() {
                Ok(world) => self.world = world,
                Err(error) => self.ending = Some(Err(error.into())),
            }
            return Err(error.into());
        }
        if changes.surroundings || changes.providers || !changes.deleted.is_empty() {
            self.publish(Change::Everything);
        }
        for changed in &changes.pieces {
            let at_rest = self.world.piece(changed.piece)?.is_at_rest();
            self.publish(Change::Piece { piece: changed.piece, at_rest });
        }
        Ok(changes)
    }

    fn take_environment(&mut self, id: PieceId, environment: &Environment) {
        self.environments.insert(id, environment.clone());
        let Ok(piece) = self.world.piece(id) else { return };
        let flow = self.world.launch_flow(piece);
        let account = |agent| Some((agent, crate::jobs::account(agent, &flow, environment)?));
        let accounts = piece.agents().into_iter().filter_map(account).collect();
        if accounts != piece.record().accounts
            && let Ok(changes) = self.apply_and_store(Input::Accounts { piece: id, accounts })
        {
            self.carry_out(changes.effects);
        }
    }

    pub fn environment(&self, piece: PieceId) -> &Environment {
        self.environments.get(&piece).unwrap_or(&self.own_environment)
    }

    pub fn publish(&self, change: Change) {
        // It fails only if no one watches.
        let _ = self.feed.send(change);
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Run(job) => self.run_job(job),
                Effect::Stop(job) => self.stop_job(&job),
                Effect::Kill(job) => self.kill_job(&job),
                Effect::Post(job) => self.post_notes(&job),
            }
        }
    }
}

fn wall_clock() -> Time {
    SystemTime::now().into()
}
