//! A project's own prompt templates, as its checkout has them now.

use std::path::PathBuf;

use reprise_agents::Templates;
use reprise_core::{Input, Observation, Piece, PieceId, Refusal};

use crate::engine::Engine;
use crate::handle::Handle;

pub struct Prompts {
    checkout: Option<PathBuf>,
    piece: PieceId,
    handle: Handle,
}

impl Prompts {
    pub fn of(engine: &Engine, piece: &Piece) -> Self {
        let project = engine.world.project(piece.record().project).ok();
        Self {
            checkout: project.map(|project| PathBuf::from(&project.path)),
            piece: piece.record().id,
            handle: engine.handle.clone(),
        }
    }

    /// A faulty file keeps a piece from starting. One that breaks later must not cost the night,
    /// so the built-in prompt stands in, and the events say so.
    pub fn read(&self) -> Templates {
        let (templates, faults) = self.load();
        for Refusal { message, hint, .. } in faults {
            let text = format!("{message} It is left out. {}", hint.unwrap_or_default());
            let observation = Observation::Remark { kind: "prompt_ignored", text };
            let input = Input::Observe { piece: self.piece, observation };
            self.handle.tell(move |engine| drop(engine.apply(input, None)));
        }
        templates
    }

    /// For the engine's own thread, where an event would lead back here.
    pub fn read_quietly(&self) -> Templates {
        self.load().0
    }

    fn load(&self) -> (Templates, Vec<Refusal>) {
        self.checkout.as_deref().map(Templates::of_project).unwrap_or_default()
    }
}
