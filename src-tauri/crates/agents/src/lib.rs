//! How to launch each agent, classify its ending and read its transcript.
