//! A pairing link, and the browsers that are paired.

use console::style;
use reprise_api::{BrowsersView, PairingLink, SessionView};

use super::{date_and_time, sentence, table};
use crate::safe_text;

/// A scanner needs a light margin around the code.
const MARGIN: usize = 2;

pub fn pairing(PairingLink { link, expires_at, qr_code }: &PairingLink) -> Vec<String> {
    let advice = sentence(&format!(
        "The link pairs one browser, until {}. Keep it to yourself. `reprise serve --pair` prints another.",
        date_and_time(*expires_at)
    ));
    [vec![link.clone(), String::new()], in_half_blocks(qr_code), vec![String::new()], advice]
        .concat()
}

/// Each line of text holds two rows. It sets its colours, since a dark terminal would invert the code.
fn in_half_blocks(rows: &[Vec<bool>]) -> Vec<String> {
    let is_dark = |row: usize, column: usize| {
        let module = || rows.get(row.checked_sub(MARGIN)?)?.get(column.checked_sub(MARGIN)?);
        module() == Some(&true)
    };
    let size = rows.len() + 2 * MARGIN;
    let line = |row| {
        let block = |column| match (is_dark(row, column), is_dark(row + 1, column)) {
            (true, true) => '█',
            (true, false) => '▀',
            (false, true) => '▄',
            (false, false) => ' ',
        };
        style(String::from_iter((0..size).map(block))).color256(16).on_color256(231).to_string()
    };
    (0..size).step_by(2).map(line).collect()
}

pub fn sessions(BrowsersView { sessions, .. }: &BrowsersView) -> Vec<String> {
    if sessions.is_empty() {
        return vec!["No browser is paired.".to_owned()];
    }
    let row = |SessionView { id, name, paired_at, connected_at }: &SessionView| {
        let paired = format!("paired {}", date_and_time(*paired_at));
        [
            id.clone(),
            safe_text::line(name),
            paired,
            format!("last connected {}", date_and_time(*connected_at)),
        ]
    };
    table(sessions.iter().map(row))
}
