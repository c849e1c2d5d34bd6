//! A Pod's first process, and the folder through which it works with the sessions that engines open.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io, thread};

use crate::files::Lock;

/// A Pod that holds no work ends by itself after this long, so that none outlasts a lost engine.
pub const POD_IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

const SESSION_LOCK: &str = "session.lock";
const NEWEST_SESSION: &str = "session";
const TERMINATING: &str = "terminating";
const HOLDS_WORK: &str = "holds-work";

#[derive(Clone)]
pub struct PodFolder(pub PathBuf);

impl PodFolder {
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The main function of the first process. When Kubernetes asks it to end, it stays until the
    /// engine has copied the work, or until the grace period is over and it is killed.
    #[cfg(unix)]
    pub fn run_init(&self) -> io::Result<()> {
        use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};

        fs::create_dir_all(&self.0)?;
        let mut signals = signal_hook::iterator::Signals::new([nix::libc::SIGTERM])?;
        let mut last_used = std::time::Instant::now();
        loop {
            thread::sleep(POLL_INTERVAL);
            // Keepers are orphans, and so this process's children.
            while waitpid(None, Some(WaitPidFlag::WNOHANG))
                .is_ok_and(|it| it != WaitStatus::StillAlive)
            {}
            if signals.pending().next().is_some() {
                fs::write(self.file(TERMINATING), "")?;
            }
            match Lock::take_if_free(&self.file(SESSION_LOCK))?.filter(|_| !self.holds_work()) {
                None => last_used = std::time::Instant::now(),
                Some(lock) if self.is_terminating() || last_used.elapsed() > POD_IDLE_LIMIT => {
                    // No session may begin between this decision and the exit.
                    std::mem::forget(lock);
                    return Ok(());
                }
                Some(_) => {}
            }
        }
    }

    #[cfg(windows)]
    pub fn run_init(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Makes this process the only session, until it exits. An older one may not have noticed that
    /// its connection is gone, so each session exits when a newer one turns up.
    pub fn become_session(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let (newest, own) = (self.file(NEWEST_SESSION), std::process::id().to_string());
        fs::write(&newest, &own)?;
        thread::Builder::new().spawn(move || {
            while fs::read_to_string(&newest).is_ok_and(|it| it == own) {
                thread::sleep(POLL_INTERVAL);
            }
            std::process::exit(0)
        })?;
        Lock::wait_for(&self.file(SESSION_LOCK)).map(std::mem::forget)
    }

    /// Whether the Pod is being deleted or evicted.
    pub fn is_terminating(&self) -> bool {
        self.file(TERMINATING).exists()
    }

    /// Whether a launch has begun whose end no engine has stored.
    pub fn holds_work(&self) -> bool {
        self.file(HOLDS_WORK).exists()
    }

    pub fn set_holds_work(&self, holds_work: bool) -> io::Result<()> {
        match (holds_work, self.holds_work()) {
            (true, false) => fs::write(self.file(HOLDS_WORK), ""),
            (false, true) => fs::remove_file(self.file(HOLDS_WORK)),
            _ => Ok(()),
        }
    }
}

/// How many processes of this container the kernel has killed for lack of memory. Kubernetes tells
/// that only if the first process was among them.
pub fn out_of_memory_kills() -> u64 {
    let files = ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"];
    let text = String::from_iter(files.iter().flat_map(fs::read_to_string));
    text.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
}
