//! The circuit breaker's state and its evidence.

use console::style;
use reprise_api::{Analysis, Commands, PatternView};
use reprise_core::text::headline;
use reprise_core::{Cluster, EvidenceItem};

use super::{dim, paragraphs, table, wrapped};
use crate::safe_text;

const MAX_CLUSTERS: usize = 20;
const MAX_EXHIBITS: usize = 10;
const TEXT_CHARS: usize = 300;

pub fn analysis(analysis: &Analysis, commands: &Commands<'_>) -> Vec<String> {
    let status = match (analysis.tripped, analysis.enabled) {
        (true, _) => style("The circuit breaker is tripped.").red().bold().to_string(),
        (false, true) => "The circuit breaker is not tripped.".to_owned(),
        (false, false) => "The circuit breaker is off. Evidence is still kept.".to_owned(),
    };
    let row = |view: &PatternView| {
        [
            view.pattern.name().to_owned(),
            format!("{} of {}", view.count, view.threshold),
            view.points_to.clone(),
        ]
    };
    let heading = ["PATTERN", "STANDING", "POINTS TO"].map(dim);
    let patterns = table([heading].into_iter().chain(analysis.patterns.iter().map(row)));
    let clusters = analysis.clusters.iter().take(MAX_CLUSTERS).map(|it| cluster(it, commands));
    paragraphs([vec![status], patterns].into_iter().chain(clusters))
}

pub fn cluster(cluster: &Cluster, commands: &Commands<'_>) -> Vec<String> {
    let Cluster { pattern, label, count, threshold, .. } = cluster;
    let title = format!("{} ({}, {count} of {threshold})", style(label).bold(), pattern.name());
    let exhibit = |exhibit: &EvidenceItem| {
        let id = style(safe_text::line(&exhibit.task)).bold();
        let text = safe_text::line(&headline(&exhibit.text.replace('\n', " "), TEXT_CHARS));
        let seen = if exhibit.acknowledged { dim(" (acknowledged)") } else { String::new() };
        let link = commands.build(
            "transcript",
            &[&exhibit.task],
            &format!(" --attempt {}", exhibit.attempt),
        );
        [
            wrapped(&format!("  {id}: {text}{seen}"), "    "),
            vec![format!("    {}", style(link).cyan())],
        ]
        .concat()
    };
    let more =
        (cluster.evidence.len() > MAX_EXHIBITS).then(|| dim("  and more, which --json lists"));
    let exhibits = cluster.evidence.iter().take(MAX_EXHIBITS).flat_map(exhibit);
    [title].into_iter().chain(exhibits).chain(more).collect()
}
