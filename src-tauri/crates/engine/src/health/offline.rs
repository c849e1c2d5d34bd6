//! Reads and changes the stored world without going through an engine.

use reprise_core::{Environment, Input, Observation, PieceId, Refusal, World};
use reprise_host::DataFolder;
use reprise_store::{Error, Store};

use super::checks::WorldSource;
use super::world_info::WorldInfo;
use crate::clock::now;

/// The world as loaded straight from the database. `store` is `None` if it is only being read.
pub struct OfflineWorld<'a> {
    pub folder: &'a DataFolder,
    pub environment: &'a Environment,
    pub store: Option<&'a mut Store>,
    pub world: World,
}

impl OfflineWorld<'_> {
    pub fn apply(&mut self, input: Input) -> Result<(), Refusal> {
        let now = now();
        // The effects follow from what is stored, so the next engine carries them out.
        let changes = self.world.apply(now, input)?;
        let saved = self.store.as_mut().map(|store| store.save(&self.world, &changes, now.wall));
        Ok(saved.unwrap_or(Ok(()))?)
    }
}

impl WorldSource for OfflineWorld<'_> {
    /// Without a writable store the world is reloaded each time, because an engine may be changing
    /// it.
    fn info(&mut self) -> Result<WorldInfo, Refusal> {
        if self.store.is_none() {
            self.world = read(self.folder)?;
        }
        Ok(WorldInfo::of(&self.world, self.folder, |_| self.environment))
    }

    fn observe(&mut self, piece: PieceId, observation: Observation) -> Result<(), Refusal> {
        self.apply(Input::Observe { piece, observation })
    }
}

pub fn read(folder: &DataFolder) -> Result<World, Error> {
    Store::read(&folder.database())?.map_or_else(|| Ok(World::default()), |store| store.load())
}
