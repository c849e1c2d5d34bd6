//! Plans from other tools, spec files, and checking a piece as it is edited.

use reprise_core::{Environment, Refusal};

use crate::handle::Handle;

pub fn read_plan_file(
    _: &Handle,
    _: reprise_api::ReadPlanFile,
    _: Environment,
) -> Result<reprise_api::PlanPreview, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn read_spec_file(
    _: &Handle,
    _: reprise_api::ReadSpecFile,
    _: Environment,
) -> Result<reprise_core::spec::SpecFile, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn check_spec(
    _: &Handle,
    _: reprise_api::CheckSpec,
    _: Environment,
) -> Result<reprise_api::SpecCheck, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}
