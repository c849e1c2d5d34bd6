//! Notes for a child that keeps reading its stdin, and the keeper's thread that passes them on.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::thread::{self, Thread};

use serde::{Deserialize, Serialize};

use super::{EXIT, Launch, MONITOR_LOCK, NOTES};
use crate::files::{self, Lock};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuedNote {
    pub id: u32,
    pub line: String,
}

impl Launch {
    /// Queues a line for the child's stdin, once for each id, and returns when it is on disk.
    /// It reaches the child only while [`open_until`](super::LaunchSpec::open_until) allows.
    pub fn send_note(&self, id: u32, line: &str) -> io::Result<()> {
        let _claim = self.claim()?;
        let mut notes: Vec<QueuedNote> = files::read_list(&self.file(NOTES))?;
        if self.file(EXIT).exists() || notes.iter().any(|note| note.id == id) {
            return Ok(());
        }
        notes.push(QueuedNote { id, line: format!("{}\n", line.trim_end_matches('\n')) });
        files::write_record(&self.file(NOTES), &notes)?;
        self.wake_keeper()
    }

    /// Makes the keeper check the output now: its size, and whether to close the child's stdin.
    pub fn recheck_stdout(&self) -> io::Result<()> {
        self.wake_keeper()
    }

    /// The ids of the notes that have been sent.
    pub fn sent_notes(&self) -> Vec<u32> {
        let notes = files::read_list::<QueuedNote>(&self.file(NOTES)).unwrap_or_default();
        notes.iter().map(|note| note.id).collect()
    }

    pub fn lock_for_monitor(&self) -> io::Result<MonitorLock> {
        Lock::wait_for(&self.file(MONITOR_LOCK)).map(|lock| MonitorLock { _lock: lock })
    }

    pub(super) fn is_monitored(&self) -> bool {
        matches!(Lock::take_if_free(&self.file(MONITOR_LOCK)), Ok(None))
    }
}

/// Keeps the child's stdin open past its first result. Only a reader of its output can tell whether
/// another turn follows, and a note must reach that turn too.
pub struct MonitorLock {
    _lock: Lock,
}

/// Writes the prompt and then each note to the child's stdin.
pub struct StdinFeeder {
    launch: Launch,
    pipe: PipeWriter,
    prompt: Vec<u8>,
    search: MarkerSearch<File>,
}

impl StdinFeeder {
    /// Returns the feeder and the child's end of the pipe.
    pub fn open(launch: &Launch, until: &str) -> io::Result<(Self, PipeReader)> {
        let (reader, pipe) = io::pipe()?;
        let prompt = fs::read(launch.stdin_path())?;
        let search = MarkerSearch::new(File::open(launch.stdout_path())?, until);
        Ok((Self { launch: launch.clone(), pipe, prompt, search }, reader))
    }

    /// Starts a thread, so that a full pipe blocks nothing else. It checks for notes and reads stdout
    /// only when it is unparked. Watching the files would take an inotify instance for each keeper,
    /// and a user has only 128 in all.
    pub fn start(self) -> Thread {
        // `run` fails when the child has closed its end. The pipe is closed either way.
        crate::shortage::spawn_when_possible(move || drop(self.run())).thread().clone()
    }

    fn run(mut self) -> io::Result<()> {
        let prompt = std::mem::take(&mut self.prompt);
        self.pipe.write_all(&prompt)?;
        let mut line_is_open = prompt.last().is_some_and(|&byte| byte != b'\n');
        drop(prompt);
        let (mut written, mut size_read) = (0, 0);
        let mut has_marker = false;
        loop {
            has_marker = has_marker || self.search.has_marker()?;
            if has_marker && !self.launch.is_monitored() {
                return Ok(());
            }
            let path = self.launch.file(NOTES);
            let size = fs::metadata(&path).map_or(0, |notes| notes.len());
            if size != size_read
                && let Ok(notes) = files::read_list::<QueuedNote>(&path)
            {
                for note in notes.iter().skip(written) {
                    if std::mem::take(&mut line_is_open) {
                        self.pipe.write_all(b"\n")?;
                    }
                    self.pipe.write_all(note.line.as_bytes())?;
                }
                (written, size_read) = (notes.len(), size);
            }
            thread::park();
        }
    }
}

/// Searches a growing file for some bytes, in constant memory.
struct MarkerSearch<Output> {
    output: Output,
    marker: Vec<u8>,
    /// The last bytes read, in which the marker may have begun.
    window: Vec<u8>,
}

impl<Output: Read> MarkerSearch<Output> {
    fn new(output: Output, marker: &str) -> Self {
        Self { output, marker: marker.as_bytes().to_owned(), window: Vec::new() }
    }

    fn has_marker(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 8192];
        loop {
            match self.output.read(&mut chunk)? {
                0 => return Ok(false),
                length => self.window.extend(&chunk[..length]),
            }
            if memchr::memmem::find(&self.window, &self.marker).is_some() {
                return Ok(true);
            }
            self.window.drain(..self.window.len().saturating_sub(self.marker.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    #[test]
    fn a_mark_is_found_wherever_a_write_splits_it() {
        let output = format!("{}the end", "x".repeat(8190));
        for split in 8185..output.len() {
            let (first, rest) = output.as_bytes().split_at(split);
            let mut search = MarkerSearch::new(VecDeque::from(first.to_vec()), "the end");
            assert!(!search.has_marker().unwrap());
            search.output.extend(rest);
            assert!(search.has_marker().unwrap());
        }
    }
}
