//! Reads other tools' plans, and checks a piece as it is edited.

use reprise_api::{CheckSpec, ImportNote, PlanPreview, ReadPlanFile, SpecCheck, TaskFault};
use reprise_core::Refusal;
use reprise_core::spec::{Flaw, Place, flaws_of};
use reprise_plans::{Imported, Note};

pub fn read_plan_file(call: ReadPlanFile) -> Result<PlanPreview, Refusal> {
    reprise_plans::import(call.path.as_ref(), call.tag.as_deref()).map(preview)
}

pub fn preview(Imported { format, spec, dropped, assumed, tags }: Imported) -> PlanPreview {
    let parts =
        |note: &Note| ImportNote { cause: note.cause.clone(), subjects: note.subjects.clone() };
    PlanPreview {
        format: format.label().to_owned(),
        spec,
        dropped: dropped.iter().map(Note::to_string).collect(),
        assumed: assumed.iter().map(Note::to_string).collect(),
        dropped_notes: dropped.iter().map(parts).collect(),
        assumed_notes: assumed.iter().map(parts).collect(),
        tags,
    }
}

pub fn check_spec(CheckSpec { tasks, others }: CheckSpec) -> SpecCheck {
    let fault = |Flaw { place, refusal }| match place {
        Place::Task { index, key, .. } => {
            Some(TaskFault { task: index as u32, key: key.to_owned(), refusal })
        }
        Place::Piece(_) | Place::Flow(_) => None,
    };
    SpecCheck { faults: flaws_of(&tasks, &others).into_iter().filter_map(fault).collect() }
}
