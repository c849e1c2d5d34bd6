//! Structured answers. Codex asks the API for strict output, and the answer is its last message.

use serde_json::{Value, json};

/// Makes a schema strict. A strict schema allows no extra or optional key, so an optional key
/// becomes nullable.
pub(super) fn strict(mut schema: Value) -> Value {
    if let Some(items) = schema.get_mut("items") {
        *items = strict(items.take());
    }
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else {
        return schema;
    };
    for (name, property) in properties.iter_mut() {
        *property = strict(property.take());
        if !required.contains(&json!(name)) {
            *property = json!({"anyOf": [property.take(), {"type": "null"}]});
        }
    }
    let names: Vec<_> = properties.keys().cloned().collect();
    (schema["required"], schema["additionalProperties"]) = (json!(names), json!(false));
    schema
}
