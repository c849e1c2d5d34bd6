//! Turns a spec into a running piece. The git checks come first, so a refusal leaves nothing
//! behind.

use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::Mutex;
use reprise_agents::{Templates, sample};
use reprise_api::RunPiece;
use reprise_core::TurnRequest;
use reprise_core::flow::{Flow, Scope, Value};
use reprise_core::spec::{PieceSpec, name_for};
use reprise_core::{
    Code, Environment, Event, Input, Observation, PieceId, PieceRecord, PieceState, ProjectId,
    Refusal, SettingsOf,
};
use reprise_git::{Base, Concern, Repo};

use crate::clock::wall_clock;
use crate::handle::Handle;
use crate::places::{numbered_branches, piece_branch};
use crate::projects;

/// This is held from looking a piece up until it has started, so that two clients that run one file
/// share one piece.
static STARTING: Mutex<()> = Mutex::new(());

pub fn save_draft(
    handle: &Handle,
    project: ProjectId,
    mut spec: PieceSpec,
    replace: Option<PieceId>,
) -> Result<PieceId, Refusal> {
    if spec.name.is_empty() && spec.tasks.is_empty() {
        spec.name = handle.read(|state| {
            let is_taken = |name: &str| state.world.piece_named(project, name).is_ok();
            Ok(name_for(spec.goal.as_deref(), spec.spec_file.as_ref(), is_taken))
        })?;
    }
    let (name, branch) = (spec.name.clone(), piece_branch(&spec.name));
    handle.apply(Input::SaveDraft { project, spec, branch, replace })?;
    handle.read(|state| Ok(state.world.piece_named(project, &name)?.record().id))
}

/// Starts a draft, now or when its turn comes. For a queued piece it only changes the turn.
pub fn start(
    handle: &Handle,
    piece: PieceId,
    turn: TurnRequest,
    environment: Environment,
) -> Result<(), Refusal> {
    let _guard = STARTING.lock();
    match is_queued(handle, piece)? {
        true => handle.apply(Input::Queue { piece, turn }),
        false => start_draft(handle, piece, turn, environment),
    }
}

fn is_queued(handle: &Handle, piece: PieceId) -> Result<bool, Refusal> {
    handle.read(|state| Ok(state.world.piece(piece)?.is_queued()))
}

pub fn run(
    handle: &Handle,
    RunPiece { project, spec, turn }: RunPiece,
    environment: Environment,
) -> Result<PieceId, Refusal> {
    let spec = spec.checked()?;
    let _guard = STARTING.lock();
    let (name, branch) = (&spec.name, piece_branch(&spec.name));
    let known = handle.read(|state| match state.world.piece_named(project, name) {
        Ok(piece) => Ok(Some((piece.record().id, piece.record().state))),
        Err(_) => state.world.check_unclaimed(project, name, &branch, None).map(|()| None),
    })?;
    let Some((piece, state)) = known else {
        let settings = handle.read(|state| {
            state.world.check_agents_of(project, &spec)?;
            state.world.read_turn(wall_clock(), project, name, &turn)?;
            state.world.settings(SettingsOf::Project(project))
        })?;
        let own = |key| spec.flow.0.get(key).or(settings.get(key).map(|(value, _)| value));
        let commands = ["setup", "gate"].into_iter().filter_map(own).map(ToString::to_string);
        let gates = spec.tasks.iter().filter_map(|task| task.gate.clone());
        check_commands(handle, project, commands.chain(gates).collect(), &environment)?;
        if own("sandbox").is_none_or(|value| value.to_string() != "off") {
            check_sandbox(handle, project, &environment)?;
        }
        check_cluster(handle, project, &settings.under(&spec.flow).flow(), &environment)?;
        let opened = open_branch(handle, project, &spec.name, branch, &spec.base, &environment)?;
        let piece = save_draft(handle, project, spec, None)?;
        return begin(handle, piece, opened, turn, environment).map(|()| piece);
    };
    if state != PieceState::Draft {
        check_branch_exists(handle, piece)?;
    }
    handle.apply_from(&environment, piece, Input::Amend { piece, spec })?;
    if state == PieceState::Draft {
        start_draft(handle, piece, turn, environment)?;
    } else if turn != TurnRequest::default() && is_queued(handle, piece)? {
        handle.apply(Input::Queue { piece, turn })?;
    }
    Ok(piece)
}

/// Refuses if the branch is gone, as in a new clone at the same path. The piece's record would
/// otherwise claim work that is not there.
fn check_branch_exists(handle: &Handle, piece: PieceId) -> Result<(), Refusal> {
    let (repo, record) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        Ok((state.repo(piece)?, piece.record().clone()))
    })?;
    if repo.commit_named(&format!("refs/heads/{}", record.branch)) != Ok(None) {
        return Ok(());
    }
    let message = format!(
        "The piece `{}` has run here before, but its branch {} is gone.",
        record.name, record.branch
    );
    Err(Refusal::new(Code::RepositoryNotReady, message)
        .hint("Bring that branch back, or `reprise reset` the piece to run it anew."))
}

pub fn sample(handle: &Handle, environment: Environment) -> Result<PieceId, Refusal> {
    let samples = handle.folder.samples();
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
    let project = projects::open(handle, &folder, environment.clone())?;
    let mut spec = reprise_plans::parse(sample::PIECE_FILE, "sample")?;
    spec.flow.set(Scope::Piece, "runner", &Value::Text("local".into()))?;
    // The sample runs only Reprise's own script, so it may run without a sandbox.
    if check_sandbox(handle, project.id, &environment).is_err() {
        spec.flow.set(Scope::Piece, "sandbox", &Value::Text("off".into()))?;
    }
    run(handle, RunPiece { project: project.id, spec, turn: TurnRequest::default() }, environment)
}

fn start_draft(
    handle: &Handle,
    piece: PieceId,
    turn: TurnRequest,
    environment: Environment,
) -> Result<(), Refusal> {
    let (record, base, commands, flow) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        piece.check_startable()?;
        state.world.read_turn(wall_clock(), piece.record().project, &piece.record().name, &turn)?;
        let flow = state.world.flow_in_force(piece);
        let Flow { setup, gate, .. } = flow.clone();
        let gates = piece.tasks().iter().filter_map(|task| task.spec.gate.clone());
        Ok((
            piece.record().clone(),
            piece.definition().base.clone(),
            setup.into_iter().chain(gate).chain(gates).collect(),
            flow,
        ))
    })?;
    let PieceRecord { project, name, branch, .. } = record;
    check_commands(handle, project, commands, &environment)?;
    if flow.is_sandboxed() {
        check_sandbox(handle, project, &environment)?;
    }
    check_cluster(handle, project, &flow, &environment)?;
    let opened = open_branch(handle, project, &name, branch, &base, &environment)?;
    begin(handle, piece, opened, turn, environment)
}

fn check_commands(
    handle: &Handle,
    project: ProjectId,
    commands: BTreeSet<String>,
    environment: &Environment,
) -> Result<(), Refusal> {
    let path = handle.read(|state| Ok(state.world.project(project)?.path.clone()))?;
    let repo = Repo::at(Path::new(&path), environment.clone());
    commands
        .iter()
        .try_for_each(|command| reprise_workspace::check_command(&repo, command, environment))
}

/// A piece's branch, ready for the start.
struct OpenedBranch {
    branch: String,
    base: Base,
    warnings: Vec<Concern>,
}

/// Opens `wanted`, or the next free number if an earlier piece has used that. The plain name is
/// refused if somebody else made a branch of it.
fn open_branch(
    handle: &Handle,
    project: ProjectId,
    name: &str,
    wanted: String,
    base: &Option<String>,
    environment: &Environment,
) -> Result<OpenedBranch, Refusal> {
    let (path, claimed) = handle.read(|state| {
        let others = state.world.pieces_of(project).filter(|p| p.record().name != name);
        let claimed: Vec<_> = others.map(|piece| piece.record().branch.clone()).collect();
        Ok((state.world.project(project)?.path.clone(), claimed))
    })?;
    Templates::of_project(Path::new(&path)).1.into_iter().try_for_each(Err)?;
    let repo = Repo::discover(Path::new(&path), environment.clone())?;
    let warnings = repo.preflight(base.as_deref());
    warnings.iter().filter_map(Concern::refusal).try_for_each(Err)?;
    let is_unclaimed = |branch: &String| !claimed.iter().any(|c| c.eq_ignore_ascii_case(branch));
    let mut numbered = numbered_branches(name, 2).filter(is_unclaimed);
    let mut branch = wanted;
    loop {
        match repo.open_branch(
            &branch,
            base.as_deref(),
            &reprise_host::short_name(handle.folder.root()),
        ) {
            Err(refusal)
                if refusal.code == Code::BranchTaken
                    && (branch != piece_branch(name) || repo.opened_at(&branch)?.is_some()) =>
            {
                branch = numbered.next().ok_or(refusal)?;
            }
            base => return Ok(OpenedBranch { branch, base: base?, warnings }),
        }
    }
}

fn begin(
    handle: &Handle,
    piece: PieceId,
    OpenedBranch { branch, base, mut warnings }: OpenedBranch,
    turn: TurnRequest,
    environment: Environment,
) -> Result<(), Refusal> {
    let input = Input::Start { piece, branch, base_name: base.name, base_commit: base.commit };
    ask_who_pays(handle, piece, &environment)?;
    let (has_setup, has_gate) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        let flow = state.world.flow_in_force(piece);
        Ok((flow.setup.is_some(), piece.has_gate(&flow)))
    })?;
    warnings.retain(|warning| !has_setup || warning.code != Concern::NOT_INCLUDED);
    let warnings =
        warnings.iter().map(|it| Event::RepositoryWarning(format!("{} {}", it.cause, it.fix)));
    let remark = |event| Input::Observe { piece, observation: Observation::Remark(event) };
    let remarks = warnings.chain((!has_gate).then_some(Event::NoGate)).map(remark);
    let inputs = [Input::Queue { piece, turn }, input].into_iter().chain(remarks).collect();
    handle.apply_all(inputs, Some(handle.client(&environment, piece)?))?;
    let (sandboxes, agents, flow) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        Ok((state.sandboxes(piece)?, piece.agents(piece.flow()), state.world.launch_flow(piece)))
    })?;
    let mut notices = sandboxes.notices(&flow, agents).into_iter().map(Event::SandboxNotice);
    notices.try_for_each(|notice| handle.apply(remark(notice)))
}

fn check_sandbox(
    handle: &Handle,
    project: ProjectId,
    environment: &Environment,
) -> Result<(), Refusal> {
    let sandboxes = handle.read(|state| {
        let settings = state.sandbox_settings(project, &Flow::default(), environment.clone())?;
        Ok(state.workspace.sandboxes(None, settings))
    })?;
    sandboxes.check_start()
}

fn check_cluster(
    handle: &Handle,
    project: ProjectId,
    flow: &Flow,
    environment: &Environment,
) -> Result<(), Refusal> {
    let Some(settings) = flow.cluster() else { return Ok(()) };
    let path = handle.read(|state| Ok(state.world.project(project)?.path.clone()))?;
    reprise_workspace::pod::check_start(&settings, &handle.folder, Path::new(&path), environment)
}

/// Asks each agent's CLI who pays, so that the reply names the accounts as the CLIs do.
pub fn ask_who_pays(
    handle: &Handle,
    piece: PieceId,
    environment: &Environment,
) -> Result<(), Refusal> {
    let (agents, flow) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        let flow = state.world.next_launch_flow(piece);
        Ok((piece.agents(&flow), flow))
    })?;
    agents
        .into_iter()
        .for_each(|agent| drop(reprise_workspace::ask_who_pays(agent, &flow, environment)));
    Ok(())
}
