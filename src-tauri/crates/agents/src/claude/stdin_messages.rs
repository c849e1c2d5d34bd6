//! Messages on the CLI's stdin. The CLI echoes a message's uuid when the model gets it, so the uuid
//! encodes all that a reader of the output needs to know.

use reprise_core::NoteKind;
use serde_json::{Value, json};

use crate::json::text;

/// Once the CLI has written this, its stdin is closed, so that it exits when it has no more to do.
pub(super) const RESULT_MARKER: &str = r#""type":"result""#;

const PREFIX: &str = "5e9415e0-";

/// What a message's uuid encodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MessageTag {
    /// The note's id, or the launch's for a prompt. The CLI drops a message whose uuid it has seen.
    pub id: u32,
    pub is_prompt: bool,
    pub wraps_up: bool,
}

impl MessageTag {
    pub fn of_note(id: u32, kind: NoteKind) -> Self {
        Self { id, is_prompt: false, wraps_up: kind == NoteKind::WrapUp }
    }

    /// The message as one line of JSON, without its newline.
    pub fn message(self, words: &str) -> String {
        let (prompt, wrap_up) = (u8::from(self.is_prompt), u8::from(self.wraps_up));
        let uuid = format!("{PREFIX}00{prompt}{wrap_up}-4000-8000-{:012x}", self.id);
        json!({"type": "user", "uuid": uuid, "message": {"role": "user", "content": words}})
            .to_string()
    }

    /// The tag of our message, if this event says that the model has received one.
    pub fn received_in(event: &Value) -> Option<Self> {
        let uuid = match text(&event["type"]) {
            "user" => &event["uuid"],
            "command_lifecycle" if event["state"] == "started" => &event["command_uuid"],
            _ => return None,
        };
        let (flags, id) = text(uuid).strip_prefix(PREFIX)?.split_once("-4000-8000-")?;
        Some(Self {
            id: u32::from_str_radix(id, 16).ok()?,
            is_prompt: flags.get(2..3)? == "1",
            wraps_up: flags.get(3..)? == "1",
        })
    }
}

pub(super) fn prompt_in(message: &Value) -> Option<&str> {
    MessageTag::received_in(message).and(message["message"]["content"].as_str())
}
