//! The commands, events, types and constants that the UI can use. Its TypeScript bindings are
//! generated from these.

use reprise_api::{GetEvents, Signatures};
use reprise_core::Action;
use reprise_core::flow::Policy;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::{closing, commands, menu, navigation, opening, paths, watcher};

const ACTIONS: [Action; 17] = [
    Action::Continue,
    Action::Retry,
    Action::TryAgain,
    Action::Skip,
    Action::Complete,
    Action::Again,
    Action::Stop,
    Action::ForceQuit,
    Action::Nudge,
    Action::WrapUp,
    Action::Unblock,
    Action::Approve,
    Action::Recover,
    Action::Ack,
    Action::Land,
    Action::TakeOver,
    Action::Diagnose,
];
const POLICIES: [Policy; 3] = [Policy::Halt, Policy::SkipDependents, Policy::AutoRetry];
pub fn builder() -> Builder<tauri::Wry> {
    Builder::new()
        .commands(collect_commands![
            commands::call,
            commands::get_connection,
            commands::get_health,
            paths::resolve_path,
            opening::open_in_editor,
            opening::open_in_terminal,
            opening::save_piece_file,
            paths::pick_file,
            paths::pick_destination,
            paths::pick_folder,
            navigation::open_link,
            closing::finish_closing,
        ])
        .events(collect_events![
            watcher::Changes,
            watcher::ConnectionChange,
            menu::MenuCommand,
            closing::CloseAction
        ])
        .typ::<Signatures>()
        .constant("MENU_COMMANDS", menu::COMMANDS)
        .constant("ACTION_LABELS", labels(&ACTIONS, Action::label))
        .constant("POLICY_LABELS", labels(&POLICIES, Policy::label))
        .constant("EVENTS_PER_PAGE", GetEvents::LIMIT)
        .error_handling(ErrorHandlingMode::Throw)
        .disable_serde_phases()
}

/// Maps each variant's JSON name to its label.
fn labels<T: Copy + Serialize>(words: &[T], label: fn(T) -> &'static str) -> Value {
    let entry = |word: &T| Some((json!(word).as_str()?.to_owned(), label(*word).into()));
    let mut labels: Map<_, _> = words.iter().filter_map(entry).collect();
    labels.sort_keys();
    labels.into()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use specta_typescript::Typescript;

    #[test]
    fn the_committed_bindings_are_fresh() {
        let committed = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/shell/bindings.ts");
        let folder = tempfile::tempdir().unwrap();
        let fresh = folder.path().join("bindings.ts");
        super::builder().export(Typescript::default(), &fresh).unwrap();
        let fresh = fs::read_to_string(fresh).unwrap();
        if fs::read_to_string(committed).ok().as_ref() != Some(&fresh) {
            fs::write(committed, fresh).unwrap();
            panic!("{committed} was stale, and is now rewritten. Commit it.");
        }
    }
}
