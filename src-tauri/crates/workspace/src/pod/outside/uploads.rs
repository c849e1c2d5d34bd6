//! Lets only a few Pods be sent their files at once. They share one connection to the cluster, and each
//! upload holds its repository's listing in memory.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::workspace::lock;

const MOST_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Uploads {
    running: Mutex<usize>,
    one_ended: Condvar,
}

/// The upload's turn lasts until this is dropped.
pub struct Upload<'a>(&'a Uploads);

impl Uploads {
    pub fn wait_for_turn(&self) -> Upload<'_> {
        let running = self.one_ended.wait_while(lock(&self.running), |it| *it >= MOST_AT_ONCE);
        *running.unwrap_or_else(PoisonError::into_inner) += 1;
        Upload(self)
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        *lock(&self.0.running) -= 1;
        self.0.one_ended.notify_one();
    }
}
