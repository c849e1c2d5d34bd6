//! Making a draft, and bringing a piece in line with its file.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Turn, counted};
use crate::flow::Resolved;
use crate::input::Now;
use crate::job::JobId;
use crate::piece::{Piece, PieceRecord};
use crate::spec::PieceSpec;
use crate::task::{Phase, Task};
use crate::transcript::Level;
use crate::{Code, PieceId, PieceState, ProjectId, Refusal, World};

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
        if let Some(draft) = replace {
            self.piece(draft)?.check_startable()?;
        }
        let id = replace.unwrap_or(PieceId(self.pieces.keys().last().map_or(1, |last| last.0 + 1)));
        let record = PieceRecord {
            id,
            project,
            name: spec.name,
            token: format!("{:06x}{:x}", now.entropy & 0xff_ffff, id.0),
            branch,
            goal: spec.goal,
            base: spec.base,
            filed_overrides: spec.flow.clone(),
            overrides: spec.flow,
            frozen: Resolved::default(),
            start: None,
            paused: false,
            state: PieceState::Draft,
            rested_at: None,
            accounts: BTreeMap::new(),
            base_check: None,
            base_job: None,
            base_deadline: None,
            last_job: JobId(0),
        };
        let mut piece = Piece::new(record, Vec::new());
        piece.reshape(
            spec.tasks.into_iter().zip(1..).map(|(spec, serial)| Task::new(spec, serial)).collect(),
        );
        self.pieces.insert(id, piece);
        Ok(())
    }
}

impl Turn<'_> {
    pub(crate) fn amend(&mut self, spec: PieceSpec) -> Result<(), Refusal> {
        if let Some(difference) = self.piece.forbidden_difference(&spec) {
            let message = format!("The piece `{}` exists already, and {difference}.", spec.name);
            let hint = "Only new tasks and edits to pending ones can be applied. Undo that change, or give the \
                        piece another `name`. `reprise config` changes settings.";
            return Err(Refusal::new(Code::PieceDiffers, message).hint(hint));
        }
        if spec.flow != self.piece.record.filed_overrides {
            self.piece.edit().filed_overrides = spec.flow;
        }
        let known = self.piece.tasks();
        if spec.tasks.iter().eq(known.iter().map(|task| &*task.spec)) {
            return Ok(());
        }
        let mut serial = known.iter().map(|task| task.progress.serial).max().unwrap_or(0);
        let (added, mut edited) = (spec.tasks.len() - known.len(), 0);
        let mut tasks = Vec::new();
        for spec in spec.tasks {
            let Some(at) = self.piece.index.position(&spec.id) else {
                serial += 1;
                tasks.push(Task::new(spec, serial));
                continue;
            };
            let mut task = known[at].clone();
            if *task.spec != spec {
                edited += 1;
                let phase = if spec.done {
                    Task::first_phase(&spec)
                } else {
                    Phase::Pending(task.next_attempt())
                };
                task.rest(phase, self.now.wall);
                task.spec = Arc::new(spec);
            }
            tasks.push(task);
        }
        self.piece.reshape(tasks);
        let text = format!("From its file: {} added, {edited} edited.", counted(added, "task"));
        self.piece.tell(None, "piece_amended", Level::Info, text);
        self.take_up();
        Ok(())
    }
}

impl Piece {
    fn forbidden_difference(&self, spec: &PieceSpec) -> Option<String> {
        let record = &self.record;
        if spec.goal != record.goal {
            return Some("its goal differs".into());
        }
        if spec.base != record.base {
            return Some("its base differs".into());
        }
        let mut keys = spec.flow.0.keys().chain(record.filed_overrides.0.keys());
        let is_new = |key: &&String| {
            [&record.filed_overrides, &record.overrides]
                .iter()
                .all(|layer| layer.0.get(*key) != spec.flow.0.get(*key))
        };
        if let Some(key) = keys.find(is_new) {
            return Some(format!("its setting `{key}` differs"));
        }
        let ids: HashSet<_> = spec.tasks.iter().map(|task| &task.id).collect();
        if let Some(task) = self.tasks().iter().find(|task| !ids.contains(&task.spec.id)) {
            return Some(format!("its task `{}` is missing from the file", task.spec.id));
        }
        spec.tasks.iter().find_map(|new| {
            let old = &self.tasks()[self.index.position(&new.id)?];
            let is_frozen = !matches!(old.phase(), Phase::Pending(_));
            (is_frozen && *old.spec != *new)
                .then(|| format!("its task `{}` differs but is no longer pending", new.id))
        })
    }
}
