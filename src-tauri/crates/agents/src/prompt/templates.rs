//! The prompt templates: those in `prompts/`, and a project's overrides. `minijinja` does not fit,
//! since overrides write `{name}` and may hold any other brace as text.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use reprise_core::{Code, Refusal};

const FOLDER: &str = ".reprise/prompts";
const LARGEST_BYTES: u64 = 1 << 20;

macro_rules! built_in {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../prompts/", $name, ".md")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in! {
    "afresh" "again" "closing" "conversation-gone" "diagnose" "finish" "gate" "goal" "handoff"
    "handoff-note" "interrupted" "message" "need" "needs" "no-answer" "note" "output" "report"
    "ignored-files" "red-base" "json-answer" "denied" "retry" "rules" "task" "wrap-up"
    "answer-again" "diff" "parents" "propose" "replan" "spec-file" "verdict" "whole-goal"
    "plan-kept" "plan-left-out"
    "phase/architecture" "phase/build" "phase/integrate" "phase/plan" "phase/spec"
    "review/answer" "review/architecture" "review/build" "review/integrate" "review/plan"
    "review/proposal" "review/resolution" "review/spec" "review/task"
    "after/invalid-proposal" "after/review-rejected"
    "after/budget" "after/conflict" "after/content-filter" "after/gate-failed" "after/host-block"
    "after/limit" "after/no-changes" "after/other" "after/permission" "after/protected-path"
    "after/question" "after/stalled" "after/suspect-files" "after/unfinished"
};

/// The default has no overrides.
#[derive(Clone, Debug, Default)]
pub struct Templates {
    overrides: BTreeMap<&'static str, String>,
}

impl Templates {
    /// Reads `.reprise/prompts/NAME.md`. A file that cannot be used is left out, with its fault.
    pub fn of_project(checkout: &Path) -> (Self, Vec<Refusal>) {
        let (mut templates, mut faults) = (Self::default(), Vec::new());
        for subfolder in ["", "after/", "phase/", "review/"] {
            let folder = checkout.join(FOLDER).join(subfolder);
            match file_names(&folder) {
                Ok(files) => faults.extend(files.iter().filter_map(|file| {
                    templates.add(&format!("{subfolder}{file}"), &folder.join(file)).err()
                })),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => faults.push(unreadable(subfolder, &error)),
            }
        }
        (templates, faults)
    }

    fn add(&mut self, file: &str, path: &Path) -> Result<(), Refusal> {
        if matches!(file, "after" | "phase" | "review") {
            return Ok(());
        }
        let files: Vec<_> = BUILT_IN.iter().map(|(name, _)| format!("{name}.md")).collect();
        let Some((name, built_in)) = files.iter().position(|f| f == file).map(|at| BUILT_IN[at])
        else {
            let all = format!("Rename or remove it. The prompts are: {}.", files.join(", "));
            let names = files.iter().map(String::as_str);
            return Err(fault(file, "is not the name of a prompt").suggest(file, names, &all));
        };
        let text = read(path).map_err(|error| unreadable(file, &error))?;
        let mut known = placeholders(built_in);
        known.sort();
        known.dedup();
        if let Some(unknown) = placeholders(&text).into_iter().find(|name| !known.contains(name)) {
            let choices = match known.join("}, {") {
                names if names.is_empty() => "This prompt has no placeholders".to_owned(),
                names => format!("This prompt knows {{{names}}}"),
            };
            return Err(fault(file, &format!("has the unknown placeholder {{{unknown}}}"))
                .hint(format!("{choices}. Write {{{{{unknown}}}}} for the braces themselves.")));
        }
        self.overrides.insert(name, text);
        Ok(())
    }

    pub(super) fn fill(&self, name: &str, values: &[(&str, &str)]) -> String {
        let built_in = || BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
        let template = self.overrides.get(name).map(String::as_str).or_else(built_in);
        let value = |name: String| values.iter().find(|(key, _)| *key == name).map(|pair| pair.1);
        let template = template.expect("each template is listed").trim();
        expand(template, |name| value(name).expect("each placeholder has a value"))
    }
}

/// The sorted names in a folder, without the files that editors and file managers leave behind.
fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let mut names = fs::read_dir(folder)?.map(|e| e.map(name)).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.starts_with(['.', '#']) && !name.ends_with('~'));
    names.sort();
    Ok(names)
}

fn read(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > LARGEST_BYTES {
        return Err(io::Error::other("it is not a file of at most 1 MB"));
    }
    Ok(fs::read_to_string(path)?.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
}

fn fault(file: &str, what: &str) -> Refusal {
    Refusal::new(Code::BadSetting, format!("`{FOLDER}/{file}` {what}."))
}

fn unreadable(file: &str, error: &io::Error) -> Refusal {
    fault(file, &format!("cannot be read: {error}")).hint("Make it UTF-8 text, or remove it.")
}

fn placeholders(template: &str) -> Vec<String> {
    let mut names = Vec::new();
    expand(template, |name| {
        names.push(name);
        ""
    });
    names
}

/// Replaces each `{name}` in one pass, so that braces in a value stay as they are. `{{name}}` gives
/// `{name}`, and any other brace is text, as in JSON.
fn expand<'a>(template: &str, mut value: impl FnMut(String) -> &'a str) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        let end = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        let name = &after[..after.len() - end.len()];
        let closed = end.strip_prefix('}').filter(|_| name.starts_with(char::is_alphabetic));
        text += before;
        rest = match closed {
            Some(end) if text.ends_with('{') && end.starts_with('}') => {
                text += name;
                end
            }
            Some(end) => {
                text += value(name.to_owned());
                end
            }
            None => {
                text.push('{');
                after
            }
        };
    }
    text + rest
}
