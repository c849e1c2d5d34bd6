//! The host's checks, the findings and the live agents.

use std::time::SystemTime;

use console::style;
use reprise_api::{Finding, Health, HostCheck, LiveAgent};
use reprise_core::Time;
use reprise_core::transcript::Level;

use super::{counted, dim, duration, mark_and_style, paragraphs, table, wrapped};
use crate::safe_text;

pub fn report(health: &Health) -> Vec<String> {
    let open = health.findings.iter().filter(|finding| !finding.fixed).count();
    let is_ready = |check: &HostCheck| matches!(check.level, Level::Info | Level::Success);
    let conclusion = match open {
        0 if health.checks.iter().all(is_ready) => "Nothing needs you.".to_owned(),
        0 => "Nothing else needs you.".to_owned(),
        count => format!("{} to look at.", counted(count, "finding")),
    };
    let findings = health.findings.iter().map(finding);
    paragraphs([checks(&health.checks)].into_iter().chain(findings).chain([vec![conclusion]]))
}

pub fn checks(checks: &[HostCheck]) -> Vec<String> {
    let width = checks.iter().map(|check| check.name.chars().count()).max().unwrap_or_default();
    let lines = |check: &HostCheck| {
        let (mark, text_style) = mark_and_style(check.level);
        let (name, detail) = (safe_text::line(&check.name), safe_text::line(&check.detail));
        wrapped(
            &format!("{} {name:width$}  {detail}", text_style.apply_to(mark)),
            &" ".repeat(width + 4),
        )
    };
    checks.iter().flat_map(lines).collect()
}

fn finding(finding: &Finding) -> Vec<String> {
    let (mark, text_style) =
        mark_and_style(if finding.fixed { Level::Success } else { finding.level });
    let subject = match (&finding.piece, &finding.task) {
        (Some(piece), Some(task)) => format!("{piece}/{task}:"),
        (Some(piece), None) => format!("{piece}:"),
        (None, _) => String::new(),
    };
    let (subject, text) = (style(safe_text::line(&subject)).bold(), safe_text::line(&finding.text));
    let space = if finding.piece.is_some() { " " } else { "" };
    let fixed = if finding.fixed { " (auto-fixed)" } else { "" };
    let mut lines =
        wrapped(&format!("{} {subject}{space}{text}{fixed}", text_style.apply_to(mark)), "  ");
    if !finding.fixed {
        lines.push(format!("  {}", style(safe_text::line(&finding.command)).cyan()));
    }
    lines
}

pub fn agents(agents: &[LiveAgent]) -> Vec<String> {
    if agents.is_empty() {
        return vec!["No agent is running.".to_owned()];
    }
    let now: Time = SystemTime::now().into();
    let row = |agent: &LiveAgent| {
        let task = agent.task.as_ref().map(|task| format!("/{task}")).unwrap_or_default();
        let silent = agent.stalled.then(|| style("silent").yellow().to_string());
        let stage = silent.into_iter().chain(agent.stage.as_deref().map(dim));
        [
            agent.pid.map_or_else(
                || safe_text::line(agent.pod.as_deref().unwrap_or_default()),
                |pid| pid.to_string(),
            ),
            style(safe_text::line(&format!("{}{task}", agent.piece))).bold().to_string(),
            safe_text::line(&agent.label),
            agent.started_at.map(|start| duration(now.since(start))).unwrap_or_default(),
            stage.collect::<Vec<_>>().join(" · "),
        ]
    };
    let project = |agents: &[&LiveAgent]| {
        let process =
            if agents.iter().any(|agent| agent.pod.is_some()) { "PID OR POD" } else { "PID" };
        let heading = [process, "TASK", "RUNS", "FOR", "STAGE"].map(dim);
        let rows = table([heading].into_iter().chain(agents.iter().copied().map(row)));
        let rows = rows.into_iter().map(|row| format!("  {row}"));
        [safe_text::line(&agents[0].repo)].into_iter().chain(rows).collect()
    };
    let mut agents: Vec<_> = agents.iter().collect();
    agents.sort_by_key(|agent| &agent.repo);
    paragraphs(agents.chunk_by(|a, b| a.repo == b.repo).map(project))
}
