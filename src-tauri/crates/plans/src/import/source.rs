//! What a piece takes from its plan's file: its name, and the file itself as its spec.

use std::path::{Path, PathBuf};

use reprise_core::spec::SpecFile;

use super::plan::Plan;
use super::{Format, markdown};
use crate::error::FileError;
use crate::text;

/// Makes the whole source the piece's spec, so that no instruction between the tasks is lost.
pub(super) fn attach(plan: &mut Plan<'_>, path: &Path) -> Result<(), FileError> {
    // Each brief has its issue whole, marked as a stranger's text, which a spec would not be.
    if plan.format == Format::Issues {
        return Ok(());
    }
    let (mut place, mut text) = (absolute(path), plan.file.to_owned());
    if let Some(change) = openspec_change(&place).map(Path::to_owned) {
        let mut documents = Vec::new();
        for file in ["proposal.md", "design.md"]
            .map(|name| change.join(name))
            .iter()
            .filter(|it| it.is_file())
        {
            let in_file = |error: FileError| error.in_file(&file.to_string_lossy());
            documents.push(text::normalise(&text::load(file).map_err(in_file)?));
        }
        let goal = documents.first().and_then(|proposal| markdown::goal_of(proposal));
        (plan.format, plan.goal) = (Format::OpenSpec, goal.or(plan.goal.take()));
        (place, text) = (change, [documents, vec![text]].concat().join("\n\n"));
    }
    if text.len() > SpecFile::MAX_BYTES || text.contains('\0') {
        plan.assumed
            .add_general("The plan is too large to be the spec, so agents are told where it is");
        text = format!(
            "The whole plan is too large to quote. Read what you need of it in {}",
            place.display()
        );
    }
    let name = place.file_name().unwrap_or_default().to_string_lossy().into_owned();
    plan.spec_file = Some(SpecFile { name, text });
    Ok(())
}

/// Returns the piece's default name. Several tools call every plan `tasks.md` or `tasks`, and then
/// the folder that holds it is used.
pub(super) fn name_of(path: &Path) -> String {
    let whole = absolute(path);
    let stem =
        if whole.is_dir() { whole.file_name() } else { whole.file_stem() }.unwrap_or_default();
    let is_feature =
        |folder: &&Path| whole.is_dir() || folder.parent().is_some_and(|up| up.ends_with("specs"));
    let feature = whole.parent().filter(|_| stem.eq_ignore_ascii_case("tasks")).filter(is_feature);
    let folder = openspec_change(&whole).or(feature);
    folder.and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_default()
}

/// The folder of the change, if this is the `tasks.md` of one. An archived change lies one deeper.
fn openspec_change(file: &Path) -> Option<&Path> {
    let folder = file
        .parent()
        .filter(|_| file.file_name().is_some_and(|it| it.eq_ignore_ascii_case("tasks.md")))?;
    folder.ancestors().skip(1).take(2).any(|it| it.ends_with("openspec/changes")).then_some(folder)
}
