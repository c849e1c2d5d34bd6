//! Pieces that wait their turn: until a time, or until another piece has succeeded.

use super::Transition;
use crate::time::is_moment;
use crate::{
    BaseCheck, Code, Conclusion, Event, Failure, Now, Opened, Pause, Piece, PieceId, PieceState,
    ProjectId, Refusal, Time, Turn, TurnRequest, Work, World,
};

impl Piece {
    pub fn is_queued(&self) -> bool {
        self.record.start.is_some() && self.record.turn.is_some()
    }

    /// Whether nothing but another piece's progress can set this one going.
    pub(crate) fn only_awaits_piece(&self) -> bool {
        self.is_queued() && self.index.busy.is_empty() && self.record.gating.is_idle()
    }

    /// The branch that a piece which follows this one builds on.
    fn branch_to_build_on(&self) -> Option<&str> {
        self.record.start.as_ref()?;
        match self.record.lifecycle.conclusion.as_ref().map(|it| &it.how) {
            Some(Conclusion::Merged { into }) => Some(into),
            Some(Conclusion::Closed) => None,
            Some(Conclusion::Sent { .. }) | None => Some(&self.record.branch),
        }
    }
}

/// Why a piece cannot yet follow another.
pub struct Obstacle {
    pub reason: String,
    /// The other piece will not get further by itself.
    pub is_stuck: bool,
}

impl World {
    /// Reads the request for the piece of this name, which need not exist yet.
    pub fn read_turn(
        &self,
        now: Time,
        project: ProjectId,
        name: &str,
        TurnRequest { at, after }: &TurnRequest,
    ) -> Result<Option<Turn>, Refusal> {
        let at = at.as_deref().map(|text| self.read_time(now, text.trim())).transpose()?;
        let after =
            after.as_deref().map(|other| self.read_after(project, name, other)).transpose()?;
        Ok((at.is_some() || after.is_some()).then_some(Turn { at, after, is_waived: false }))
    }

    fn read_time(&self, now: Time, text: &str) -> Result<Time, Refusal> {
        let fault = match now.next(text, &self.zone).filter(|_| is_moment(text)) {
            Some(time) if time >= now => return Ok(time),
            Some(_) => "has passed",
            None => "is no time that Reprise can read",
        };
        Err(Refusal::new(Code::BadUsage, format!("`{text}` {fault}."))
            .hint("Write a time such as 22:30, a date and time such as \"2030-01-31 22:30\", or a delay such as 2h."))
    }

    fn read_after(&self, project: ProjectId, name: &str, other: &str) -> Result<PieceId, Refusal> {
        let refusal = |message| {
            Refusal::new(Code::BadUsage, message).hint("Name another piece, or start this one now.")
        };
        if name == other {
            return Err(refusal(format!("`{name}` cannot come after itself.")));
        }
        let first = self.piece_named(project, other)?;
        let earlier = |piece: &&Piece| self.piece(piece.record.turn.as_ref()?.after?).ok();
        let mut chain =
            Vec::from_iter(std::iter::successors(Some(first), earlier).map(|it| &*it.record.name));
        let Some(end) = chain.iter().position(|it| *it == name) else { return Ok(first.record.id) };
        chain.truncate(end + 1);
        Err(refusal(format!(
            "That would make a cycle: `{name}` after `{}`.",
            chain.join("` after `")
        )))
    }

    /// Sets the turn of a draft that is about to start, or changes that of a queued piece.
    pub(crate) fn queue(
        &mut self,
        now: Now,
        id: PieceId,
        request: &TurnRequest,
    ) -> Result<(), Refusal> {
        let piece = self.piece(id)?;
        if !piece.is_queued() {
            piece.check_startable()?;
        }
        let turn = self.read_turn(now.wall, piece.record.project, &piece.record.name, request)?;
        let local = |time: Time| time.0.to_zoned_datetime(self.zone.clone()).datetime();
        let event = turn.as_ref().map(|turn| Event::PieceQueued {
            at: turn.at.map(local),
            today: local(now.wall).date(),
            after: request.after.clone(),
        });
        let waived = piece.record.turn.clone().filter(|_| piece.is_queued());
        let turn = turn.or(waived.map(|turn| Turn { at: None, is_waived: true, ..turn }));
        let mut transition = self.transition(id, now)?;
        if transition.piece.record.turn != turn {
            transition.piece.edit().turn = turn;
            event.into_iter().for_each(|event| transition.log(event));
        }
        Ok(())
    }

    /// `None` unless the piece waits for another that has not succeeded.
    pub fn obstacle(&self, piece: &Piece) -> Option<Obstacle> {
        let turn = piece.record.turn.as_ref().filter(|it| piece.is_queued() && !it.is_waived)?;
        let Ok(other) = self.piece(turn.after?) else {
            let reason = "The piece that it was to follow has been deleted.".to_owned();
            return Some(Obstacle { reason, is_stuck: true });
        };
        let (name, is_stuck) = (&other.record.name, other.is_at_rest());
        let fault = match other.record.state {
            PieceState::Done if other.branch_to_build_on().is_none() => "was closed",
            _ if other.has_succeeded() => return None,
            _ if !is_stuck => "is still at work",
            PieceState::Draft => "has not been started",
            PieceState::Paused => "is paused",
            PieceState::Checkpoint => "waits at a checkpoint",
            PieceState::Halted | PieceState::Running => "has halted",
            PieceState::Review | PieceState::Done if other.is_green() => {
                "ended with work left undone"
            }
            PieceState::Review | PieceState::Done => "has not passed its final check",
        };
        Some(Obstacle { reason: format!("It comes after `{name}`, which {fault}."), is_stuck })
    }

    /// Orders each piece whose turn has come to move its branch to the base as that now stands.
    pub(super) fn open_due_pieces(&mut self, now: Now) {
        let base = |piece: &Piece| {
            let (record, turn) = (&piece.record, piece.record.turn.as_ref()?);
            let is_free = record.state == PieceState::Running
                && !piece.is_paused()
                && record.gating.is_idle();
            if !is_free || turn.at.is_some() || self.obstacle(piece).is_some() {
                return None;
            }
            let other = turn.after.and_then(|other| self.piece(other).ok()?.branch_to_build_on());
            Some((record.id, other.unwrap_or(&record.start.as_ref()?.base_name).to_owned()))
        };
        for (id, base) in Vec::from_iter(self.live_pieces().filter_map(base)) {
            if let Ok(Transition { piece, .. }) = self.transition(id, now) {
                piece.edit().gating.job = Some(piece.new_job(Work::Open(base)));
            }
        }
    }

    /// Once a piece is merged, those that were built on its branch are to be merged where it was.
    pub(crate) fn follow_merge(&mut self, now: Now, id: PieceId) {
        let Ok(merged) = self.piece(id) else { return };
        let record = &merged.record;
        let Some(into) = merged.branch_to_build_on().filter(|it| *it != record.branch) else {
            return;
        };
        let builds_on_it = |other: &&Piece| {
            other.record.start.as_ref().is_some_and(|start| start.base_name == record.branch)
                && other.record.state != PieceState::Done
                && other.record.branch != into
        };
        let others = self.pieces_of(record.project).filter(builds_on_it).map(|it| it.record.id);
        let (others, into) = (Vec::from_iter(others), into.to_owned());
        for other in others {
            if let Ok(mut transition) = self.transition(other, now) {
                transition
                    .piece
                    .edit()
                    .start
                    .iter_mut()
                    .for_each(|it| it.base_name.clone_from(&into));
                transition.log(Event::BaseChanged { to: into.clone() });
            }
        }
    }
}

impl Transition<'_> {
    pub(super) fn watch_turn(&mut self) {
        let at = self.piece.record.turn.as_ref().and_then(|turn| turn.at);
        if at.is_some_and(|at| at <= self.now.wall) && !self.piece.is_finished() {
            self.piece.edit().turn.iter_mut().for_each(|turn| turn.at = None);
        }
    }

    pub(super) fn opened(&mut self, result: Result<Opened, Failure>) {
        let (now, record) = (self.now.wall, self.piece.edit());
        match (result, &mut record.start) {
            (Ok(Opened { base_name, base_commit }), Some(start)) => {
                (start.base_name, start.base_commit) = (base_name, base_commit);
                if record.turn.take().is_some() {
                    start.at = now;
                    self.begin_work();
                }
            }
            (Err(failure), _) if record.turn.is_some() => {
                record.pause.get_or_insert(Pause::BaseUnusable(failure.reason()));
            }
            _ => {}
        }
    }

    pub(super) fn begin_work(&mut self) {
        self.log(Event::PieceStarted);
        let flow = self.piece.flow();
        if (flow.setup.is_some() || flow.gate.is_some()) && !self.piece.record.stopped {
            self.piece.edit().base_check = Some(BaseCheck::Running);
        }
    }
}
