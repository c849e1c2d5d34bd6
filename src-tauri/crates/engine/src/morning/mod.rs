//! What needs a person, what happened meanwhile, and what is ready.

use reprise_core::{Environment, Refusal};

use crate::handle::Handle;

pub fn get_needs_you(
    _: &Handle,
    _: reprise_api::GetNeedsYou,
    _: Environment,
) -> Result<reprise_api::NeedsYou, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn get_while_away(
    _: &Handle,
    _: reprise_api::GetWhileAway,
    _: Environment,
) -> Result<reprise_api::WhileAway, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn get_readiness(
    _: &Handle,
    _: reprise_api::GetReadiness,
    _: Environment,
) -> Result<reprise_api::ProjectReadiness, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}
