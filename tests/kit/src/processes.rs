//! The processes of a sandbox, known by the ids in its own data folder.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

pub use reprise_host::is_running;
use reprise_host::{DataFolder, EngineLock, Launch};

use crate::waiting::poll;
use crate::{PATIENCE, Sandbox};

/// Sends a signal, such as `KILL`, to a process that the test started.
pub fn signal(pid: u32, name: &str) {
    assert!(send(name, &pid.to_string()), "process {pid} could not be sent SIG{name}");
}

/// Signals them all in one go. False if one had ended already.
pub fn try_signal(pids: &[u32], name: &str) -> bool {
    send(name, &pids.iter().map(u32::to_string).collect::<Vec<_>>().join(" "))
}

#[track_caller]
pub fn keeper_of(launch: &Launch) -> u32 {
    let record = fs::read(launch.folder().join("keeper.json")).expect("the launch has a keeper");
    let record: serde_json::Value = serde_json::from_slice(&record).unwrap();
    record["pid"].as_u64().unwrap().try_into().unwrap()
}

fn send(name: &str, targets: &str) -> bool {
    let mut kill = Command::new("/bin/sh");
    kill.args(["-c", r#"kill -s "$0" -- $1"#, name, targets]).stderr(Stdio::null());
    kill.status().is_ok_and(|status| status.success())
}

impl Sandbox {
    /// Starts no engine.
    pub fn engine_pid(&self) -> Option<u32> {
        EngineLock::holder(&self.data_folder()?)
    }

    /// Sends the engine a signal, and waits until it is gone. Its watchdog goes too, as in a power
    /// cut, so that no engine runs until the next command.
    #[track_caller]
    pub fn kill_engine(&self, signal_name: &str) {
        let pid = self.engine_pid().expect("an engine runs");
        if signal_name == "KILL" {
            self.kill_watchdog_of(Some(pid));
        }
        signal(pid, signal_name);
        self.wait_until("the engine is gone", || !is_running(pid));
    }

    /// Starts no engine. One that is dying still holds its lock for a moment, and does not count.
    #[track_caller]
    pub fn wait_for_engine(&self) -> u32 {
        self.wait_for("an engine runs", || self.engine_pid().filter(|pid| is_running(*pid)))
    }

    /// Waits for an engine, and kills it alone. Returns its process id.
    #[track_caller]
    pub fn crash_engine(&self) -> u32 {
        let pid = self.wait_for_engine();
        signal(pid, "KILL");
        self.wait_until("the engine is gone", || !is_running(pid));
        pid
    }

    pub fn watchdog_pid(&self) -> Option<u32> {
        EngineLock::watchdog(&self.data_folder()?)
    }

    /// The engine is frozen first, since it would replace its watchdog.
    fn kill_watchdog_of(&self, engine: Option<u32>) {
        try_signal(engine.as_slice(), "STOP");
        if let Some(watchdog) = self.watchdog_pid() {
            try_signal(&[watchdog], "KILL");
            poll(|| (!is_running(watchdog)).then_some(()));
        }
    }

    /// Every launch so far, in no order.
    pub fn launches(&self) -> Vec<Launch> {
        fn within(folder: &Path) -> Vec<Launch> {
            if folder.join("claim.lock").exists() {
                return vec![Launch::at(folder.to_owned())];
            }
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.flat_map(|entry| within(&entry.path())).collect()
        }
        self.data_folder().map_or(Vec::new(), |folder| within(&folder.launches()))
    }

    /// Never panics, since it runs while a failed test unwinds.
    pub(crate) fn end_processes(&self) {
        let Some(folder) = self.data_folder() else { return };
        self.kill_watchdog_of(self.engine_pid());
        if let Some(pid) = EngineLock::holder(&folder) {
            // Its group holds its git commands, unless it was started in the foreground.
            let _ = send("KILL", &format!("-{pid}")) || send("KILL", &pid.to_string());
            EngineLock::wait_until_free(&folder, PATIENCE);
        }
        for launch in self.launches() {
            let _ = launch.force_quit().and_then(|()| launch.wait());
        }
    }

    fn data_folder(&self) -> Option<DataFolder> {
        let data = self.data();
        data.join("launches").is_dir().then(|| DataFolder::at(&data).ok())?
    }
}
