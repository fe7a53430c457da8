-- How many migrations each other crate has run on its own tables.
CREATE TABLE table_versions (name TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- One row: the last result's serial number, and the day that calls are charged to.
CREATE TABLE counters (serial INTEGER NOT NULL, day TEXT NOT NULL, day_ends INTEGER NOT NULL) STRICT;
INSERT INTO counters VALUES (0, '', 0);

-- `serial` gives the order of arrival, which neither clocks nor row ids keep. `scope` is the name that the
-- user gave the project. `newest_draft` is the time of the newest cached draft that may have gone into it.
ALTER TABLE results ADD COLUMN serial INTEGER;
ALTER TABLE results ADD COLUMN scope TEXT;
ALTER TABLE results ADD COLUMN newest_draft INTEGER;
CREATE INDEX results_by_serial ON results (serial) WHERE serial IS NOT NULL;

-- Deletions whose bytes may still be in the file or its log. `subject` is a hash of what was deleted.
CREATE TABLE erasures (number INTEGER PRIMARY KEY AUTOINCREMENT, subject BLOB NOT NULL) STRICT;
-- Release 0.1.0 left such bytes whenever it pruned.
INSERT INTO erasures (subject) SELECT x'' WHERE EXISTS (SELECT 1 FROM ledger);
