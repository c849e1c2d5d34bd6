//! A structured answer, such as a plan or a review, as Markdown.

use serde_json::Value;

/// The fields that come first, in this order. Of the others, short ones come before lists.
const LEADING: [&str; 6] = ["title", "verdict", "status", "decision", "summary", "id"];

pub(crate) fn as_markdown(answer: &Value) -> String {
    match answer {
        Value::Object(_) => fields(answer).join("\n\n"),
        other => block(other),
    }
}

/// The JSON object that a message is or ends with, and the words before it. A model that no schema
/// binds puts it in a code fence.
pub(crate) fn in_message(message: &str) -> Option<(&str, Value)> {
    let body = message.trim_end().trim_end_matches('`');
    let fences = body.rmatch_indices("```").map(|(at, _)| at);
    fences.take(64).chain([0]).find_map(|at| {
        let block = body[at..].trim_start().trim_start_matches('`').trim_start_matches("json");
        Some((body[..at].trim_end_matches('`').trim(), crate::lines::parse(block)?))
    })
}

/// A message is shown as an answer if all of it is one JSON object.
pub(crate) fn or_text(message: &str) -> String {
    let answer = serde_json::from_str(message).ok().filter(Value::is_object);
    let shown = answer.as_ref().map(as_markdown).filter(|shown| !shown.is_empty());
    shown.unwrap_or_else(|| message.to_owned())
}

fn fields(object: &Value) -> Vec<String> {
    let is_filled = |value: &Value| !value.is_null() && *value != "";
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().collect();
    fields.retain(|(_, value)| is_filled(value));
    fields.sort_by_key(|(name, value)| {
        let lead = LEADING.iter().position(|leading| leading == name);
        (lead.unwrap_or(LEADING.len()), value.is_array() || value.is_object())
    });
    let field = |(name, value): (&String, &Value)| {
        let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        let (name, value): (String, _) = (first.chain(letters).collect(), block(value));
        let gap = if value.contains('\n') || value.starts_with("- ") { "\n\n" } else { " " };
        format!("**{name}:**{gap}{value}")
    };
    fields.into_iter().map(field).collect()
}

fn block(value: &Value) -> String {
    let is_word = |item: &Value| item.as_str().is_some_and(|word| !word.contains([' ', '\n']));
    let bullet = |text: String| format!("- {}", text.replace('\n', "\n  "));
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) if items.iter().all(is_word) => {
            items.iter().map(block).collect::<Vec<_>>().join(", ")
        }
        Value::Array(items) => {
            items.iter().map(as_markdown).map(bullet).collect::<Vec<_>>().join("\n")
        }
        Value::Object(_) => fields(value).into_iter().map(bullet).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}
