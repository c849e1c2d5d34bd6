//! Worlds as the release of format 1 stored them, each with what that release showed of it.

use reprise_core::{Comment, Piece, Remedy, Setback, World};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{MIGRATIONS, Store};

const WORLDS: &str = include_str!("../../../../tests/fixtures/format-1-worlds.jsonl");

fn migrated(fill: impl FnOnce(&Connection)) -> Store {
    let mut connection = Connection::open_in_memory().unwrap();
    crate::migrate(&mut connection, &MIGRATIONS[..1]).unwrap();
    connection.execute("INSERT INTO projects VALUES (1, '/repo', '{}')", []).unwrap();
    fill(&connection);
    crate::migrate(&mut connection, MIGRATIONS).unwrap();
    Store { connection, path: Default::default(), was_migrated: true }
}

fn insert(db: &Connection, world: &Value) {
    db.execute("UPDATE app SET providers = ?", [world["providers"].to_string()]).unwrap();
    for piece in world["pieces"].as_array().unwrap() {
        let (record, id) = (&piece["record"], piece["record"]["id"].as_i64());
        let row = (id, record["name"].as_str(), record.to_string());
        db.execute("INSERT INTO pieces VALUES (?, 1, ?, ?)", row).unwrap();
        for (task, position) in piece["tasks"].as_array().unwrap().iter().zip(0..) {
            let name = task["spec"]["id"].as_str();
            let row = (id, name, position, task["spec"].to_string());
            db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?)", row).unwrap();
            let row = (id, name, task["progress"].to_string());
            db.execute("INSERT INTO progress VALUES (?, ?, ?)", row).unwrap();
            for (attempt, number) in task["attempts"].as_array().unwrap().iter().zip(1..) {
                let row = (id, name, number, attempt.to_string());
                db.execute("INSERT INTO attempts VALUES (?, ?, ?, ?)", row).unwrap();
            }
        }
    }
}

fn shown(world: &World, piece: &Piece) -> Value {
    let task = |at| {
        let (task, holds) = (piece.task(at), world.holds());
        json!({
            "state": piece.task_state(at, holds),
            "actions": piece.task_actions(at, holds),
            "further": piece.further_actions(at, holds),
            "failure": task.failure().map(ToString::to_string),
            "diagnosis": task.status().diagnosis(),
            "error": task.progress.last_error,
            "saved": task.progress.saved(),
            "landed": task.progress.landed.as_ref().map(|landed| &landed.commit),
            "agent": task.agent(piece.flow()),
            "cost": task.cost_usd(),
        })
    };
    let lifecycle = &piece.record().lifecycle;
    json!({
        "tasks": piece.keys().chain(piece.verdict_key()).map(task).collect::<Vec<_>>(),
        "sprints": lifecycle.sprints.iter().map(|it| lifecycle.state_of(it)).collect::<Vec<_>>(),
        "conclusion": lifecycle.conclusion.as_ref().map(|it| &it.how),
        "plans": piece.planning().plans,
        "needs_you": piece.needs_you_count(),
    })
}

/// Format 1 kept a diagnosis after its task had moved on, where no card showed it.
fn without_stale_diagnoses(mut shown: Value) -> Value {
    for task in shown["tasks"].as_array_mut().unwrap() {
        if task["state"] != "failed" && task["state"] != "blocked" {
            task["diagnosis"] = Value::Null;
        }
    }
    shown
}

/// Later formats have more optional fields.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, it)| !it.is_null())
            .map(|(key, it)| (key, without_nulls(it)))
            .collect(),
        other => other,
    }
}

#[test]
fn a_world_of_format_1_shows_what_it_did() {
    for line in WORLDS.lines() {
        let stored: Value = serde_json::from_str(line).unwrap();
        let world = migrated(|db| insert(db, &stored)).load().unwrap();
        let pieces = stored["pieces"].as_array().unwrap();
        assert_eq!(world.pieces().count(), pieces.len());
        for (piece, stored) in world.pieces().zip(pieces) {
            let before = without_stale_diagnoses(stored["shown"].clone());
            assert_eq!(without_nulls(shown(&world, piece)), without_nulls(before));
        }
    }
}

fn first_world() -> Value {
    serde_json::from_str(WORLDS.lines().next().unwrap()).unwrap()
}

#[test]
fn a_follow_up_still_belongs_to_its_comment() {
    for (place, path, line) in [
        ("", None, None),
        (" on `a b.rs`", Some("a b.rs"), None),
        (" on line 12 of `src/é.rs`", Some("src/é.rs"), Some(12)),
    ] {
        let text = "Rename `x`:\n\nit is unclear.";
        let mut stored = first_world();
        stored["pieces"][0]["tasks"][0]["spec"]["brief"] =
            format!("Deal with this comment from the review of the piece{place}:\n\n{text}").into();
        let world = migrated(|db| insert(db, &stored)).load().unwrap();
        let comment =
            Comment { text: text.into(), path: path.map(Into::into), line, version: None };
        assert!(world.pieces().next().unwrap().follow_up_of(&comment).is_some(), "{place}");
    }
}

#[test]
fn an_event_keeps_its_cause_and_its_remedy() {
    for (kind, text, cause, remedy) in [
        ("task_failed", "Process crashed: It died: why", "Process crashed", None),
        ("task_failed", "It went wrong.", "It went wrong.", None),
        ("task_waiting", "Rate limited: No.\nIt waits for the provider.", "Rate limited", None),
        (
            "task_recovering",
            "Stalled: Hm.\nResume, 1 of 2. No retry is spent.",
            "Stalled",
            Some(Remedy::Resume),
        ),
        (
            "task_recovering",
            "Turn error · temporary: 500\nResume after a backoff, 2 of 5. No retry is spent.",
            "Turn error · temporary",
            Some(Remedy::Backoff),
        ),
        (
            "task_recovering",
            "Rate limited: 429\nSlow down, then resume. No retry is spent.",
            "Rate limited",
            Some(Remedy::SlowDown),
        ),
    ] {
        let store = migrated(|db| {
            insert(db, &first_world());
            let event =
                "INSERT INTO events SELECT NULL, 0, min(id), 'a', ?, 'error', ? FROM pieces";
            db.execute(event, (kind, text)).unwrap();
        });
        let entry = store.events(reprise_core::ProjectId(1), None, 0, 1).unwrap().remove(0).entry;
        assert_eq!((entry.kind.name(), &*entry.text), (kind, text));
        assert_eq!(entry.setback, Some(Setback { cause: cause.into(), remedy }));
    }
}
