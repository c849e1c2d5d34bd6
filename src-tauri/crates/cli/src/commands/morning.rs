//! PLACEHOLDER

use crate::args::MorningArgs;
use crate::context::Context;
use crate::exit::Outcome;

pub fn run(_: &Context, _: MorningArgs) -> Outcome {
    Err(reprise_core::Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER").into())
}
