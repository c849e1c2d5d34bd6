//! A made-up conversation of any size, in the form that Claude Code saves.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

/// Only the last message has it. Many words start as it does.
pub const RARE_WORD: &str = "reconciled";

const WORDS: &str = "the a of to and in is that it for with as not on this be are each when if so \
    record receipt recover report result return invoice total amount column header writer reader \
    field quote escape export ledger entry value format date currency round check test expected \
    found missing change file line path café naïve größe 合計 → ✓";
/// Stands in every id for the number of its megabyte.
const ROUND: &str = "@@@@";

/// Each megabyte has the same turns under other ids, so files of all sizes start and end alike.
pub fn write(path: &Path, megabytes: usize) -> io::Result<()> {
    let words = WORDS.split_whitespace().collect();
    let mut talk = Talk { rng: Rng::with_seed(1), words, lines: String::new() };
    while talk.lines.len() < 1_000_000 {
        talk.turn();
    }
    let (turns, mut file) = (std::mem::take(&mut talk.lines), File::create(path)?);
    for round in 0..megabytes {
        file.write_all(turns.replace(ROUND, &format!("{round:04}")).as_bytes())?;
    }
    talk.reply(json!({"type": "text", "text": format!("All totals are {RARE_WORD}.")}));
    file.write_all(talk.lines.as_bytes())?;
    // Or the system would write it out during the measurements.
    file.sync_all()
}

struct Talk {
    rng: Rng,
    words: Vec<&'static str>,
    lines: String,
}

impl Talk {
    fn turn(&mut self) {
        let (thinking, text) = (self.prose(60), self.prose(30));
        self.reply(json!({"type": "thinking", "thinking": thinking, "signature": "c2lnbmVk"}));
        self.reply(json!({"type": "text", "text": text}));
        let file = format!("/shop/src/{}.rs", self.word());
        let (name, input, output, details) = match self.rng.u8(..3) {
            0 => {
                let code = self.lines_of(120, |a, b| format!("\tlet {a} = {b}.get(\"{a}\\n\")?;"));
                let details = json!({"type": "text", "file": {"filePath": file, "content": code}});
                ("Read", json!({"file_path": file}), code, details)
            }
            1 => {
                let log = self.lines_of(40, |a, b| format!("test {a}::{b} ... \x1b[32mok\x1b[0m"));
                let details = json!({"stdout": log, "stderr": "", "interrupted": false});
                ("Bash", json!({"command": format!("cargo test '{}'", self.word())}), log, details)
            }
            _ => {
                let [old, new] = [(); 2].map(|()| self.lines_of(12, |a, b| format!("{a}(&{b});")));
                let removed = old.lines().map(|line| format!("-{line}"));
                let lines = Vec::from_iter(removed.chain(new.lines().map(|it| format!("+{it}"))));
                let hunk = json!({"oldStart": 41, "newStart": 41, "lines": lines});
                let input = json!({"file_path": file, "old_string": old, "new_string": new});
                ("Edit", input, format!("{file} is updated."), json!({"structuredPatch": [hunk]}))
            }
        };
        let (id, is_error) = (self.id("toolu_"), self.rng.u8(..20) == 0);
        self.reply(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        let result = json!({
            "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error,
        });
        let message = json!({"role": "user", "content": [result]});
        self.record(json!({"type": "user", "message": message, "toolUseResult": details}));
    }

    fn reply(&mut self, block: Value) {
        let usage =
            json!({"input_tokens": 4, "cache_read_input_tokens": 52_000, "output_tokens": 9});
        let message = json!({
            "id": self.id("msg_"), "role": "assistant", "model": "claude-sonnet-5",
            "content": [block], "stop_reason": null, "usage": usage,
        });
        self.record(json!({"type": "assistant", "message": message}));
    }

    fn record(&mut self, mut record: Value) {
        record["uuid"] = self.id("").into();
        record["sessionId"] = "0b9f6c1e-52d7-4a38-9c41-7e2a5d803f6b".into();
        record["isSidechain"] = false.into();
        record["cwd"] = "/shop".into();
        record["timestamp"] = "2026-03-02T21:00:01.000Z".into();
        self.lines += &format!("{record}\n");
    }

    fn id(&mut self, prefix: &str) -> String {
        format!("{prefix}{ROUND}{}", String::from_iter((0..20).map(|_| self.rng.alphanumeric())))
    }

    fn word(&mut self) -> &'static str {
        self.words[self.rng.usize(..self.words.len())]
    }

    fn prose(&mut self, most_words: usize) -> String {
        Vec::from_iter((0..self.rng.usize(1..=most_words)).map(|_| self.word())).join(" ")
    }

    fn lines_of(&mut self, most: usize, line: fn(&str, &str) -> String) -> String {
        (0..self.rng.usize(1..=most)).map(|_| line(self.word(), self.word()) + "\n").collect()
    }
}
