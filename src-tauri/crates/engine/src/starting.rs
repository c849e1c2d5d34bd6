//! From a folder and a spec to a running piece. Git is asked first, so a refusal leaves nothing behind.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use reprise_agents::sample;
use reprise_api::ProjectView;
use reprise_core::spec::PieceSpec;
use reprise_core::{Code, Environment, Input, PieceId, PieceState, ProjectId, Refusal};
use reprise_git::{Base, Repo};

use crate::handle::Handle;
use crate::places::piece_branch;

/// Held from the look at a piece to its start, so that two clients running one file share one piece.
static STARTING: Mutex<()> = Mutex::new(());

pub fn open_project(
    handle: &Handle,
    folder: &Path,
    environment: Environment,
) -> Result<ProjectView, Refusal> {
    let repo = Repo::discover(folder, environment)?;
    let path = repo.root().to_str().map(str::to_owned).ok_or_else(|| {
        Refusal::new(
            Code::NotARepository,
            format!("The path {} is not valid Unicode.", repo.root().display()),
        )
        .hint("Rename that folder.")
    })?;
    handle.ask(move |engine| {
        engine.apply(Input::AddProject { path: path.clone() }, None)?;
        let project = engine.world.projects().find(|project| project.path == path);
        Ok(engine.project_view(project.expect("the project was just added")))
    })
}

pub fn save_draft(
    handle: &Handle,
    project: ProjectId,
    spec: PieceSpec,
    replace: Option<PieceId>,
) -> Result<PieceId, Refusal> {
    handle.ask(move |engine| {
        let (name, branch) = (spec.name.clone(), piece_branch(&spec.name));
        engine.apply(Input::SaveDraft { project, spec, branch, replace }, None)?;
        Ok(engine.world.piece_named(project, &name)?.record().id)
    })
}

pub fn start(handle: &Handle, piece: PieceId, environment: Environment) -> Result<(), Refusal> {
    let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    start_draft(handle, piece, environment)
}

pub fn run(
    handle: &Handle,
    project: ProjectId,
    spec: PieceSpec,
    environment: Environment,
) -> Result<PieceId, Refusal> {
    let spec = spec.checked()?;
    let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    let (name, branch) = (spec.name.clone(), piece_branch(&spec.name));
    let claimed = branch.clone();
    let known = handle.ask(move |engine| match engine.world.piece_named(project, &name) {
        Ok(piece) => Ok(Some((piece.record().id, piece.record().state))),
        Err(_) => engine.world.check_unclaimed(project, &name, &claimed, None).map(|()| None),
    })?;
    let Some((piece, state)) = known else {
        let base = open_branch(handle, project, &branch, spec.base.as_deref(), &environment)?;
        let piece = save_draft(handle, project, spec, None)?;
        return begin(handle, piece, base, environment).map(|()| piece);
    };
    let client = environment.clone();
    handle.ask(move |engine| engine.apply(Input::Amend { piece, spec }, Some(&client)))?;
    if state == PieceState::Draft {
        start_draft(handle, piece, environment)?;
    }
    Ok(piece)
}

pub fn sample(handle: &Handle, environment: Environment) -> Result<PieceId, Refusal> {
    let samples = handle.ask(|engine| Ok(engine.folder.samples()))?;
    let cannot = crate::cannot("make a folder for the sample");
    std::fs::create_dir_all(&samples).map_err(&cannot)?;
    let mut number = 1;
    let folder = loop {
        let folder = samples.join(if number == 1 {
            "sample".to_owned()
        } else {
            format!("sample-{number}")
        });
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            made => break made.map(|()| folder).map_err(cannot)?,
        }
    };
    Repo::create(&folder, sample::FILES, environment.clone())?;
    let project = open_project(handle, &folder, environment.clone())?;
    run(handle, project.id, reprise_plans::parse(sample::PIECE_FILE, "sample")?, environment)
}

fn start_draft(handle: &Handle, piece: PieceId, environment: Environment) -> Result<(), Refusal> {
    let record = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        piece.check_startable().map(|()| piece.record().clone())
    })?;
    let base =
        open_branch(handle, record.project, &record.branch, record.base.as_deref(), &environment)?;
    begin(handle, piece, base, environment)
}

fn open_branch(
    handle: &Handle,
    project: ProjectId,
    branch: &str,
    base: Option<&str>,
    environment: &Environment,
) -> Result<Base, Refusal> {
    let path = handle.ask(move |engine| Ok(engine.world.project(project)?.path.clone()))?;
    Repo::discover(Path::new(&path), environment.clone())?.open_branch(branch, base)
}

fn begin(
    handle: &Handle,
    piece: PieceId,
    base: Base,
    environment: Environment,
) -> Result<(), Refusal> {
    handle.ask(move |engine| {
        let branch = engine.world.piece(piece)?.record().branch.clone(); // WIRE
        engine.apply(
            Input::Start { piece, branch, base_name: base.name, base_commit: base.commit },
            Some(&environment),
        )
    })
}
