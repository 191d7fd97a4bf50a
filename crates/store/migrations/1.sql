CREATE TABLE journal (
    id      INTEGER PRIMARY KEY,
    time    TEXT NOT NULL,
    night   TEXT NOT NULL,
    actor   TEXT NOT NULL,
    agent   TEXT,
    kind    TEXT NOT NULL,
    text    TEXT NOT NULL,
    reason  TEXT,
    repeats INTEGER NOT NULL,
    notice  INTEGER NOT NULL,
    -- SHA-256 over the entry before's hash and this entry's other columns.
    hash    BLOB NOT NULL
) STRICT;

CREATE INDEX journal_by_night ON journal (night, id);
CREATE INDEX journal_notices ON journal (id) WHERE notice = 1;

-- The newest entry. Without it, entries cut off the end would leave a chain that still holds.
CREATE TABLE journal_head (
    id   INTEGER NOT NULL,
    hash BLOB NOT NULL
) STRICT;

INSERT INTO journal_head VALUES (0, x'');

CREATE TABLE agents (
    id              TEXT PRIMARY KEY,
    name            TEXT NOT NULL,
    key_fingerprint TEXT NOT NULL UNIQUE,
    added           TEXT NOT NULL,
    grant_json      TEXT NOT NULL,
    memory_json     TEXT
) STRICT;

CREATE TABLE tokens (
    fingerprint TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    expires     TEXT NOT NULL
) STRICT;

CREATE TABLE state (
    name TEXT PRIMARY KEY,
    json TEXT NOT NULL
) STRICT;
