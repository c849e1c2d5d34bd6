//! Reads JSON one level at a time, so that each value knows its line and no tree is ever built.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserializer as _, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::error::{FileError, excerpt};
use crate::import::notes::Notes;

/// This is far above the limit on tasks, since a file also holds entries that are dropped.
const MAX_ENTRIES: usize = 200_000;

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    file: &'a str,
    pub(super) source: &'a str,
}

/// A JSON object. Keys match in any letter case, with or without `_`. Reading a key removes it.
pub(super) struct Record<'a> {
    pub(super) node: Node<'a>,
    fields: BTreeMap<String, (String, Node<'a>)>,
}

impl<'a> Node<'a> {
    /// Parses the consecutive values in `json`, which is a slice of `file`.
    pub(super) fn all(file: &'a str, json: &'a str) -> Result<Vec<Self>, FileError> {
        let mut nodes = Vec::new();
        for value in Deserializer::from_str(json).into_iter::<&RawValue>() {
            let source = value.map_err(|error| Self { file, source: json }.invalid(&error))?.get();
            if nodes.len() == MAX_ENTRIES {
                return Err(Self { file, source }.too_long());
            }
            nodes.push(Self { file, source });
        }
        Ok(nodes)
    }

    pub(super) fn error(self, cause: impl Into<String>, fix: impl Into<String>) -> FileError {
        FileError::new(cause, fix).on(self.file, self.source)
    }

    pub(super) fn is_list(self) -> bool {
        self.source.starts_with('[')
    }

    pub(super) fn is_record(self) -> bool {
        self.source.starts_with('{')
    }

    pub(super) fn list(self, what: &str) -> Result<Vec<Self>, FileError> {
        if !self.is_list() {
            return Err(self.wrong_type(what, "a list"));
        }
        Ok(self.entries()?.into_iter().map(|(_, node)| node).collect())
    }

    pub(super) fn record(self, what: &str) -> Result<Record<'a>, FileError> {
        if !self.is_record() {
            return Err(self.wrong_type(what, "an object"));
        }
        let mut fields = BTreeMap::new();
        for (key, node) in self.entries()?.into_iter().filter(|(_, node)| node.source != "null") {
            if let Some((key, _)) = fields.insert(normalised_key(&key), (key, node)) {
                let cause = format!("The key `{}` is given twice.", excerpt(&key));
                return Err(node.error(cause, "Keep one of the two."));
            }
        }
        Ok(Record { node: self, fields })
    }

    /// Returns a string's value, or a number or a boolean as it is written.
    pub(super) fn text(self, what: &str) -> Result<String, FileError> {
        if self.source.starts_with(['[', '{']) {
            return Err(self.wrong_type(what, "text"));
        }
        if !self.source.starts_with('"') {
            return Ok(self.source.strip_suffix(".0").unwrap_or(self.source).to_owned());
        }
        let text: String = serde_json::from_str(self.source).map_err(|bad| self.invalid(&bad))?;
        Ok(crate::text::normalise(text.trim()))
    }

    pub(super) fn wrong_type(self, what: &str, expected: &str) -> FileError {
        let cause = format!("{what} must be {expected}, not `{}`.", excerpt(self.source));
        self.error(cause, format!("Make it {expected}."))
    }

    fn entries(self) -> Result<Vec<(String, Self)>, FileError> {
        let entries = Deserializer::from_str(self.source).deserialize_any(Entries);
        let entries = entries
            .map_err(|bad| if bad.is_data() { self.too_long() } else { self.invalid(&bad) })?;
        let placed = |(key, value): (_, &'a RawValue)| (key, Self { source: value.get(), ..self });
        Ok(entries.into_iter().map(placed).collect())
    }

    fn too_long(self) -> FileError {
        let cause = format!("The plan has a list of more than {MAX_ENTRIES} entries.");
        FileError::too_large(cause).on(self.file, self.source)
    }

    fn invalid(self, error: &serde_json::Error) -> FileError {
        let line = self.source.trim_end().lines().take(error.line()).last().unwrap_or(self.source);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let fix = if line.starts_with("<<<<<<<") {
            "Resolve the merge conflict in the file."
        } else if error.is_eof() {
            "The file is cut short. Export it again."
        } else {
            "Correct it. JSON has straight double quotes, no comments and no comma after a last item."
        };
        FileError::new(format!("Invalid JSON at `{}`: {cause}.", excerpt(line.trim())), fix)
            .on(self.file, line)
    }
}

impl<'a> Record<'a> {
    pub(super) fn has(&self, key: &str) -> bool {
        self.fields.contains_key(&normalised_key(key))
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Node<'a>> {
        self.fields.remove(&normalised_key(key)).map(|(_, node)| node)
    }

    /// Lists the fields that have not been read, with their keys as written.
    pub(super) fn rest(&self) -> impl Iterator<Item = (&str, Node<'a>)> {
        self.fields.values().map(|(key, node)| (key.as_str(), *node))
    }

    /// Reads a text field. A missing one is empty.
    pub(super) fn text(&mut self, key: &str) -> Result<String, FileError> {
        self.take(key).map_or(Ok(String::new()), |node| node.text(&format!("`{key}`")))
    }

    pub(super) fn list(&mut self, key: &str) -> Result<Vec<Node<'a>>, FileError> {
        self.take(key).map_or(Ok(Vec::new()), |node| node.list(&format!("`{key}`")))
    }

    pub(super) fn texts(&mut self, key: &str) -> Result<Vec<String>, FileError> {
        let what = format!("An entry of `{key}`");
        let given = self.list(key)?.into_iter().filter(|node| node.source != "null");
        given.map(|node| node.text(&what)).collect()
    }

    /// Reads a field that is text, or a list of texts, which become bullets.
    pub(super) fn prose(&mut self, key: &str) -> Result<String, FileError> {
        if !self.fields.get(&normalised_key(key)).is_some_and(|(_, node)| node.is_list()) {
            return self.text(key);
        }
        Ok(self.texts(key)?.iter().map(|text| format!("- {text}")).collect::<Vec<_>>().join("\n"))
    }

    /// Reads a keyword, in lower case and with `-` between its parts.
    pub(super) fn word(&mut self, key: &str) -> Result<String, FileError> {
        Ok(self.text(key)?.to_lowercase().replace(['_', ' '], "-"))
    }

    pub(super) fn id(&mut self) -> Result<String, FileError> {
        let id = Some(self.text("id")?).filter(|id| !id.is_empty());
        id.ok_or_else(|| self.node.error("This task has no `id`.", "Give it one."))
    }

    pub(super) fn drop_unread(self, dropped: &mut Notes) {
        for (key, _) in self.rest().filter(|(_, node)| !matches!(node.source, "\"\"" | "[]")) {
            dropped.add("Fields that a piece has no place for", key);
        }
    }
}

fn normalised_key(key: &str) -> String {
    key.trim().replace('_', "").to_lowercase()
}

/// A visitor that collects the entries of an object, or those of a list with empty keys.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        bounded(|| Ok(list.next_element()?.map(|value| (String::new(), value))))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        bounded(|| object.next_entry())
    }
}

fn bounded<T, E: Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let all = std::iter::from_fn(|| next().transpose()).take(MAX_ENTRIES + 1);
    let all = all.collect::<Result<Vec<_>, _>>()?;
    if all.len() > MAX_ENTRIES { Err(E::custom("too many entries")) } else { Ok(all) }
}
