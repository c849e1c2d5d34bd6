//! A sealed world for black-box tests.
//!
//! ```no_run
//! # use reprise_testkit::Sandbox;
//! let sandbox = Sandbox::new();
//! sandbox.start("p", "[[task]]\nid = 'a'\ncommand = 'hold a && echo done > a.txt'");
//! sandbox.wait_for_mark("a", 1);
//! sandbox.release("a");
//! sandbox.expect_at_rest("p", "review: a done");
//! assert_eq!(sandbox.landed("p", "a.txt").as_deref(), Some("done"));
//! ```

pub mod acp;
pub mod claude;
pub mod codex;
pub mod forge;
mod git;
mod marks;
mod pieces;
mod processes;
mod run;
mod sandbox;
mod server;
mod waiting;

pub use marks::Process;
pub use processes::{is_running, keeper_of, signal, try_signal};
pub use run::{Background, Run, binary};
pub use sandbox::Sandbox;
pub use server::Server;
pub use waiting::PATIENCE;
