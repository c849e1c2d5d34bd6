//! Runs a launch in a Pod. The worktree stays here, where git's steps run as for any other task.
//!
//! The Pod gets a copy of the worktree at the same path, and runs the same keeper and monitor as a
//! laptop does. `inside` is that end, and `outside` the engine's. They exchange [`Message`]s over the
//! stdin and stdout of a *session*, which is a process that the engine starts in the Pod. A launch
//! outlives its sessions, so either end may be lost at any time.

mod inside;
mod listing;
mod message;
mod outside;
#[cfg(all(test, unix))]
mod tests;
mod transfer;

pub use self::inside::run_in_pod;
pub use self::message::{Message, PROTOCOL, VERSION, Welcome, decode, encode};
pub use self::outside::{ClusterCheck, Pods, Stray, check_cluster, check_start, pod_name, strays};
pub(crate) use self::outside::{PodLaunch, has_job, pod_end, release};

/// The hidden command of the programs in a Pod.
pub const COMMAND: &str = "pod";
