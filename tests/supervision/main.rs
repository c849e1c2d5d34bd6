//! Black-box tests of how `reprise` watches, stops and outlives the processes that it starts.
#![cfg(unix)]

mod awake;
mod identity;
mod intent;
mod leftovers;
mod limits;
mod notes;
mod piece;
mod reports;
#[cfg(target_os = "linux")]
mod shortage;
mod stalls;
mod timeouts;
mod watchdog;
