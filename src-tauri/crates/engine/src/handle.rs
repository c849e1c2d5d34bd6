//! How other threads reach the loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use reprise_core::{Code, JobRef, Refusal, Report, World};
use reprise_workspace::Update;

use crate::engine::Engine;

/// What the loop's inbox holds.
pub enum Message {
    Workspace(Update),
    /// A job's final report, once the checks that must come before it are done.
    JobFinished {
        job: JobRef,
        report: Box<Report>,
    },
    /// It is time to try again the reports that could not be stored.
    RetryReports,
    Call(Box<dyn FnOnce(&mut Engine) + Send>),
}

/// Asked after every change, until it says that it is satisfied.
pub type Waiter = Box<dyn Fn(&World) -> bool + Send>;

#[derive(Clone)]
pub struct Handle(Sender<Message>);

impl Handle {
    pub fn new() -> (Self, Receiver<Message>) {
        let (sender, inbox) = mpsc::channel();
        (Self(sender), inbox)
    }

    /// The message is dropped if the engine is ending. The next one finds the same work in the database.
    pub fn send(&self, message: Message) {
        let _ = self.0.send(message);
    }

    pub fn tell(&self, call: impl FnOnce(&mut Engine) + Send + 'static) {
        self.send(Message::Call(Box::new(call)));
    }

    pub fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = mpsc::channel();
        self.tell(move |engine| drop(reply.send(call(engine))));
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
