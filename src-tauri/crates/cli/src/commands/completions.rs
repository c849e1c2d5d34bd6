//! PLACEHOLDER

use crate::exit::Outcome;

pub fn print(_: clap_complete::Shell) -> Outcome {
    Err(reprise_core::Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER").into())
}
