//! How other threads reach the engine: they read its state, and send messages to change it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, RwLock};
use reprise_core::{
    Accounts, ClientAccounts, Code, Environment, Input, JobRef, Observation, PieceId, Refusal,
    World,
};
use reprise_host::DataFolder;
use reprise_store::Store;

use crate::message::{Client, Message};
use crate::state::State;

/// How long to wait before trying again to store something, as on a full disk.
pub const STORAGE_RETRY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Handle {
    pub folder: DataFolder,
    inbox: Sender<Message>,
    state: Arc<RwLock<State>>,
    /// This counts the calls of `wake_waiters`, so that a waiting thread misses none.
    wakeups: Arc<(Mutex<u64>, Condvar)>,
}

impl Handle {
    pub fn new(state: Arc<RwLock<State>>, inbox: Sender<Message>) -> Self {
        let folder = state.read().folder.clone();
        Self { folder, inbox, state, wakeups: Arc::default() }
    }

    /// Runs a query on the caller's thread, so one that panics ends only its own request. The loop
    /// waits for it, so it must do no I/O and must not use this handle.
    pub fn read<T>(&self, query: impl FnOnce(&State) -> Result<T, Refusal>) -> Result<T, Refusal> {
        query(&self.state.read())
    }

    /// Opens the database for reading events or making a backup, neither of which needs the loop.
    pub fn store(&self) -> Result<Store, Refusal> {
        Ok(Store::read_only(&self.folder.database())?)
    }

    /// Sends a message without waiting. It is dropped if the engine is ending, and the next engine
    /// then finds the same work in the database.
    pub fn send(&self, message: Message) {
        let _ = self.inbox.send(message);
    }

    /// Sends a message, and waits for the loop's reply.
    pub fn ask<T>(&self, message: impl FnOnce(Sender<T>) -> Message) -> Result<T, Refusal> {
        let (reply, answer) = mpsc::channel();
        self.send(message(reply));
        answer.recv().map_err(|_| {
            Refusal::new(Code::EngineUnavailable, "The engine is ending.").hint("Try again.")
        })
    }

    /// Applies an input, and returns once the change is on disk.
    pub fn apply(&self, input: Input) -> Result<(), Refusal> {
        self.apply_all(vec![input], None).map(drop)
    }

    pub fn observe(&self, piece: PieceId, observation: Observation) -> Result<(), Refusal> {
        self.apply(Input::Observe { piece, observation })
    }

    /// Applies a client's input, which may make `piece` take that client's environment.
    pub fn apply_from(
        &self,
        environment: &Environment,
        piece: PieceId,
        input: Input,
    ) -> Result<(), Refusal> {
        self.apply_all(vec![input], Some(self.client(environment, piece)?)).map(drop)
    }

    /// Applies the inputs in order, and stops at the first that is refused. Returns the jobs that
    /// they ordered.
    pub fn apply_all(
        &self,
        inputs: Vec<Input>,
        client: Option<Client>,
    ) -> Result<Vec<JobRef>, Refusal> {
        self.ask(|reply| Message::Apply { inputs, client, reply })?
    }

    /// Looks up the accounts that would pay. That reads the CLIs' files, so it is done here and not
    /// on the loop.
    pub fn client(&self, environment: &Environment, piece: PieceId) -> Result<Client, Refusal> {
        let (flow, current) = self.read(|state| {
            let flow = state.world.next_launch_flow(state.world.piece(piece)?);
            Ok((flow, state.environments.get(&piece).cloned()))
        })?;
        let accounts_in = |environment: &Environment| -> Accounts {
            let of = |agent| Some((agent, reprise_workspace::account(agent, &flow, environment)?));
            flow.agents().filter_map(of).collect()
        };
        let (offered, current) = (accounts_in(environment), current.as_ref().map(accounts_in));
        Ok(Client {
            environment: environment.clone(),
            accounts: ClientAccounts { piece, offered, current },
        })
    }

    /// Waits until the condition holds or the timeout passes.
    pub fn wait_until(&self, timeout: Duration, condition: impl Fn(&World) -> bool) {
        let (deadline, (count, woken)) = (Instant::now().checked_add(timeout), &*self.wakeups);
        loop {
            let seen = *count.lock();
            if condition(&self.state.read().world) {
                return;
            }
            let (mut count, is_unchanged) = (count.lock(), |count: &mut u64| *count == seen);
            match deadline {
                Some(at) if woken.wait_while_until(&mut count, is_unchanged, at).timed_out() => {
                    return;
                }
                Some(at) if at <= Instant::now() => return,
                Some(_) => {}
                None => woken.wait_while(&mut count, is_unchanged),
            }
        }
    }

    /// Waits until the task has no job or the timeout passes.
    pub fn wait_for_job(&self, piece: PieceId, id: &str, timeout: Duration) {
        self.wait_until(timeout, |world| {
            let task =
                world.piece(piece).ok().and_then(|piece| Some(piece.task(piece.find(id).ok()?)));
            task.is_none_or(|task| task.progress.job.is_none())
        });
    }

    pub fn wake_waiters(&self) {
        *self.wakeups.0.lock() += 1;
        self.wakeups.1.notify_all();
    }
}

/// The client that waits for a request's answer.
#[derive(Clone, Default)]
pub struct Caller(Arc<AtomicBool>);

impl Caller {
    pub fn has_left(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub fn leave(&self, handle: &Handle) {
        self.0.store(true, Ordering::SeqCst);
        handle.wake_waiters();
    }
}
