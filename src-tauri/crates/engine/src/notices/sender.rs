//! One channel's thread. It groups what is new, sends it once, and retries what fails.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use reprise_core::attention::{NoticeChannel, NoticeItem};

use super::{Ledger, deliver};
use crate::clock::wall_clock;
use crate::handle::Handle;

/// Things that happen together go into one notice.
const LOOK_DELAY: Duration = Duration::from_secs(1);
/// What follows a notice within this time waits, and is sent as one.
const GROUPING_TIME: Duration = Duration::from_secs(20);
const RETRY_DELAYS: [Duration; 4] = [
    Duration::from_secs(2),
    Duration::from_secs(5),
    Duration::from_secs(30),
    Duration::from_secs(300),
];

pub enum Wake {
    Look,
    /// The channel was just set, and these keys are no news.
    Begin(BTreeSet<String>),
}

pub struct Sender {
    wakes: mpsc::Sender<Wake>,
    /// How many wakes have not been dealt with in full.
    open: Arc<AtomicUsize>,
}

impl Sender {
    pub fn start(handle: Handle, channel: NoticeChannel) -> Option<Self> {
        let ((wakes, received), open) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
        let counter = open.clone();
        let run = move || {
            let ledger = Ledger::of(&handle.folder, channel);
            let mut outbox = Outbox {
                told: ledger.told(),
                ledger,
                handle,
                channel,
                due: Instant::now(),
                failures: 0,
            };
            for first in &received {
                let (mut first, mut taken) = (Some(first), 0);
                loop {
                    thread::sleep(LOOK_DELAY);
                    for wake in first.take().into_iter().chain(received.try_iter()) {
                        taken += 1;
                        if let Wake::Begin(keys) = wake {
                            outbox.record(keys);
                        }
                    }
                    if outbox.send_if_due() {
                        break;
                    }
                }
                counter.fetch_sub(taken, Ordering::SeqCst);
            }
        };
        thread::Builder::new().spawn(run).ok().map(|_| Self { wakes, open })
    }

    pub fn wake(&self, wake: Wake) {
        self.open.fetch_add(1, Ordering::SeqCst);
        let _ = self.wakes.send(wake);
    }

    pub fn is_idle(&self) -> bool {
        self.open.load(Ordering::SeqCst) == 0
    }
}

struct Outbox {
    handle: Handle,
    channel: NoticeChannel,
    ledger: Ledger,
    told: BTreeSet<String>,
    /// Nothing is sent before this time.
    due: Instant,
    failures: usize,
}

impl Outbox {
    /// Returns whether nothing is left to send. What a person has settled meanwhile is never sent.
    fn send_if_due(&mut self) -> bool {
        let found = self.handle.read(|state| {
            let target = state.world.notice_target(self.channel);
            Ok(target.map(|target| {
                (target, state.world.notice_items(wall_clock()), state.own_environment.clone())
            }))
        });
        let Ok(Some((target, items, environment))) = found else { return true };
        let keys =
            |items: &[NoticeItem]| BTreeSet::from_iter(items.iter().map(|item| item.key.clone()));
        let all = keys(&items);
        let (old, new): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|item| self.told.contains(&item.key));
        if new.is_empty() || Instant::now() < self.due {
            self.record(keys(&old));
            return new.is_empty();
        }
        // This comes first, so that an engine that dies during the delivery does not cause a second one.
        self.record(all);
        let error = deliver(self.channel, &target, &new, &environment, &self.handle.folder).err();
        self.ledger.set_error(error.as_deref());
        let retry = RETRY_DELAYS.get(self.failures).filter(|_| error.is_some());
        self.due = Instant::now() + *retry.unwrap_or(&GROUPING_TIME);
        self.failures = retry.map_or(0, |_| self.failures + 1);
        if retry.is_some() {
            self.record(keys(&old));
        }
        retry.is_none()
    }

    fn record(&mut self, told: BTreeSet<String>) {
        if told != self.told {
            self.ledger.set_told(&told);
            self.told = told;
        }
    }
}
