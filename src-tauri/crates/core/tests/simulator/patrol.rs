//! What the engine sees for itself, and the return to a backup.

use reprise_core::{Event, Input, JobId, Observation, PatrolFinding, PieceId};

use crate::history::History;
use crate::plans::one_in;

impl History<'_> {
    pub fn patrol(&mut self) {
        let Some((piece, at)) = self.some_task() else { return };
        let task = self.world.piece(piece).unwrap().task(at).spec.id.clone();
        let text = || "Something was seen.".to_owned();
        let observation = match self.dice.u8(..14) {
            0 => Observation::Remark(Event::EngineTookOver(text())),
            1 => Observation::AutoFixed { task: Some(task), text: text() },
            2 => {
                let finding = PatrolFinding { key: task.clone(), task: Some(task), text: text() };
                Observation::Findings(Vec::from_iter(self.dice.bool().then_some(finding)))
            }
            3..6 => Observation::TaskMerged { task, commit: "merged".into() },
            6 => Observation::Merged { into: "main".into() },
            7..9 => Observation::DiskFull { cause: text() },
            9 | 10 => {
                let rows = &self.disk.pieces[&piece];
                let Some(landed_tip) = rows.record.landed_tip.clone() else { return };
                let landed = rows.tasks.iter().filter(|it| it.progress.landed.is_some());
                let gone = landed.filter(|it| it.merges().is_none() && !one_in(&mut self.dice, 4));
                let tasks = gone.map(|task| task.spec.id.clone()).collect();
                Observation::WorkMissing { landed_tip, tasks }
            }
            _ if self.backup.is_some() => return self.restore_backup(),
            _ if one_in(&mut self.dice, 2) => return,
            _ => return self.backup = Some((self.disk.clone(), self.ledger.clone())),
        };
        let is_repeatable = matches!(observation, Observation::Findings(_));
        let input = Input::Observe { piece, observation };
        self.send(input.clone()).unwrap();
        if is_repeatable {
            self.send_in_vain(input, "A finding was reported twice.");
        }
    }

    /// As `doctor --fix` does it: with no engine, so that nothing is carried out until all is reconciled.
    fn restore_backup(&mut self) {
        let Some((backup, ledger)) = self.backup.take() else { return };
        self.trace(|| "The database is restored from a backup.".into());
        let lost = std::mem::replace(&mut self.disk, backup);
        self.world = self.disk.load();
        self.ledger = ledger;
        self.forget_late_reports();
        for piece in self.disk.pieces.keys().copied().collect::<Vec<PieceId>>() {
            let token = &self.disk.pieces[&piece].record.token;
            let rows = lost.pieces.get(&piece).filter(|rows| rows.record.token == *token);
            let tasks =
                || rows.iter().flat_map(|rows| &rows.tasks).filter(|task| !task.is_verdict());
            let ran = || tasks().filter(|task| !task.attempts.is_empty());
            let landed = || ran().filter(|task| task.is_done()).map(|task| task.spec.id.clone());
            let begun = ran().filter(|task| !task.is_done()).map(|task| task.spec.id.clone());
            let observation = Observation::Restored {
                last_job: rows.map_or(JobId(0), |rows| rows.record.last_job),
                landed: landed().map(|id| (id, "found".into())).collect(),
                begun: begun.collect(),
            };
            self.trace(|| format!("piece {}: {observation:?}", piece.0));
            let now = self.now();
            let changes = self.world.apply(now, Input::Observe { piece, observation }).unwrap();
            self.disk.store(&self.world, &changes);
            assert!(
                self.disk.holds(&self.world, &changes),
                "A change was not among those to store."
            );
            let restored = self.world.piece(piece).unwrap();
            if restored.record().start.is_some() {
                let is_done = |id: String| self.disk.task(piece, &id).is_none_or(|t| t.is_done());
                assert!(landed().all(is_done), "What landed after the backup would run again.");
            }
        }
        self.start_afresh();
        let goes_on = self.host.runs.iter().any(|run| run.is_progress());
        assert!(!goes_on, "A restored piece went on before a person had seen it.");
        self.ledger.take_stock(&self.world);
        self.coverage.count("event", "restored");
    }
}
