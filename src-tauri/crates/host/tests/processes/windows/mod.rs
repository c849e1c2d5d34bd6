//! The Windows back end. `scripts/check-systems` runs these under Wine.

pub mod actor;
pub mod commands;
pub mod keeping;

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};

use crate::bench::{Bench, wait_until};

impl Bench {
    /// The steps are those of [`actor::act`].
    fn of_actor(steps: &str) -> Self {
        let mut bench = Self::new(steps);
        bench.spec.program = std::env::current_exe().unwrap();
        bench.spec.args = ["act"].into_iter().chain(steps.split(' ')).map(String::from).collect();
        bench
    }

    fn acting(steps: &str) -> Self {
        let bench = Self::of_actor(steps);
        bench.start();
        bench
    }

    fn output(&self) -> String {
        std::fs::read_to_string(self.launch.stdout_path()).unwrap().trim().to_owned()
    }

    fn kill_keeper(&self) {
        let record = std::fs::read(self.launch.path().join("keeper.json")).unwrap();
        let record: serde_json::Value = serde_json::from_slice(&record).unwrap();
        let pid = record["pid"].as_u64().unwrap() as u32;
        // SAFETY: the keeper is alive, so the call gives a new handle.
        unsafe {
            let keeper = OwnedHandle::from_raw_handle(OpenProcess(PROCESS_TERMINATE, 0, pid));
            assert_ne!(TerminateProcess(keeper.as_raw_handle(), 1), 0);
        }
        wait_until("the keeper is gone", || !reprise_host::is_running(pid));
    }
}
