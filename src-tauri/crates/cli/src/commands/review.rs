//! PLACEHOLDER

use reprise_core::PieceAction;

use super::steer;
use crate::args::ReviewCommands;
use crate::context::Context;
use crate::exit::Outcome;

pub fn run(context: &Context, command: ReviewCommands) -> Outcome {
    match command {
        ReviewCommands::Close(piece) => steer::piece(context, &piece.name, PieceAction::Close),
    }
}
