//! Finds in the rollout the calls that Codex's sandbox refused. No field marks them, so the text of
//! each result is searched. OpenAI's own models make their calls from a script, which changes the
//! form of that text.

use reprise_core::Denial;
use serde_json::Value;

use super::activity::named_command;
use crate::json::text;
use crate::outcome::MAX_DENIALS;
use crate::text::one_line;

const MAX_OPEN_CALLS: usize = 256;
/// What the CLI says of a call that it did not run, and what a command says when the sandbox blocks
/// it.
const REFUSALS: [&str; 5] = [
    "patch rejected",
    "; reject command",
    "Read-only file system",
    "Operation not permitted",
    "Access is denied",
];
/// How the sandbox's own errors start, on Linux and on macOS.
const SANDBOX_ERRORS: [&str; 2] = ["bwrap: ", "sandbox-exec: "];
const SUCCESSES: [&str; 3] = ["exited with code 0", r#""exit_code":0"#, "Process running"];

#[derive(Default)]
pub(super) struct Denials {
    pub calls: usize,
    pub denied: Vec<Denial>,
    /// Why the sandbox could not run a command.
    pub sandbox_error: Option<String>,
    open: Vec<OpenCall>,
}

struct OpenCall {
    id: Value,
    name: String,
    /// An item completed while this call was open, so the call's result may only be quoting a
    /// refusal.
    saw_success: bool,
}

impl Denials {
    pub fn take(&mut self, payload: &Value) {
        match text(&payload["type"]) {
            "function_call" | "custom_tool_call" => {
                self.calls += 1;
                if self.open.len() < MAX_OPEN_CALLS {
                    let (id, name) = (payload["call_id"].clone(), name_of(payload));
                    self.open.push(OpenCall { id, name, saw_success: false });
                }
            }
            "item_completed" if payload["item"]["status"] == "completed" => {
                self.open.iter_mut().for_each(|call| call.saw_success = true);
            }
            "function_call_output" | "custom_tool_call_output" => self.take_result(payload),
            _ => {}
        }
    }

    fn take_result(&mut self, payload: &Value) {
        let at = self.open.iter().position(|call| call.id == payload["call_id"]);
        let Some(call) = at.map(|at| self.open.remove(at)) else { return };
        let said: String = match &payload["output"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            output => text(output).to_owned(),
        };
        if call.saw_success || SUCCESSES.iter().any(|words| said.contains(words)) {
            return;
        }
        let broken_at = SANDBOX_ERRORS.iter().find_map(|lead| said.find(lead));
        if let Some(error) = broken_at.and_then(|at| said[at..].split(['\n', '\\']).next()) {
            self.sandbox_error = Some(one_line(error, 200));
        }
        let is_denied = broken_at.is_some() || REFUSALS.iter().any(|words| said.contains(words));
        if is_denied && self.denied.len() < MAX_DENIALS {
            self.denied.push(Denial { call: call.name, allow: None });
        }
    }
}

/// A call's name for people, from the first `cmd` in its JSON arguments or its script.
fn name_of(call: &Value) -> String {
    let input = call["arguments"].as_str().or(call["input"].as_str()).unwrap_or_default();
    let command = input.split_once("cmd").and_then(|(_, rest)| {
        let literal = rest.strip_prefix('"').unwrap_or(rest).strip_prefix(':')?;
        serde_json::Deserializer::from_str(literal).into_iter::<String>().next()?.ok()
    });
    match command {
        Some(command) => named_command(&command),
        None if input.contains("*** Begin Patch") => "Edit".to_owned(),
        None => one_line(text(&call["name"]), 60),
    }
}
