-- A deleted routine keeps its row, with no JSON, so that a deleted template is not offered again.
CREATE TABLE routines (
    id   TEXT PRIMARY KEY,
    json TEXT
) STRICT;
