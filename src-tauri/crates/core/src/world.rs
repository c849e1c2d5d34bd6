//! The engine's whole state, which changes only through [`World::apply`].

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::flow::Layer;
use crate::input::{Input, Now};
use crate::job::{Effect, Job, JobRef};
use crate::piece::Piece;
use crate::provider::{Holds, Providers};
use crate::rules::Transition;
use crate::{Changes, Code, PieceChanges, PieceId, ProjectId, Refusal, TaskKey, Time};
use crate::{Observation, TaskCommand};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    pub path: String,
    pub overrides: Layer,
}

#[derive(Clone, Debug)]
pub struct World {
    pub(crate) app: Layer,
    pub(crate) max_agents: usize,
    pub(crate) projects: BTreeMap<ProjectId, Project>,
    pieces: BTreeMap<PieceId, Piece>,
    /// The pieces that scheduling looks at. Drafts and finished pieces are left out until an input
    /// touches them, so that a long history costs nothing.
    live: BTreeSet<PieceId>,
    pub(crate) providers: Providers,
    /// No id is given twice, even after a piece is deleted.
    pub(crate) last_piece: PieceId,
    /// The time zone in which a deadline's time of day is read.
    pub(crate) zone: TimeZone,
    /// How many tasks the limits of the engine's process leave room for.
    pub(crate) host_capacity: usize,
}

impl Default for World {
    fn default() -> Self {
        Self::new(Layer::default(), Vec::new(), Vec::new(), Providers::default(), PieceId(0))
    }
}

impl World {
    pub fn new(
        app: Layer,
        projects: Vec<Project>,
        pieces: Vec<Piece>,
        providers: Providers,
        last_piece: PieceId,
    ) -> Self {
        Self {
            max_agents: Self::max_agents_under(&app),
            app,
            projects: projects.into_iter().map(|project| (project.id, project)).collect(),
            live: pieces.iter().map(|piece| piece.record.id).collect(),
            pieces: pieces.into_iter().map(|piece| (piece.record.id, piece)).collect(),
            providers,
            last_piece,
            zone: TimeZone::UTC,
            host_capacity: usize::MAX,
        }
    }

    pub fn set_zone(&mut self, zone: TimeZone) {
        self.zone = zone;
    }

    pub fn set_host_capacity(&mut self, tasks: usize) {
        self.host_capacity = tasks.max(1);
    }

    /// Takes one input, and then starts whatever can start. A refused input changes nothing.
    pub fn apply(&mut self, now: Now, input: Input) -> Result<Changes, Refusal> {
        let providers_before = self.providers.clone();
        let mut changes = Changes::default();
        let (input, client) = match input {
            Input::FromClient { input, accounts } => (*input, Some(accounts)),
            input => (input, None),
        };
        let chooses_payer = input.chooses_payer();
        self.dispatch(now, input, &mut changes)?;
        if let Some(accounts) = client {
            self.choose_accounts(now, accounts, chooses_payer);
        }
        self.schedule(now);
        changes.providers = self.providers != providers_before;
        self.collect_journals(&mut changes);
        Ok(changes)
    }

    fn dispatch(&mut self, now: Now, input: Input, changes: &mut Changes) -> Result<(), Refusal> {
        match input {
            Input::Tick => {}
            Input::FromClient { input, .. } => self.dispatch(now, *input, changes)?,
            Input::AddProject { path } => changes.app_or_projects = self.add_project(path),
            Input::SaveDraft { project, spec, branch, replace } => {
                self.save_draft(now, project, spec.checked()?, branch, replace)?;
                changes.app_or_projects = true;
            }
            Input::Amend { piece, spec } => {
                let spec = spec.checked()?;
                self.check_agents(spec.tasks.iter().filter_map(|task| task.agent))?;
                self.as_operator(piece, now, |transition| transition.amend(spec))?
            }
            Input::Queue { piece, turn } => self.queue(now, piece, &turn)?,
            Input::Reassign { piece, agent, model, all_failed } => {
                self.check_agents(agent)?;
                let model = model.filter(|model| !model.trim().is_empty());
                self.as_operator(piece, now, |transition| match all_failed {
                    true => transition.retry_all_failed(agent, model),
                    false => transition.divert(agent, model),
                })?
            }
            Input::Start { piece, branch, base_name, base_commit } => {
                let settings = self.settings_in_force(self.piece(piece)?);
                self.transition(piece, now)?.start(settings, branch, base_name, base_commit)?;
            }
            Input::Edit { piece, edit } => {
                self.check_agents_in(&edit)?;
                self.as_operator(piece, now, |transition| transition.edit(edit))?
            }
            Input::Replan { piece, feedback } => {
                self.as_operator(piece, now, |transition| transition.replan(feedback))?
            }
            Input::FollowUp { piece, comment, line } => {
                self.as_operator(piece, now, |transition| {
                    transition.follow_up(&comment, line.as_ref())
                })?
            }
            Input::Sync { piece, base, commit } => {
                self.as_operator(piece, now, |transition| transition.sync(&base, commit))?
            }
            Input::Conclude { piece, conclusion, skipped_gate } => {
                self.transition(piece, now)?.conclude_if_finished(conclusion, skipped_gate);
                self.follow_merge(now, piece);
            }
            Input::PullRequest { piece, input } => self.on_pull_request(now, piece, input)?,
            Input::Check { piece, commit } => self.as_operator(piece, now, |transition| {
                transition.request_check(commit);
                Ok(())
            })?,
            Input::Reset { piece, branch } => self.reset(now, piece, branch)?,
            Input::Delete { piece } => {
                self.piece(piece)?.check_at_rest("deleted")?;
                self.pieces.remove(&piece);
                self.live.remove(&piece);
                self.providers.forget(piece);
                changes.deleted.push(piece);
            }
            Input::MoveProject { project, path } => {
                let moved = Project { path, ..self.project(project)?.clone() };
                self.projects.insert(project, moved);
                changes.app_or_projects = true;
            }
            Input::Clean { piece, task } => self.transition(piece, now)?.clean(&task)?,
            Input::ApplyModelAdvice { project } => self.apply_model_advice(now, project),
            Input::Observe { piece, observation } => {
                let is_merge = matches!(observation, Observation::Merged { .. });
                self.transition(piece, now)?.observe(observation);
                if is_merge {
                    self.follow_merge(now, piece);
                }
            }
            Input::Steer { piece, command } => {
                self.as_operator(piece, now, |transition| transition.steer(command))?
            }
            Input::Act { piece, task, command, seen } => {
                if let TaskCommand::Retry { agent, .. } = &command {
                    self.check_agents(*agent)?;
                }
                self.as_operator(piece, now, |transition| transition.act(&task, command, seen))?;
            }
            Input::Configure { of, changes: wanted } => {
                changes.app_or_projects = self.configure(now, of, &wanted)?
            }
            Input::Report { job, report } => self.transition(job.piece, now)?.report(&job, report),
        }
        Ok(())
    }

    /// The effects of every stored job. The engine carries these out when it starts.
    pub fn pending_effects(&self) -> Vec<Effect> {
        self.live_pieces()
            .flat_map(|piece| effects(piece, piece.index.busy.iter().copied()))
            .collect()
    }

    pub fn next_deadline(&self) -> Option<Time> {
        let of_piece = |piece: &Piece| {
            let deadline = piece.record.lifecycle.deadline.as_ref().filter(|_| !piece.is_at_rest());
            let timer = piece.index.timers.first().map(|timer| timer.0);
            let turn = piece
                .record
                .turn
                .as_ref()
                .filter(|_| piece.is_queued() && !piece.is_finished())
                .and_then(|turn| turn.at);
            [
                timer,
                turn,
                piece.record.gating.base_deadline,
                deadline.and_then(|deadline| deadline.at),
            ]
        };
        self.live_pieces().flat_map(of_piece).flatten().chain(self.provider_deadlines()).min()
    }

    /// Whether any piece is at work or any timer is pending.
    pub fn has_work(&self) -> bool {
        self.next_deadline().is_some()
            || self.live_pieces().any(|piece| !piece.is_at_rest() && !piece.only_awaits_piece())
    }

    pub fn app_overrides(&self) -> &Layer {
        &self.app
    }

    pub fn holds(&self) -> &Holds {
        &self.providers.holds
    }

    pub fn providers(&self) -> &Providers {
        &self.providers
    }

    pub fn last_piece(&self) -> PieceId {
        self.last_piece
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.values()
    }

    /// Every piece that is not a draft or finished, and perhaps a few that are.
    pub fn live_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.live.iter().map(|id| &self.pieces[id])
    }

    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.projects.values()
    }

    pub fn project(&self, id: ProjectId) -> Result<&Project, Refusal> {
        self.projects.get(&id).ok_or_else(|| {
            Refusal::new(Code::UnknownProject, "Reprise does not know that project.")
                .hint("Open its repository first.")
        })
    }

    pub fn pieces_of(&self, project: ProjectId) -> impl Iterator<Item = &Piece> {
        self.pieces.values().filter(move |piece| piece.record.project == project)
    }

    pub fn piece(&self, id: PieceId) -> Result<&Piece, Refusal> {
        self.pieces.get(&id).ok_or_else(no_such_piece)
    }

    pub fn piece_named(&self, project: ProjectId, name: &str) -> Result<&Piece, Refusal> {
        let path = &self.project(project)?.path;
        self.pieces_of(project).find(|piece| piece.record.name == name).ok_or_else(|| {
            Refusal::new(Code::UnknownPiece, format!("There is no piece `{name}` in {path}.")).suggest(
                name,
                self.pieces_of(project).map(|piece| piece.record.name.as_str()),
                "`reprise status` lists this project's pieces, and `--repo DIR` names another project.",
            )
        })
    }

    /// `None` once the job is over, so that a late report is dropped.
    pub fn job(&self, job: &JobRef) -> Option<&Job> {
        self.pieces.get(&job.piece)?.job(job)
    }

    pub(crate) fn insert_piece(&mut self, piece: Piece) {
        self.live.insert(piece.record.id);
        self.pieces.insert(piece.record.id, piece);
    }

    /// The one way to change a piece, so that scheduling and the journal never miss it.
    pub(crate) fn transition(&mut self, id: PieceId, now: Now) -> Result<Transition<'_>, Refusal> {
        let piece = self.pieces.get_mut(&id).ok_or_else(no_such_piece)?;
        self.live.insert(id);
        Ok(Transition::new(piece, &mut self.providers, now, self.max_agents))
    }

    /// Applies a rule to each live piece that has been started.
    pub(crate) fn each_live(&mut self, now: Now, rule: impl Fn(&mut Transition)) {
        for id in &self.live {
            if let Some(piece) = self.pieces.get_mut(id).filter(|it| it.record.start.is_some()) {
                rule(&mut Transition::new(piece, &mut self.providers, now, self.max_agents));
            }
        }
    }

    pub(crate) fn as_operator(
        &mut self,
        piece: PieceId,
        now: Now,
        act: impl FnOnce(&mut Transition) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let found = self.piece(piece)?;
        let settings_on_resume = (!found.is_locked()).then(|| self.settings_in_force(found));
        act(&mut Transition { settings_on_resume, ..self.transition(piece, now)? })
    }

    fn add_project(&mut self, path: String) -> bool {
        let is_new = self.projects().all(|project| project.path != path);
        if is_new {
            let id = ProjectId(self.projects.keys().last().map_or(1, |last| last.0 + 1));
            self.projects.insert(id, Project { id, path, overrides: Layer::default() });
        }
        is_new
    }

    fn collect_journals(&mut self, changes: &mut Changes) {
        self.live.retain(|id| {
            let Some(piece) = self.pieces.get_mut(id) else { return false };
            let journal = std::mem::take(&mut piece.journal);
            if journal != PieceChanges::default() {
                changes.effects.extend(effects(piece, journal.tasks.keys().copied()));
                changes.pieces.insert(*id, journal);
            }
            !piece.is_dormant()
        });
    }
}

impl Piece {
    /// Whether only an input that names the piece can change it, so that scheduling can skip it.
    fn is_dormant(&self) -> bool {
        let has_deadline =
            self.record.lifecycle.deadline.as_ref().is_some_and(|it| it.at.is_some());
        self.record.start.is_none()
            || (self.is_finished()
                && self.is_at_rest()
                && !has_deadline
                && self.record.diversion.is_none())
    }

    pub(crate) fn job(&self, job: &JobRef) -> Option<&Job> {
        let current = match &job.task {
            Some(id) => &self.task(self.index.key_of(id)?).progress.job,
            None => &self.record.gating.job,
        };
        current.as_ref().filter(|current| current.id == job.id)
    }
}

/// Effects follow from stored state alone, so a restart needs no second code path.
fn effects(piece: &Piece, keys: impl Iterator<Item = TaskKey>) -> Vec<Effect> {
    let of_tasks =
        keys.map(|at| piece.task(at)).map(|task| (Some(&task.spec.id), &task.progress.job));
    let mut effects = Vec::new();
    for (task, job) in [(None, &piece.record.gating.job)].into_iter().chain(of_tasks) {
        let Some(job) = job else { continue };
        let reference = JobRef { piece: piece.record.id, task: task.cloned(), id: job.id };
        // The stop comes first, so that a process that has not started never does.
        effects.extend(job.stop.as_ref().map(|_| Effect::Stop(reference.clone())));
        effects.extend(job.force.then(|| Effect::Kill(reference.clone())));
        effects.extend(
            (!piece.notes_to_send(&reference).is_empty())
                .then(|| Effect::SendNotes(reference.clone())),
        );
        effects.push(Effect::Run(reference));
    }
    effects
}

fn no_such_piece() -> Refusal {
    Refusal::new(Code::UnknownPiece, "That piece does not exist.")
        .hint("Pick one from the list of pieces.")
}
