//! Programs through which a task's shell command and its test keep in step.
//!
//! | In a command | Does |
//! |---|---|
//! | `mark NAME [TEXT]` | Records one line under that name |
//! | `mark-process NAME PID` | Records a process so that it can be found from outside its namespace |
//! | `hold NAME` | Marks, then blocks until the test releases that name |
//! | `released NAME` | Succeeds only if the test has released that name |

use std::fs;
use std::path::PathBuf;

use crate::sandbox::text;
use crate::{Sandbox, is_running};

/// A namespace's number is used again once it is free, so the start time is recorded too.
const MARK_PROCESS: &str = r#"[ -d /proc/self ] || exec mark "$1" "$2"
mark "$1" "$2" $(readlink /proc/self/ns/pid) $(sed 's/.*) //' /proc/$2/stat | cut -d' ' -f20)"#;

/// What `mark-process` recorded.
#[derive(Debug)]
pub struct Process(String);

impl Process {
    pub fn is_running(&self) -> bool {
        if let Ok(pid) = self.0.parse() {
            return is_running(pid);
        }
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let mut pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.any(|pid| Self::mark_of(pid).as_ref() == Some(&self.0) && is_running(pid))
    }

    fn mark_of(pid: u32) -> Option<String> {
        let read = |name| fs::read_to_string(format!("/proc/{pid}/{name}")).ok();
        let (status, stat) = (read("status")?, read("stat")?);
        let inner = status.lines().find(|it| it.starts_with("NSpid:"))?.rsplit('\t').next()?;
        let namespace = fs::read_link(format!("/proc/{pid}/ns/pid")).ok()?;
        let started = stat.rsplit(") ").next()?.split(' ').nth(19)?;
        Some(format!("{inner} {} {started}", namespace.display()))
    }
}

impl Sandbox {
    pub(crate) fn with_marks(self) -> Self {
        let marks = text(&self.shared().join("marks"));
        // `hold` also ends with its sandbox, in case the test was killed.
        let hold = format!(
            r#"mark "$1"; until [ -e '{marks}'/"$1.released" ]; do [ -d '{marks}' ] || exit 1; sleep 0.05; done"#
        );
        self.with_script("mark", &format!(r#"name=$1; shift; echo "$*" >> '{marks}'/"$name""#))
            .with_script("released", &format!(r#"[ -e '{marks}'/"$1.released" ]"#))
            .with_script("mark-process", MARK_PROCESS)
            .with_script("hold", &hold)
    }

    /// Lets every `hold NAME` go on, now and later.
    pub fn release(&self, name: &str) {
        fs::write(self.mark_file(&format!("{name}.released")), "").unwrap();
    }

    /// The text of each `mark NAME` and `hold NAME` so far, in order.
    pub fn marks(&self, name: &str) -> Vec<String> {
        let content = fs::read_to_string(self.mark_file(name)).unwrap_or_default();
        content.lines().map(str::to_owned).collect()
    }

    /// Waits until the name has been marked at least `count` times.
    #[track_caller]
    pub fn wait_for_mark(&self, name: &str, count: usize) -> Vec<String> {
        self.wait_for(&format!("`{name}` is marked {count} time(s)"), || {
            Some(self.marks(name)).filter(|marks| marks.len() >= count)
        })
    }

    /// Waits for this many `mark-process NAME PID`.
    #[track_caller]
    pub fn processes(&self, name: &str, count: usize) -> Vec<Process> {
        self.wait_for_mark(name, count).into_iter().map(Process).collect()
    }

    fn mark_file(&self, name: &str) -> PathBuf {
        self.shared().join("marks").join(name)
    }
}
