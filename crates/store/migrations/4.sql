CREATE TABLE nights (
    id         TEXT PRIMARY KEY,
    night      TEXT NOT NULL,
    had_lights INTEGER NOT NULL,
    json       TEXT NOT NULL
) STRICT;

CREATE INDEX nights_by_night ON nights (night);
CREATE INDEX frames_by_night ON frames (night, id);
