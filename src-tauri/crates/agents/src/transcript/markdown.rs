//! Escapes untrusted text for a Markdown file, so that it stays text in any viewer.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::text::{as_displayed, one_line};

/// Markdown that keeps its formatting, code and web links, and has no HTML, image or other link.
/// It is quoted, so that a block which it leaves open ends with it.
pub(super) fn quoted(markdown: &str) -> String {
    let markdown = without_escapes(markdown);
    let mut quoted = markdown.lines().map(|line| format!("> {line}\n")).collect::<String>();
    // An escape can change what counts as code further on.
    for _ in 0..4 {
        match escaped(&quoted) {
            same if same == quoted => return same,
            changed => quoted = changed,
        }
    }
    fenced("", &markdown)
}

/// Puts a backslash before each `<` and `[`, except those of code, check boxes and web links.
fn escaped(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let is_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
    let harmless = |(event, range): (Event, Range<usize>)| match event {
        Event::Code(_) | Event::TaskListMarker(_) | Event::Start(Tag::CodeBlock(_)) => Some(range),
        Event::Start(Tag::Link {
            link_type: LinkType::Inline | LinkType::Autolink,
            dest_url,
            ..
        }) if is_web(&dest_url) => Some(range.start..range.start + 1),
        _ => None,
    };
    let events = Parser::new_ext(markdown, options).into_offset_iter();
    let mut harmless = events.filter_map(harmless).peekable();
    let (mut escaped, mut after_backslash) = (String::with_capacity(markdown.len()), false);
    for (at, c) in markdown.char_indices() {
        while harmless.next_if(|range| range.end <= at).is_some() {}
        let is_harmless = harmless.peek().is_some_and(|range| range.contains(&at));
        if matches!(c, '<' | '[') && !is_harmless && !after_backslash {
            escaped.push('\\');
        }
        escaped.push(c);
        after_backslash = c == '\\' && !after_backslash;
    }
    escaped
}

/// A block of code, in a fence longer than any that it holds.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let text = without_escapes(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// One line with no formatting at all.
pub(super) fn words(text: &str) -> String {
    let escaped = |c| "\\`*_[<&|~#$".contains(c).then_some('\\').into_iter().chain([c]);
    without_escapes(&one_line(text, 1000)).chars().flat_map(escaped).collect()
}

/// Removes terminal escapes, line separators and direction overrides, and keeps indentation.
fn without_escapes(text: &str) -> String {
    as_displayed(text)
        .replace(|c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "")
}
