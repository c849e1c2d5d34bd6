//! What an event shows in a transcript. PLACEHOLDER
