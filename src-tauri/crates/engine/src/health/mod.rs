//! The patrol and `doctor`: the same checks, with or without an engine.

use reprise_api::{Finding, Health};
use reprise_core::{Environment, Refusal};
use reprise_host::DataFolder;

use crate::handle::Handle;

pub fn patrol_now(_: &Handle) -> Result<Vec<Finding>, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
pub fn doctor(_: &DataFolder, _: &Environment, _fix: bool) -> Result<Health, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
