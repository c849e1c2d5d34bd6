//! Which settings are in force, and the lock on those of a live piece.

use crate::flow::{Flow, Layer, Resolved, Scope, Setting};
use crate::input::{SettingChange, SettingsOf};
use crate::piece::Piece;
use crate::{Code, Event, Now, PieceState, Refusal, World};

impl SettingsOf {
    pub fn scope(self) -> Scope {
        match self {
            Self::Piece(_) => Scope::Piece,
            Self::Project(_) => Scope::Project,
            Self::App => Scope::App,
        }
    }
}

impl Piece {
    pub fn lock_reason(&self) -> Option<&'static str> {
        match self.record.state {
            _ if !self.is_locked() => None,
            PieceState::Running => Some("The settings are locked while the piece is running."),
            _ => Some("The settings are locked until its running tasks have finished."),
        }
    }
}

impl World {
    pub(crate) fn max_agents_under(app: &Layer) -> usize {
        Resolved::from_layers(&[(Scope::App, app)]).flow().max_agents as usize
    }

    /// The layers that apply, the nearest first.
    fn layers(&self, of: SettingsOf) -> Result<Vec<(Scope, &Layer)>, Refusal> {
        let (layer, above) = match of {
            SettingsOf::App => return Ok(vec![(Scope::App, &self.app)]),
            SettingsOf::Project(id) => (&self.project(id)?.overrides, SettingsOf::App),
            SettingsOf::Piece(id) => {
                let piece = self.piece(id)?;
                (&piece.settings().overrides, SettingsOf::Project(piece.record.project))
            }
        };
        Ok([vec![(of.scope(), layer)], self.layers(above)?].concat())
    }

    pub fn settings(&self, of: SettingsOf) -> Result<Resolved, Refusal> {
        match of {
            SettingsOf::Piece(id) if self.piece(id)?.is_locked() => {
                Ok(self.piece(id)?.settings().frozen.clone())
            }
            _ => Ok(Resolved::from_layers(&self.layers(of)?)),
        }
    }

    /// What would be in force if this scope set nothing.
    pub fn inherited_settings(&self, of: SettingsOf) -> Result<Resolved, Refusal> {
        Ok(Resolved::from_layers(&self.layers(of)?[1..]))
    }

    /// A live piece keeps the values that it was started or resumed with. Any other follows its layers.
    pub fn settings_in_force(&self, piece: &Piece) -> Resolved {
        self.settings(SettingsOf::Piece(piece.record.id)).unwrap_or_default()
    }

    pub fn flow_in_force(&self, piece: &Piece) -> Flow {
        if piece.is_locked() { piece.flow().clone() } else { self.settings_in_force(piece).flow() }
    }

    /// The settings that describe the piece. A finished one is described by those that it ran with.
    pub fn shown_flow(&self, piece: &Piece) -> Flow {
        if piece.is_finished() { piece.flow().clone() } else { self.flow_in_force(piece) }
    }

    pub fn app_flow(&self) -> Flow {
        Resolved::from_layers(&[(Scope::App, &self.app)]).flow()
    }

    /// The piece's flow for a launch, with the settings that are the app's alone as they are now.
    pub fn launch_flow(&self, piece: &Piece) -> Flow {
        self.with_app_settings(piece.flow().clone())
    }

    /// As [`Self::launch_flow`], with the settings that the piece would take if it were set going now.
    pub fn next_launch_flow(&self, piece: &Piece) -> Flow {
        self.with_app_settings(self.flow_in_force(piece))
    }

    fn with_app_settings(&self, flow: Flow) -> Flow {
        let Flow { programs, profiles, .. } = self.app_flow();
        // `billing` chooses between this machine's login and keys, and a Pod has neither.
        let billing = flow.cluster().map_or(flow.billing, |_| crate::flow::Billing::Auto);
        Flow { programs, profiles, billing, ..flow }
    }

    /// The scope's layer with the changes applied, and the settings that would follow. Nothing is kept.
    pub(crate) fn try_changes(
        &self,
        of: SettingsOf,
        changes: &[SettingChange],
    ) -> Result<(Layer, Resolved), Refusal> {
        let mut layers = self.layers(of)?;
        let mut layer = layers[0].1.clone();
        for SettingChange { key, value } in changes {
            match value {
                Some(value) => layer.set(of.scope(), key, value)?,
                None => drop(Setting::named(key).map(|_| layer.0.remove(&key.to_lowercase()))?),
            }
        }
        layers[0].1 = &layer;
        let resolved = Resolved::from_layers(&layers);
        Ok((layer, resolved))
    }

    /// Applies the changes, and returns whether they were to a project's or the app's settings.
    pub(crate) fn configure(
        &mut self,
        now: Now,
        of: SettingsOf,
        changes: &[SettingChange],
    ) -> Result<bool, Refusal> {
        let (layer, resolved) = self.try_changes(of, changes)?;
        if changes.is_empty() {
            return Ok(false);
        }
        self.check_layer(of.scope(), &layer, &resolved)?;
        match of {
            SettingsOf::App => {
                self.max_agents = Self::max_agents_under(&layer);
                self.app = layer;
            }
            SettingsOf::Project(id) => {
                self.projects.entry(id).and_modify(|project| project.overrides = layer);
            }
            SettingsOf::Piece(id) => {
                self.transition(id, now)?.piece.configure(layer, &resolved, changes)?;
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Piece {
    fn configure(
        &mut self,
        layer: Layer,
        resolved: &Resolved,
        changes: &[SettingChange],
    ) -> Result<(), Refusal> {
        let keys = || changes.iter().map(|change| change.key.as_str());
        if let Some(reason) = self.lock_reason()
            && let Some(key) =
                keys().find(|key| Setting::named(key).is_ok_and(|setting| !setting.live))
        {
            return Err(Refusal::new(
                Code::SettingsLocked,
                format!("`{key}` cannot change now. {reason}"),
            )
            .hint(
                "Pause the piece and let its tasks finish, or stop it. Then change the setting.",
            ));
        }
        let mut frozen = self.settings().frozen.clone();
        keys().for_each(|key| frozen.take_from(resolved, key));
        self.freeze(frozen);
        self.edit_settings().overrides = layer;
        self.log(None, &Event::SettingsChanged { keys: keys().map(str::to_owned).collect() });
        Ok(())
    }
}
