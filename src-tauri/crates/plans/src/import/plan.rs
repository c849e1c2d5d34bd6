//! The piece that an import builds. Every format fills one, so limits and dependencies have one set
//! of rules.

use std::collections::{BTreeSet, HashMap, HashSet};

use reprise_core::spec::SpecFile;
use reprise_core::spec::{MAX_TASKS, PieceSpec, Place, TaskSpec};

use super::notes::Notes;
use super::{Format, Imported};
use crate::error::FileError;
use crate::text::MAX_FILE_BYTES;

/// The limit on dependencies. Two long runs of parallel tasks produce one for every pair.
pub(super) const MAX_NEEDS: usize = 500_000;
const MAX_TITLE_CHARS: usize = 120;
const MAX_CONTEXT_BYTES: usize = 2_000;

/// A task as its format gives it.
#[derive(Default)]
pub(super) struct Item<'a> {
    /// The slice of the file at which the task starts.
    pub source: &'a str,
    pub id: String,
    pub title: String,
    /// The brief's paragraphs. Empty ones are left out.
    pub brief: Vec<String>,
    pub area: Option<String>,
    pub done: bool,

    /// The ids of its dependencies, as the file spells them.
    pub needs: Vec<String>,
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    pub file: &'a str,
    pub format: Format,
    pub name: Option<String>,
    pub goal: Option<String>,
    pub spec_file: Option<SpecFile>,
    pub tags: Vec<String>,
    pub dropped: Notes,
    pub assumed: Notes,
    tasks: Vec<TaskSpec>,
    sources: Vec<&'a str>,
    links: Vec<BTreeSet<usize>>,
    redirects: HashMap<String, Vec<String>>,
    bytes: usize,
    needs: usize,
}

impl<'a> Plan<'a> {
    pub(super) fn new(file: &'a str, format: Format) -> Self {
        Self { file, format, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.tasks.len()
    }

    pub(super) fn task(&self, index: usize) -> &TaskSpec {
        &self.tasks[index]
    }

    /// Adds a task whose spec is complete.
    pub(super) fn push_spec(&mut self, source: &'a str, task: TaskSpec) -> Result<(), FileError> {
        self.push(Item { source, brief: Vec::from_iter(task.brief.clone()), ..Item::default() })?;
        self.tasks.last_mut().into_iter().for_each(|last| last.clone_from(&task));
        Ok(())
    }

    pub(super) fn push(&mut self, mut item: Item<'a>) -> Result<(), FileError> {
        item.brief.retain(|part| !part.trim().is_empty());
        let brief = item.brief.join("\n\n");
        self.bytes += brief.len();
        if self.len() == MAX_TASKS {
            return Err(self.too_large(item.source, &format!("more than {MAX_TASKS} tasks")));
        }
        if self.bytes as u64 > MAX_FILE_BYTES {
            return Err(self.too_large(item.source, "more than 16 MB of briefs"));
        }
        self.count_needs(item.source, item.needs.len())?;
        self.tasks.push(TaskSpec {
            id: item.id,
            title: one_line(&item.title),
            brief: Some(brief),
            area: item.area.as_deref().and_then(one_line),
            done: item.done,

            needs: item.needs,
            ..TaskSpec::default()
        });
        self.sources.push(item.source);
        self.links.push(BTreeSet::new());
        Ok(())
    }

    /// Records that `id` is not a task of the piece, and that whatever needs it needs `instead`.
    pub(super) fn redirect(
        &mut self,
        source: &str,
        id: &str,
        instead: Vec<String>,
    ) -> Result<(), FileError> {
        self.count_needs(source, instead.len())?;
        self.redirects.insert(id.to_lowercase(), instead);
        Ok(())
    }

    pub(super) fn link(&mut self, index: usize, needs: &[usize]) -> Result<(), FileError> {
        self.count_needs(self.sources[index], needs.len())?;
        self.links[index].extend(needs);
        Ok(())
    }

    /// Adds a dependency on an id that may not be a task.
    pub(super) fn need(&mut self, index: usize, id: String) -> Result<(), FileError> {
        self.tasks[index].needs.push(id);
        self.count_needs(self.sources[index], 1)
    }

    pub(super) fn error(&self, index: usize, cause: String, fix: &str) -> FileError {
        FileError::new(cause, fix).on(self.file, self.sources[index])
    }

    /// Formats the text that a group's briefs all repeat, cut to a bounded size. The spec has the rest.
    pub(super) fn context(&self, heading: &str, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(MAX_CONTEXT_BYTES)];
        format!("Part of: {heading}\n{start}").trim_end().to_owned()
    }

    pub(super) fn finish(mut self, default_name: String) -> Result<Imported, FileError> {
        if self.tasks.is_empty() {
            let cause = format!("This {} has no task to import.", self.format.label());
            let why =
                Vec::from_iter(self.dropped.finish().iter().map(ToString::to_string)).join(" ");
            let fix = if why.is_empty() { why } else { format!(" These are left out. {why}") };
            return Err(FileError::new(cause, format!("Add a task to it.{fix}")));
        }
        self.resolve_needs()?;
        if self.tasks.iter().all(|task| task.done) {
            self.assumed.add_general("Every task is marked done, so there is nothing to run");
        }
        let Self { file, format, sources, tasks, goal, spec_file, tags, .. } = self;
        let name = self.name.as_deref().and_then(one_line).unwrap_or(default_name);
        let spec = PieceSpec { name, goal, spec_file, tasks, ..PieceSpec::default() };
        let spec = spec.checked().map_err(|flaw| match flaw.place {
            Place::Task { index, .. } => FileError::from(flaw.refusal).on(file, sources[index]),
            _ => flaw.refusal.into(),
        })?;
        let (dropped, assumed) = (self.dropped.finish(), self.assumed.finish());
        Ok(Imported { format, spec, dropped, assumed, tags })
    }

    fn resolve_needs(&mut self) -> Result<(), FileError> {
        let ids: Vec<_> = self.tasks.iter().map(|task| task.id.clone()).collect();
        let lower_case = ids.iter().map(|id| id.to_lowercase()).zip(0..);
        let indices: HashMap<_, usize> = lower_case.chain(ids.iter().cloned().zip(0..)).collect();
        for (index, id) in ids.iter().enumerate() {
            let written = std::mem::take(&mut self.tasks[index].needs);
            let mut open: Vec<_> = written.into_iter().rev().map(|need| (need, true)).collect();
            let mut seen = HashSet::new();
            while let Some((need, is_written)) = open.pop() {
                let key = need.to_lowercase();
                if let Some(&found) = indices.get(&need).or_else(|| indices.get(&key)) {
                    if is_written || found != index {
                        self.links[index].insert(found);
                    }
                } else if let Some(instead) = self.redirects.get(&key) {
                    if is_written {
                        let cause = "A dependency on a subtask, a group or a dropped task passes \
                                     to the tasks behind it, if any";
                        self.assumed.add(cause, format!("{id} on {need}"));
                    }
                    if seen.insert(key) {
                        open.extend(instead.iter().map(|need| (need.clone(), false)));
                        self.count_needs(self.sources[index], instead.len())?;
                    }
                } else {
                    let cause = "Dependencies on tasks that the file does not have";
                    self.dropped.add(cause, format!("{id} on {need}"));
                }
            }
            self.tasks[index].needs = self.links[index].iter().map(|&at| ids[at].clone()).collect();
        }
        Ok(())
    }

    fn count_needs(&mut self, source: &str, more: usize) -> Result<(), FileError> {
        self.needs += more;
        if self.needs <= MAX_NEEDS {
            return Ok(());
        }
        Err(self.too_large(source, &format!("more than {MAX_NEEDS} dependencies")))
    }

    fn too_large(&self, source: &str, what: &str) -> FileError {
        FileError::too_large(format!("The plan has {what}.")).on(self.file, source)
    }
}

fn one_line(text: &str) -> Option<String> {
    let mut line = String::new();
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty())
    {
        line += if line.is_empty() { "" } else { " " };
        line += word;
        if let Some((end, _)) = line.char_indices().nth(MAX_TITLE_CHARS) {
            return Some(format!("{}…", line[..end].trim_end()));
        }
    }
    Some(line).filter(|line| !line.is_empty())
}
