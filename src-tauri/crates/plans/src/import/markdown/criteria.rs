//! Tells the checkboxes that say when work is done from those that are work.

use super::labels;
use super::lines::{Kind, Line};

/// A heading names criteria if it has one of these words, and no other than those of [`FILLERS`]. So
/// "Final validation" does, and "Input validation" does not.
const KEY_WORDS: &str = "acceptance assurance definition qa validation verification";
const FILLERS: &str = "and automated check checklist checks commands done final manual of optional overall plan quality steps test testing tests";

/// A checkbox with a task's own label is a task wherever it stands.
pub(super) fn mark(lines: &mut [Line<'_>]) {
    // These are the level of the heading of criteria, and whether a line such as "Acceptance:" leads a list.
    let (mut section, mut is_in_list) = (None, false);
    for at in 0..lines.len() {
        let ends_list = lines[at].follows_blank && at > 0 && lines[at - 1].checkbox().is_some();
        let line = &mut lines[at];
        is_in_list &= !ends_list;
        match line.kind {
            Kind::Heading { level, text } => {
                section = section
                    .filter(|outer| level > *outer)
                    .or((level > 1 && names_criteria(text)).then_some(level));
                is_in_list = false;
            }
            Kind::Text if line.indent == 0 => {
                is_in_list = names_criteria(line.text) && line.text.len() < 40
            }
            Kind::Checkbox(checkbox) => {
                let is_labelled =
                    labels::task_id(checkbox.text).or(labels::number(checkbox.text)).is_some();
                line.is_criterion = (section.is_some() || is_in_list) && !is_labelled;
            }
            _ => {}
        }
    }
}

fn names_criteria(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let words =
        Vec::from_iter(heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()));
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let has_key_word = words.iter().any(|word| is_in(KEY_WORDS, word)) || words == ["test", "plan"];
    let is_about_criteria = matches!(
        words[..],
        ["criteria"] | ["acceptance" | "success" | "exit" | "completion" | "done", "criteria", ..]
    );
    is_about_criteria
        || (has_key_word
            && words
                .iter()
                .all(|word| *word == "criteria" || is_in(KEY_WORDS, word) || is_in(FILLERS, word)))
}
