-- Columns named `record`, `spec`, `overrides` and `providers` hold JSON of the core's types.

CREATE TABLE app (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    overrides TEXT NOT NULL,
    last_piece INTEGER NOT NULL,
    providers TEXT NOT NULL
) STRICT;
INSERT INTO app VALUES (1, '{}', 0, '{"holds": {}, "climates": {}}');

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    overrides TEXT NOT NULL
) STRICT;

CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (project, name)
) STRICT;

CREATE TABLE tasks (
    piece INTEGER NOT NULL REFERENCES pieces ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    spec TEXT NOT NULL,
    PRIMARY KEY (piece, id)
) STRICT;

-- Apart from `tasks`, so that a step never rewrites a brief of a megabyte.
CREATE TABLE progress (
    piece INTEGER NOT NULL,
    task TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (piece, task),
    FOREIGN KEY (piece, task) REFERENCES tasks ON DELETE CASCADE
) STRICT;

CREATE TABLE attempts (
    piece INTEGER NOT NULL,
    task TEXT NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (piece, task, number),
    FOREIGN KEY (piece, task) REFERENCES tasks ON DELETE CASCADE
) STRICT;

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at_unix_ms INTEGER NOT NULL,
    piece INTEGER NOT NULL REFERENCES pieces ON DELETE CASCADE,
    task TEXT,
    kind TEXT NOT NULL,
    level TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX events_of_piece ON events (piece, seq);
