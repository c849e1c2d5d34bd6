//! A person at a checkpoint and in Review.

use reprise_core::*;

use crate::history::History;
use crate::plans::{self, pick};

impl History<'_> {
    /// Most of these are refused unless the piece is where they belong.
    pub fn review(&mut self, id: PieceId) {
        let piece = self.world.piece(id).unwrap();
        let plan = piece.planning().open_plan();
        let input = match (self.dice.u8(..8), plan) {
            (0..3, Some(_)) | (0, None) => {
                Input::Replan { piece: id, feedback: self.dice.bool().then(|| "Smaller.".into()) }
            }
            (_, Some(plan)) => {
                let mut tasks: Vec<_> = plan.tasks.iter().map(|it| it.task.clone()).collect();
                let name = pick(&mut self.dice, &["x", "y", "z"]).to_owned();
                let task = plans::task(&mut self.dice, name.clone(), &piece.spec().tasks);
                let edit = match self.dice.u8(..4) {
                    0 => TaskEdit::Remove { id: name },
                    1 => TaskEdit::Replace { task },
                    2 => TaskEdit::Add { task },
                    _ => {
                        tasks.reverse();
                        TaskEdit::Plan { tasks }
                    }
                };
                Input::Edit { piece: id, edit }
            }
            (1..4, None) => {
                let comment =
                    Comment { text: "Rename it.".into(), path: None, line: None, version: None };
                Input::FollowUp { piece: id, comment, line: None }
            }
            (4..7, None) => Input::Sync { piece: id, base: "main".into(), commit: "moved".into() },
            _ if piece.check_reviewed("merged").is_err() => return,
            _ => Input::Conclude {
                piece: id,
                conclusion: Conclusion::Merged { into: "main".into() },
                skipped_gate: false,
            },
        };
        let _ = self.send(input);
    }
}
