//! Monitors the Pod's launch, and passes its output, its updates and its files to the engine.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use reprise_core::secrets::Secrets;
use reprise_core::{Exit, ExitStatus, JobReport, StopReason};
use reprise_host::{Launch, out_of_memory_kills, read_record};

use super::starting::AtStart;
use super::{AT_START, SET_UP, Session};
use crate::monitor::{self, FileWatcher, MonitorOrder, Monitored};
use crate::pod::listing::Root;
use crate::pod::message::{CHUNK_BYTES, Ended, Follow, Link, Message};
use crate::update::{Outbox, Update};

/// With the time that a copy takes, a lost Pod costs less than a minute of work.
const COPY_INTERVAL: Duration = Duration::from_secs(45);
/// A session's first copy comes sooner, so that a young conversation can be resumed too.
const FIRST_COPY: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

impl Session {
    pub(super) fn follow(
        &mut self,
        Follow { launch, order, mut offsets, roots }: Follow,
    ) -> io::Result<Ended> {
        let launch = Launch::at(launch);
        if !launch.is_started() {
            return Ok(Ended {
                exit: None,
                reports: Vec::new(),
                ran_out_of_memory: false,
                was_cut_short: false,
            });
        }
        self.link.send(&Message::Running { pid: launch.pid() })?;
        let at_start: AtStart = read_record(&self.folder.file(AT_START)).unwrap_or_default();
        let mut secrets = Secrets::new();
        secrets.learn(self.variables.secrets.0.iter().map(|(name, value)| (&**name, &**value)));
        let by_lines = matches!(order.monitored, Monitored::Agent { .. });
        let (monitor, updates) = self.monitor(&launch, order, &roots, at_start.untouched)?;
        let mut next_copy = Instant::now() + FIRST_COPY;
        loop {
            let update = updates.recv_timeout(POLL_INTERVAL);
            let has_ended = matches!(update, Err(RecvTimeoutError::Disconnected));
            // The output goes first, since an update makes the engine's clients read it.
            self.send_output(&launch, &mut offsets, &secrets, by_lines && !has_ended)?;
            match update {
                Ok(Update::Output { stage, .. }) => self.link.send(&Message::Stage(stage))?,
                Ok(Update::Report { report, .. }) => {
                    if let JobReport::Update(update) = *report {
                        self.link.send(&Message::Update(update))?
                    }
                }
                _ if has_ended => break,
                _ => super::stdio::flush()?,
            }
            if self.folder.is_terminating() {
                launch.force_quit()?;
            } else if next_copy <= Instant::now() {
                next_copy = Instant::now() + COPY_INTERVAL;
                self.mirror.give(&mut self.link, &roots)?;
            }
        }
        let exit =
            monitor.join().map_err(|_| io::Error::other("the launch's monitor broke off"))??;
        if at_start.is_setup && exit == (Exit { status: ExitStatus::Code(0), stopped_for: None }) {
            fs::write(self.folder.file(SET_UP), "")?;
        }
        self.mirror.give(&mut self.link, &roots)?;
        Ok(Ended {
            ran_out_of_memory: out_of_memory_kills() > at_start.out_of_memory_kills,
            was_cut_short: self.folder.is_terminating()
                && exit.stopped_for == Some(StopReason::Operator),
            reports: launch.reports(),
            exit: Some(exit),
        })
    }

    /// The channel is disconnected once the launch has ended.
    fn monitor(
        &self,
        launch: &Launch,
        order: MonitorOrder,
        roots: &[Root],
        untouched: Option<u64>,
    ) -> io::Result<(JoinHandle<io::Result<Exit>>, Receiver<Update>)> {
        crate::concealing::learn_from(&self.variables.secrets);
        let worktree =
            roots.iter().find(|root| root.is_worktree).map(|root| self.worktree(&root.path));
        let (launch, (sender, updates)) = (launch.clone(), mpsc::channel());
        let monitor = thread::Builder::new().spawn(move || {
            let fingerprint =
                || worktree.as_ref()?.fingerprint().map(|now| (now, Some(now) == untouched));
            let outbox = Outbox(Box::new(move |update| drop(sender.send(update))));
            monitor::wait(&outbox, &FileWatcher::new(), &order, &launch, &fingerprint)
        })?;
        Ok((monitor, updates))
    }

    /// The Secret's values are masked here, because a later engine may never learn them. An agent's
    /// output goes by whole lines, so that none is split between two messages.
    fn send_output(
        &mut self,
        launch: &Launch,
        offsets: &mut [u64; 2],
        secrets: &Secrets,
        by_lines: bool,
    ) -> io::Result<()> {
        let logs = [(false, launch.stdout_path()), (true, launch.stderr_path())];
        for ((is_stderr, path), offset) in logs.into_iter().zip(offsets) {
            while path.metadata().is_ok_and(|log| log.len() > *offset) {
                let (mut log, mut bytes) = (File::open(&path)?, Vec::new());
                log.seek(SeekFrom::Start(*offset))?;
                log.take(CHUNK_BYTES as u64).read_to_end(&mut bytes)?;
                match bytes.rfind_byte(b'\n') {
                    Some(end) if by_lines || bytes.len() == CHUNK_BYTES => bytes.truncate(end + 1),
                    None if by_lines && bytes.len() < CHUNK_BYTES => break,
                    _ => {}
                }
                secrets.mask(&mut bytes);
                self.link.send_with(&Message::Output { is_stderr }, &bytes)?;
                *offset += bytes.len() as u64;
            }
        }
        Ok(())
    }
}
