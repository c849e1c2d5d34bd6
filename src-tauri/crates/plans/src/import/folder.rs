//! A folder with a file for each task, as Backlog.md keeps them.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Refusal;

use super::plan::Plan;
use super::{Format, Imported, front_matter, source};
use crate::error::FileError;
use crate::text;

/// The files are joined into one text, which is the plan's source.
pub(crate) fn read(path: &Path) -> Result<Imported, Refusal> {
    let folder = Some(path.join("tasks")).filter(|it| it.is_dir()).unwrap_or(path.to_owned());
    let in_folder = |error: FileError| error.in_file(&folder.to_string_lossy());
    let (mut joined, mut files) = (String::new(), Vec::new());
    for file in markdown_files(&folder) {
        let text = text::load(&file).map_err(|error| error.in_file(&file.to_string_lossy()))?;
        let start = joined.len();
        joined += &(text::normalise(&text).replace('\u{a0}', " ") + "\n");
        text::check_size(joined.len() as u64).map_err(in_folder)?;
        files.push((file, start..joined.len()));
    }
    let import = || {
        let mut plan = Plan::new(&joined, Format::Backlog);
        for (file, range) in &files {
            if !front_matter::add_task(&mut plan, &joined[range.clone()])? {
                plan.dropped.add(
                    "Files that are no tasks",
                    file.file_name().unwrap_or_default().to_string_lossy(),
                );
            }
        }
        if plan.len() == 0 {
            let fix =
                "Name a plan's file, or a folder that has a `tasks.md` or Backlog.md's task files.";
            return Err(FileError::new("This folder has no tasks.", fix));
        }
        source::attach(&mut plan, &folder)?;
        plan.finish(source::name_of(&folder))
    };
    import().map_err(|error| {
        let lines_above = |start: usize| joined[..start].matches('\n').count() as u32;
        let file =
            error.line().and_then(|line| files.iter().rfind(|it| lines_above(it.1.start) < line));
        match file {
            Some((file, range)) => {
                error.moved_up(lines_above(range.start)).in_file(&file.to_string_lossy())
            }
            None => in_folder(error),
        }
    })
}

/// The files are in the order of their numbers, so that `task-2` comes before `task-10`.
fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let name =
        |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_wanted = |path: &PathBuf| {
        path.is_file() && name(path).ends_with(".md") && !name(path).starts_with('.')
    };
    let mut files = Vec::from_iter(entries.filter(is_wanted));
    files.sort_by_cached_key(|path| {
        let name = name(path);
        let numbers =
            name.split(' ').next().unwrap_or_default().split(|c: char| !c.is_ascii_digit());
        (Vec::from_iter(numbers.filter_map(|it| it.parse::<u64>().ok())), name.clone())
    });
    files
}
