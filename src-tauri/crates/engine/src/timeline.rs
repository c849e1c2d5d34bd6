//! Attempts and waits over time.

use reprise_core::{Environment, Refusal};

use crate::handle::Handle;

pub fn get_timeline(
    _: &Handle,
    _: reprise_api::GetTimeline,
    _: Environment,
) -> Result<reprise_api::Timeline, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}
