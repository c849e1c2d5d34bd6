//! PLACEHOLDER

use crate::args::ImportArgs;
use crate::context::Context;
use crate::exit::Outcome;

pub fn run(_: &Context, _: ImportArgs) -> Outcome {
    Err(reprise_core::Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER").into())
}
