//! Jobs, their Pods, and streams to programs in them, on a Kubernetes cluster.
//!
//! Every call blocks. This crate knows nothing of what runs in a Pod.

mod client;
mod exec;
mod manifest;
mod pod;
mod rights;

use std::sync::LazyLock;

pub use client::{Cluster, JobFacts, Trouble};
pub use exec::{Exec, Wakeup, Wakeups};
pub use manifest::{JobManifest, JobParams, SECRET_PREFIX};
pub use pod::{PodFacts, PodState};

/// One thread serves every connection. It starts at the first use, so a laptop never has it.
static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .thread_name("kubernetes")
        .enable_all()
        .build()
        .expect("a thread can be started")
});
