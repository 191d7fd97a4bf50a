CREATE TABLE sequences (
    id         TEXT PRIMARY KEY,
    json       TEXT NOT NULL,
    tally_json TEXT
) STRICT;

CREATE TABLE frames (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL,
    night  TEXT NOT NULL,
    json   TEXT NOT NULL
) STRICT;

CREATE INDEX frames_by_run ON frames (run_id, id);
