//! Listing the conversations that the CLIs have saved.

use reprise_agents::transcript::{self, SavedConversations};
use reprise_api::{ListTranscripts, SavedTranscripts};
use reprise_core::transcript::Conversation;
use reprise_core::{Environment, Refusal};

use super::absolute;

pub fn list_transcripts(
    ListTranscripts { words, most, file }: ListTranscripts,
    environment: &Environment,
) -> Result<SavedTranscripts, Refusal> {
    if let Some(file) = file {
        let conversations = vec![transcript::describe(absolute(&file)?)?];
        return Ok(SavedTranscripts { conversations, more: false, folders: Vec::new() });
    }
    let saved = SavedConversations::find(environment);
    let words = words.to_lowercase();
    let is_wanted = |Conversation { path, agent_label, title, folder, .. }: &Conversation| {
        let known = [Some(path), Some(agent_label), title.as_ref(), folder.as_ref()];
        let known = known.into_iter().flatten().map(|text| text.to_lowercase()).collect::<Vec<_>>();
        words.split_whitespace().all(|word| known.iter().any(|text| text.contains(word)))
    };
    let mut wanted = saved.conversations().filter(is_wanted);
    Ok(SavedTranscripts {
        conversations: wanted.by_ref().take(most as usize).collect(),
        more: wanted.next().is_some(),
        folders: saved.folders.iter().map(|folder| folder.display().to_string()).collect(),
    })
}
