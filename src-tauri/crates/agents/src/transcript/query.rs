//! What a search looks for: in an entry, and in the bytes of the line that it may come from.

use std::borrow::Cow;
use std::io;

use regex::{Regex, RegexBuilder, bytes, escape};
use reprise_core::transcript::{EntryBody, Filter, Form};

use super::dialect::Dialect;
use super::scan::Needle;
use crate::text::{one_line, plain};

const LONGEST_TEXT: usize = 1000;

pub(super) struct Query<'a> {
    text: &'a str,
    shown: Regex,
    filter: Filter,
}

impl<'a> Query<'a> {
    pub fn new(text: &'a str, filter: Filter) -> io::Result<Self> {
        let shown = RegexBuilder::new(&escape(text)).case_insensitive(true).build().ok();
        let shown = shown.filter(|_| text.chars().count() <= LONGEST_TEXT).ok_or_else(|| {
            let cause = format!("a search takes at most {LONGEST_TEXT} characters");
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })?;
        Ok(Self { text, shown, filter })
    }

    pub fn needle(&self, dialect: &Dialect) -> Option<Needle<'static>> {
        let pattern = match (self.text, self.filter) {
            ("", Filter::Errors) => dialect.error_pattern.to_owned(),
            ("", _) => return None,
            (text, _) => {
                let first = text.chars().take(1).map(first_spellings);
                format!(
                    "(?i){}",
                    String::from_iter(first.chain(text.chars().skip(1).map(spellings)))
                )
            }
        };
        let regex = bytes::Regex::new(&pattern).ok()?;
        Some(Needle::Pattern { regex, longest: 64 + 8 * self.text.len() })
    }

    pub fn is_in(&self, body: &EntryBody) -> bool {
        self.text.is_empty() || texts(body).any(|text| self.shown.is_match(&text))
    }

    pub fn matches(&self, body: &EntryBody) -> bool {
        self.filter.admits(body) && self.is_in(body)
    }

    /// Whether an item meets the query. The item may be only a call, or only its result.
    pub fn counts(&self, body: &EntryBody) -> bool {
        // Only a result shows an error, so that is the line that a scan for errors finds.
        let is_for_errors = self.text.is_empty() && self.filter == Filter::Errors;
        if is_for_errors { self.filter.admits(body) } else { self.is_in(body) }
    }

    pub fn excerpt(&self, body: &EntryBody) -> Option<String> {
        texts(body).find_map(|text| {
            let at = self.shown.find(&text)?;
            let start = text.floor_char_boundary(at.start().saturating_sub(60));
            let end = text.ceil_char_boundary(at.end() + 60);
            Some(one_line(&text[start..end], 2 * LONGEST_TEXT))
        })
    }
}

/// A pattern for the ways in which JSON, or JSON within JSON, writes a character.
fn spellings(c: char) -> String {
    match c {
        '"' | '/' => format!(r"\\{{0,3}}{c}"),
        '\\' => r"\\{1,4}".into(),
        '\t' => r"(?:\t|\\\\?t)".into(),
        '\n' => r"\\\\?n".into(),
        _ if c.is_ascii() && !c.is_control() && !"<>&'".contains(c) => literal(c),
        _ => format!(r"(?:{}|\\\\?(?:{}))", literal(c), codes(c)),
    }
}

/// The pattern for a query's first character. The regex skips ahead by how a match starts, and JSON
/// is full of backslashes and quotes. So leading backslashes are left off, and a second spelling
/// keeps it from stopping at every quote.
fn first_spellings(c: char) -> String {
    match c {
        '\t' => r"(?:\t|\\t)".into(),
        '\n' => r"(?:\\n|u000a)".into(),
        _ if spellings(c) == literal(c) => literal(c),
        _ => format!("(?:{}|{})", literal(c), codes(c)),
    }
}

fn literal(c: char) -> String {
    escape(c.encode_utf8(&mut [0; 4]))
}

/// A pattern for a character's JSON escape in both cases, without the first backslash:
/// `u00e9|u00c9`.
fn codes(c: char) -> String {
    let code = |c: char| {
        let unit = |unit: &u16| format!("u{unit:04x}");
        Vec::from_iter(c.encode_utf16(&mut [0; 2]).iter().map(unit)).join(r"\\\\?")
    };
    let cases = [c].into_iter().chain(c.to_lowercase()).chain(c.to_uppercase());
    Vec::from_iter(cases.map(code)).join("|")
}

/// All the text that an entry shows, without terminal escapes.
fn texts(body: &EntryBody) -> impl Iterator<Item = Cow<'_, str>> {
    let texts: Vec<&String> = match body {
        EntryBody::User { text, .. }
        | EntryBody::Assistant { text }
        | EntryBody::Thinking { text }
        | EntryBody::Context { text, .. }
        | EntryBody::Notice { text, .. }
        | EntryBody::Unknown { text } => vec![text],
        EntryBody::Tool { call, result } => [&call.name, &call.summary]
            .into_iter()
            .chain((call.form != Form::Edit || call.diff.is_empty()).then_some(&call.input))
            .chain(call.diff.iter().map(|line| &line.text))
            .chain(result.as_ref().map(|result| &result.output))
            .collect(),
    };
    texts
        .into_iter()
        .map(|text| if text.contains('\x1b') { plain(text).into() } else { text.into() })
}
