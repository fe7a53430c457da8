-- A store from release 0.1.0 has these tables already.

-- What an agent task adds to its row in `results`. An unapplied patch holds that row.
CREATE TABLE IF NOT EXISTS agent_tasks (
    id         TEXT    NOT NULL PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    -- The process that runs it, until it ends.
    owner      TEXT,
    -- Set by any process that wants it stopped.
    cancel     INTEGER NOT NULL DEFAULT 0,
    tool_calls INTEGER NOT NULL DEFAULT 0,
    activity   TEXT    NOT NULL DEFAULT '',
    -- A task that has ended has one of these two.
    failure    TEXT,
    details    TEXT,
    -- What `apply` is doing to the user's folder, so that it can be undone after a crash.
    journal    TEXT,
    -- The new text of each file, until the patch is applied or discarded.
    patch      TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS agent_tasks_running ON agent_tasks (owner) WHERE owner IS NOT NULL;
CREATE INDEX IF NOT EXISTS agent_tasks_applying ON agent_tasks (id) WHERE journal IS NOT NULL;
