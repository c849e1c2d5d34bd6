//! Reads one launch's part of the rollout, the file in which Codex saves a conversation. Its format
//! may change, so any value from it may be missing.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::UsageWindow;
use serde_json::Value;

use super::denials::Denials;
use crate::json::{text, time};
use crate::lines::Lines;
use crate::script;

pub(super) struct Rollout {
    lines: Lines,
    earlier_bytes: u64,
    /// The conversation's total tokens: before this launch, and now.
    earlier_tokens: u64,
    all_tokens: u64,
    pub turns: u32,
    pub compactions: u32,
    pub windows: Vec<UsageWindow>,
    pub denials: Denials,
    /// Whether the launch made a call that could write.
    pub may_have_written: bool,
}

/// Finds a conversation's rollout. The files are named `YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, and
/// the newest is tried first.
pub(super) fn find(folder: &Path, conversation: &str) -> Option<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().collect();
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let suffix = format!("-{conversation}.jsonl");
    entries.iter().rev().find_map(|entry| match entry.file_type().ok()?.is_dir() {
        true => find(&entry.path(), conversation),
        false => entry.file_name().to_str()?.ends_with(&suffix).then(|| entry.path()),
    })
}

/// Counts tokens as the CLI does, without those that came from the cache.
pub(super) fn tokens_in(usage: &Value) -> u64 {
    let count = |name| usage[name].as_u64().unwrap_or_default();
    count("input_tokens").saturating_sub(count("cached_input_tokens")) + count("output_tokens")
}

impl Rollout {
    pub fn open(path: &Path, earlier_bytes: u64) -> Option<Self> {
        Some(Self {
            lines: Lines::open(path).ok()??,
            earlier_bytes,
            earlier_tokens: 0,
            all_tokens: 0,
            turns: 0,
            compactions: 0,
            windows: Vec::new(),
            denials: Denials::default(),
            may_have_written: false,
        })
    }

    pub fn tokens(&self) -> u64 {
        self.all_tokens - self.earlier_tokens
    }

    pub fn read_new(&mut self) {
        while let Ok(Some(line)) = self.lines.next_finished() {
            let is_earlier = line.start < self.earlier_bytes;
            if is_earlier && !line.text.contains("token_count") {
                continue;
            }
            let Some(record) = line.event() else { continue };
            let payload = &record["payload"];
            let tokens = tokens_in(&payload["info"]["total_token_usage"]);
            if is_earlier {
                self.earlier_tokens = self.earlier_tokens.max(tokens);
            } else {
                self.turns += u32::from(tokens > self.all_tokens);
                self.compactions += u32::from(record["type"] == "compacted");
                self.take(payload);
            }
            self.all_tokens = self.all_tokens.max(tokens);
        }
    }

    fn take(&mut self, payload: &Value) {
        let named = ["primary", "secondary"].map(|name| &payload["rate_limits"][name]);
        let windows: Vec<_> = named.into_iter().filter_map(window).collect();
        if !windows.is_empty() {
            self.windows = windows;
        }
        self.denials.take(payload);
        self.may_have_written |= is_call_that_may_write(payload);
    }
}

/// A script of OpenAI's own models can call any tool, so it counts as writing.
fn is_call_that_may_write(payload: &Value) -> bool {
    let arguments = || serde_json::from_str::<Value>(text(&payload["arguments"])).ok();
    match (text(&payload["type"]), text(&payload["name"])) {
        ("function_call", "exec_command") => {
            arguments().is_none_or(|it| it["cmd"].as_str().is_none_or(script::may_write))
        }
        ("function_call", "update_plan" | "view_image") | ("web_search_call", _) => false,
        (kind, _) => kind.ends_with("_call"),
    }
}

fn window(window: &Value) -> Option<UsageWindow> {
    Some(UsageWindow {
        name: match window["window_minutes"].as_u64()?.div_ceil(60) {
            168 => "weekly".to_owned(),
            hours @ 48.. => format!("{}-day", hours / 24),
            hours => format!("{hours}-hour"),
        },
        used_percent: window["used_percent"].as_f64()?.clamp(0.0, 100.0) as u32,
        resets_at: time(&window["resets_at"]),
    })
}
