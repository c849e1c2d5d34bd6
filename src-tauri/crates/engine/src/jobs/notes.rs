//! Passes notes on to a live agent.

use reprise_core::JobRef;

use super::prompts::Prompts;
use crate::engine::Engine;
use crate::places::Places;

impl Engine {
    /// A note that cannot be posted stays in the inbox, and goes into the next prompt.
    pub fn post_notes(&self, job: &JobRef) {
        let Ok(piece) = self.world.piece(job.piece) else { return };
        let at = job.task.as_ref().and_then(|id| piece.find(id).ok());
        let Some(agent) = at.and_then(|at| piece.tasks()[at].agent(piece.flow())) else { return };
        let launch = Places::of(piece, &self.folder).launch(job.id);
        let templates = Prompts::of(self, piece).read_quietly();
        for note in piece.notes_to_post(job) {
            let line = reprise_agents::note_line(agent, note, &templates);
            if let Some(Err(error)) = line.map(|line| launch.post(note.id, &line)) {
                tracing::warn!(%error, ?job, "a note could not be posted");
            }
        }
    }
}
