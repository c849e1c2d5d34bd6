//! Translates the CLI's events for the loop detector. It reads the CLI's saved conversations too.

use std::collections::VecDeque;

use reprise_core::loops::{Activity, Call, Detector, Purpose, digest};
use serde_json::Value;

use super::progress::is_prelude;
use super::{SUMMARY_OPENING, is_delegated, is_synthetic, tools};
use crate::json::{list, text};
use crate::script;

const MAX_OPEN_CALLS: usize = 256;
/// What searches print when they find nothing. The loop detector gets it as empty output.
const NOTHING_FOUND: [&str; 3] = ["No files found", "No matches found", "(Bash completed with no"];

#[derive(Default)]
pub(super) struct Calls {
    /// The calls that have no result yet, each with the digest of its id.
    open: VecDeque<(u64, Call)>,
    folder: String,
    /// A command left a process behind that the CLI does not track.
    has_detached: bool,
}

impl Calls {
    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn take(&mut self, event: &Value, has_background: bool, detector: &mut Detector) {
        if let Some(folder) = event["cwd"].as_str() {
            folder.clone_into(&mut self.folder);
        }
        let content = &event["message"]["content"];
        let blocks = |kind| list(content).iter().filter(move |block| block["type"] == kind);
        match text(&event["type"]) {
            "assistant" if !is_synthetic(event) => {
                for block in blocks("tool_use") {
                    self.begin(block, is_delegated(event), has_background);
                }
            }
            "user" if blocks("tool_result").next().is_some() => {
                blocks("tool_result").for_each(|block| self.end(block, detector))
            }
            _ if is_delegated(event) => {}
            "user" if event["isSynthetic"] == true || event["isCompactSummary"] == true => {
                let said = tools::content(content);
                if said.starts_with(SUMMARY_OPENING) {
                    detector.take(Activity::Summary(&said));
                }
            }
            "system" if event["subtype"] == "compact_boundary" => {
                detector.take(Activity::Compaction)
            }
            "result" if !is_prelude(event) => {
                self.open.clear();
                let words = if event["is_error"] == true { "" } else { text(&event["result"]) };
                detector.take(Activity::TurnEnded(words));
            }
            _ => {}
        }
    }

    fn begin(&mut self, block: &Value, delegated: bool, has_background: bool) {
        let (tool, input) = (text(&block["name"]), &block["input"]);
        let (command, path) = (text(&input["command"]), text(&input["file_path"]));
        let has_background = has_background || self.has_detached;
        self.has_detached |= command.contains("nohup ") || command.trim_end().ends_with(" &");
        let is_log = [".log", ".out", ".output", ".txt"].iter().any(|end| path.ends_with(end));
        let purpose = match tool {
            "Bash" => script::purpose(command, has_background),
            "Read" if has_background && is_log => Purpose::Wait,
            "Read" | "WebFetch" => Purpose::Read,
            "Grep" | "Glob" | "WebSearch" => Purpose::Search,
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Purpose::Write,
            "BashOutput" | "TaskOutput" | "Monitor" | "ScheduleWakeup" | "ListAgents" => {
                Purpose::Wait
            }
            _ => Purpose::Other,
        };
        let call = Call {
            name: tools::named_call(tool, input, &self.folder),
            // A command's description is free prose, and changes nothing that it does.
            key: if tool == "Bash" { digest(command) } else { digest((tool, input.to_string())) },
            purpose,
            may_write: tool == "Bash" || !matches!(purpose, Purpose::Read | Purpose::Search),
            delegated,
        };
        if self.open.len() == MAX_OPEN_CALLS {
            self.open.pop_front();
        }
        self.open.push_back((digest(text(&block["id"])), call));
    }

    fn end(&mut self, block: &Value, detector: &mut Detector) {
        let id = digest(text(&block["tool_use_id"]));
        let at = self.open.iter().position(|(open, _)| *open == id);
        let Some((_, mut call)) = at.and_then(|at| self.open.remove(at)) else { return };
        let (output, failed) = (tools::content(&block["content"]), block["is_error"] == true);
        if failed && matches!(call.purpose, Purpose::Read | Purpose::Write) {
            call.purpose = Purpose::Other;
        }
        let found_nothing = call.purpose == Purpose::Search
            && (failed || NOTHING_FOUND.iter().any(|words| output.starts_with(words)));
        detector.take(Activity::Call(call, if found_nothing { "" } else { &output }));
    }
}
