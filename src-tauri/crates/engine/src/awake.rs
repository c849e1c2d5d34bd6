//! Asks the OS not to idle-sleep while a piece is running.

use reprise_core::{Environment, PieceState, World};
use reprise_host::SleepInhibitor;

#[derive(Default)]
pub struct KeepAwake {
    /// This stays set if the OS refuses, so that the OS is asked once and not at every change.
    is_wanted: bool,
    inhibitor: Option<SleepInhibitor>,
}

impl KeepAwake {
    pub fn update(&mut self, world: &World, environment: &Environment) {
        let is_wanted =
            world.live_pieces().any(|piece| piece.record().state == PieceState::Running);
        if std::mem::replace(&mut self.is_wanted, is_wanted) == is_wanted {
            return;
        }
        self.inhibitor = is_wanted.then(|| SleepInhibitor::start(environment)).and_then(|asked| {
            asked.inspect_err(|error| tracing::info!(%error, "the machine may sleep")).ok()
        });
    }
}
