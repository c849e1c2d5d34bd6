//! Writes events in the form of Claude Code's stream.

use std::io::{self, Write};
use std::time::SystemTime;

use serde_json::{Value, json};

pub(super) struct Stream {
    conversation: String,
    /// Keeps the ids of this launch apart from those of earlier ones.
    launch: String,
    messages: u32,
    /// The subagent call that is under way.
    pub parent: Option<String>,
}

impl Stream {
    pub fn new(resume: Option<&str>) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let launch = format!("{:x}-{:x}", now.as_millis(), std::process::id());
        let conversation = resume.map_or_else(|| format!("scripted-{launch}"), str::to_owned);
        Self { conversation, launch, messages: 0, parent: None }
    }

    fn write(&self, mut event: Value) -> io::Result<()> {
        event["session_id"] = json!(self.conversation);
        event["parent_tool_use_id"] = json!(self.parent);
        io::stdout().write_all(format!("{event}\n").as_bytes())
    }

    pub fn system(&self, subtype: &str, mut fields: Value) -> io::Result<()> {
        fields["type"] = json!("system");
        fields["subtype"] = json!(subtype);
        self.write(fields)
    }

    pub fn reply(&mut self, block: Value) -> io::Result<()> {
        self.messages += 1;
        let id = format!("msg-{}-{}", self.launch, self.messages);
        let message =
            json!({"id": id, "role": "assistant", "model": "scripted", "content": [block]});
        self.write(json!({"type": "assistant", "message": message}))
    }

    /// Returns the call's id.
    pub fn call(&mut self, name: &str, input: Value) -> io::Result<String> {
        let id = format!("call-{}-{}", self.launch, self.messages);
        self.reply(json!({"type": "tool_use", "id": id, "name": name, "input": input}))?;
        Ok(id)
    }

    pub fn answer(&self, id: &str, output: &str, is_error: bool, details: Value) -> io::Result<()> {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        let message = json!({"role": "user", "content": [block]});
        self.write(json!({"type": "user", "message": message, "tool_use_result": details}))
    }

    pub fn complete(&self, summary: &str) -> io::Result<()> {
        self.write(json!({
            "type": "result", "subtype": "success", "is_error": false,
            "terminal_reason": "completed", "result": summary, "num_turns": self.messages,
        }))
    }

    /// Ends the turn as the CLI does after an API error. `class` and `kind` are its two codes.
    pub fn fail(&self, class: &str, kind: Option<&str>, text: &str) -> io::Result<()> {
        let content = json!([{"type": "text", "text": text}]);
        self.write(json!({
            "type": "assistant", "error": class, "is_api_error_message": true,
            "message": {"role": "assistant", "model": "<synthetic>", "content": content},
        }))?;
        self.write(json!({
            "type": "result", "subtype": "success", "is_error": true, "api_error_type": kind,
            "terminal_reason": "api_error", "result": text, "num_turns": self.messages,
        }))
    }
}
