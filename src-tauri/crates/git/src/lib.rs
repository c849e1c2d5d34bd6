//! Everything that touches a repository. Needs git 2.34 or later.
//!
//! - Every call blocks, and may be repeated after a crash at any point.
//! - The user's checkout, index, stash, config and branches are only read.
//! - What Reprise knows about a worktree is in git's admin folder for it, never in the work tree.
//! - Tasks share no lock, and hooks run only for a commit that is meant to land.
//!
//! These terms are used throughout:
//!
//! - The *checkout* is the user's own work tree. The *tip* is the head of the piece's branch.
//! - To *seal* a task's work is to gather it into commits on the task's branch that can land.
//! - *Setup output* is what `.worktreeinclude` and `setup` left in a worktree. It never lands.
//! - *Hidden work* is work that `git status` does not show, such as an ignored source file.
//! - A *remark* is a message for the user about something that Reprise did or found.

mod branch;
mod changes;
mod command;
mod config;
mod confinement;
mod error;
pub mod forge;
mod hooks;
mod inspect;
mod interrupt;
mod landed;
mod layout;
mod objects;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;
mod preflight;
mod repo;
pub mod review;
mod revisions;
mod sample;
mod screen;
mod settings;
mod slug;
mod sources;
mod submodules;
mod worktree;

pub use branch::{Base, Landing};
pub use confinement::{Confine, Driver};
pub use inspect::is_linked_worktree;
pub use interrupt::Interrupt;
pub use landed::LandedWork;
pub use preflight::Concern;
pub use repo::Repo;
pub use slug::slug;
pub use sources::Sources;
pub use worktree::{
    CheckedOut, CheckoutParams, GateCheckout, Rebased, SET_ASIDE_PREFIX, Spares, Status,
    WorkSummary, Worktree,
};
pub use worktree::{
    ExportFacts, ExportedWorktree, GitExport, GitFolders, PrivateGit, delete_all, kept_prefix,
};
