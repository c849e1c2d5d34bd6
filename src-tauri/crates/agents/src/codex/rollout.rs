//! The CLI's own record of a conversation, as far as one launch wrote it. Its format is no
//! contract, so all that comes from here may be missing.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use reprise_core::{Time, UsageWindow};
use serde_json::Value;

use super::activity::named_command;
use crate::lines::Lines;
use crate::text::one_line;

const MOST_DENIALS: usize = 2000;
const MOST_OPEN_CALLS: usize = 256;
/// How the CLI begins its answer to a call that it did not run.
const REJECTIONS: [&str; 3] = ["patch rejected", "approval policy is", "exec command rejected"];
/// What a command that failed says when the sandbox was in its way.
const WALLS: [&str; 2] = ["Read-only file system", "Operation not permitted"];
/// How the sandbox itself complains, on Linux and on macOS.
const SANDBOX_ERRORS: [&str; 2] = ["bwrap: ", "sandbox-exec: "];

pub(super) struct Rollout {
    lines: Lines,
    earlier_bytes: u64,
    /// Each is a figure for the whole conversation.
    earlier_tokens: u64,
    all_tokens: u64,
    pub turns: u32,
    pub compactions: u32,
    pub windows: Vec<UsageWindow>,
    pub calls: usize,
    pub denied: Vec<String>,
    /// Why the sandbox could not run a command.
    pub sandbox_error: Option<String>,
    /// The id and the name of each call that has no result yet.
    open: Vec<(Value, String)>,
}

/// They are kept as `YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, and the newest is the likeliest.
pub(super) fn find(folder: &Path, conversation: &str) -> Option<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().collect();
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let ending = format!("-{conversation}.jsonl");
    entries.iter().rev().find_map(|entry| match entry.file_type().ok()?.is_dir() {
        true => find(&entry.path(), conversation),
        false => entry.file_name().to_str()?.ends_with(&ending).then(|| entry.path()),
    })
}

/// As the CLI counts them: what came from the cache is left out.
pub(super) fn tokens_in(usage: &Value) -> u64 {
    let count = |name| usage[name].as_u64().unwrap_or_default();
    count("input_tokens").saturating_sub(count("cached_input_tokens")) + count("output_tokens")
}

impl Rollout {
    pub fn open(path: &Path, earlier_bytes: u64) -> Option<Self> {
        Some(Self {
            lines: Lines::open(path, 0).ok()??,
            earlier_bytes,
            earlier_tokens: 0,
            all_tokens: 0,
            turns: 0,
            compactions: 0,
            windows: Vec::new(),
            calls: 0,
            denied: Vec::new(),
            sandbox_error: None,
            open: Vec::new(),
        })
    }

    pub fn tokens(&self) -> u64 {
        self.all_tokens - self.earlier_tokens
    }

    pub fn read_on(&mut self) {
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
        match payload["type"].as_str() {
            Some("token_count") => {
                let named = ["primary", "secondary"].map(|name| &payload["rate_limits"][name]);
                let windows: Vec<_> = named.into_iter().filter_map(window).collect();
                if !windows.is_empty() {
                    self.windows = windows;
                }
            }
            Some("function_call" | "custom_tool_call") => {
                self.calls += 1;
                if self.open.len() < MOST_OPEN_CALLS {
                    self.open.push((payload["call_id"].clone(), call_name(payload)));
                }
            }
            Some("function_call_output" | "custom_tool_call_output") => self.take_result(payload),
            _ => {}
        }
    }

    fn take_result(&mut self, payload: &Value) {
        let Some(at) = self.open.iter().position(|(id, _)| *id == payload["call_id"]) else {
            return;
        };
        let (name, said) = (self.open.remove(at).1, payload["output"].as_str().unwrap_or_default());
        let (head, output) = said.split_once("\nOutput:\n").unwrap_or_default();
        let has_failed = head.contains("exited with code") && !head.contains("with code 0");
        let is_broken = has_failed && SANDBOX_ERRORS.iter().any(|lead| output.starts_with(lead));
        if is_broken {
            self.sandbox_error = Some(one_line(output, 200));
        }
        let is_denied = is_broken
            || REJECTIONS.iter().any(|lead| said.starts_with(lead))
            || (has_failed && WALLS.iter().any(|words| output.contains(words)));
        if is_denied && self.denied.len() < MOST_DENIALS {
            self.denied.push(name);
        }
    }
}

fn call_name(call: &Value) -> String {
    let arguments = call["arguments"].as_str().and_then(|json| serde_json::from_str(json).ok());
    let arguments: Value = arguments.unwrap_or_default();
    match arguments["cmd"].as_str() {
        Some(command) => named_command(command),
        None => one_line(call["name"].as_str().unwrap_or_default(), 60),
    }
}

fn window(window: &Value) -> Option<UsageWindow> {
    let resets_at = window["resets_at"].as_i64().and_then(|at| Timestamp::from_second(at).ok());
    Some(UsageWindow {
        name: match window["window_minutes"].as_u64()?.div_ceil(60) {
            168 => "weekly".to_owned(),
            hours @ 48.. => format!("{}-day", hours / 24),
            hours => format!("{hours}-hour"),
        },
        used_percent: window["used_percent"].as_f64()?.clamp(0.0, 100.0) as u32,
        resets_at: resets_at.map(Time),
    })
}
