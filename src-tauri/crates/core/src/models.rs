//! What a project's manual model changes say about which model suits which task.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::piece::Piece;
use crate::task::{Task, TaskStatus};
use crate::{Event, Now, ProjectId, World};

const ENOUGH_LANDINGS: usize = 2;

/// One kind of manual change, in one group of tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ModelAdvice {
    pub area: Option<String>,
    /// "short", "medium" or "long".
    pub brief_size: String,
    /// `None` is the CLI's own choice.
    pub from: Option<String>,
    pub to: String,
    /// The tasks whose model was changed so, as "piece/task".
    pub changed: Vec<String>,
    /// The changed tasks that then landed.
    pub landed: Vec<String>,
    /// Tasks of the group that landed on the old model in their first attempt.
    pub clean_landings: u32,
    pub recommended: bool,
    /// The pending tasks that name no model and would get the new one.
    pub applies_to: Vec<String>,
}

fn group(task: &Task) -> (Option<String>, &'static str) {
    let size = match task.spec.brief.as_deref().unwrap_or_default().split_whitespace().count() {
        ..100 => "short",
        100..400 => "medium",
        _ => "long",
    };
    (task.spec.area.clone(), size)
}

fn has_landed(task: &Task) -> bool {
    matches!(task.status(), TaskStatus::Done { by_hand: false, .. })
}

fn name(piece: &Piece, task: &Task) -> String {
    format!("{}/{}", piece.record.name, task.spec.id)
}

impl ModelAdvice {
    fn covers(&self, task: &Task) -> bool {
        group(task) == (self.area.clone(), &self.brief_size)
    }
}

impl World {
    pub fn model_advice(&self, project: ProjectId) -> Vec<ModelAdvice> {
        let tasks = || {
            self.pieces_of(project)
                .flat_map(|piece| piece.tasks().iter().map(move |task| (piece, task)))
        };
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (piece, task) in tasks() {
            let change = task
                .attempts
                .array_windows()
                .rfind(|[old, new]| new.model_chosen && old.model != new.model);
            if let Some([old, new]) = change
                && let Some(to) = &new.model
            {
                changes
                    .entry((group(task), old.model.clone(), to.clone()))
                    .or_default()
                    .push((name(piece, task), has_landed(task)));
            }
        }
        let advise = |(((area, size), from, to), changed): (
            ((_, &str), _, _),
            Vec<(String, bool)>,
        )| {
            let mut advice = ModelAdvice {
                area,
                brief_size: size.to_owned(),
                from,
                to,
                landed: changed
                    .iter()
                    .filter(|(_, landed)| *landed)
                    .map(|(name, _)| name.clone())
                    .collect(),
                changed: changed.into_iter().map(|(name, _)| name).collect(),
                clean_landings: 0,
                recommended: false,
                applies_to: Vec::new(),
            };
            let is_clean = |task: &Task| {
                has_landed(task)
                    && matches!(&task.attempts[..], [only] if only.agent.is_some() && only.model == advice.from)
            };
            let clean = tasks().filter(|(_, task)| advice.covers(task) && is_clean(task)).count();
            advice.clean_landings = clean as u32;
            advice.recommended =
                advice.landed.len() >= ENOUGH_LANDINGS && advice.landed.len() > clean;
            advice.applies_to = tasks()
                .filter(|(piece, task)| self.fits(&advice, piece, task))
                .map(|(piece, task)| name(piece, task))
                .collect();
            advice
        };
        let mut advice: Vec<_> = changes.into_iter().map(advise).collect();
        advice.sort_by_key(|advice| std::cmp::Reverse(advice.landed.len()));
        advice
    }

    fn fits(&self, advice: &ModelAdvice, piece: &Piece, task: &Task) -> bool {
        let names_none = task.spec.command.is_none()
            && task.spec.model.is_none()
            && task.progress.chosen_model.is_none();
        advice.recommended
            && names_none
            && matches!(task.status(), TaskStatus::Pending(next) if !next.same_attempt)
            && advice.covers(task)
            && self
                .settings_in_force(piece)
                .get("model")
                .map(|(model, _)| model.to_string())
                .filter(|model| !model.is_empty())
                == advice.from
    }

    pub(crate) fn apply_model_advice(&mut self, now: Now, project: ProjectId) {
        for advice in self.model_advice(project) {
            let fitting = |piece: &Piece| {
                let positions =
                    piece.keys().filter(|at| self.fits(&advice, piece, piece.task(*at)));
                (piece.record.id, positions.collect::<Vec<_>>())
            };
            for (id, positions) in self.pieces_of(project).map(fitting).collect::<Vec<_>>() {
                let Ok(crate::rules::Transition { piece, .. }) = self.transition(id, now) else {
                    continue;
                };
                for at in positions {
                    piece.update(at, |task| task.progress.chosen_model = Some(advice.to.clone()));
                    piece.log(
                        Some(at),
                        &Event::ModelChosen { model: advice.to.clone(), was_advised: true },
                    );
                }
            }
        }
    }
}
