//! What the gate is checking, and what it has found wrong with the piece's branch.

use reprise_api::{Commands, PieceView};
use reprise_core::{BaseCheck, FinalCheck, GateActivity};

use super::{command_list, counted, names, sentence, warning};

pub fn activity(piece: &PieceView) -> Vec<String> {
    sentence(&match &piece.gating {
        None => return Vec::new(),
        Some(GateActivity::Base) => "Checking the untouched base.".to_owned(),
        Some(GateActivity::Tip) => "Gating the piece's branch by itself.".to_owned(),
        Some(GateActivity::Final) => "Checking the result from nothing.".to_owned(),
        Some(GateActivity::Request) => "Gating what is to be merged or pushed.".to_owned(),
        Some(GateActivity::Batch { tasks, suspects }) => {
            let named = names(tasks.iter().map(String::as_str));
            match (tasks.len(), suspects.len()) {
                (1, 0 | 1) => return Vec::new(),
                (_, 0) => format!("Gating together: {named}."),
                (_, among) => format!("One of {among} tasks fails the gate. Now gating: {named}."),
            }
        }
    })
}

pub fn final_check(check: Option<&FinalCheck>) -> Vec<String> {
    match check {
        Some(FinalCheck::Failed { reason }) => warning("A fresh clone fails the gate", reason),
        Some(FinalCheck::Stopped) => {
            warning("The check of a fresh clone was stopped", "The result has not passed.")
        }
        _ => Vec::new(),
    }
}

pub fn red_tip(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    match (&piece.red_tip, &piece.base_check) {
        (Some(red), _) => {
            let tasks = counted(red.holds_up as usize, "task");
            let title = format!("{} fails the gate, which holds up {tasks}", red.name);
            let sync = red.may_sync.then(|| ("Update from Base", commands.on_piece("sync")));
            [warning(&title, &red.reason), command_list("  ", sync)].concat()
        }
        (None, Some(BaseCheck::Failed { reason })) if piece.final_check.is_none() => {
            warning("The base fails its check, before any task has touched it", reason)
        }
        _ => Vec::new(),
    }
}
