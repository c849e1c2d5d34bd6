//! The graph of needs: each names a task, and none forms a cycle.

use std::collections::HashMap;

use super::flaw::{at, flaw};
use super::{Flaw, TaskSpec};
use crate::{Code, Refusal};

pub(super) fn resolve_needs(
    tasks: &[TaskSpec],
    indices: &HashMap<&str, usize>,
    exists: impl Fn(&str) -> bool,
) -> Result<Vec<Vec<usize>>, Flaw> {
    let resolve = |index: usize, item: usize, need: &String| {
        indices.get(need.as_str()).copied().ok_or_else(|| {
            let message = format!("Task `{}` needs the unknown task `{need}`.", tasks[index].id);
            let ids = tasks.iter().map(|task| task.id.as_str()).filter(|id| *id != tasks[index].id);
            let refusal = Refusal::new(Code::BadPiece, message).suggest(
                need,
                ids,
                "Add that task, or drop it from `needs`.",
            );
            Flaw { place: at(index, "needs", Some(item)), refusal }
        })
    };
    let needs_of = |(index, task): (usize, &TaskSpec)| {
        let needs = task.needs.iter().enumerate();
        let own = needs.filter(|(_, need)| indices.contains_key(need.as_str()) || !exists(need));
        own.map(|(item, need)| resolve(index, item, need)).collect()
    };
    tasks.iter().enumerate().map(needs_of).collect()
}

/// A depth-first walk with its own stack, since a chain may be 20,000 tasks long.
pub(super) fn check_acyclic(tasks: &[TaskSpec], needs: &[Vec<usize>]) -> Result<(), Flaw> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Clear,
    }
    let mut marks = vec![Mark::New; tasks.len()];
    for root in 0..tasks.len() {
        let mut path = vec![(root, 0)];
        while let Some((index, item)) = path.pop() {
            let Some(&need) = needs[index].get(item).filter(|_| marks[index] != Mark::Clear) else {
                marks[index] = Mark::Clear;
                continue;
            };
            marks[index] = Mark::OnPath;
            path.push((index, item + 1));
            match marks[need] {
                Mark::New => path.push((need, 0)),
                Mark::Clear => {}
                Mark::OnPath => {
                    let cycle = path.iter().map(|step| step.0).skip_while(|step| *step != need);
                    let mut ids: Vec<_> =
                        cycle.chain([need]).map(|step| tasks[step].id.as_str()).collect();
                    if ids.len() > 12 {
                        ids.splice(6..ids.len() - 5, ["…"]);
                    }
                    let message = format!("The tasks form a cycle: {}.", ids.join(" needs "));
                    return Err(flaw(
                        at(index, "needs", Some(item)),
                        message,
                        "Drop one of those needs.",
                    ));
                }
            }
        }
    }
    Ok(())
}
