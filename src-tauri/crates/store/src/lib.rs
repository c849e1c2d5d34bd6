//! SQLite and its migrations.
