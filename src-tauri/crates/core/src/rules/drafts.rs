//! Making a draft, and returning to one.

use std::collections::{BTreeMap, BTreeSet};

use crate::flow::Resolved;
use crate::input::Now;
use crate::job::JobId;
use crate::piece::{Definition, Piece, PieceRecord, PieceSettings, StoredPiece};
use crate::spec::PieceSpec;
use crate::task::Task;
use crate::{
    Code, Event, Gating, Lifecycle, Origin, PieceId, PieceState, Planning, ProjectId, Refusal,
    World,
};

impl World {
    /// Refuses a name or a branch that another piece of the project has.
    pub fn check_unclaimed(
        &self,
        project: ProjectId,
        name: &str,
        branch: &str,
        except: Option<PieceId>,
    ) -> Result<(), Refusal> {
        self.project(project)?;
        let mut others =
            self.pieces_of(project).map(Piece::record).filter(|other| Some(other.id) != except);
        // Branches that differ only in case are one file on macOS and Windows.
        match others.find(|other| other.name == name || other.branch.eq_ignore_ascii_case(branch)) {
            Some(other) => {
                let message = format!(
                    "This project has a piece `{}` already, on the branch {}.",
                    other.name, other.branch
                );
                Err(Refusal::new(Code::NameTaken, message).hint("Give the new piece another name."))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn save_draft(
        &mut self,
        now: Now,
        project: ProjectId,
        spec: PieceSpec,
        branch: String,
        replace: Option<PieceId>,
    ) -> Result<(), Refusal> {
        self.check_unclaimed(project, &spec.name, &branch, replace)?;
        self.check_agents_of(project, &spec)?;
        if let Some(draft) = replace {
            self.piece(draft)?.check_startable()?;
        }
        let id = replace.unwrap_or(PieceId(self.last_piece.0 + 1));
        self.last_piece = self.last_piece.max(id);
        let earlier = self.piece(id).map(|draft| (draft.record.resets, draft.record.last_job));
        let (resets, last_job) = earlier.unwrap_or((0, JobId(0)));
        let mut piece = draft(now, id, project, spec, branch, resets);
        piece.record.last_job = last_job;
        self.insert_piece(piece);
        Ok(())
    }

    /// Returns the piece to a draft, after the engine has backed it up. Branches and worktrees keep
    /// their old names.
    pub(crate) fn reset(&mut self, now: Now, id: PieceId, branch: String) -> Result<(), Refusal> {
        let piece = self.piece(id)?;
        piece.check_resettable()?;
        let record = &piece.record;
        let mut fresh = draft(now, id, record.project, piece.authored(), branch, record.resets + 1);
        fresh.edit_settings().filed_overrides = piece.settings().filed_overrides.clone();
        fresh.record.last_job = record.last_job;
        fresh.record.lifecycle.sprints = record.lifecycle.sprints.clone();
        fresh.record.lifecycle.abort_sprint(now.wall);
        fresh.log(None, &Event::PieceReset { earlier_branch: record.branch.clone() });
        self.insert_piece(fresh);
        self.providers.forget(id);
        Ok(())
    }
}

impl Piece {
    pub(crate) fn unsaved(spec: PieceSpec) -> Self {
        let now = Now { wall: crate::Time::default(), entropy: 0 };
        draft(now, PieceId(0), ProjectId(0), spec, String::new(), 0)
    }

    pub fn check_at_rest(&self, verb: &str) -> Result<(), Refusal> {
        if self.is_at_rest() {
            return Ok(());
        }
        let message =
            format!("The piece `{}` cannot be {verb} while it is at work.", self.record.name);
        Err(Refusal::new(Code::NotAtRest, message)
            .hint("Stop it first, or pause it and let its tasks finish."))
    }

    pub fn check_resettable(&self) -> Result<(), Refusal> {
        if self.record.start.is_none() {
            Err(self.draft_refusal())
        } else {
            self.check_at_rest("reset")
        }
    }
}

fn draft(
    now: Now,
    id: PieceId,
    project: ProjectId,
    spec: PieceSpec,
    branch: String,
    resets: u32,
) -> Piece {
    let record = PieceRecord {
        id,
        project,
        name: spec.name,
        token: format!("{:06x}{:x}", now.entropy & 0xff_ffff, id.0),
        branch,
        start: None,
        pause: None,
        turn: None,
        diversion: None,
        stopped: false,
        lifecycle: Lifecycle { planned: spec.tasks.is_empty(), ..Lifecycle::default() },
        resets,
        reported: BTreeSet::new(),
        state: PieceState::Draft,
        goes_on: false,
        rested_at: None,
        accounts: BTreeMap::new(),
        base_check: None,
        gating: Gating::default(),
        landed_tip: None,
        missing: None,
        ran_unsandboxed: false,
        runner_wait: None,
        last_job: JobId(0),
    };
    let mut piece = Piece::new(StoredPiece {
        record,
        definition: Definition {
            goal: spec.goal,
            spec_file: spec.spec_file,
            base: spec.base,
            closes: spec.closes,
        },
        settings: PieceSettings {
            filed_overrides: spec.flow.clone(),
            overrides: spec.flow,
            frozen: Resolved::default(),
        },
        planning: Planning::default(),
        tasks: Vec::new(),
    });
    piece.journal.is_new = true;
    piece.set_tasks(
        spec.tasks
            .into_iter()
            .zip(1..)
            .map(|(spec, serial)| Task::new(spec, serial, Origin::default()))
            .collect(),
    );
    piece
}
