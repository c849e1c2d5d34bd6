//! The window by keyboard alone: keys go to whatever has the focus.

use serde_json::json;

use crate::window::{ENTER, Window};

pub const TAB: &str = "\u{e004}";
pub const ESCAPE: &str = "\u{e00c}";
pub const DOWN: &str = "\u{e015}";
const CONTROL: char = '\u{e009}';

impl Window<'_> {
    pub fn type_keys(&self, keys: &str) -> &Self {
        self.strike(keys.chars().flat_map(|key| [("keyDown", key), ("keyUp", key)]))
    }

    pub fn with_control(&self, key: &str) -> &Self {
        let key = key.chars().next().unwrap();
        self.strike([("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)])
    }

    /// What has the focus bears this label, or just these words.
    #[track_caller]
    pub fn focus_is_on(&self, name: &str) -> &Self {
        self.all().until(&format!("`{name}` has the focus"), || self.has_focus(name));
        self
    }

    #[track_caller]
    pub fn tab_to(&self, name: &str) -> &Self {
        let reached = || self.has_focus(name) || self.type_keys(TAB).has_focus(name);
        self.all().until(&format!("Tab reaches `{name}`"), reached);
        self
    }

    /// Runs the palette's best match for these words, once that is `entry`.
    #[track_caller]
    pub fn by_palette(&self, words: &str, entry: &str) -> &Self {
        self.with_control("k").focus_is_on("Search or run").type_keys(words);
        self.all().holds("Search or run", words);
        self.at("//*[@role='option'][@aria-selected='true']").shows(entry);
        self.type_keys(ENTER).part("Command palette").closes();
        self
    }

    fn has_focus(&self, name: &str) -> bool {
        let focused = "document.activeElement";
        let name_of = format!("{focused}.getAttribute('aria-label') ?? {focused}.textContent");
        self.run_on("//body", &name_of) == Ok(json!(name))
    }

    fn strike(&self, strokes: impl IntoIterator<Item = (&'static str, char)>) -> &Self {
        let strokes =
            strokes.into_iter().map(|(stroke, key)| json!({"type": stroke, "value": key}));
        let keyboard = json!({"type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>()});
        self.driver.post("actions", json!({"actions": [keyboard]})).unwrap();
        self
    }
}
