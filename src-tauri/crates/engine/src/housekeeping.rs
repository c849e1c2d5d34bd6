//! Removing and bringing back: `clean`, `restore`, `reset` and `delete`.

use reprise_api::{Cleaned, DiskUse, RestoreSnapshot};
use reprise_core::{Environment, PieceId, ProjectId, Refusal};

use crate::handle::Handle;

pub fn reset(_: &Handle, _: PieceId) -> Result<(), Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
pub fn delete(_: &Handle, _: PieceId) -> Result<(), Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
pub fn restore(_: &Handle, _: RestoreSnapshot, _: Environment) -> Result<(), Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
pub fn disk_use(_: &Handle, _: Option<ProjectId>) -> Result<DiskUse, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
pub fn clean(_: &Handle, _: Vec<String>, _: Environment) -> Result<Vec<Cleaned>, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "WIRE"))
}
