//! The connection to the engine. It starts an engine if none answers, and replaces one of an older
//! build.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::Child;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use reprise_api::{Call, Client, EngineView, Feed, GetEngine, StopEngine};
use reprise_core::{Code, Refusal};
use reprise_host::sandbox::SANDBOX_VARIABLE;
use reprise_host::{
    Build, DataFolder, EngineLock, EngineStartLock, LAUNCH_VARIABLE, environment, spawn_detached,
};

use crate::output;

/// How long an engine may take to start or stop, on a loaded machine with a database to migrate.
const ENGINE_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const STOP_RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// How long a client leaves the start to a dead engine's watchdog, which has the pieces' secrets.
const WATCHDOG_PATIENCE: Duration = Duration::from_secs(4);
const MAX_RESTARTS_IN_A_CALL: u32 = 5;

pub struct Connection {
    pub folder: DataFolder,
    client: Client,
    json: bool,
    /// This program's path and build when the command began. An upgrade may replace or remove the
    /// file later.
    program: Option<(PathBuf, Build)>,
    /// The result of replacing an older engine. That is tried only once, so that a long-running
    /// command never fights another client over the engine.
    upgrade_result: OnceLock<Result<(), Refusal>>,
}

impl Connection {
    pub fn new(json: bool) -> Result<Self, Refusal> {
        let folder = DataFolder::locate()?;
        // Within a sandbox the data folder looks empty, so this command would start a second engine
        // for it.
        let launch = std::env::var_os(LAUNCH_VARIABLE)
            .filter(|_| std::env::var_os(SANDBOX_VARIABLE).is_some());
        if launch.is_some_and(|launch| PathBuf::from(launch).starts_with(folder.launches())) {
            return Err(Refusal::within_launch());
        }
        let socket_folder = folder.clone();
        let client = Client::new(move || socket_folder.connect(), environment::current());
        let program = std::env::current_exe().ok();
        let program = program.and_then(|path| Some((path.clone(), Build::of(&path).ok()?)));
        Ok(Self { client, folder, json, program, upgrade_result: OnceLock::new() })
    }

    /// Sends a request that is safe to repeat, and repeats it if the engine goes away before it
    /// answers.
    pub fn call<C: Call + Clone>(&self, call: C) -> Result<C::Reply, Refusal> {
        self.with_restarts(|| self.client.call(call.clone()))
    }

    pub fn call_once<C: Call>(&self, call: C) -> Result<C::Reply, Refusal> {
        self.start()?;
        self.client.call(call)
    }

    pub fn watch(&self) -> Result<Feed, Refusal> {
        self.with_restarts(|| self.client.watch())
    }

    /// A client that never starts an engine.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn running(&self) -> Result<Option<EngineView>, Refusal> {
        match self.client.call(GetEngine) {
            Err(refusal) if refusal.code == Code::EngineUnavailable => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Returns once an engine answers, whichever client started it.
    pub fn start(&self) -> Result<EngineView, Refusal> {
        self.replace_older()?;
        self.await_engine(None)
    }

    /// Waits for an engine, and starts one if needed. Only the client that holds the handover lock
    /// starts one, so that an older client cannot start its own during an upgrade.
    fn await_engine(&self, mut handover: Option<EngineStartLock>) -> Result<EngineView, Refusal> {
        let deadline = Instant::now() + ENGINE_TIMEOUT;
        let (mut spawned, watchdog_deadline) = (None::<Child>, Instant::now() + WATCHDOG_PATIENCE);
        while Instant::now() < deadline {
            if let Some(engine) = self.running()? {
                if let Some(child) = spawned {
                    self.on_engine_started(&engine, child);
                }
                return Ok(engine);
            }
            match spawned.as_mut().map(Child::try_wait).transpose().map_err(cannot_start)? {
                None if Instant::now() < watchdog_deadline && self.awaits_watchdog() => {
                    thread::sleep(POLL_INTERVAL)
                }
                // An engine that holds the lock and does not answer is starting or stopping.
                None if !EngineLock::is_held(&self.folder)
                    && self.take_handover(&mut handover)? =>
                {
                    spawned = Some(self.spawn()?);
                }
                Some(Some(status)) if status.success() => spawned = None,
                Some(Some(status)) => return Err(startup_refusal(spawned, status)),
                None | Some(None) => thread::sleep(POLL_INTERVAL),
            }
        }
        Err(self.unresponsive("did not answer"))
    }

    fn awaits_watchdog(&self) -> bool {
        EngineLock::has_died(&self.folder) && EngineLock::watchdog(&self.folder).is_some()
    }

    fn take_handover(&self, handover: &mut Option<EngineStartLock>) -> Result<bool, Refusal> {
        if handover.is_none() {
            *handover = EngineStartLock::take_if_free(&self.folder).map_err(cannot_start)?;
        }
        Ok(handover.is_some())
    }

    /// Replaces a running engine of an older build. Agents keep running under their keepers, and
    /// the new engine adopts them.
    fn replace_older(&self) -> Result<(), Refusal> {
        let Some((_, build)) = &self.program else { return Ok(()) };
        let is_older =
            || EngineLock::holder_build(&self.folder).is_some_and(|its| build.is_newer_than(&its));
        let replace = || {
            let (deadline, mut handover) = (Instant::now() + ENGINE_TIMEOUT, None);
            while is_older() {
                if Instant::now() > deadline {
                    return Err(self.unresponsive("did not make way for a newer one"));
                }
                if self.take_handover(&mut handover)? && is_older() {
                    self.ask_to_stop();
                }
                EngineLock::wait_until_free(&self.folder, STOP_RETRY_INTERVAL);
            }
            handover.map_or(Ok(()), |handover| self.await_engine(Some(handover)).map(drop))
        };
        self.upgrade_result.get_or_init(replace).clone()
    }

    /// Asks the engine to stop. It may end before it answers, so the caller checks the lock to see
    /// whether it did.
    fn ask_to_stop(&self) {
        // An engine that answers but does not understand is of another release, so it gets a
        // signal.
        if self
            .client
            .call(StopEngine)
            .is_err_and(|refusal| refusal.code != Code::EngineUnavailable)
        {
            let _ = EngineLock::interrupt_holder(&self.folder);
        }
    }

    /// Stops the engine and waits until it is gone. Returns its pid, if one answered.
    pub fn stop(&self) -> Result<Option<u32>, Refusal> {
        // This is checked here because a stop can fall back on a signal, which the engine cannot
        // refuse.
        if self.folder.is_within_launch(std::process::id(), &[]) {
            return Err(Refusal::within_launch());
        }
        let deadline = Instant::now() + ENGINE_TIMEOUT;
        let mut stopped = None;
        // A watchdog that waits to replace a dead engine gives up once an orderly end is on record.
        if self.awaits_watchdog()
            && let Ok(Some(lock)) = EngineLock::acquire(&self.folder)
        {
            lock.release();
        }
        while EngineLock::is_held(&self.folder) {
            if let Ok(Some(engine)) = self.running()
                && *stopped.get_or_insert(engine.pid) != engine.pid
            {
                // Another client has already started the next engine.
                break;
            }
            self.ask_to_stop();
            if EngineLock::wait_until_free(&self.folder, STOP_RETRY_INTERVAL) {
                break;
            }
            if Instant::now() > deadline {
                return Err(self.unresponsive("did not stop"));
            }
        }
        Ok(stopped)
    }

    fn with_restarts<T>(&self, ask: impl Fn() -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.replace_older()?;
        for _ in 0..MAX_RESTARTS_IN_A_CALL {
            match ask() {
                Err(refusal) if refusal.code == Code::EngineUnavailable => self.start()?,
                answer => return answer,
            };
        }
        ask()
    }

    fn spawn(&self) -> Result<Child, Refusal> {
        let program = match &self.program {
            Some((installed, _)) if installed.exists() => self.folder.private_copy_of(installed),
            _ => self.folder.binary(),
        };
        let mut environment = environment::current();
        // The engine runs in another working directory, and must find the same data folder.
        environment.set("REPRISE_HOME", self.folder.root().to_string_lossy());
        spawn_detached(&program, &["engine", "serve"], &environment).map_err(cannot_start)
    }

    fn on_engine_started(&self, engine: &EngineView, mut child: Child) {
        if engine.pid == child.id() && engine.predecessor_died {
            output::notice("The last engine died. A new one has taken over.", self.json);
        }
        // While this command lasts, the engine must neither block on its stderr nor stay a zombie.
        let _ = thread::Builder::new().spawn(move || {
            child.stderr.take().map(|mut stderr| io::copy(&mut stderr, &mut io::sink()));
            child.wait()
        });
    }

    fn unresponsive(&self, what: &str) -> Refusal {
        let message = format!("The engine {what} within {} s.", ENGINE_TIMEOUT.as_secs());
        Refusal::new(Code::EngineUnavailable, message).hint(format!(
            "Its log is in {}. End the `reprise engine serve` process and try again; agents go on.",
            self.folder.root().display()
        ))
    }
}

fn cannot_start(error: io::Error) -> Refusal {
    Refusal::new(Code::EngineUnavailable, format!("The engine cannot be started: {error}."))
        .hint("Check that the `reprise` program is still in its place, and try again.")
}

/// Finds out why an engine ended at start-up. One that cannot serve prints its refusal as JSON.
fn startup_refusal(child: Option<Child>, status: std::process::ExitStatus) -> Refusal {
    let mut printed = String::new();
    child.and_then(|child| child.stderr).map(|mut stderr| stderr.read_to_string(&mut printed));
    printed.lines().rev().find_map(|line| serde_json::from_str(line).ok()).unwrap_or_else(|| {
        let message = format!("The engine ended as it started ({status}).\n{printed}");
        Refusal::new(Code::EngineUnavailable, message.trim_end())
            .hint("Try again. `reprise engine serve` runs it in the foreground.")
    })
}
