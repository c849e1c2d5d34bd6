//! One `key = value` of the file, read as the type that the key needs.

use reprise_core::flow::Value;
use reprise_core::{Code, Refusal};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{FileError, excerpt};

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) key: &'a str,
    pub(crate) value: &'a Spanned<DeValue<'a>>,
    file: &'a str,
    offset: usize,
}

impl<'a> Field<'a> {
    /// Lists a table's fields in the file's order, so that the first error is the one reported.
    pub(crate) fn all(file: &'a str, table: &'a DeTable<'a>) -> Vec<Self> {
        let mut fields: Vec<_> = table
            .iter()
            .map(|(key, value)| Self { key: key.get_ref(), value, file, offset: key.span().start })
            .collect();
        fields.sort_by_key(|field| field.offset);
        fields
    }

    pub(crate) fn place(self, error: impl Into<FileError>) -> FileError {
        error.into().at(self.file, self.offset)
    }

    pub(crate) fn error(self, cause: impl Into<String>, fix: impl Into<String>) -> FileError {
        self.place(FileError::new(cause, fix))
    }

    pub(crate) fn unknown(self, place: &str, known: &[&str]) -> FileError {
        let key = excerpt(self.key);
        let refusal = Refusal::new(Code::BadPiece, format!("Unknown key `{key}` {place}."));
        let otherwise = format!("The keys here are {}.", known.join(", "));
        self.place(refusal.suggest(&key, known.iter().copied(), otherwise))
    }

    pub(crate) fn wrong_type(self, expected: &str, example: &str) -> FileError {
        let found = kind_of(self.value.get_ref());
        let cause = format!("`{}` must be {expected}, not {found}.", self.key);
        self.error(cause, format!("Write it like `{example}`."))
    }

    pub(crate) fn text(self) -> Result<String, FileError> {
        let example = || format!("{} = \"{}\"", self.key, self.scalar(self.value));
        let text = self.value.get_ref().as_str().map(str::to_owned);
        text.ok_or_else(|| self.wrong_type("text in quotes", &example()))
    }

    pub(crate) fn flag(self) -> Result<bool, FileError> {
        let flag = self.value.get_ref().as_bool();
        flag.ok_or_else(|| self.wrong_type("true or false", &format!("{} = true", self.key)))
    }

    pub(crate) fn list(self) -> Result<Vec<String>, FileError> {
        let example = |item| format!("{} = [\"{}\"]", self.key, self.scalar(item));
        let Some(items) = self.value.get_ref().as_array() else {
            return Err(self.wrong_type("a list", &example(self.value)));
        };
        let text = |item: &'a Spanned<DeValue<'a>>| {
            item.get_ref().as_str().map(str::to_owned).ok_or_else(|| {
                let found = kind_of(item.get_ref());
                let cause = format!("`{}` must list text in quotes, not {found}.", self.key);
                FileError::new(cause, format!("Write it like `{}`.", example(item)))
                    .at(self.file, item.span().start)
            })
        };
        items.iter().map(text).collect()
    }

    /// Reads a flow setting's value. The core decides whether it suits the setting.
    pub(crate) fn setting(self) -> Result<Value, FileError> {
        let as_written = || Value::Text(self.file[self.value.span()].to_owned());
        Ok(match self.value.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix())
                .map_or_else(|_| as_written(), Value::Whole),
            DeValue::Float(amount) => {
                amount.as_str().parse().map_or_else(|_| as_written(), Value::Amount)
            }
            DeValue::Datetime(_) => as_written(),
            DeValue::Array(_) => Value::List(self.list()?),
            DeValue::Table(_) => {
                return Err(self.wrong_type("a value", &format!("{} = ...", self.key)));
            }
        })
    }

    /// Returns the value as written, in a form that can go between quotes in an example.
    fn scalar(self, value: &Spanned<DeValue<'_>>) -> String {
        match value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) => "...".to_owned(),
            DeValue::String(text) => excerpt(text).replace(", ", "\", \""),
            _ => excerpt(&self.file[value.span()]),
        }
    }
}

fn kind_of(value: &DeValue<'_>) -> &'static str {
    match value {
        DeValue::String(_) => "text",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date or time",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    }
}
