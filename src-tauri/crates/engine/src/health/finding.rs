//! Builds findings, each with the command that resolves it.

use std::path::Path;

use reprise_api::{Commands, Finding, Remedy, quote};
use reprise_core::transcript::Level;
use reprise_core::{Action, Observation, Piece, PieceAction, PieceId, World};
use reprise_host::{Launch, LaunchProcesses};

/// A finding, with the repair that Reprise can make by itself, if there is one.
pub struct Problem {
    pub finding: Finding,
    pub repair: Option<Repair>,
}

pub enum Repair {
    Observe(Observation),
    EndLeftovers(LaunchProcesses),
    /// This repair and the next may end a working agent, so only `doctor --fix` makes them.
    EndUnknown(LaunchProcesses),
    StopUnknown(Launch),
}

/// The piece that a finding is about.
#[derive(Clone)]
pub struct Subject {
    pub id: PieceId,
    pub name: String,
    pub repo: String,
}

impl Subject {
    pub fn of(world: &World, piece: &Piece) -> Self {
        let record = piece.record();
        let repo = world.project(record.project).map(|project| project.path.clone());
        Self { id: record.id, name: record.name.clone(), repo: repo.unwrap_or_default() }
    }

    /// Builds a `reprise` command in which `words` follow the piece's name.
    pub fn command(&self, verb: &str, words: &[&str]) -> String {
        Commands { piece: &self.name, repo: Some(&self.repo) }.build(verb, words, "")
    }

    pub fn git(&self, verb: &str, words: &[&str]) -> String {
        let words: Vec<_> = words.iter().map(|word| quote(word)).collect();
        format!("git -C {} {verb} {}", quote(&self.repo), words.join(" "))
    }
}

impl Problem {
    /// The resolving command is `doctor --fix`, unless `resolved_by` sets another.
    pub fn new(code: &str, level: Level, text: impl Into<String>) -> Self {
        let finding = Finding {
            code: code.to_owned(),
            level,
            piece_id: None,
            piece: None,
            task: None,
            path: None,
            text: text.into(),
            command: "reprise doctor --fix".to_owned(),
            remedy: Some(Remedy::Fix),
            fixed: false,
        };
        Self { finding, repair: None }
    }

    pub fn about(mut self, piece: &Subject, task: Option<&str>) -> Self {
        self.finding.piece_id = Some(piece.id);
        self.finding.piece = Some(piece.name.clone());
        self.finding.task = task.map(str::to_owned);
        self
    }

    pub fn resolved_by(mut self, command: impl Into<String>, remedy: Option<Remedy>) -> Self {
        (self.finding.command, self.finding.remedy) = (command.into(), remedy);
        self
    }

    /// Makes removing the worktree at `path` the remedy.
    pub fn clean_path(mut self, path: &Path) -> Self {
        self.finding.path = Some(path.display().to_string());
        self.resolved_by(format!("reprise clean --path {}", quote_path(path)), Some(Remedy::Clean))
    }

    pub fn repaired_by(self, repair: Repair) -> Self {
        Self { repair: Some(repair), ..self }
    }

    pub fn task_action(self, piece: &Subject, task: &str, action: Action) -> Self {
        let command = piece.command(action.command(), &[task]);
        self.about(piece, Some(task)).resolved_by(command, Some(Remedy::Task { action }))
    }

    pub fn resume(self, piece: &Subject) -> Self {
        let remedy = Remedy::Piece { action: PieceAction::Resume };
        self.about(piece, None).resolved_by(piece.command("resume", &[]), Some(remedy))
    }
}

/// Returns a key that identifies a finding from one patrol to the next.
pub fn key(code: &str, task: Option<&str>) -> String {
    task.map_or_else(|| code.to_owned(), |task| format!("{code} {task}"))
}

pub fn quote_path(path: &Path) -> String {
    quote(&path.to_string_lossy())
}
