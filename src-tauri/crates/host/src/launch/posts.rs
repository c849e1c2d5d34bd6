//! Lines for a child that keeps reading its stdin, and the keeper's thread that passes them on.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::thread::{self, Thread};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{EXIT, Launch, POSTS};
use crate::files;

/// An engine says when to look at stdout. In case none runs it is also polled, ever more slowly.
/// Watching it would take an inotify instance for each keeper, and a user has only 128 in all.
const SHORTEST_PAUSE: Duration = Duration::from_millis(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Post {
    id: u32,
    line: String,
}

impl Launch {
    /// Queues a line for the child's stdin, once for each id, and returns when it is on disk.
    /// It reaches the child only while [`open_until`](super::LaunchSpec::open_until) allows.
    pub fn post(&self, id: u32, line: &str) -> io::Result<()> {
        let _claim = self.claim()?;
        let mut posts: Vec<Post> = files::read_list(&self.file(POSTS))?;
        if self.file(EXIT).exists() || posts.iter().any(|post| post.id == id) {
            return Ok(());
        }
        posts.push(Post { id, line: format!("{}\n", line.trim_end_matches('\n')) });
        files::write_record(&self.file(POSTS), &posts)?;
        self.wake_keeper()
    }

    /// Has the keeper look now for the text after which it closes the child's stdin.
    pub fn point_out_output(&self) -> io::Result<()> {
        self.wake_keeper()
    }
}

pub struct Feed {
    launch: Launch,
    pipe: PipeWriter,
    opening: Vec<u8>,
    lookout: Lookout<File>,
}

impl Feed {
    /// Also returns the child's end of the pipe.
    pub fn open(launch: &Launch, until: &str) -> io::Result<(Self, PipeReader)> {
        let (reader, pipe) = io::pipe()?;
        let opening = fs::read(launch.stdin_path())?;
        let lookout = Lookout::new(File::open(launch.stdout_path())?, until);
        Ok((Self { launch: launch.clone(), pipe, opening, lookout }, reader))
    }

    /// A full pipe holds up this thread alone. Unpark it to have it look for posts.
    pub fn start(self) -> Thread {
        // It fails when the child has closed its end, and the pipe is closed either way.
        thread::spawn(move || drop(self.run())).thread().clone()
    }

    fn run(mut self) -> io::Result<()> {
        let opening = std::mem::take(&mut self.opening);
        self.pipe.write_all(&opening)?;
        let mut line_is_open = opening.last().is_some_and(|&byte| byte != b'\n');
        drop(opening);
        let (mut written, mut size_read, mut pause) = (0, 0, SHORTEST_PAUSE);
        loop {
            if self.lookout.sees_mark()? {
                return Ok(());
            }
            let path = self.launch.file(POSTS);
            let size = fs::metadata(&path).map_or(0, |posts| posts.len());
            if size != size_read
                && let Ok(posts) = files::read_list::<Post>(&path)
            {
                for post in posts.iter().skip(written) {
                    if std::mem::take(&mut line_is_open) {
                        self.pipe.write_all(b"\n")?;
                    }
                    self.pipe.write_all(post.line.as_bytes())?;
                }
                (written, size_read) = (posts.len(), size);
            }
            thread::park_timeout(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// Searches a growing file for some bytes, in constant memory.
struct Lookout<Output> {
    output: Output,
    mark: Vec<u8>,
    /// The end of what was read, where the mark may have begun.
    window: Vec<u8>,
}

impl<Output: Read> Lookout<Output> {
    fn new(output: Output, mark: &str) -> Self {
        Self { output, mark: mark.as_bytes().to_owned(), window: Vec::new() }
    }

    fn sees_mark(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 8192];
        loop {
            match self.output.read(&mut chunk)? {
                0 => return Ok(false),
                length => self.window.extend(&chunk[..length]),
            }
            if memchr::memmem::find(&self.window, &self.mark).is_some() {
                return Ok(true);
            }
            self.window.drain(..self.window.len().saturating_sub(self.mark.len()));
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
            let mut lookout = Lookout::new(VecDeque::from(first.to_vec()), "the end");
            assert!(!lookout.sees_mark().unwrap());
            lookout.output.extend(rest);
            assert!(lookout.sees_mark().unwrap());
        }
    }
}
