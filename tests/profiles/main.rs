//! The `reprise` binary with ACP agents, several accounts and fallback. Only the model APIs are mocks.
#![cfg(unix)]

mod fallback;
mod faulty_acp;
#[path = "../claude/piece.rs"]
#[expect(dead_code, reason = "shared with the tests of Claude Code")]
mod piece;
mod real_acp;
mod trial;
