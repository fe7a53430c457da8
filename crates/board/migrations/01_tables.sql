-- A store from release 0.1.0 has these tables already.

-- `archived` is when, or NULL. Times are milliseconds since 1970.
CREATE TABLE IF NOT EXISTS boards (
    id       INTEGER PRIMARY KEY,
    name     TEXT    NOT NULL UNIQUE COLLATE NOCASE,
    archived INTEGER
) STRICT;

-- Ids are never reused, so a write meant for a deleted task cannot land on a new one.
-- The last five columns are set only while `board run` holds the task.
CREATE TABLE IF NOT EXISTS board_tasks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    board       INTEGER NOT NULL REFERENCES boards,
    revision    INTEGER NOT NULL DEFAULT 0,
    updated     INTEGER NOT NULL DEFAULT 0,
    status      TEXT    NOT NULL DEFAULT 'open',
    source      TEXT    NOT NULL DEFAULT 'reported',
    owner       TEXT,
    title       TEXT    NOT NULL DEFAULT '',
    description TEXT    NOT NULL DEFAULT '',
    delegation  TEXT,
    result      TEXT,
    cause       TEXT,
    runner      TEXT,
    attempt     INTEGER,
    news        INTEGER,
    parts_done  INTEGER,
    parts       INTEGER
) STRICT;
CREATE INDEX IF NOT EXISTS board_tasks_by_status ON board_tasks (board, status);

DROP TRIGGER IF EXISTS board_task_changes_result;
DROP TRIGGER IF EXISTS board_task_drops_result;

CREATE TABLE IF NOT EXISTS board_dependencies (
    task  INTEGER NOT NULL REFERENCES board_tasks ON DELETE CASCADE,
    needs INTEGER NOT NULL REFERENCES board_tasks,
    PRIMARY KEY (task, needs)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS board_dependents ON board_dependencies (needs);

-- A board's newest row is its current conversation, which has no name until the board is bound.
CREATE TABLE IF NOT EXISTS board_conversations (
    id      INTEGER PRIMARY KEY,
    board   INTEGER NOT NULL REFERENCES boards,
    name    TEXT,
    started INTEGER NOT NULL
) STRICT;

-- `dropped` counts the records that made room for newer ones.
CREATE TABLE IF NOT EXISTS board_members (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES board_conversations,
    name         TEXT    NOT NULL COLLATE NOCASE,
    parent       INTEGER REFERENCES board_members,
    workflow     TEXT,
    summary      TEXT,
    state        TEXT    NOT NULL,
    source       TEXT    NOT NULL,
    news         INTEGER NOT NULL,
    dropped      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (conversation, name)
) STRICT;

CREATE TABLE IF NOT EXISTS board_records (
    id      INTEGER PRIMARY KEY,
    member  INTEGER NOT NULL REFERENCES board_members,
    kind    TEXT    NOT NULL,
    source  TEXT    NOT NULL,
    created INTEGER NOT NULL,
    text    TEXT    NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS board_records_by_member ON board_records (member, kind);

-- A request is pending until it has an `outcome`.
CREATE TABLE IF NOT EXISTS board_requests (
    id      INTEGER PRIMARY KEY,
    member  INTEGER NOT NULL REFERENCES board_members,
    kind    TEXT    NOT NULL,
    created INTEGER NOT NULL,
    text    TEXT,
    outcome TEXT,
    answer  TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS board_requests_by_member ON board_requests (member);
