//! `clean`.

use std::path::Path;

use reprise_api::{Clean, Cleaned, DiskUse, GetDiskUse, GetPiece, WorktreeUse};
use reprise_core::{Code, Refusal};
use serde_json::json;

use crate::args::CleanArgs;
use crate::context::{Context, task_of};
use crate::exit::CommandResult;
use crate::show;

pub fn clean(context: &Context, args: &CleanArgs) -> CommandResult {
    let disk = disk_use(context, args)?;
    let chosen: Vec<_> = match &args.piece {
        Some(piece) => of_piece(context, &disk, piece, args.task.as_deref())?,
        None if args.all => disk.worktrees.iter().collect(),
        None if args.paths.is_empty() => {
            return context.print(&disk, || show::disk::usage(&disk));
        }
        None => at_paths(&disk, &args.paths)?,
    };
    let (free, in_use): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|one| one.removable);
    let mut cleaned = Vec::new();
    if !free.is_empty() {
        let question = format!("Remove {}?", show::counted(free.len(), "worktree"));
        context.confirm(&show::confirmation::for_clean(&free), &question)?;
        let paths = free.iter().map(|worktree| worktree.path.clone()).collect();
        cleaned = context.engine.call_once(Clean { paths })?;
    }
    cleaned.extend(in_use.iter().map(|worktree| Cleaned {
        path: worktree.path.clone(),
        snapshot: None,
        kept: Some("Its task is at work in it.".into()),
    }));
    context.print(&json!({ "cleaned": cleaned }), || show::disk::cleaned(&cleaned, &disk))
}

/// Lists the worktrees to choose from. `--path` can name one of any project. The other choices
/// cover only the current folder's project, if there is one.
fn disk_use(context: &Context, args: &CleanArgs) -> Result<DiskUse, Refusal> {
    let may_be_outside = args.piece.is_none() && context.repo.is_none();
    let project = match args.paths.is_empty().then(|| context.project()).transpose() {
        Err(refusal) if refusal.code == Code::NotARepository && may_be_outside => None,
        project => project?.map(|project| project.id),
    };
    context.engine.call(GetDiskUse { project })
}

fn of_piece<'a>(
    context: &Context,
    disk: &'a DiskUse,
    name: &str,
    task: Option<&str>,
) -> Result<Vec<&'a WorktreeUse>, Refusal> {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    task.map(|id| task_of(&piece, id)).transpose()?;
    let is_chosen = |worktree: &&WorktreeUse| {
        worktree.piece.as_ref() == Some(&piece.name)
            && (task.is_none() || worktree.task.as_deref() == task)
    };
    let chosen: Vec<_> = disk.worktrees.iter().filter(is_chosen).collect();
    match task {
        Some(_) => chosen.into_iter().map(removable).collect(),
        None => Ok(chosen),
    }
}

fn at_paths<'a>(
    disk: &'a DiskUse,
    paths: &[impl AsRef<Path>],
) -> Result<Vec<&'a WorktreeUse>, Refusal> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut chosen: Vec<&WorktreeUse> = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let found = disk.worktrees.iter().find(|known| real(Path::new(&known.path)) == real(path));
        let found = found.ok_or_else(|| {
            Refusal::new(Code::BadUsage, format!("{} is no worktree of Reprise.", path.display()))
                .hint("Nothing was removed. `reprise clean` lists the worktrees.")
        })?;
        if chosen.iter().all(|earlier| earlier.path != found.path) {
            chosen.push(removable(found)?);
        }
    }
    Ok(chosen)
}

/// Refuses a worktree that is in use. This is for one that the user named; a wider choice only
/// skips it.
fn removable(worktree: &WorktreeUse) -> Result<&WorktreeUse, Refusal> {
    Some(worktree).filter(|worktree| worktree.removable).ok_or_else(|| {
        let message = format!("The worktree of {} is in use.", show::disk::owner(worktree));
        Refusal::new(Code::NotAtRest, message).hint("Nothing was removed. Stop its task first.")
    })
}
