//! The menu bar. The UI carries out most of its commands.

use serde::Serialize;
use specta::Type;
use tauri::menu::{AboutMetadata, Menu, MenuEvent, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};
use tauri_specta::Event;

use crate::closing::{self, CloseAction};
use crate::{instance, watcher};

pub const SHOW: &str = "show";
pub const QUIT: &str = "quit";
const CLOSE: &str = "close";

/// A command that the UI carries out. The web view receives the same keys as the menu, so each
/// command must be safe to run twice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type, Event)]
#[serde(rename_all = "snake_case")]
pub enum MenuCommand {
    Palette,
    NeedsYou,
    Transcripts,
    Health,
    NewPiece,
    OpenRepository,
    Settings,
    Shortcuts,
}

/// Each command with its label, and the key that is pressed with Ctrl or Command.
pub const COMMANDS: [(MenuCommand, &str, &str); 8] = [
    (MenuCommand::Palette, "Search or Run", "K"),
    (MenuCommand::NeedsYou, "Needs You", "1"),
    (MenuCommand::Transcripts, "Transcripts", "2"),
    (MenuCommand::Health, "Health", "3"),
    (MenuCommand::NewPiece, "New Piece", "N"),
    (MenuCommand::OpenRepository, "Open Repository", "O"),
    (MenuCommand::Settings, "Settings", ","),
    (MenuCommand::Shortcuts, "Keyboard Shortcuts", "/"),
];

impl MenuCommand {
    pub fn id(self) -> String {
        format!("{self:?}")
    }
}

pub fn bar(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item = |id: &str, label: &str, key: &str| {
        MenuItem::with_id(app, id, label, true, Some(format!("CmdOrCtrl+{key}")))
    };
    let [palette, needs_you, transcripts, health, new, open, settings, shortcuts] =
        COMMANDS.map(|(command, label, key)| item(&command.id(), label, key));
    let (settings, quit) = (settings?, item(QUIT, "Quit Reprise", "Q")?);
    let close = item(CLOSE, "Close Window", "W")?;
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    let about = Some(AboutMetadata { name: Some("Reprise".into()), version, ..Default::default() });

    let menu = |title: &str| SubmenuBuilder::new(app, title);
    let file = menu("&File").item(&new?).item(&open?).separator();
    let go = menu("&Go").item(&palette?).separator().items(&[&needs_you?, &transcripts?, &health?]);
    let help = menu("&Help").item(&shortcuts?);
    let menus = if cfg!(target_os = "macos") {
        let own = menu("Reprise").about(about).separator().item(&settings).separator();
        vec![
            own.services().separator().hide().hide_others().show_all().separator().item(&quit),
            file.item(&close),
            // On macOS, the editing shortcuts do nothing in a web view unless these items exist.
            menu("Edit").undo().redo().separator().cut().copy().paste().select_all(),
            go,
            menu("Window").minimize().maximize().fullscreen(),
            help,
        ]
    } else {
        vec![file.item(&settings).separator().item(&close).item(&quit), go, help.about(about)]
    };
    let bar = Menu::new(app)?;
    menus.into_iter().try_for_each(|menu| bar.append(&menu.build()?))?;
    Ok(bar)
}

/// Handles a choice from the menu bar or from the tray's menu.
pub fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        CLOSE => closing::close(app),
        QUIT => closing::request_close(app, CloseAction::Quit),
        id => {
            instance::bring_forward(app);
            if let Some((command, ..)) = COMMANDS.iter().find(|(command, ..)| command.id() == id) {
                watcher::emit(app, command);
            }
        }
    }
}
