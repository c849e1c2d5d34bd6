//! Plans from other tools, spec files, and checking a piece as it is edited.

use std::collections::HashSet;

use reprise_api::{CheckSpec, PlanPreview, ReadPlanFile, ReadSpecFile, SpecCheck, TaskFault};
use reprise_core::spec::{PieceSpec, Place, SpecFile, TaskSpec};
use reprise_core::{Environment, Refusal};
use reprise_plans::Imported;

use crate::handle::Handle;

pub fn read_plan_file(
    _: &Handle,
    call: ReadPlanFile,
    _: Environment,
) -> Result<PlanPreview, Refusal> {
    let Imported { format, spec, dropped, assumed, tags } =
        reprise_plans::import(call.path.as_ref(), call.tag.as_deref())?;
    Ok(PlanPreview { format: format.label().to_owned(), spec, dropped, assumed, tags })
}

pub fn read_spec_file(_: &Handle, call: ReadSpecFile, _: Environment) -> Result<SpecFile, Refusal> {
    reprise_plans::read_spec_file(call.path.as_ref())
}

/// A piece's check stops at its first flaw, so each task, and then the bare graph, is checked alone.
pub fn check_spec(_: &Handle, call: CheckSpec, _: Environment) -> Result<SpecCheck, Refusal> {
    let others: HashSet<_> = call.others.iter().collect();
    let alone = call.tasks.iter().zip(0..).filter_map(|(task, index)| {
        let fault = first_fault(vec![TaskSpec { needs: Vec::new(), ..task.clone() }])?;
        Some(TaskFault { task: index, ..fault })
    });
    let bare = call.tasks.iter().map(|task| TaskSpec {
        id: task.id.clone(),
        needs: task.needs.iter().filter(|need| !others.contains(need)).cloned().collect(),
        brief: Some("Sound.".to_owned()),
        ..TaskSpec::default()
    });
    Ok(SpecCheck { faults: alone.chain(first_fault(bare.collect())).collect() })
}

fn first_fault(tasks: Vec<TaskSpec>) -> Option<TaskFault> {
    let flaw =
        PieceSpec { name: "piece".to_owned(), tasks, ..PieceSpec::default() }.checked().err()?;
    let Place::Task { index, key, .. } = flaw.place else { return None };
    Some(TaskFault { task: index as u32, key: key.to_owned(), refusal: flaw.refusal })
}
