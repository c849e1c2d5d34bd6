//! The lines of an edit.

use reprise_core::transcript::{DiffLine, LineChange};

pub(crate) fn gap(file: &str) -> DiffLine {
    DiffLine { change: LineChange::Gap, number: None, text: file.to_owned() }
}

/// Hunks, with a gap between each two.
pub(crate) fn joined(hunks: impl IntoIterator<Item = Vec<DiffLine>>) -> Vec<DiffLine> {
    hunks.into_iter().filter(|hunk| !hunk.is_empty()).collect::<Vec<_>>().join(&gap(""))
}

pub(crate) fn whole_file(change: LineChange, content: &str) -> Vec<DiffLine> {
    let line = |(number, text): (u32, &str)| DiffLine {
        change,
        number: Some(number),
        text: text.to_owned(),
    };
    (1..).zip(content.lines()).map(line).collect()
}

/// Lines that start with a sign, numbered from where the hunk starts in the old and new file.
pub(crate) fn hunk<'a>(
    mut old: Option<u32>,
    mut new: Option<u32>,
    lines: impl Iterator<Item = &'a str>,
) -> Vec<DiffLine> {
    let step = |line: &mut Option<u32>| std::mem::replace(line, line.map(|n| n.saturating_add(1)));
    let numbered = |line: &str| {
        let (sign, rest) = line.split_at_checked(1)?;
        let (change, number) = match sign {
            "-" => (LineChange::Removed, step(&mut old)),
            "+" => (LineChange::Added, step(&mut new)),
            " " => (LineChange::Same, step(&mut old).and(step(&mut new))),
            _ => return None,
        };
        Some(DiffLine { change, number, text: rest.to_owned() })
    };
    lines.filter_map(numbered).collect()
}

/// Parses one file's unified diff. `diffy` does not fit, since Codex writes `@@` lines that have no
/// numbers.
pub(crate) fn unified(diff: &str) -> Vec<DiffLine> {
    let lines: Vec<_> = diff.lines().collect();
    let hunks = lines.chunk_by(|_, next| !next.starts_with("@@"));
    let is_header = |lines: &[&str]| lines[0].starts_with("--- ") || lines[0].starts_with("diff ");
    joined(hunks.filter(|lines| !is_header(lines)).map(|lines| {
        let start = |sign| {
            let mut words = lines[0].strip_prefix("@@")?.split(' ');
            words.find_map(|word| word.strip_prefix(sign))?.split(',').next()?.parse().ok()
        };
        hunk(start('-'), start('+'), lines.iter().copied())
    }))
}

/// The lines as text, in the form of a unified diff.
pub(super) fn signed(lines: &[DiffLine]) -> String {
    let sign = |line: &DiffLine| match line.change {
        LineChange::Same => " ",
        LineChange::Added => "+",
        LineChange::Removed => "-",
        LineChange::Gap => "@@ ",
    };
    lines.iter().map(|line| format!("{}{}", sign(line), line.text)).collect::<Vec<_>>().join("\n")
}
