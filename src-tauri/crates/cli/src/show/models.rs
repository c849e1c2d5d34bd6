//! Model advice, which comes from the changes of model in a project.

use console::style;
use reprise_core::ModelAdvice;

use super::{command_list, counted, names, paragraphs, prose, sentence};
use crate::safe_text;

pub fn advice(advice: &[ModelAdvice], applied: bool) -> Vec<String> {
    if advice.is_empty() {
        return sentence(
            "There is nothing to go on yet. Each `reprise retry PIECE TASK --model MODEL` \
             in this project counts as evidence.",
        );
    }
    let can_apply = !applied && advice.iter().any(|group| !group.applies_to.is_empty());
    let apply = command_list("", can_apply.then(|| ("Apply", "reprise models --apply".to_owned())));
    paragraphs(advice.iter().map(|one| group(one, applied)).chain([apply]))
}

fn group(advice: &ModelAdvice, applied: bool) -> Vec<String> {
    let ModelAdvice { brief_size, to, changed, landed, applies_to, .. } = advice;
    let area = advice.area.as_deref().unwrap_or("No area");
    let from = advice.from.as_deref().unwrap_or("the default model");
    let listed = |tasks: &[String]| match tasks {
        [] => "none".to_owned(),
        _ => names(tasks.iter().map(String::as_str)),
    };
    let evidence = format!(
        "Changed from {from} to {to}: {}\nLanded after that: {}\n\
         Landed at the first attempt on {from}: {}",
        listed(changed),
        listed(landed),
        counted(advice.clean_landings as usize, "task"),
    );
    let (conclusion, effect) = match (advice.recommended, applies_to.is_empty(), applied) {
        (false, ..) => (style("too little evidence".to_owned()).dim(), String::new()),
        (true, nothing_fits, applied) => {
            let effect = match (nothing_fits, applied) {
                (true, _) => "No pending task is there to set it on.".to_owned(),
                (false, true) => format!("Now set on: {}", listed(applies_to)),
                (false, false) => format!("Would be set on: {}", listed(applies_to)),
            };
            (style(format!("{} is recommended", safe_text::line(to))).green(), effect)
        }
    };
    let title = style(safe_text::line(&format!("{area}, {brief_size} briefs"))).bold();
    [format!("{title}: {conclusion}")]
        .into_iter()
        .chain(prose(&evidence))
        .chain(prose(&effect))
        .collect()
}
