//! The course of a history: a busy evening, perhaps a storm with no one there, a calm, and a morning.

use std::time::Duration;

use reprise_core::{
    Code, Conclusion, Fate, Input, Piece, PieceAction, PieceId, PieceState, SettingsOf, TaskKey,
    TaskState, TaskStatus, Time,
};

use crate::history::History;
use crate::plans::{one_in, pick, setting};
use crate::weather::Weather;

/// A storm that only probes is watched for this many of them.
const PROBES_WATCHED: u32 = 12;
/// Far more than any history takes that comes to an end.
const MOST_STEPS: u32 = 20_000;

impl History<'_> {
    pub fn play(mut self) {
        self.evening();
        if one_in(&mut self.dice, 3) {
            self.storm();
        }
        self.trace(|| "Faults cease.".into());
        self.weather = Weather::default();
        self.come_to_rest();
        self.morning();
    }

    fn evening(&mut self) {
        self.weather = Weather::changeable(&mut self.dice);
        self.trace(|| format!("{:?}", self.weather));
        self.send(Input::AddProject { path: "/repo".into() }).unwrap();
        if one_in(&mut self.dice, 4) {
            self.cap_agents();
        }
        for _ in 0..pick(&mut self.dice, &[1, 1, 1, 2, 2, 3]) {
            self.add_piece();
        }
        let meddling = pick(&mut self.dice, &[2, 10, 30]);
        for _ in 0..self.dice.u32(..64) {
            let is_idle = self.host.runs.is_empty();
            if self.dice.u32(..100) < meddling || !self.world.has_work() {
                self.meddle();
            } else if one_in(&mut self.dice, 10) {
                self.surprise();
            } else if is_idle || one_in(&mut self.dice, 12) {
                self.wait();
            } else {
                self.work();
            }
        }
    }

    fn surprise(&mut self) {
        match self.dice.u8(..20) {
            0 => self.restart(),
            1 if self.dice.bool() => {
                self.trace(|| "The machine reboots.".into());
                self.host.reboot();
                self.restart();
            }
            1..6 => {
                let seconds = pick(&mut self.dice, &[-86_400, -600, -1, 1, 150, 500, 30_000]);
                self.coverage.count("clock", if seconds < 0 { "set back" } else { "leapt" });
                self.wall = Time::from_unix_ms(self.wall.unix_ms() + seconds * 1000);
                // Another input may come before the engine's timer does.
                if self.dice.bool() {
                    self.tick();
                }
            }
            6..10 => self.deliver_late(),
            10..12 => self.send_in_vain(Input::Tick, "The core had left something undone."),
            _ => self.patrol(),
        }
    }

    fn work(&mut self) {
        if self.dice.bool() {
            self.wall = self.wall.plus(Duration::from_millis(self.dice.u64(..3000)));
        }
        self.let_a_job_speak();
        if self.world.next_deadline().is_some_and(|deadline| deadline <= self.wall) {
            self.tick();
        }
    }

    fn wait(&mut self) {
        self.wall = self.wall.max(self.world.next_deadline().unwrap_or(self.wall));
        self.tick();
    }

    /// Lets everything happen that happens by itself, until nothing is left or `is_enough`.
    fn run_until(&mut self, is_enough: impl Fn(&Self) -> bool) {
        for _ in 0..MOST_STEPS {
            if is_enough(self) || !self.world.has_work() {
                return;
            }
            if self.host.runs.is_empty() {
                self.wait()
            } else {
                self.work()
            }
            if one_in(&mut self.dice, 1000) {
                self.restart();
            }
        }
        panic!("It never comes to rest.");
    }

    /// The ledger bounds the launches meanwhile, and the rate of the probes.
    fn storm(&mut self) {
        self.weather = Weather::storm(&mut self.dice);
        self.trace(|| format!("A storm sets in: {:?}", self.weather));
        if self.dice.bool() {
            self.add_piece();
        }
        let enough = self.ledger.probes + PROBES_WATCHED;
        self.run_until(|history| history.ledger.probes >= enough);
        let end = if self.world.has_work() { "only probes" } else { "came to rest" };
        self.coverage.count("storm", end);
    }

    fn come_to_rest(&mut self) {
        self.run_until(|_| false);
        assert!(self.host.runs.is_empty(), "All is at rest, yet a job is under way.");
        for piece in self.world.pieces().filter(|piece| piece.record().start.is_some()) {
            let record = piece.record();
            let is_closed = record.state == PieceState::Done
                && record
                    .lifecycle
                    .conclusion
                    .as_ref()
                    .is_some_and(|it| it.how == Conclusion::Closed);
            for at in piece.keys().filter(|at| !piece.task(*at).is_done()) {
                let actions = piece.task_actions(at, self.world.holds());
                assert!(is_closed || !actions.is_empty(), "An unfinished task offers no action.");
                assert!(!is_closed || actions.is_empty(), "A closed piece offers a way on.");
            }
        }
    }

    /// A person who only ever presses the leading button gets every piece to review.
    fn morning(&mut self) {
        self.trace(|| "A person presses the leading actions.".into());
        let by_task = !one_in(&mut self.dice, 4);
        let tasks: usize = self.world.pieces().map(|piece| piece.all_tasks().count()).sum();
        for _ in 0..100 + 6 * tasks {
            let is_open = |piece: &&Piece| {
                !matches!(piece.record().state, PieceState::Review | PieceState::Done)
            };
            let Some(piece) = self.world.pieces().find(is_open) else { return };
            let (id, leading) = (piece.record().id, piece.actions(self.world.holds()));
            let leading = *leading.first().expect("An unfinished piece offers no action.");
            let leads_piece = matches!(leading, PieceAction::Start | PieceAction::Resume)
                || Some(leading) == piece.checkpoint_action();
            match self.task_to_settle(piece).filter(|_| by_task && !leads_piece) {
                Some(at) => {
                    let action = piece.task_actions(at, self.world.holds())[0];
                    self.press(id, at, action);
                }
                None => self.press_for_piece(id, leading),
            }
            self.come_to_rest();
        }
        panic!("Pressing the leading actions does not reach review.");
    }

    fn task_to_settle(&self, piece: &Piece) -> Option<TaskKey> {
        let urgency = |at: TaskKey| match piece.task_state(at, self.world.holds()) {
            _ if let TaskStatus::Failed { fate: Fate::PassedOver, .. } =
                piece.task(at).status() =>
            {
                None
            }
            TaskState::Failed | TaskState::Blocked | TaskState::Stopped => Some((0, at)),
            TaskState::Waiting => Some((1, at)),
            TaskState::Pending => Some((2, at)),
            _ => None,
        };
        piece.keys().filter_map(urgency).min().map(|(_, at)| at)
    }

    /// Resume stays on offer when the budget is spent, and its refusal says to raise the cap.
    pub fn press_for_piece(&mut self, piece: PieceId, action: PieceAction) {
        let mut outcome = self.steer(piece, action);
        if outcome == Err(Code::BudgetSpent) {
            self.coverage.count("event", "cap raised");
            let cap = self.world.piece(piece).unwrap().cost_usd().ceil() + 4.0;
            let changes = vec![setting("piece_budget_usd", Some(&cap.to_string()))];
            self.send(Input::Configure { of: SettingsOf::Piece(piece), changes }).unwrap();
            outcome = self.steer(piece, action);
        }
        assert!(outcome.is_ok(), "A piece offered {action:?}, and refused it: {outcome:?}.");
    }
}
