//! A launch whose keeper is in a Pod. Its folder here is a copy of the one there: the output and the
//! exit come from the Pod, and stops and notes go to it.

use std::io::{self, Write};

use reprise_core::{AgentReport, Exit, StopReason};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::notes::QueuedNote;
use super::{KILL, Launch, LaunchSpec, NOTES, REMOTE, REPORTS};
use crate::{files, os};

/// All that has been asked of a launch so far. It may be passed on any number of times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchRequests {
    pub stop: Option<StopReason>,
    pub is_forced: bool,
    notes: Vec<QueuedNote>,
}

impl Launch {
    /// Marks the launch as started at `place`. Returns false if it was stopped first.
    pub fn start_remote(&self, spec: &LaunchSpec, place: &impl Serialize) -> io::Result<bool> {
        let _claim = self.claim()?;
        if self.is_started() {
            return Ok(false);
        }
        self.write_request(spec)?;
        self.create_logs()?;
        files::write_record(&self.file(REMOTE), place).map(|()| true)
    }

    pub fn is_remote(&self) -> bool {
        self.file(REMOTE).exists()
    }

    pub fn remote_place<T: DeserializeOwned>(&self) -> io::Result<T> {
        files::read_record(&self.file(REMOTE))
    }

    pub fn append_output(&self, is_stderr: bool, bytes: &[u8]) -> io::Result<()> {
        let log = if is_stderr { self.stderr_path() } else { self.stdout_path() };
        os::log_options().open(log)?.write_all(bytes)
    }

    pub fn end_remote(
        &self,
        place: &impl Serialize,
        reports: &[AgentReport],
        exit: &Exit,
    ) -> io::Result<()> {
        let (stdout, stderr) = self.create_logs()?;
        stdout.sync_data().and_then(|()| stderr.sync_data())?;
        files::write_record_without_folder_sync(&self.file(REPORTS), &reports)?;
        files::write_record(&self.file(REMOTE), place)?;
        self.record_exit(exit)
    }

    pub fn requests(&self) -> LaunchRequests {
        LaunchRequests {
            stop: self.stop_reason(),
            is_forced: self.file(KILL).exists(),
            notes: files::read_list(&self.file(NOTES)).unwrap_or_default(),
        }
    }

    pub fn obey(&self, requests: &LaunchRequests) -> io::Result<()> {
        requests.notes.iter().try_for_each(|note| self.send_note(note.id, &note.line))?;
        requests.stop.map_or(Ok(()), |reason| self.stop(reason))?;
        if requests.is_forced { self.force_quit() } else { Ok(()) }
    }
}
