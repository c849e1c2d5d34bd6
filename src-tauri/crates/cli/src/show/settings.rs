//! Flow settings, each with where its value comes from.

use console::style;
use reprise_api::{SettingView, SettingsView};
use reprise_core::flow::Scope;

use super::dim;
use crate::safe_text;

pub fn table(view: &SettingsView) -> Vec<String> {
    let heading = ["KEY", "FROM", "VALUE"].map(dim);
    let mut lines = super::table([heading].into_iter().chain(view.settings.iter().map(row)));
    if let Some(reason) = &view.locked {
        let locked = format!("{} {}", style("Locked:").yellow(), safe_text::line(reason));
        lines.extend([String::new(), locked]);
    }
    lines
}

fn row(setting: &SettingView) -> [String; 3] {
    let value = setting.value.as_ref().map(ToString::to_string).unwrap_or_default();
    let source = match setting.source {
        Scope::Piece => "piece".to_owned(),
        Scope::Project => "project".to_owned(),
        Scope::App => "app".to_owned(),
        Scope::Default => dim("default"),
    };
    [
        setting.key.clone(),
        source,
        if value.is_empty() { dim("(none)") } else { safe_text::line(&value) },
    ]
}
