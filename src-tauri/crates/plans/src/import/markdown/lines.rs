//! Classifies each line of a Markdown plan.
//!
//! A CommonMark parser does not fit: it knows neither `[-]`, `[ ]*` nor `•`, and takes a deeply
//! indented task for code.

use crate::error::FileError;

const MAX_LINES: usize = 1_000_000;
const BULLETS: [char; 9] = ['-', '*', '+', '•', '◦', '▪', '‣', '–', '—'];

pub(super) struct Line<'a> {
    /// The line's text, trimmed.
    pub text: &'a str,
    pub indent: usize,
    pub follows_blank: bool,
    pub kind: Kind<'a>,
    /// It is a checkbox that says when work is done, and so is no task.
    pub is_criterion: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Heading { level: u8, text: &'a str },
    Checkbox(Checkbox<'a>),
    Bullet(&'a str),
    Fence,
    Code,
    Text,
}

#[derive(Clone, Copy)]
pub(super) struct Checkbox<'a> {
    /// The character between the brackets.
    pub mark: char,
    pub is_optional: bool,
    pub text: &'a str,
}

impl Checkbox<'_> {
    pub(super) fn is_done(self) -> bool {
        matches!(self.mark, 'x' | 'X' | '✓' | '✔' | '✅')
    }
}

impl<'a> Line<'a> {
    pub(super) fn checkbox(&self) -> Option<Checkbox<'a>> {
        if let Kind::Checkbox(checkbox) = self.kind { Some(checkbox) } else { None }
    }

    pub(super) fn heading(&self) -> Option<(u8, &'a str)> {
        if let Kind::Heading { level, text } = self.kind { Some((level, text)) } else { None }
    }
}

/// Classifies the lines of `text`, a slice of `file`. Blank lines, rules and comments are left out.
pub(super) fn scan<'a>(file: &str, text: &'a str) -> Result<Vec<Line<'a>>, FileError> {
    if text.lines().nth(MAX_LINES).is_some() {
        let cause = format!("The plan has more than {MAX_LINES} lines.");
        return Err(FileError::too_large(cause));
    }
    let (mut lines, mut follows_blank) = (Vec::<Line<'_>>::new(), true);
    let (mut fence, mut comment, mut inner_blocks) = (None, None, 0);
    for whole in text.lines() {
        let text = whole.trim();
        let spaces = whole.chars().take_while(|c| c.is_whitespace());
        let indent = spaces.map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let kind = if let Some(opening) = fence {
            // Strict Markdown would end the block with the inner one, which no author means.
            if fence_of(text).is_some_and(|inner| inner != text && closes(opening, inner)) {
                inner_blocks += 1;
            } else if closes(opening, text) && inner_blocks > 0 {
                inner_blocks -= 1;
            } else if closes(opening, text) {
                fence = None;
            }
            if fence.is_some() { Kind::Code } else { Kind::Fence }
        } else if comment.is_some() || text.starts_with("<!--") {
            comment = comment.or(Some(text)).filter(|_| !text.contains("-->"));
            continue;
        } else if fence_of(text).is_some() {
            fence = Some(text);
            Kind::Fence
        } else if text.is_empty() || is_rule(text) {
            if let Some(above) = lines.last_mut().filter(|_| !follows_blank) {
                underline(above, text);
            }
            follows_blank = true;
            continue;
        } else {
            kind_of(text)
        };
        lines.push(Line { text, indent, follows_blank, kind, is_criterion: false });
        follows_blank = false;
    }
    let Some(opening) = fence.or(comment) else { return Ok(lines) };
    let what = if fence.is_some() { "code block" } else { "comment" };
    let cause = format!("This {what} is never closed, so it would hide any task below it.");
    Err(FileError::new(cause, "Close it.").on(file, opening))
}

/// Strips the fences if the whole text is one code block, as when it was copied from a chat.
pub(in crate::import) fn strip_fences(text: &str) -> &str {
    let inside = text.trim().split_once('\n').and_then(|(first, rest)| {
        let (inside, last) = rest.rsplit_once('\n')?;
        let first_fence = inside.lines().map(str::trim).find(|line| fence_of(line).is_some());
        let is_one = !first_fence.is_some_and(|fence| closes(first, fence));
        (is_one && closes(first, last.trim())).then_some(inside)
    });
    inside.unwrap_or(text)
}

pub(in crate::import) fn has_checkbox(text: &str) -> bool {
    text.lines().any(|line| matches!(kind_of(line.trim()), Kind::Checkbox(_)))
}

fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains(mark)).then_some(fence)
}

fn closes(opening: &str, line: &str) -> bool {
    fence_of(line) == Some(line) && fence_of(opening).is_some_and(|fence| line.starts_with(fence))
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && ['-', '=', '*', '_'].iter().any(|&mark| line.trim_matches(mark).is_empty())
}

fn underline(above: &mut Line<'_>, rule: &str) {
    if matches!(above.kind, Kind::Text) && above.follows_blank && rule.starts_with(['-', '=']) {
        above.kind =
            Kind::Heading { level: if rule.starts_with('=') { 1 } else { 2 }, text: above.text };
    }
}

fn kind_of(line: &str) -> Kind<'_> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    if (1..=6).contains(&level) && title.starts_with(char::is_whitespace) {
        return Kind::Heading { level: level as u8, text: title.trim_start() };
    }
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = unnumbered.strip_prefix(['.', ')']).filter(|_| unnumbered.len() < line.len());
    let bulleted = line.strip_prefix(BULLETS);
    let found = checkbox(bulleted.or(numbered).unwrap_or(line).trim_start());
    let is_item = |found: &Checkbox<'_>| {
        let is_plain = found.is_done() || found.mark == ' ';
        bulleted.or(numbered).is_some() || (is_plain && found.text.contains(char::is_alphabetic))
    };
    match (found.filter(is_item), bulleted) {
        (Some(found), _) => Kind::Checkbox(found),
        (_, Some(text)) if text.starts_with(char::is_whitespace) => Kind::Bullet(text.trim_start()),
        _ => Kind::Text,
    }
}

fn checkbox(item: &str) -> Option<Checkbox<'_>> {
    let (inside, rest) = item.strip_prefix('[')?.split_once(']')?;
    let mut marks = inside.trim().trim_end_matches('\u{fe0f}').chars();
    let mark = marks.next().unwrap_or(' ');
    // `[P]` is Spec Kit's mark for parallel work, `[1]` a footnote, and `[x](…)` a link.
    let is_other =
        mark == 'P' || mark == 'p' || mark.is_ascii_digit() || rest.starts_with(['(', ':']);
    if is_other || marks.next().is_some() {
        return None;
    }
    let starred = rest.trim_start_matches('\\').strip_prefix('*');
    let optional = starred.filter(|text| text.starts_with(char::is_whitespace));
    Some(Checkbox { mark, is_optional: optional.is_some(), text: optional.unwrap_or(rest).trim() })
}
