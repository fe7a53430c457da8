-- Memory finds new results by their serial numbers, so that delegating writes nothing here.
ALTER TABLE memory_results ADD COLUMN serial INTEGER;
DROP INDEX IF EXISTS memory_results_by_entry;
CREATE INDEX memory_results_by_entry ON memory_results (entry, serial);

CREATE TABLE memory_progress (serial INTEGER NOT NULL) STRICT;
INSERT INTO memory_progress VALUES (0);

DROP TABLE IF EXISTS memory_erasures;
