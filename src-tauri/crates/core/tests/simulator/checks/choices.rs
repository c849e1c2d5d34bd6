//! An agent or a model changes only as a setting or a person said, and only so often.

use reprise_core::flow::AgentChoice;
use reprise_core::{Input, MOST_MOVES};

use super::{Ledger, Step};
use crate::coverage::Coverage;
use crate::weather::Fault;

#[derive(Clone, Default)]
pub struct Choices {
    /// Who last did the task, and who last reviewed it.
    last: [Option<AgentChoice>; 2],
    /// How often the fallback has taken over since the task last got anywhere, or a person stepped in.
    moves: u32,
}

impl Ledger {
    pub(super) fn check_choices(&mut self, step: &Step, coverage: &mut Coverage) {
        if let Input::Reassign { piece, all_failed: false, .. } = step.input {
            let diversion = step.world.piece(*piece).unwrap().record().diversion.as_ref();
            self.piece(*piece).diversions.extend(diversion.map(|it| it.to.clone()));
        }
        for (piece, task) in step.changed_tasks() {
            let (id, name) = (piece.record().id, &task.spec.id);
            let got_anywhere = step.ended.is_some_and(|run| {
                run.is_of(id, name) && run.is_launch() && !run.fault.is_some_and(Fault::holds)
            });
            if step.action_on(id, name).is_some()
                || step.told(id, name, "retry_scheduled")
                || got_anywhere
            {
                self.task(id, name).choices.moves = 0;
            }
        }
        for run in step.new_runs().filter(|run| run.holds_slot()) {
            let Some(((piece, task), choice)) = step.subject(&run.job).zip(run.choice()) else {
                continue;
            };
            let (id, name, flow) = (run.job.piece, &task.spec.id, piece.flow());
            let is_asked_for = self.piece(id).diversions.contains(&choice);
            let choices = &mut self.task(id, name).choices;
            let last = choices.last[usize::from(task.is_in_review())].replace(choice.clone());
            if step.told(id, name, "stand_in_started") {
                assert!(
                    !step.world.holds().is_empty(),
                    "A task goes to a stand-in although nothing is held."
                );
                let is_allowed = is_asked_for
                    || flow.fallback.contains(&choice)
                    || choice == task.first_choice(flow);
                assert!(is_allowed, "A stand-in was chosen by no setting and no person.");
                choices.moves += u32::from(!is_asked_for);
                assert!(
                    choices.moves <= MOST_MOVES + 1,
                    "A task bounces between agents without bound."
                );
                coverage.count(
                    "stand-in",
                    if is_asked_for {
                        "by a person"
                    } else if last.is_some() {
                        "midway"
                    } else {
                        "from the start"
                    },
                );
            } else {
                let first = task.first_choice(flow);
                // A person may change the model of a conversation, which stays with its agent.
                let is_kept = |last: AgentChoice| {
                    last.agent == choice.agent
                        && [&last.model, &first.model].contains(&&choice.model)
                };
                assert!(
                    choice == first || last.is_some_and(is_kept),
                    "An agent or a model changed, and nobody said so."
                );
            }
        }
    }
}
