//! A command that Reprise ran itself, shown as a tool call.

use std::io;
use std::path::PathBuf;

use reprise_core::transcript::{EntryBody, Form, ToolCall, ToolResult};
use reprise_core::{Exit, ExitStatus, StopReason};

use super::calls::SUMMARY_CHARS;
use crate::exit;
use crate::text::{Excerpt, explained, one_line};

/// The entry, and whether the start of its output is left out.
pub(super) fn entry(
    id: &str,
    name: &str,
    command: &str,
    [stdout, stderr]: [&PathBuf; 2],
    exit: Option<&Exit>,
    text_bytes: usize,
) -> io::Result<(EntryBody, bool)> {
    // Both files fit in one text with room to spare, so the very end is never lost.
    let output_bytes = text_bytes / 2 - 1024;
    let mut files = vec![stdout, stderr];
    files.dedup();
    let (mut texts, mut cut) = (Vec::new(), false);
    for file in files {
        let end = Excerpt::end_of(file, output_bytes)?;
        // Bytes that are not UTF-8 grow when they are replaced.
        let start = end.text.ceil_char_boundary(end.text.len().saturating_sub(output_bytes));
        cut |= end.cut || start > 0;
        texts.push(end.text[start..].trim_end().to_owned());
    }
    texts.extend(exit.and_then(remark));
    texts.retain(|text| !text.is_empty());
    let result = (exit.is_some() || !texts.is_empty()).then(|| ToolResult {
        output: texts.join("\n"),
        is_error: exit
            .is_some_and(|exit| exit.stopped_for.is_some() || exit.status != ExitStatus::Code(0)),
        exit_code: exit.and_then(|exit| match exit.status {
            ExitStatus::Code(code) => Some(code),
            _ => None,
        }),
        ..ToolResult::default()
    });
    let call = ToolCall {
        call_id: format!("shell.{id}"),
        name: name.to_owned(),
        form: Form::Command,
        summary: one_line(command, SUMMARY_CHARS),
        input: command.to_owned(),
        diff: Vec::new(),
    };
    Ok((EntryBody::Tool { call, result }, cut))
}

/// A sentence on how the command ended, if an exit code alone does not say.
fn remark(exit: &Exit) -> Option<String> {
    Some(match (exit.stopped_for, &exit.status) {
        (Some(StopReason::Timeout), _) => "It timed out.".into(),
        (Some(_), _) => "It was stopped.".into(),
        (None, ExitStatus::Code(_)) => return None,
        (None, ExitStatus::NotSpawned(error) | ExitStatus::NoFolder(error)) => {
            explained("It could not be started", error)
        }
        (None, status) => format!("It {}.", exit::in_words(status)),
    })
}
