CREATE INDEX journal_by_kind ON journal (kind, id);
CREATE INDEX journal_by_who ON journal (coalesce(agent, actor), id);
CREATE INDEX journal_by_who_and_kind ON journal (coalesce(agent, actor), kind, id);
