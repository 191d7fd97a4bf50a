CREATE TABLE drafts (
    id       TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL,
    json     TEXT NOT NULL
) STRICT;
