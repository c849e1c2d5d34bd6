//! Writes a piece as a piece file, laid out as a person would write it.

use reprise_core::flow::{SETTINGS, Value};
use reprise_core::spec::{PieceSpec, SpecFile, TaskSpec};
use toml_writer::{ToTomlValue, TomlStringBuilder};

const LINE_WIDTH: usize = 80;

/// Returns the piece file's text. Reading it gives the same piece.
pub fn export(spec: &PieceSpec) -> String {
    let head = lines([
        ("name", Some(string(&spec.name))),
        ("goal", spec.goal.as_deref().map(string)),
        ("base", spec.base.as_deref().map(string)),
        ("closes", spec.closes.as_deref().map(string)),
    ]);
    let settings = SETTINGS.iter().map(|known| (known.key, spec.flow.0.get(known.key).map(value)));
    let flow = (!spec.flow.0.is_empty()).then(|| format!("[flow]\n{}", lines(settings)));
    let spec_file = spec.spec_file.as_ref().map(|SpecFile { name, text }| {
        format!("[spec]\n{}", lines([("name", Some(string(name))), ("text", Some(string(text)))]))
    });
    let sections =
        [head].into_iter().chain(flow).chain(spec_file).chain(spec.tasks.iter().map(task));
    sections.collect::<Vec<_>>().join("\n")
}

fn task(task: &TaskSpec) -> String {
    let text = |text: &Option<String>| text.as_deref().map(string);
    let filled = |items: &[String]| (!items.is_empty()).then(|| list(items));
    let keys = lines([
        ("id", Some(string(&task.id))),
        ("title", text(&task.title)),
        ("needs", filled(&task.needs)),
        ("agent", task.agent.map(|agent| string(&agent.to_string()))),
        ("model", text(&task.model)),
        ("area", text(&task.area)),
        ("closes", text(&task.closes)),
        ("touches", filled(&task.touches)),
        ("gate", text(&task.gate)),
        ("task_timeout", task.task_timeout.map(|span| string(&span.to_string()))),
        ("done", task.done.then(|| true.to_string())),
        ("may_be_empty", task.may_be_empty.map(|flag| flag.to_string())),
        ("brief", text(&task.brief)),
        ("command", text(&task.command)),
    ]);
    format!("[[task]]\n{keys}")
}

fn lines(pairs: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    pairs.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}

fn value(value: &Value) -> String {
    match value {
        Value::Flag(flag) => flag.to_string(),
        Value::Whole(whole) => whole.to_string(),
        Value::Amount(amount) => amount.to_toml_value(),
        Value::Text(text) => string(text),
        Value::List(items) => list(items),
    }
}

fn list(items: &[String]) -> String {
    let items: Vec<_> = items.iter().map(|item| string(item)).collect();
    let on_one_line = format!("[{}]", items.join(", "));
    if on_one_line.len() <= LINE_WIDTH {
        return on_one_line;
    }
    format!("[\n  {},\n]", items.join(",\n  "))
}

fn string(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    if !text.contains(is_terminal_control) {
        return builder.as_default().to_toml_value();
    }
    let escape = |c: char| {
        if is_terminal_control(c) { format!("\\u{:04X}", u32::from(c)) } else { c.to_string() }
    };
    builder.as_basic().to_toml_value().chars().map(escape).collect()
}

/// Whether the character is a C1 control or a bidirectional override. TOML allows those unescaped,
/// but an export is printed to a terminal.
fn is_terminal_control(c: char) -> bool {
    matches!(c, '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
