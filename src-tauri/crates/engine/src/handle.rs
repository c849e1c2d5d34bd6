//! How other threads reach the loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use reprise_core::{Code, Refusal, World};

use crate::engine::Engine;

pub type Errand = Box<dyn FnOnce(&mut Engine) + Send>;

/// Asked after every change, until it says that it is satisfied.
pub type Waiter = Box<dyn Fn(&World) -> bool + Send>;

#[derive(Clone)]
pub struct Handle(Sender<Errand>);

impl Handle {
    pub fn new() -> (Self, Receiver<Errand>) {
        let (sender, inbox) = mpsc::channel();
        (Self(sender), inbox)
    }

    /// Dropped if the engine is ending: the next one finds the same work in the database.
    pub fn tell(&self, errand: impl FnOnce(&mut Engine) + Send + 'static) {
        let _ = self.0.send(Box::new(errand));
    }

    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = mpsc::channel();
        self.tell(move |engine| drop(reply.send(errand(engine))));
        answer.recv().unwrap_or_else(|_| {
            Err(Refusal::new(Code::EngineUnavailable, "The engine is ending.").hint("Try again."))
        })
    }

    /// Returns when the condition holds, or when patience runs out.
    pub fn wait_until(
        &self,
        patience: Duration,
        condition: impl Fn(&World) -> bool + Send + 'static,
    ) {
        let (reply, answer) = mpsc::channel();
        let waiter = move |world: &World| condition(world).then(|| reply.send(())).is_some();
        self.tell(move |engine| engine.waiters.push(Box::new(waiter)));
        let _ = answer.recv_timeout(patience);
    }
}

/// The client that waits for a request's answer.
#[derive(Clone, Default)]
pub struct Caller(Arc<AtomicBool>);

impl Caller {
    pub fn has_left(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// The empty message makes the loop ask its waiters again.
    pub fn leave(&self, handle: &Handle) {
        self.0.store(true, Ordering::SeqCst);
        handle.tell(|_| {});
    }
}
